package eval

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

type arith struct {
	op               types.ArithOp
	result           types.Type
	out, left, right vector.Buffer
}

func arithmetic(op types.ArithOp, s *operators.Scalar) shortcut {
	k := &arith{op: op, result: s.Type}
	switch {
	case s.Type.IsFloat():
		return k.floats
	case s.Type == types.Numeric:
		return (&numericArith{decimals: arith{op: op}}).compute
	case !s.Type.IsExact() && s.Type != types.Date:
		return timeArithmetic(op, s.Args[0].Type, s.Args[1].Type, s.Type).Kernel(catalog.Call{Result: s.Type})
	case op == types.Divide || op == types.Modulo:
		return k.quotients
	}
	return k.exact
}

// exact adds, subtracts or multiplies. The operands' bounds prove that no row overflows, so the loops check nothing.
func (k *arith) exact(args []*vector.Vector) *vector.Vector {
	a, b := args[0], args[1]
	if a.Encoding().IsInt() && b.Encoding().IsInt() {
		lo, hi, ok := k.bounds(a, b)
		if !ok {
			a, b = k.left.Tighten(a), k.right.Tighten(b)
			lo, hi, ok = k.bounds(a, b)
		}
		if ok {
			combine(k.op, vector.Reserve[int64](&k.out, k.result, vector.Int64, a.Len()), a, b)
			return k.out.FinishInts(lo, hi, k.out.UnionNulls(a, b))
		}
	}
	if k.result.Kind != types.KindDecimal {
		return nil
	}
	return k.wide(args[0], args[1])
}

// limits returns the least and greatest elements that a type has at 64 bits.
func limits(t types.Type) (lo, hi int64) {
	if t.Kind == types.KindDate {
		return types.MinDate, types.MaxDate
	}
	return t.IntRange()
}

func (k *arith) bounds(a, b *vector.Vector) (lo, hi int64, ok bool) {
	aLo, aHi := a.Bounds()
	bLo, bHi := b.Bounds()
	lo, hi = math.MaxInt64, math.MinInt64
	for _, corner := range [...][2]int64{{aLo, bLo}, {aLo, bHi}, {aHi, bLo}, {aHi, bHi}} {
		x, _ := combineWide(k.op, types.Int128From(corner[0]), types.Int128From(corner[1]))
		if !x.IsInt64() {
			return 0, 0, false
		}
		lo, hi = min(lo, x.Int64()), max(hi, x.Int64())
	}
	least, greatest := limits(k.result)
	return lo, hi, lo >= least && hi <= greatest
}

func combineWide(op types.ArithOp, a, b types.Int128) (types.Int128, bool) {
	switch op {
	case types.Add:
		return a.Add(b), true
	case types.Subtract:
		return a.Sub(b), true
	default:
		return a.Mul(b)
	}
}

func (k *arith) wide(a, b *vector.Vector) *vector.Vector {
	x, y := k.left.Digits(a), k.right.Digits(b)
	out := vector.Reserve[types.Int128](&k.out, k.result, vector.Int128, len(x))
	for i := range out {
		var ok bool
		out[i], ok = combineWide(k.op, x[i], y[i])
		if !ok || !out[i].IsInt64() && !out[i].FitsDigits(types.MaxPrecision) {
			return nil
		}
	}
	return k.out.Finish(k.out.UnionNulls(a, b))
}

func combine(op types.ArithOp, out []int64, a, b *vector.Vector) {
	switch a.Encoding() {
	case vector.Int8:
		combineWith(op, out, vector.Data[int8](a), b)
	case vector.Int16:
		combineWith(op, out, vector.Data[int16](a), b)
	case vector.Int32:
		combineWith(op, out, vector.Data[int32](a), b)
	default:
		combineWith(op, out, vector.Data[int64](a), b)
	}
}

func combineWith[A vector.Integer](op types.ArithOp, out []int64, a []A, b *vector.Vector) {
	switch b.Encoding() {
	case vector.Int8:
		combineInts(op, out, a, vector.Data[int8](b))
	case vector.Int16:
		combineInts(op, out, a, vector.Data[int16](b))
	case vector.Int32:
		combineInts(op, out, a, vector.Data[int32](b))
	default:
		combineInts(op, out, a, vector.Data[int64](b))
	}
}

func combineInts[A, B vector.Integer](op types.ArithOp, out []int64, a []A, b []B) {
	operation := simd.Multiply
	switch op {
	case types.Add:
		operation = simd.Add
	case types.Subtract:
		operation = simd.Subtract
	default:
	}
	simd.Combine(operation, out, a, b)
}

func (k *arith) quotients(args []*vector.Vector) *vector.Vector {
	if !args[0].Encoding().IsInt() || !args[1].Encoding().IsInt() {
		return nil
	}
	a, b, nulls := k.left.Ints(args[0]), k.right.Ints(args[1]), k.out.UnionNulls(args...)
	out := vector.Reserve[int64](&k.out, k.result, vector.Int64, len(a))
	least, _ := k.result.IntRange()
	for i := range out {
		switch {
		case nulls != nil && nulls[i]:
			out[i] = 0
		case b[i] == 0 || b[i] == -1 && a[i] == least:
			return nil
		case k.op == types.Divide:
			out[i] = a[i] / b[i]
		default:
			out[i] = a[i] % b[i]
		}
	}
	return k.out.Finish(nulls)
}

func (k *arith) floats(args []*vector.Vector) *vector.Vector {
	a, b := vector.Data[float64](args[0]), vector.Data[float64](args[1])
	out := vector.Reserve[float64](&k.out, k.result, vector.Float64, len(a))
	a, b = a[:len(out)], b[:len(out)]
	switch k.op {
	case types.Add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case types.Subtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case types.Multiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	default:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	}
	if k.result.Kind == types.KindFloat32 {
		for i, x := range out {
			out[i] = float64(float32(x))
		}
	}
	// Overflow and division by zero both leave a result that is not finite, and underflow a zero.
	nulls := k.out.UnionNulls(args...)
	for i, x := range out {
		underflows := x == 0 && k.op >= types.Multiply && a[i] != 0 && b[i] != 0
		if (underflows || !(math.Abs(x) <= math.MaxFloat64)) && (nulls == nil || !nulls[i]) {
			return nil
		}
	}
	return k.out.Finish(nulls)
}
