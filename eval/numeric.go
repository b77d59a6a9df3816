package eval

import (
	"github.com/riffle/riffle/internal/casts"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// aligner gives two vectors of exact numbers to the kernels for integers, where each has one scale.
type aligner struct {
	views [2]vector.Buffer
	// raise holds the scaling that was last used on each side, to the type in raisedTo, by the places in raisedBy.
	raise    [2]shortcut
	raisedTo [2]types.Type
	raisedBy [2]uint8
	one      [1]*vector.Vector
}

// asDecimals reports false unless both have an integer encoding as decimals.
func (al *aligner) asDecimals(a, b *vector.Vector) (x, y *vector.Vector, ok bool) {
	x, y = al.views[0].AsDecimal(a), al.views[1].AsDecimal(b)
	return x, y, x.Encoding().IsInt() && y.Encoding().IsInt()
}

// atOneScale is asDecimals that also raises the smaller scale to the greater, if the digits then fit.
func (al *aligner) atOneScale(a, b *vector.Vector) (x, y *vector.Vector, ok bool) {
	x, y, ok = al.asDecimals(a, b)
	if !ok {
		return nil, nil, false
	}
	to := types.Decimal(types.MaxPrecision, int(max(x.Type().Scale, y.Type().Scale)))
	x, y = al.raised(0, x, to), al.raised(1, y, to)
	return x, y, x != nil && y != nil
}

func (al *aligner) raised(side int, v *vector.Vector, to types.Type) *vector.Vector {
	places := to.Scale - v.Type().Scale
	switch {
	case places == 0:
		return v
	case places > types.WordDigits:
		return nil
	case al.raisedTo[side] != to || al.raisedBy[side] != places:
		al.raise[side], al.raisedTo[side], al.raisedBy[side] = casts.Scaling(to, types.Pow10(int(places)).Int64()), to, places
	}
	al.one[0] = v
	return al.raise[side](al.one[:])
}

// numericArith is arithmetic whose result is a numeric.
type numericArith struct {
	aligner
	decimals         arith
	operands         [2]*vector.Vector
	out, left, right vector.Buffer
}

func (k *numericArith) compute(args []*vector.Vector) *vector.Vector {
	if v := k.onIntegers(args[0], args[1]); v != nil {
		return k.out.AsNumeric(v)
	}
	a, b, nulls := k.left.Numbers(args[0]), k.right.Numbers(args[1]), k.out.UnionNulls(args...)
	out := vector.Reserve[types.Number](&k.out, types.Numeric, vector.Numbers, len(a))
	for i := range out {
		var err error
		if nulls != nil && nulls[i] {
			out[i] = types.Number{}
		} else if out[i], err = a[i].Arith(k.decimals.op, b[i]); err != nil {
			return nil
		}
	}
	return k.out.FinishNumbers(nulls)
}

// onIntegers adds, subtracts or multiplies as decimals, or returns nil.
func (k *numericArith) onIntegers(a, b *vector.Vector) *vector.Vector {
	ok, scale := false, 0
	switch k.decimals.op {
	case types.Add, types.Subtract:
		a, b, ok = k.atOneScale(a, b)
		if ok {
			scale = int(a.Type().Scale)
		}
	case types.Multiply:
		a, b, ok = k.asDecimals(a, b)
		scale = int(a.Type().Scale + b.Type().Scale)
	default:
	}
	if !ok || scale > types.MaxPrecision {
		return nil
	}
	k.decimals.result, k.operands = types.Decimal(types.MaxPrecision, scale), [2]*vector.Vector{a, b}
	return k.decimals.exact(k.operands[:])
}
