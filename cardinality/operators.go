package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (r *relation) operator(e *memo.Expr) {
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
		r.passOn(r.inputs[0])
		r.define = func(id operators.ColID) *column { return r.projected(op.Items, id) }
	case *operators.Aggregate:
		r.aggregate(op.Keys, op.Aggs)
	case *operators.PartialAggregate:
		r.partialAggregate(op.Keys)
	case *operators.Trim:
		r.passOn(r.inputs[0])
		r.joined, r.source = r.inputs[0].joined, r.inputs[0].source
	case *operators.GroupingSets:
		r.groupingSets(op.Grouping)
	case *operators.Window:
		r.define = func(id operators.ColID) *column { return r.ranked(op, id) }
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
		r.rows, r.largest = producer.rows, producer.largest
		r.define = func(id operators.ColID) *column { return r.renamed(producer, op.Cols, op.Sources, id) }
	}
}

func (r *relation) scan(op *operators.Scan) {
	stats := op.Table.Table.Statistics()
	if stats != nil {
		r.rows = max(stats.Rows, 1)
		if !r.textbook {
			r.ownSource().sample = r.sampleOf(op.Table, stats)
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
		c.stats, c.nulls, c.sample, c.ordinal = known, min(known.Nulls/r.rows, 1), c.source.sample, ordinal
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

func (r *relation) unionAll(op *operators.UnionAll) {
	r.rows = 0
	unfolded := 0.0
	for _, input := range r.inputs {
		r.rows, unfolded = r.rows+input.rows, unfolded+input.unfolded()
	}
	r.fold = unfolded / r.rows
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
			if most = max(most, min(c.distinct, input.joinedCombinations([]*column{c}))); c.distinct <= 1 {
				constants++
			}
			if widest == nil || c.domain > widest.domain {
				widest = c
			}
		}
		c := r.adopt(widest)
		c.domain, c.distinct = max(c.domain, constants), max(min(most, c.source.rows), constants)
		if c.sample != nil {
			// The other branches have other filters.
			c.sample, c.unsampled = c.sample.all, c.narrowed
		}
		return c
	}
}
