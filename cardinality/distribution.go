package cardinality

import (
	"slices"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// equals returns the share of the column's rows that hold a value.
func (c *column) equals(v types.Value) float64 {
	switch {
	case v.IsNull():
		return c.nulls
	case c.stats == nil || c.stats.Distinct == 0 || c.narrowed:
		return (1 - c.nulls) / c.domain
	case !c.inRange(v):
		return 0
	case c.sample != nil && !c.fromTable() && 2*c.distinct < c.stats.Distinct:
		// Few of the table's values are left, and a query is likely to ask for one of them.
		return (1 - c.nulls) / c.distinct
	}
	for _, common := range c.stats.Common {
		if types.Compare(common.Value, v) == 0 && c.mostRepeats == 0 {
			return common.Fraction
		}
	}
	return c.uncommon(1 - c.nulls)
}

func (c *column) inRange(v types.Value) bool {
	return c.stats.Min.IsNull() || types.Compare(v, c.stats.Min) >= 0 && types.Compare(v, c.stats.Max) <= 0
}

// uncommon returns the share of rows that hold one value which is not common, given the share that is not NULL.
func (c *column) uncommon(present float64) float64 {
	for _, common := range c.stats.Common {
		present -= common.Fraction
	}
	return max(present, 0) / max(c.stats.Distinct-float64(len(c.stats.Common)), 1)
}

// below returns the share of the column's values, NULLs aside, that are less than v.
func (c *column) below(v types.Value) float64 {
	bounds := c.stats.Histogram
	if len(bounds) < 2 {
		bounds = []types.Value{c.stats.Min, c.stats.Max}
	}
	at, _ := slices.BinarySearchFunc(bounds, v, types.Compare)
	switch at {
	case 0:
		return 0
	case len(bounds):
		return 1
	}
	inside := 0.5
	lo, numeric := bounds[at-1].AsFloat()
	hi, _ := bounds[at].AsFloat()
	if x, _ := v.AsFloat(); numeric && (x-lo)/(hi-lo) <= 1 {
		inside = (x - lo) / (hi - lo)
	}
	return (float64(at-1) + inside) / float64(len(bounds)-1)
}

// lessThan returns the chance that a value of the column is below one of another, if histograms tell.
func (c *column) lessThan(other *column) (float64, bool) {
	if c.stats == nil || other.stats == nil || c.narrowed || other.narrowed || len(c.stats.Histogram) < 2 || len(other.stats.Histogram) < 2 {
		return 0, false
	}
	const probes = 16
	sum, bounds := 0.0, other.stats.Histogram
	for i := range probes {
		sum += c.below(bounds[(2*i+1)*len(bounds)/(2*probes)])
	}
	return min(max(sum/probes, leastTail), 1-leastTail), true
}

// valueRange is the part of a column's values, in order, that comparisons with constants leave.
type valueRange struct {
	column   *column
	from, to float64
}

// expectedValue returns a constant, or what a scalar that depends only on now() would give if the plan ran at once.
func expectedValue(s *operators.Scalar) (types.Value, bool) {
	if !s.ReadsNow() || !s.Cols().Empty() || s.Volatile() {
		return s.AsConst()
	}
	v, err := eval.Value(s, nil)
	return v, err == nil
}

// addBound narrows a column's range by cond, and reports whether cond is such a bound.
func (r *relation) addBound(ranges *[]valueRange, cond *operators.Scalar) bool {
	compare, ok := cond.Op.(*operators.Compare)
	if !ok || compare.Op < types.Less || compare.Op > types.GreaterEqual || cond.Args[0].AsColumn() == 0 {
		return false
	}
	c := r.column(cond.Args[0].AsColumn())
	v, _ := expectedValue(cond.Args[1])
	number, isNumber := v.AsFloat()
	if v.IsNull() || (c.stats == nil || c.stats.Min.IsNull()) && !(c.mean > 0 && isNumber) {
		return false
	}
	i := slices.IndexFunc(*ranges, func(known valueRange) bool { return known.column == c })
	if i < 0 {
		i, *ranges = len(*ranges), append(*ranges, valueRange{c, 0, 1})
	}
	var position float64
	switch inclusive := compare.Op == types.LessEqual || compare.Op == types.Greater; {
	case c.mean > 0:
		position = c.belowByMean(number, inclusive)
	case inclusive:
		position = min(c.below(v)+c.equals(v), 1)
	default:
		position = c.below(v)
	}
	if bounded := &(*ranges)[i]; compare.Op <= types.LessEqual {
		bounded.to = min(bounded.to, position)
	} else {
		bounded.from = max(bounded.from, position)
	}
	return true
}

func (v valueRange) share() float64 {
	if v.column.mean > 0 {
		return max(v.to-v.from, v.column.tail())
	}
	return max(v.to-v.from, 0) * (1 - v.column.nulls)
}

// span returns the column's least and greatest values, if they are known and are numbers.
func (c *column) span() (lo, hi float64, ok bool) {
	if c.stats == nil || c.narrowed {
		return 0, 0, false
	}
	lo, ok = c.stats.Min.AsFloat()
	hi, _ = c.stats.Max.AsFloat()
	return lo, hi, ok && c.stats.Min.Kind() != types.KindFloat32 && c.stats.Min.Kind() != types.KindFloat64
}
