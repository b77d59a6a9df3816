package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (r *relation) aggregate(keys operators.ColSet, aggs operators.AggCalls) {
	input := r.inputs[0]
	r.rows = input.groups(keys)
	// The groups are a selection from those that the unfiltered tables would give.
	possible := 1.0
	for id := range keys.All() {
		possible *= input.column(id).domain
	}
	r.ownSource().unfiltered = max(r.rows, min(possible, r.largest))
	r.ownSource().derived = true
	r.rows = min(r.rows, max(input.rows, 1))
	r.define = func(id operators.ColID) *column {
		from := id
		if i := slices.IndexFunc(aggs, func(agg operators.AggCall) bool { return agg.Col == id }); i >= 0 {
			if aggs[i].Func != builtin.AnyValue || aggs[i].Args[0].AsColumn() == 0 {
				return r.aggregated(keys, aggs[i])
			}
			from = aggs[i].Args[0].AsColumn()
		}
		c := r.adopt(input.confined(input.column(from)))
		c.distinct = min(input.groups(operators.Cols(from)), c.source.rows)
		if keys.Contains(id) {
			c.mostRepeats = input.groups(keys.Minus(input.props.Closure(operators.Cols(id))))
			c.nulls = min(c.nulls, c.mostRepeats/c.source.rows)
		}
		return c
	}
}

// aggregated describes an aggregate's results.
func (r *relation) aggregated(keys operators.ColSet, agg operators.AggCall) *column {
	input := r.inputs[0]
	c, perGroup := r.opaqueColumn(r.rows), max(input.unfolded()/r.rows, 1)
	switch {
	case agg.Func == builtin.Several:
		// A query that has several rows where it may have one fails, so it is not worth planning for.
		c.stats = &catalog.ColumnStatistics{Distinct: 1, Min: types.NewBool(false), Max: types.NewBool(false)}
	case agg.Distinct || agg.Filter != nil || r.rows <= 1:
	case agg.Func == builtin.Count:
		c = r.opaqueColumn(1 + perGroup*math.Log(r.rows))
		c.mean, c.counts = perGroup, true
		if input.groupsAreEven(keys) {
			c.deviation = math.Sqrt(perGroup - 1)
		}
	case agg.Func == builtin.Sum:
		mean, variance := input.scalar(agg.Args[0]).moments()
		c.mean = perGroup * mean
		// Values that vary by more than their mean have a long tail, and so do their sums.
		if input.groupsAreEven(keys) && variance < mean*mean {
			c.deviation = math.Sqrt(perGroup*variance + (perGroup-1)*mean*mean)
		}
	}
	return c
}

// groupsAreEven reports whether a table's rows fall into groups as if by chance. They do if the one key has
// no common value, and the counts of its cells agree.
func (r *relation) groupsAreEven(keys operators.ColSet) bool {
	for key := range r.props.Reduce(keys, operators.ColSet{}).All() {
		c := r.column(key)
		if r.joined || c.stats == nil || len(c.stats.Common) > 0 || len(c.stats.Keys) == 0 {
			return false
		}
		// A cell whose keys have mostSkew times their share of the rows is no accident.
		const mostSkew = 3
		counts, average := c.stats.Keys[0], c.source.unfiltered/max(c.stats.Distinct, 1)
		for cell := 1; cell < len(counts.Rows); cell++ {
			if float64(counts.Rows[cell]) > mostSkew*average*float64(counts.Distinct[cell]) {
				return false
			}
		}
	}
	return true
}

// moments returns the mean and the variance of a column without negative values, or zeros.
func (c *column) moments() (mean, variance float64) {
	if c.stats == nil || c.narrowed || len(c.stats.Histogram) < 2 {
		return 0, 0
	}
	n, squares := float64(len(c.stats.Histogram)), 0.0
	for _, bound := range c.stats.Histogram {
		value, ok := bound.AsFloat()
		if !ok || value < 0 {
			return 0, 0
		}
		mean += value / n
		squares += value * value / n
	}
	return mean, max(squares-mean*mean, 0)
}

// leastTail is the share of groups that is taken to lie beyond any bound, since real sizes have long
// tails. It is leastEvenTail for groups that are known to be even.
const leastTail, leastEvenTail = 0.01, 1e-5

func (c *column) tail() float64 {
	if c.deviation > 0 {
		return leastEvenTail
	}
	return leastTail
}

// belowByMean returns the share of a count's or a sum's values that are less than v, or equal to it if inclusive.
// With a deviation they are normal. Otherwise they are geometric or exponential, which assume least given a mean.
func (c *column) belowByMean(v float64, inclusive bool) float64 {
	if c.counts && !inclusive {
		v--
	}
	above := math.Exp(-v / c.mean)
	switch {
	case c.deviation > 0 && c.counts:
		above = math.Erfc((v+0.5-c.mean)/c.deviation/math.Sqrt2) / 2
	case c.deviation > 0:
		above = math.Erfc((v-c.mean)/c.deviation/math.Sqrt2) / 2
	case c.counts:
		above = math.Pow(1-1/c.mean, max(v, 0))
	}
	return min(max(1-above, c.tail()), 1-c.tail())
}

func (r *relation) partialAggregate(keys operators.ColSet) {
	input := r.inputs[0]
	r.passOn(input)
	r.rows = min(input.groups(keys), input.rows)
	r.joined = true
	r.folded = true
	r.fold = input.unfolded() / r.rows
	r.grouped = keys
	r.equal = input.equal
}

func (r *relation) groupingSets(grouping operators.Grouping) {
	input := r.inputs[0]
	r.rows = 0
	for _, set := range grouping.Sets {
		var sources operators.ColSet
		for i, key := range grouping.Keys {
			if set.Contains(key) {
				sources = sources.Add(grouping.Sources[i])
			}
		}
		r.rows += input.groups(sources)
	}
	r.define = func(id operators.ColID) *column {
		if id == grouping.SetIndex {
			return r.opaqueColumn(float64(len(grouping.Sets)))
		}
		return r.renamed(input, grouping.Keys, grouping.Sources, id)
	}
}

// ranked describes a window's ranks, which run from 1 to the size of a partition.
func (r *relation) ranked(op *operators.Window, id operators.ColID) *column {
	i := slices.IndexFunc(op.Calls, func(call operators.WindowCall) bool { return call.Call.Col == id })
	if i < 0 || op.Calls[i].Func != operators.RowNumber && op.Calls[i].Func != operators.Rank {
		return nil
	}
	size := max(r.rows/r.inputs[0].groups(op.Partition), 1)
	c := r.opaqueColumn(size)
	c.stats = &catalog.ColumnStatistics{Distinct: size, Min: types.NewInt(1), Max: types.NewInt(int64(min(math.Ceil(size), math.MaxInt32)) + 1)}
	return c
}
