package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (r *relation) estimate(e *memo.Expr) {
	r.rows = unknownRows
	if len(r.inputs) > 0 {
		r.rows = r.inputs[0].rows
	}
	if join, ok := operators.JoinTypeOf(e.Op); ok {
		r.join(join, e.Op.(operators.JoinLike).JoinLikeFields())
		return
	}
	switch op := e.Op.(type) {
	case *operators.Scan:
		r.scan(op)
	case *operators.Values:
		r.rows = float64(len(op.Rows))
	case *operators.Filter:
		r.filter(op.Conds)
	case *operators.Project:
		r.define = func(id operators.ColID) *column { return r.projected(op.Items, id) }
	case *operators.Aggregate:
		r.aggregate(op.Keys, op.Aggs)
	case *operators.PartialAggregate:
		r.aggregate(op.Keys, op.Aggs)
		r.rows = min(r.rows, r.inputs[0].rows)
	case *operators.GroupingSets:
		r.groupingSets(op.Grouping)
	case *operators.UnionAll:
		r.unionAll(op)
	case *operators.Limit:
		r.rows = max(r.rows-float64(op.Offset), 1)
		r.define = func(id operators.ColID) *column { return r.adopt(r.inputs[0].column(id)) }
	case *operators.CTEAnchor:
		r.inputs = r.inputs[1:]
		r.rows = r.inputs[0].rows
	case *operators.CTEConsumer:
		producer := r.relationOf(e.Group().Memo().Producer(op.ID))
		r.rows = producer.rows
		r.define = func(id operators.ColID) *column { return r.renamed(producer, op.Cols, op.Sources, id) }
	}
}

func (r *relation) scan(op *operators.Scan) {
	stats := op.Table.Table.Statistics()
	if stats != nil {
		r.rows = max(stats.Rows, 1)
		if !r.textbook {
			r.ownSource().sample = newSample(r.query, stats)
		}
	}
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
		c.stats, c.nulls = known, known.Nulls/r.rows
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
	c := *r.inputs[0].scalar(items[i].Expr)
	return &c
}

// scalar describes the values of an expression as if they were a column's.
func (r *relation) scalar(s *operators.Scalar) *column {
	if id := s.AsColumn(); id != 0 {
		return r.column(id)
	}
	c := &column{source: r.ownSource(), domain: 1, distinct: 1}
	for id := range s.Cols().All() {
		read := r.column(id)
		c.source, c.domain, c.distinct = read.source, c.domain*read.domain, c.distinct*read.distinct
	}
	limit := r.computedValues(s, c.source.unfiltered)
	if s.Volatile() {
		c.domain, c.distinct = limit, limit
	}
	c.domain, c.distinct = min(c.domain, limit), min(c.distinct, limit, c.source.rows)
	return c
}

func (r *relation) aggregate(keys operators.ColSet, aggs operators.AggCalls) {
	input := r.inputs[0]
	r.rows = input.Distinct(keys)
	// The groups are a selection from those that the unfiltered tables would give.
	possible, largest := 1.0, 1.0
	for id := range keys.All() {
		c := input.column(id)
		possible, largest = possible*c.domain, max(largest, c.source.unfiltered)
	}
	r.ownSource().unfiltered, r.ownSource().derived = max(r.rows, min(possible, largest)), true
	r.define = func(id operators.ColID) *column {
		if i := slices.IndexFunc(aggs, func(agg operators.AggCall) bool { return agg.Col == id }); i >= 0 {
			c := r.opaqueColumn(r.rows)
			if aggs[i].Func == builtin.Several {
				// A query that has several rows where it may have one fails, so it is not worth planning for.
				c.stats = &catalog.ColumnStatistics{Distinct: 1, Min: types.NewBool(false), Max: types.NewBool(false)}
			}
			return c
		}
		c := r.adopt(input.column(id))
		c.distinct = input.Distinct(operators.Cols(id))
		return c
	}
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
		r.rows += input.Distinct(sources)
	}
	r.define = func(id operators.ColID) *column {
		if id == grouping.SetIndex {
			return r.opaqueColumn(float64(len(grouping.Sets)))
		}
		return r.renamed(input, grouping.Keys, grouping.Sources, id)
	}
}

func (r *relation) renamed(from *relation, cols, sources operators.ColList, id operators.ColID) *column {
	if i := slices.Index(cols, id); i >= 0 {
		return r.adopt(from.column(sources[i]))
	}
	return nil
}

func (r *relation) unionAll(op *operators.UnionAll) {
	r.rows = 0
	for _, input := range r.inputs {
		r.rows += input.rows
	}
	r.define = func(id operators.ColID) *column {
		at := slices.Index(op.Cols, id)
		if at < 0 {
			return nil
		}
		// Branches mostly draw on one domain, except where each has a constant of its own.
		var widest *column
		constants := 0.0
		for i, input := range r.inputs {
			c := input.column(op.Sources[i][at])
			if c.distinct <= 1 {
				constants++
			}
			if widest == nil || c.domain > widest.domain {
				widest = c
			}
		}
		c := r.adopt(widest)
		c.domain, c.distinct = max(c.domain, constants), max(c.distinct, constants)
		return c
	}
}
