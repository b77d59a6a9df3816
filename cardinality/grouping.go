package cardinality

import (
	"cmp"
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
	r.ownSource().groupsOf = func(cols operators.ColSet) float64 {
		if !cols.SubsetOf(keys) {
			return math.Inf(1)
		}
		return input.Distinct(cols)
	}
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
	case agg.Func == builtin.Avg:
		mean, variance := input.moments(agg.Args[0])
		c.mean = mean
		if variance < mean*mean {
			c.deviation = math.Sqrt(variance)
		}
	case agg.Func == builtin.Sum:
		mean, variance := input.moments(agg.Args[0])
		c.mean = perGroup * mean
		// Values that vary by more than their mean have a long tail, and so do their sums.
		if input.groupsAreEven(keys) && variance < mean*mean {
			c.deviation = math.Sqrt(perGroup*variance + (perGroup-1)*mean*mean)
		}
	}
	return c
}

// groupsAreEven reports whether a table's rows fall into groups as if by chance. They do if the one key has
// no common value, and the counts of its cells agree, or it refers to a table with too many keys for cells.
func (r *relation) groupsAreEven(keys operators.ColSet) bool {
	for key := range r.props.Reduce(keys, operators.ColSet{}).All() {
		c := r.column(key)
		if r.joined || c.stats == nil || len(c.stats.Common) > 0 || len(c.stats.Keys) == 0 && c.stats.Parent.Table == "" {
			return false
		}
		// A cell whose keys have mostSkew times their share of the rows is no accident.
		const mostSkew = 3
		average := c.source.unfiltered / max(c.stats.Distinct, 1)
		for _, counts := range c.stats.Keys {
			for cell := 1; cell < len(counts.Rows); cell++ {
				if float64(counts.Rows[cell]) > mostSkew*average*float64(counts.Distinct[cell]) {
					return false
				}
			}
		}
	}
	return true
}

// moments returns the mean and the variance of a scalar that has few negative values, or zeros.
func (r *relation) moments(s *operators.Scalar) (mean, variance float64) {
	if c := r.scalar(s); c.mean > 0 {
		spread := cmp.Or(c.deviation, c.mean)
		return c.mean, spread * spread
	}
	values := r.typicalValues(s)
	var n, negative, squares float64
	for _, value := range values {
		x, ok := value.AsFloat()
		if !ok || math.IsNaN(x) || math.IsInf(x, 0) {
			continue
		}
		n, mean, squares = n+1, mean+x, squares+x*x
		if x < 0 {
			negative++
		}
	}
	const mostNegative = 0.2
	if n < 2 || negative > mostNegative*n || mean <= 0 {
		return 0, 0
	}
	return mean / n, max(squares/n-mean*mean/n/n, 0)
}

// typicalValues returns a column's histogram, or the values that a scalar has in a few sampled rows.
func (r *relation) typicalValues(s *operators.Scalar) (values []types.Value) {
	if c := r.scalar(s); c.stats != nil && !c.narrowed {
		return c.stats.Histogram
	}
	from := r.sampleUnder(s)
	if from == nil || s.Volatile() || s.Size() >= largestAnalysed || readsParameter(s) {
		return nil
	}
	const typicalRows = 64
	rows := make([]int32, min(typicalRows, from.size()))
	for i := range rows {
		rows[i] = int32(from.row(i * from.size() / len(rows)))
	}
	results, err := r.evaluate(from, rows, s)
	for i := 0; err == nil && i < len(rows); i++ {
		values = append(values, results[0].Value(i))
	}
	return values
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

// windowed describes a window's ranks, which run from 1 to the size of a partition, and its averages.
func (r *relation) windowed(op *operators.Window, id operators.ColID) *column {
	i := slices.IndexFunc(op.Calls, func(call operators.WindowCall) bool { return call.Call.Col == id })
	if i >= 0 && op.Calls[i].Call.Func == builtin.Avg {
		c := r.opaqueColumn(r.rows)
		c.mean, _ = r.inputs[0].moments(op.Calls[i].Call.Args[0])
		return c
	}
	if i < 0 || op.Calls[i].Func != operators.RowNumber && op.Calls[i].Func != operators.Rank {
		return nil
	}
	size := max(r.rows/r.inputs[0].groups(op.Partition), 1)
	c := r.opaqueColumn(size)
	c.stats = &catalog.ColumnStatistics{Distinct: size, Min: types.NewInt(1), Max: types.NewInt(int64(min(math.Ceil(size), math.MaxInt32)) + 1)}
	return c
}
