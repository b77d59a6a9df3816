package cardinality

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Guesses for predicates that the statistics say nothing about.
const (
	guessedInequality = 1.0 / 3
	guessedLike       = 0.05
	guessedOther      = 0.5
	guessedNull       = 0.02
)

// largestAnalysed is the size of the largest scalar that is looked into. Parts may be shared, so
// the cost of walking one is not bounded by the length of the query.
const largestAnalysed = 1 << 20

// Selectivity implements operators.EstimateDetail.
func (r *relation) Selectivity(conds operators.Conds) float64 {
	equalities, conds := conds.Split(func(cond *operators.Scalar) bool {
		return equatesColumns(cond) && r.column(cond.Args[0].AsColumn()).source != r.column(cond.Args[1].AsColumn()).source
	})
	share, conds := r.intervals(conds)
	share *= r.equalities(equalities) * r.conjunction(conds)
	for _, cond := range conds {
		if cond.Op.Def() == operators.OrDef {
			share = min(share/r.drawnFrom(cond), 1)
		}
	}
	return share
}

// equalities returns the selectivity of equalities between the columns of different sources.
func (r *relation) equalities(conds operators.Conds) float64 {
	share := 1.0
	for !conds.Empty() {
		// Those between one pair of sources go together, as they may be the parts of one key.
		a := r.column(conds[0].Args[0].AsColumn()).source
		b := r.column(conds[0].Args[1].AsColumn()).source
		var left, right operators.ColSet
		for id := range conds.Cols().All() {
			switch r.column(id).source {
			case a:
				left = left.Add(id)
			case b:
				right = right.Add(id)
			}
		}
		var pair operators.Conds
		both := left.Union(right)
		pair, conds = conds.Split(func(cond *operators.Scalar) bool { return cond.Cols().SubsetOf(both) })
		strict, loose := r.strongest(pair).Split(rejectsNulls)
		var classes operators.Classes
		for _, cond := range slices.Concat(strict, loose) {
			classes = append(classes, cond.Cols())
		}
		share *= r.agreement(classes, left, right, len(loose))
	}
	return share
}

// drawnFrom returns the selectivity of the filters that were drawn out of an OR over several
// tables and have been counted on those tables already.
func (r *relation) drawnFrom(or *operators.Scalar) float64 {
	share := 1.0
	var seen []*baseRelation
	for id := range or.Cols().All() {
		from := r.column(id).source
		if slices.Contains(seen, from) || or.Cols().SubsetOf(from.props.Cols) {
			continue
		}
		seen = append(seen, from)
		for _, cond := range from.conds {
			if cond.Op.Def() == operators.OrDef && cond.Cols().SubsetOf(or.Cols()) {
				share *= max(r.predicate(cond), fewestRows)
			}
		}
	}
	return share
}

// conjunction takes its arguments as independent, except for bounds on one column.
func (r *relation) conjunction(conds []*operators.Scalar) float64 {
	share := 1.0
	var ranges []valueRange
	for _, cond := range conds {
		if !r.addBound(&ranges, cond) {
			share *= r.predicate(cond)
		}
	}
	for _, bounded := range ranges {
		share *= bounded.share()
	}
	return share
}

func (r *relation) predicate(s *operators.Scalar) float64 {
	if s.Size() > largestAnalysed {
		return guessedOther
	}
	if share, ok := r.sampled(s); ok {
		return share
	}
	return r.summarized(s) * r.unpadded(s)
}

// unpadded returns the share of rows that outer joins have not padded, if a comparison passes no others, and otherwise 1.
func (r *relation) unpadded(s *operators.Scalar) float64 {
	if s.Op.Def() != operators.CompareDef || s.Cols().Len() != 1 || !s.Cols().Intersects(r.props.Padded) || s.Volatile() || readsParameter(s) {
		return 1
	}
	id := s.Cols().First()
	null := vector.FromValues(r.query.Column(id).Type, types.Null)
	passing, err := eval.Select(r.ctx, operators.Conds{s}, func(operators.ColID) *vector.Vector { return null }, 1)
	if err != nil || len(passing) > 0 {
		return 1
	}
	return 1 - r.column(id).padded
}

