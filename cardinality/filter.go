package cardinality

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

func (r *relation) filter(conds operators.Conds) {
	input := r.inputs[0]
	selectivity := input.Selectivity(conds)
	if input.joined {
		// A filter above a join counts as one more of its predicates.
		r.joined, r.rows = true, input.rows*selectivity
		return
	}
	from := input.ownSource()
	filtered := &source{unfiltered: from.unfiltered, props: from.props, derived: from.derived, conds: from.conds.And(conds)}
	if r.props.MaxRows > 1 && conds.Cols().SubsetOf(from.props.Cols) {
		if filtered.sample = from.sample.filter(filtered.conds); filtered.sample != nil {
			share := from.rows / from.unfiltered
			selectivity = min(filtered.sample.selectivity(selectivity*share)/share, 1)
		}
	}
	r.rows = max(input.rows*selectivity, min(input.rows, 1))
	r.source, filtered.rows = filtered, max(r.rows, 1)
	r.define = func(id operators.ColID) *column {
		c, rows := *input.column(id), max(input.rows, 1)
		c.source = filtered
		own, _ := conds.Split(func(cond *operators.Scalar) bool { return cond.Cols() == operators.Cols(id) })
		if !own.Empty() {
			share := max(input.Selectivity(own), selectivity)
			c.domain, c.distinct = max(c.domain*share, 1), max(c.distinct*share, 1)
			c.narrowed, rows = true, rows*share
			if values := listedValues(own); values > 0 {
				c.domain, c.distinct = values, values
			}
		}
		if r.props.NotNull.Contains(id) {
			c.nulls = 0
		}
		c.distinct = thin(c.distinct, rows, filtered.rows)
		return &c
	}
}

// listedValues returns how many values a column is allowed by = or IN, or 0.
func listedValues(conds operators.Conds) float64 {
	if !conds.Pinned(conds.Cols()).Empty() {
		return 1
	}
	i := slices.IndexFunc(conds, func(cond *operators.Scalar) bool {
		return cond.Op.Def() == operators.InDef && cond.Args[0].AsColumn() != 0
	})
	if i < 0 {
		return 0
	}
	return float64(len(conds[i].Args) - 1)
}
