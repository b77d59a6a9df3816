package scan

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// zoneTest tells from the bounds of one column whether any row of a segment could pass.
type zoneTest struct {
	ordinal  int
	mayMatch func(least, greatest types.Value) bool
}

func (s *scan) zoneTests() []zoneTest {
	var tests []zoneTest
	for _, filter := range s.filters {
		tests = append(tests, zoneTest{s.x.Query.Column(filter.col).Ordinal, filter.MayMatch})
	}
	for _, cond := range s.op.Conds {
		op, column, others := asComparison(cond)
		if column == nil || column.AsColumn() == 0 {
			continue
		}
		if values, ok := s.constants(others); ok {
			tests = append(tests, zoneTest{s.x.Query.Column(column.AsColumn()).Ordinal, func(least, greatest types.Value) bool {
				return slices.ContainsFunc(values, func(v types.Value) bool { return mayHold(column.Type, op, least, greatest, v) })
			}})
		}
	}
	return tests
}

// asComparison reads cond as the OR of arg op other, over others.
func asComparison(cond *operators.Scalar) (op types.CompareOp, arg *operators.Scalar, others []*operators.Scalar) {
	switch s := cond.Op.(type) {
	case *operators.In:
		return types.Equal, cond.Args[0], cond.Args[1:]
	case *operators.Compare:
		if s.Op.Strict() && cond.Args[0].AsColumn() != 0 {
			return s.Op, cond.Args[0], cond.Args[1:]
		} else if s.Op.Strict() {
			return s.Op.Mirror(), cond.Args[1], cond.Args[:1]
		}
	}
	return 0, nil, nil
}

func (s *scan) constants(scalars []*operators.Scalar) ([]types.Value, bool) {
	values := make([]types.Value, len(scalars))
	for i, scalar := range scalars {
		if !scalar.Cols().Empty() || scalar.Volatile() {
			return nil, false
		}
		var err error
		values[i], err = s.x.Given.Value(scalar)
		if err != nil {
			return nil, false
		}
	}
	return values, true
}

// mayHold reports whether x op v could be true of some x between the bounds.
func mayHold(t types.Type, op types.CompareOp, least, greatest, v types.Value) bool {
	if v.IsNull() {
		return false
	}
	lowest, highest := -1, 1
	if !least.IsNull() {
		lowest = t.Compare(least, v)
	}
	if !greatest.IsNull() {
		highest = t.Compare(greatest, v)
	}
	return op.Holds(lowest) || op.Holds(highest) || op == types.Equal && lowest < 0 && highest > 0
}
