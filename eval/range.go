package eval

import (
	"math"
	"slices"

	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// intRange is the integers from lo to hi, or with outside set, all the others. An end at the limit
// of int64 is open, and takes in the wider decimals beyond it.
type intRange struct {
	lo, hi  int64
	outside bool
}

// asInt returns the element that a value of type t has in an integer encoding, if it has one that is not a limit of int64.
func asInt(v types.Value, t types.Type) (int64, bool) {
	if v.IsNull() || vector.EncodingOf(t) != vector.Int64 || !v.Number().Digits.IsInt64() {
		return 0, false
	}
	return v.Int(), v.Int() > math.MinInt64+1 && v.Int() < math.MaxInt64-1
}

// asRange reads the test that s is want as a range of one scalar, if s compares it with a constant.
func (sc *scope) asRange(s *operators.Scalar, want bool) (*operators.Scalar, intRange, bool) {
	compare, ok := s.Op.(*operators.Compare)
	if !ok || !compare.Op.Strict() {
		return nil, intRange{}, false
	}
	op, arg, other := compare.Op, s.Args[0], s.Args[1]
	if isConstant(arg) {
		op, arg, other = op.Mirror(), other, arg
	}
	if !want {
		op = op.Negate()
	}
	value, _ := sc.constantValue(other)
	x, ok := asInt(value, other.Type)
	r := intRange{lo: x, hi: x, outside: op == types.NotEqual}
	switch op {
	case types.Less, types.LessEqual:
		r.lo, r.hi = math.MinInt64, x-int64(vector.Count(op == types.Less))
	case types.Greater, types.GreaterEqual:
		r.lo, r.hi = x+int64(vector.Count(op == types.Greater)), math.MaxInt64
	default:
	}
	return arg, r, ok
}

// mergeRanges makes one test of all the bounds on each scalar, and returns the other conjuncts.
func (sc *scope) mergeRanges(conds []*operators.Scalar, want bool) (tests []test, others []*operators.Scalar) {
	var args []*operators.Scalar
	var ranges []intRange
	for _, cond := range conds {
		arg, r, ok := sc.asRange(cond, want)
		switch at := slices.Index(args, arg); {
		case !ok || r.outside || sc.entryColumn(cond) != nil:
			others = append(others, cond)
		case at < 0:
			args, ranges = append(args, arg), append(ranges, r)
		default:
			ranges[at] = intRange{lo: max(r.lo, ranges[at].lo), hi: min(r.hi, ranges[at].hi)}
		}
	}
	for i, arg := range args {
		tests = append(tests, rangeTest(arg, ranges[i]))
	}
	return tests, others
}

func rangeTest(arg *operators.Scalar, r intRange) test {
	return test{args: []*operators.Scalar{arg}, pass: func(args []*vector.Vector, rows, out []int32) []int32 {
		return r.selectFrom(args[0], rows, out)
	}}
}

func (r intRange) selectFrom(v *vector.Vector, rows, out []int32) []int32 {
	if v.Encoding() == vector.Int128 {
		return r.selectWide(vector.Data[types.Int128](v), rows, out)
	}
	return sift.Range(v, simd.Range{Lo: r.lo, Hi: r.hi, Outside: r.outside}, rows, out)
}

func (r intRange) selectWide(values []types.Int128, rows, out []int32) []int32 {
	n := 0
	for _, row := range rows {
		x := values[row].Int64()
		if !values[row].IsInt64() {
			x = math.MaxInt64 ^ values[row].Hi>>63
		}
		out[n] = row
		n += vector.Count((x >= r.lo && x <= r.hi) != r.outside)
	}
	return out[:n]
}
