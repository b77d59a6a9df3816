package eval

import (
	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// passer returns the rows that pass, either as rows itself or in out, which has room for them.
// It need not look at NULL flags.
type passer func(args []*vector.Vector, rows, out []int32) []int32

// test is a predicate that cannot fail, and is NULL exactly when an argument is.
type test struct {
	args []*operators.Scalar
	pass passer
	// takesNulls is set when instead pass decides the rows with a NULL too.
	takesNulls bool
	// nullUnlessPassed is set when a row that does not pass is NULL, and not false.
	nullUnlessPassed bool
	// pace, if set, may stop the making of the test, or a pass, whose rows are then arbitrary.
	pace *pacer
}

func (t test) stopped() error {
	if t.pace == nil {
		return nil
	}
	return t.pace.err
}

// test returns the test that s is want, if s is of a kind that has one.
func (sc *scope) test(s *operators.Scalar, want bool) (test, bool) {
	switch op := s.Op.(type) {
	case *operators.Compare:
		if arg, r, ok := sc.asRange(s, want); ok {
			return rangeTest(arg, r), true
		}
		if want {
			return comparison(op.Op, s.Args), true
		}
		return comparison(op.Op.Negate(), s.Args), true
	case *operators.In:
		return sc.membership(s, want)
	case *operators.Like:
		if pattern, ok := sc.constantValue(s.Args[1]); ok && !pattern.IsNull() {
			return likeTest(s.Args[0], pattern.Text(), want, sc.in.Check)
		}
	}
	return test{}, false
}

// testValue computes a test as a boolean.
func (sc *scope) testValue(t test) kernel {
	if err := t.stopped(); err != nil {
		return failure(err)
	}
	kernels, args := sc.compileAll(t.args), make([]*vector.Vector, len(t.args))
	var out vector.Buffer
	var passed []int32
	return func() (*vector.Vector, error) {
		if err := evalAll(kernels, args); err != nil {
			return nil, err
		}
		passed = vector.Resize(passed, sc.len())
		flags := reserveBools(&out, sc.len())
		clear(flags)
		for _, row := range t.pass(args, sc.all(), passed) {
			flags[row] = 1
		}
		nulls := out.UnionNulls(args...)
		switch {
		case t.takesNulls:
			nulls = nil
		case t.nullUnlessPassed:
			nulls = out.Flags(len(flags))
			for row, flag := range flags {
				nulls[row] = flag == 0 || args[0].IsNull(row)
			}
		}
		return out.FinishInts(0, 1, nulls), t.stopped()
	}
}

func textTest(arg *operators.Scalar, matches func(string) bool, want bool) test {
	var decoded vector.Buffer
	return test{args: []*operators.Scalar{arg}, pass: func(args []*vector.Vector, rows, out []int32) []int32 {
		v, n := decoded.Decode(args[0]), 0
		extents, bytes := vector.Data[vector.Extent](v), v.Bytes()
		for _, row := range rows {
			out[n] = row
			n += vector.Count(matches(extents[row].In(bytes)) == want)
		}
		return out[:n]
	}}
}

func comparison(op types.CompareOp, args []*operators.Scalar) test {
	t := args[0].Type
	var ints sift.Comparer
	var decoded [2]vector.Buffer
	var numerics *aligner
	if t == types.Numeric {
		numerics = new(aligner)
	}
	return test{args: args, takesNulls: !op.Strict(), pass: func(args []*vector.Vector, rows, out []int32) []int32 {
		a, b := args[0], args[1]
		if numerics != nil {
			if x, y, ok := numerics.atOneScale(a, b); ok {
				a, b = x, y
			}
		}
		// Under a collation, equal texts need not have the same bytes or codes.
		equality := (op == types.Equal || op == types.NotEqual || !op.Strict()) && t.Kind != types.KindCollated
		switch {
		case (!op.Strict() || t.Opaque != nil) && (a.Nulls() != nil || b.Nulls() != nil):
			// A host's comparison must not see the arbitrary bytes of a NULL row.
			compare := vector.Comparer(a, b)
			return selectOrdered(op, rows, out, func(i int) int {
				if a.IsNull(i) || b.IsNull(i) {
					return vector.Count(a.IsNull(i) != b.IsNull(i))
				}
				return compare(i, i)
			})
		case a.Encoding().IsInt() && b.Encoding().IsInt() && a.Dictionary() == b.Dictionary() && (a.Dictionary() == nil || equality):
			return ints.Select(op, a, b, rows, out)
		case t.IsFloat():
			return compareFloats(op, vector.Data[float64](a), vector.Data[float64](b), rows, out)
		case vector.EncodingOf(t) == vector.Extents && equality:
			return selectSame(op == types.Equal || op == types.NotDistinct, decoded[0].Decode(a), decoded[1].Decode(b), rows, out)
		}
		compare, holds, n := vector.Comparer(a, b), outcomes(op), 0
		for _, row := range rows {
			out[n] = row
			n += holds[1+compare(int(row), int(row))]
		}
		return out[:n]
	}}
}

// outcomes gives, for less, equal and greater, 1 if op holds.
func outcomes(op types.CompareOp) [3]int {
	return [3]int{vector.Count(op.Holds(-1)), vector.Count(op.Holds(0)), vector.Count(op.Holds(1))}
}

func selectOrdered(op types.CompareOp, rows, out []int32, order func(row int) int) []int32 {
	holds, n := outcomes(op), 0
	for _, row := range rows {
		o := order(int(row))
		out[n] = row
		n += holds[1+vector.Count(o > 0)-vector.Count(o < 0)]
	}
	return out[:n]
}

// selectSame selects the rows whose strings are the same, or those whose strings differ.
func selectSame(want bool, a, b *vector.Vector, rows, out []int32) []int32 {
	left, right, leftBytes, rightBytes, n := vector.Data[vector.Extent](a), vector.Data[vector.Extent](b), a.Bytes(), b.Bytes(), 0
	for _, row := range rows {
		out[n] = row
		n += vector.Count((left[row].In(leftBytes) == right[row].In(rightBytes)) == want)
	}
	return out[:n]
}

func compareFloats(op types.CompareOp, a, b []float64, rows, out []int32) []int32 {
	holds, n := outcomes(op), 0
	for _, row := range rows {
		x, y := a[row], b[row]
		order := vector.Count(x > y) - vector.Count(x < y)
		if x != x || y != y { //nolint:gocritic // true of NaN alone
			order = types.CompareFloats(x, y)
		}
		out[n] = row
		n += holds[1+order]
	}
	return out[:n]
}
