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
				return r.aggregated(aggs[i])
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
func (r *relation) aggregated(agg operators.AggCall) *column {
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
	case agg.Func == builtin.Sum:
		c.mean = perGroup * input.scalar(agg.Args[0]).average()
	}
	return c
}

// average returns that of a column without negative values, or 0.
func (c *column) average() (sum float64) {
	if c.stats == nil || c.narrowed || len(c.stats.Histogram) < 2 {
		return 0
	}
	for _, bound := range c.stats.Histogram {
		value, ok := bound.AsFloat()
		if !ok || value < 0 {
			return 0
		}
		sum += value
	}
	return sum / float64(len(c.stats.Histogram))
}

// leastTail is the share of groups that is taken to lie beyond any bound, since real sizes have long tails.
const leastTail = 0.01

// belowByMean returns the share of a count's or a sum's values that are less than v, or equal to it
// if inclusive. It takes them to be geometric or exponential, which assume least given a mean.
func (c *column) belowByMean(v float64, inclusive bool) float64 {
	above := math.Exp(-v / c.mean)
	if c.counts && inclusive {
		above = math.Pow(1-1/c.mean, max(v, 0))
	} else if c.counts {
		above = math.Pow(1-1/c.mean, max(v-1, 0))
	}
	return min(max(1-above, leastTail), 1-leastTail)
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
