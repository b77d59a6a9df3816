package cardinality

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

func (r *relation) filter(conds operators.Conds) {
	input := r.inputs[0]
	_, conds = conds.Split(func(cond *operators.Scalar) bool {
		return equatesColumns(cond) && cond.Cols().SubsetOf(input.props.Equal.Of(cond.Args[0].AsColumn()))
	})
	r.driver, r.tested = input.driver, conds.Cols()
	if input.joined {
		// A filter above a join counts as one more of its predicates.
		r.passOn(input)
		r.joined, r.rows = true, input.rows*input.Selectivity(conds)
		return
	}
	from := input.ownSource()
	filtered := new(*from)
	filtered.conds = from.conds.And(conds)
	selectivity, unjudged := 1.0, conds
	// A lookup by key is too quick to pay for a sample.
	if s := from.sample; s != nil && r.props.MaxRows > 1 {
		judged, rest := conds.Split(func(cond *operators.Scalar) bool { return s.judges(r.query, cond) })
		if !judged.Empty() {
			if passing := s.filter(r.estimation, judged, func() float64 { return input.Selectivity(judged) }); passing != nil {
				filtered.sample = passing
				selectivity = min(passing.rows/max(s.rows, fewestRows), 1)
				unjudged = rest
			}
		}
	}
	selectivity *= input.Selectivity(unjudged)
	r.rows = max(input.rows*selectivity, min(input.rows, 1))
	r.fold = input.fold
	r.source, filtered.rows = filtered, max(r.unfolded(), 1)
	r.define = func(id operators.ColID) *column {
		c, rows := *input.column(id), max(input.unfolded(), 1)
		if c.fromTable() {
			c.sample = filtered.sample
		}
		c.source = filtered
		own, _ := conds.Split(func(cond *operators.Scalar) bool { return cond.Cols() == operators.Cols(id) })
		share := max(input.Selectivity(own), selectivity)
		// A filter that drops only NULLs leaves every value.
		if values := share / (1 - c.nulls); !own.Empty() && values < 1 {
			c.domain = max(c.domain*values, 1)
			c.distinct = max(c.distinct*values, 1)
			c.narrowed = true
			c.unsampled = c.unsampled || slices.ContainsFunc(own, unjudged.Contains)
			if listed := listedValues(own); listed > 0 {
				c.domain, c.distinct = listed, listed
			}
		}
		if r.props.NotNull.Contains(id) {
			c.nulls, c.padded = 0, 0
		}
		c.distinct = thin(c.distinct, rows*share, filtered.rows)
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