// sampled judges a condition above a join by a sample, if it is on one table and summaries say little of it.
func (r *relation) sampled(s *operators.Scalar) (share float64, ok bool) {
	if !r.joined || s.Cols().Empty() || s.Cols().Intersects(r.props.Padded) {
		return 0, false
	}
	switch s.Op.(type) {
	case *operators.Compare, *operators.In:
		if s.Args[0].AsColumn() != 0 && s.Args[1].Cols().Empty() {
			return 0, false
		}
	case *operators.Like, *operators.Call, *operators.Case:
	default:
		return 0, false
	}
	from := r.column(s.Cols().First()).source.sample
	if from == nil || from.rows == 0 || !from.judges(r.query, s) {
		return 0, false
	}
	passing := from.filter(r.estimation, operators.Conds{s}, func() float64 { return r.summarized(s) })
	if passing == nil {
		return 0, false
	}
	return min(max(passing.rows, 1)/from.rows, 1), true
}

func (r *relation) summarized(s *operators.Scalar) float64 {
	switch op := s.Op.(type) {
	case *operators.Const:
		if op.Value.Bool() {
			return 1
		}
		return 0
	case *operators.Column:
		if c := r.column(op.ID); c.stats != nil {
			return c.equals(types.NewBool(true))
		}
	case *operators.Call:
		// The check of a scalar subquery passes every row, or fails.
		if op.Fn == builtin.SingleRow {
			return 1
		}
	case *operators.And:
		return r.conjunction(s.Args)
	case *operators.Or:
		none := 1.0
		for _, arg := range s.Args {
			none *= 1 - r.predicate(arg)
		}
		return 1 - none
	case *operators.Not:
		return 1 - r.predicate(s.Args[0])
	case *operators.IsNull:
		return r.isNull(s.Args[0].AsColumn())
	case *operators.In:
		c, share := r.scalar(s.Args[0]), 0.0
		for _, item := range s.Args[1:] {
			share += r.equality(c, item)
		}
		return min(share, 1-c.nulls)
	case *operators.Like:
		return r.like(s.Args[0], s.Args[1])
	case *operators.Compare:
		return r.comparison(op.Op, s)
	}
	return guessedOther
}

func (r *relation) isNull(id operators.ColID) float64 {
	if id == 0 {
		return guessedNull
	}
	c := r.column(id)
	share := 1 - (1-c.nulls)*(1-c.padded)
	if c.stats == nil || r.props.Padded.Contains(id) {
		return max(share, guessedNull)
	}
	return share
}

func (r *relation) comparison(op types.CompareOp, s *operators.Scalar) float64 {
	switch op {
	case types.Equal, types.NotDistinct:
		return r.equality(r.scalar(s.Args[0]), s.Args[1])
	case types.NotEqual, types.Distinct:
		c := r.scalar(s.Args[0])
		return max(1-c.nulls-r.equality(c, s.Args[1]), 1/c.source.unfiltered)
	}
	var ranges []valueRange
	if r.addBound(&ranges, s) {
		return ranges[0].share()
	}
	x, y := r.scalar(s.Args[0]), r.scalar(s.Args[1])
	if op > types.LessEqual {
		x, y = y, x
	}
	// Two columns of one row are seldom independent.
	if less, ok := x.lessThan(y); ok && x.source != y.source {
		return less * (1 - x.nulls) * (1 - y.nulls)
	}
	return guessedInequality
}

func (r *relation) equality(c *column, other *operators.Scalar) float64 {
	if v, ok := expectedValue(other); ok {
		return c.equals(v)
	}
	o := r.scalar(other)
	return (1 - c.nulls) * (1 - o.nulls) / max(c.domain, o.domain)
}

// like judges a pattern by the histogram's bounds, which are a small even sample of the column.
func (r *relation) like(arg, pattern *operators.Scalar) float64 {
	c := r.scalar(arg)
	v, constant := pattern.AsConst()
	if constant && !strings.ContainsAny(v.Text(), `%_\`) {
		return c.equals(v)
	}
	if !constant || c.stats == nil || len(c.stats.Histogram) == 0 {
		return guessedLike
	}
	// Half a match keeps a pattern that matches no bound from being taken to match nothing.
	matches := 0.5
	for _, bound := range c.stats.Histogram {
		if ok, _ := types.LikeChecked(bound.Text(), v.Text(), r.ctx.Err); ok {
			matches++
		}
	}
	return (1 - c.nulls) * matches / float64(len(c.stats.Histogram)+1)
}
