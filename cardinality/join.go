package cardinality

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// An anti join is taken to keep at least these shares of its rows. Without counts of the keys,
// matches assume that one side's are among the other's, which anti joins are written to refute.
const fewestUnmatched, fewestCountedUnmatched = 0.05, 0.001

func (r *relation) join(op operators.JoinLike) {
	join, _ := operators.JoinTypeOf(op)
	on := op.JoinLikeFields()
	left, right := r.inputs[0], r.inputs[1]
	r.joined = true
	r.passOn(left)
	r.visible = r.visible.Union(right.visible)
	if join.Test != nil && !join.Test.IsTrue() {
		on = on.With(join.Test)
	}
	r.tested = on.Cols()
	if join.Kind == operators.Inner && right.largest > left.largest {
		r.driver = right.driver
	}
	switch join.Kind {
	case operators.Inner:
		r.innerJoin(on, left, right)
	case operators.Left:
		m := r.match(join.Kind, on, left, right)
		pairs := m.pairs()
		unmatched := m.unmatched(right.unfolded() * pairs)
		perRow := max(right.rows*pairs+unmatched, 1)
		r.rows, r.grouped = left.rows*perRow, operators.ColSet{}
		r.fold *= max(right.unfolded()*pairs+unmatched, 1) / perRow
		r.define = func(id operators.ColID) *column { return padded(right, id, unmatched/perRow) }
	case operators.Full:
		m := r.match(join.Kind, on, left, right)
		pairs := m.pairs()
		r.rows = left.rows*right.rows*pairs + left.rows*m.unmatched(right.rows*pairs) +
			right.rows*r.match(join.Kind, on, right, left).unmatched(left.rows*pairs)
		r.rows = max(r.rows, left.rows, right.rows)
		r.grouped = operators.ColSet{}
	case operators.Semi:
		m := r.match(join.Kind, on, left, right)
		found := m.found()
		r.picks = m.semiPicks(found)
		r.lift = liftOf(r.fanouts) * r.pickLift()
		r.rows = left.rows * min(found*r.lift/left.lift, 1)
	case operators.Anti, operators.NullAwareAnti:
		m, fewest := r.match(join.Kind, on, left, right), fewestUnmatched
		found := m.found()
		if m.counted {
			fewest = fewestCountedUnmatched
		}
		r.rows = left.rows * max(1-found, fewest)
	case operators.Mark:
		r.define = func(id operators.ColID) *column {
			if id != join.Mark {
				return nil
			}
			found := min(max(r.match(join.Kind, on, left, right).found(), fewestCountedUnmatched), 1-fewestUnmatched)
			c := r.opaqueColumn(2)
			c.stats = &catalog.ColumnStatistics{Distinct: 2, Common: []catalog.CommonValue{{Value: types.NewBool(true), Fraction: found}}}
			return c
		}
	case operators.Single:
	}
}

func (r *relation) limitJoin(op *operators.LimitJoin) {
	r.join(op.Join.On(op.On.And(op.Residual)))
	r.rows = min(r.rows, r.inputs[0].rows*float64(op.Count))
	// It is no join to reorder, so the joins above take it as they would a table.
	r.joined = false
}

// unmatched returns the share of left rows that an outer join pads, given their average number of
// matches. Without counts of the keys, matches are taken to be dealt out evenly.
func (m *matching) unmatched(matches float64) float64 {
	if found := m.found(); m.counted {
		matches = min(matches, found)
	}
	return max(1-matches, 0)
}

func padded(from *relation, id operators.ColID, share float64) *column {
	if !from.props.Cols.Contains(id) {
		return nil
	}
	c := *from.column(id)
	c.padded = 1 - (1-c.padded)*(1-share)
	return &c
}

func (r *relation) innerJoin(on operators.Conds, left, right *relation) {
	m := r.match(operators.Inner, on, left, right)
	r.joinFanouts(m.classes[:len(m.classes)-m.withNulls], left, right)
	r.picks = m.innerPicks()
	r.lift = liftOf(r.fanouts) * r.pickLift()
	share := m.pairs() * r.lift / left.lift / right.lift
	r.rows = left.rows * right.rows * min(share, 1)
	r.fold = left.fold * right.fold
	r.grouped = operators.ColSet{}
	if left.folded || right.folded {
		r.folded, r.equal = true, slices.Concat(left.equal, right.equal).With(on, r.visible)
	}
	// A row matches about one of a partial aggregate's, if it is joined on all the keys of that.
	for i, own := range r.inputs {
		other := r.inputs[1-i]
		if own.grouped.Empty() {
			continue
		}
		if own.grouped.SubsetOf(own.equal.Expand(on.Pinned(own.props.Cols))) && r.rows > other.rows {
			r.rows, r.fold = other.rows, r.fold*r.rows/other.rows
		}
		if other.props.MatchesAtMostOne(on) {
			r.grouped = own.grouped
		}
	}
}
