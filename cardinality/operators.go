package cardinality

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Operators returns the estimates of the built-in logical operators, which are registered as a pack's
// are. A pack's RowsFunc may call one of these, and change what it returns.
func Operators() map[*operators.Def]RowsFunc { return maps.Clone(builtinRows()) }

var builtinTable struct {
	once sync.Once
	rows map[*operators.Def]RowsFunc
}

// builtinRows is filled on first use, since its functions lead back to it.
func builtinRows() map[*operators.Def]RowsFunc {
	builtinTable.once.Do(func() {
		builtinTable.rows = map[*operators.Def]RowsFunc{
			operators.ScanDef:             builtinEstimate((*relation).scan),
			operators.ValuesDef:           builtinEstimate((*relation).values),
			operators.SeriesDef:           builtinEstimate((*relation).series),
			operators.FilterDef:           builtinEstimate(func(r *relation, op *operators.Filter) { r.filter(op.Conds) }),
			operators.ProjectDef:          builtinEstimate((*relation).project),
			operators.TrimDef:             builtinEstimate((*relation).trim),
			operators.AggregateDef:        builtinEstimate(func(r *relation, op *operators.Aggregate) { r.aggregate(op.Keys, op.Aggs) }),
			operators.PartialAggregateDef: builtinEstimate(func(r *relation, op *operators.PartialAggregate) { r.partialAggregate(op.Keys) }),
			operators.GroupingSetsDef:     builtinEstimate(func(r *relation, op *operators.GroupingSets) { r.groupingSets(op.Grouping) }),
			operators.WindowDef:           builtinEstimate((*relation).window),
			operators.UnionAllDef:         builtinEstimate((*relation).unionAll),
			operators.LimitDef:            builtinEstimate((*relation).limit),
			operators.LimitJoinDef:        builtinEstimate((*relation).limitJoin),
			operators.OpaqueDef:           builtinEstimate((*relation).opaque),
			operators.CTEAnchorDef:        builtinEstimate((*relation).anchor),
			operators.CTEConsumerDef:      builtinEstimate((*relation).consumer),
			operators.RecursiveUnionDef:   builtinEstimate((*relation).recursiveUnion),
			operators.WorkingTableDef:     builtinEstimate((*relation).workingTable),
		}
		for kind := operators.Inner; kind <= operators.Single; kind++ {
			builtinTable.rows[operators.JoinType{Kind: kind}.On(nil).Def()] = builtinEstimate((*relation).join)
		}
	})
	return builtinTable.rows
}

// current is the relation whose RowsFunc is running in a memo.
var current memo.State[*relation]

// builtinEstimate returns the RowsFunc of an operator for which describe fills in a whole relation.
func builtinEstimate[Op operators.Operator](describe func(*relation, Op)) RowsFunc {
	return func(e *memo.Expr) float64 {
		r := *current.Of(e.Group())
		if r == nil || r.expr != e {
			r = (&estimation{ctx: context.Background(), query: e.Group().Query()}).begin(e)
		}
		describe(r, e.Op.(Op))
		return r.rows
	}
}

func (r *relation) values(op *operators.Values) { r.rows = float64(len(op.Rows)) }

func (r *relation) series(op *operators.Series) {
	r.rows, r.largest = float64(op.Count), float64(op.Count)
	first, last := op.Start, op.Start+(op.Count-1)*op.Step
	least, greatest := types.NewInt(min(first, last)), types.NewInt(max(first, last))
	r.define = func(operators.ColID) *column {
		c := r.opaqueColumn(r.rows)
		c.stats = &catalog.ColumnStatistics{Distinct: r.rows, Min: least, Max: greatest, Histogram: []types.Value{least, greatest}}
		return c
	}
}

func (r *relation) project(op *operators.Project) {
	r.passOn(r.inputs[0])
	r.define = func(id operators.ColID) *column { return r.projected(op.Items, id) }
}

func (r *relation) trim(*operators.Trim) {
	r.passOn(r.inputs[0])
	r.joined, r.source = r.inputs[0].joined, r.inputs[0].source
}

func (r *relation) window(op *operators.Window) {
	r.define = func(id operators.ColID) *column { return r.windowed(op, id) }
}

func (r *relation) limit(op *operators.Limit) {
	r.rows = max(r.rows-float64(op.Offset), 1)
	r.define = func(id operators.ColID) *column { return r.adopt(r.inputs[0].column(id)) }
}

func (r *relation) opaque(op *operators.Opaque) {
	inputs := make([]float64, len(r.inputs))
	for i, input := range r.inputs {
		inputs[i] = input.rows
	}
	r.rows = op.Step.Rows(inputs)
	r.define = func(id operators.ColID) *column { return r.opaqueColumn(r.guessDistinct(id)) }
}

func (r *relation) anchor(*operators.CTEAnchor) {
	r.inputs = r.inputs[1:]
	r.rows = r.inputs[0].rows
}

func (r *relation) consumer(op *operators.CTEConsumer) {
	producer := r.relationOf(r.expr.Group().Producer(op.ID))
	r.rows, r.largest = producer.rows, producer.largest
	r.ownSource().groupsOf = func(cols operators.ColSet) float64 { return producer.Distinct(sourcesOf(cols, op.Cols, op.Sources)) }
	r.define = func(id operators.ColID) *column { return r.renamed(producer, op.Cols, op.Sources, id) }
}

func (r *relation) scan(op *operators.Scan) {
	stats := op.Table.Table.Statistics()
	if stats != nil {
		r.rows = max(stats.Rows, 1)
		if !r.textbook {
			r.ownSource().sample = r.sampleOf(op.Table, stats)
			r.driver = r
			r.findRuns(stats)
		}
	}
	r.largest = r.rows
	r.define = func(id operators.ColID) *column {
		ordinal := r.query.Column(id).Ordinal
		if stats == nil || ordinal >= len(stats.Columns) {
			return r.opaqueColumn(r.guessDistinct(id))
		}
		known := &stats.Columns[ordinal]
		c := r.opaqueColumn(known.Distinct)
		if known.Distinct == 0 || r.props.IsKey(operators.Cols(id)) {
			c = r.opaqueColumn(r.guessDistinct(id))
		}
		c.stats = known
		c.nulls = min(known.Nulls/r.rows, 1)
		c.sample = c.source.sample
		c.ordinal = ordinal
		return c
	}
}

// guessDistinct counts the values of a table's column that has no statistics.
func (r *relation) guessDistinct(id operators.ColID) float64 {
	switch {
	case r.props.IsKey(operators.Cols(id)) || slices.Contains(r.props.LaxKeys, operators.Cols(id)):
		return r.rows
	case r.query.Column(id).Type == types.Bool:
		return 2
	}
	return max(unknownDistinct, math.Sqrt(r.rows))
}

func (r *relation) projected(items operators.Projections, id operators.ColID) *column {
	i := slices.IndexFunc(items, func(item operators.Projection) bool { return item.Col == id })
	if i < 0 {
		return nil
	}
	expr := items[i].Expr
	c := *r.inputs[0].scalar(expr)
	if expr.AsColumn() == 0 && !expr.Volatile() && expr.Cols().SubsetOf(r.inputs[0].props.Cols) {
		c.distinct = min(c.distinct, r.inputs[0].groups(expr.Cols()))
	}
	return &c
}

func (r *relation) renamed(from *relation, cols, sources operators.ColList, id operators.ColID) *column {
	if i := slices.Index(cols, id); i >= 0 {
		return r.adopt(from.column(sources[i]))
	}
	return nil
}

// sourcesOf returns the columns that some of a list of renamed ones come from.
func sourcesOf(some operators.ColSet, cols, sources operators.ColList) (from operators.ColSet) {
	for i, id := range cols {
		if some.Contains(id) {
			from = from.Add(sources[i])
		}
	}
	return from
}

func (r *relation) unionAll(op *operators.UnionAll) {
	r.rows = 0
	unfolded := 0.0
	for _, input := range r.inputs {
		r.rows, unfolded = r.rows+input.rows, unfolded+input.unfolded()
	}
	r.fold = max(unfolded/max(r.rows, fewestRows), 1)
	r.ownSource().groupsOf = func(cols operators.ColSet) (groups float64) {
		for i, input := range r.inputs {
			groups += input.Distinct(sourcesOf(cols, op.Cols, op.Sources[i]))
		}
		return groups
	}
	r.define = func(id operators.ColID) *column {
		at := slices.Index(op.Cols, id)
		if at < 0 {
			return nil
		}
		// Branches mostly draw on one domain, except where each has a constant of its own.
		var widest *column
		constants, most := 0.0, 1.0
		for i, input := range r.inputs {
			c := input.column(op.Sources[i][at])
			most = max(most, min(c.distinct, input.joinedCombinations([]*column{c})))
			if c.distinct <= 1 {
				constants++
			}
			if widest == nil || c.domain > widest.domain {
				widest = c
			}
		}
		c := r.adopt(widest)
		c.domain = max(c.domain, constants)
		c.distinct = max(min(most, c.source.rows), constants)
		if c.sample != nil {
			// The other branches have other filters.
			c.sample, c.unsampled = c.sample.all, c.narrowed
		}
		return c
	}
}
