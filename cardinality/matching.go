package cardinality

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// matching is a join's condition, taken apart.
type matching struct {
	*relation
	left, right *relation
	// leftCols and rightCols include those that a partial aggregate hides.
	leftCols, rightCols operators.ColSet
	// classes are the columns that the condition makes equal, and the last withNulls of them match NULL with NULL.
	classes   operators.Classes
	withNulls int
	others    operators.Conds
	// counted is set by found when it had counts of the keys, and no other condition to guess at.
	counted bool
}

// match takes a condition apart in a way that does not depend on which other joins have been done.
func (r *relation) match(kind operators.JoinKind, on operators.Conds, left, right *relation) *matching {
	m := &matching{relation: r, left: left, right: right, leftCols: left.visible.Minus(right.props.Cols)}
	m.rightCols = right.visible.Minus(m.leftCols)
	var equalities operators.Conds
	equalities, m.others = on.Split(func(cond *operators.Scalar) bool {
		return equatesColumns(cond) && cond.Cols().Intersects(left.props.Cols) && cond.Cols().Intersects(right.props.Cols)
	})
	strict, loose := r.strongest(equalities).Split(rejectsNulls)
	for i, cond := range slices.Concat(strict, loose) {
		class := cond.Cols()
		switch {
		case kind == operators.Inner && i < len(strict):
			class = m.classes.Expand(right.equal.Expand(left.equal.Expand(class)))
			m.classes = slices.DeleteFunc(m.classes, class.Intersects)
		case !kind.GivesRight():
			// Two columns that must equal one of the right's are taken to be equal already.
			class = right.equal.Expand(class)
			if slices.ContainsFunc(m.classes, class.Intersect(m.rightCols).Intersects) {
				continue
			}
		}
		m.classes = append(m.classes, class)
		if i >= len(strict) {
			m.withNulls++
		}
	}
	for i, class := range m.classes {
		if class.Len() > 2*mostMembers {
			m.classes[i] = firstMembers(class.Intersect(m.leftCols)).Union(firstMembers(class.Intersect(m.rightCols)))
		}
	}
	m.dropImplied()
	return m
}

// mostMembers is how many columns of each side stand for a large class. The chance that hundreds all agree would
// underflow, and looking at them all for each join would take quadratic time.
const mostMembers = 8

func firstMembers(cols operators.ColSet) (first operators.ColSet) {
	for id := range cols.All() {
		if first.Len() == mostMembers {
			break
		}
		first = first.Add(id)
	}
	return first
}

func rejectsNulls(equality *operators.Scalar) bool {
	return equality.Op.(*operators.Compare).Op == types.Equal
}

// equatesColumns reports whether cond is = or IS NOT DISTINCT FROM between two columns.
func equatesColumns(cond *operators.Scalar) bool {
	compare, ok := cond.Op.(*operators.Compare)
	return ok && (compare.Op == types.Equal || compare.Op == types.NotDistinct) &&
		cond.Args[0].AsColumn() != 0 && cond.Args[1].AsColumn() != 0 && cond.Args[0] != cond.Args[1]
}

// pairs returns the share of pairs of rows that match.
func (m *matching) pairs() float64 {
	return m.agreement(m.classes, m.leftCols, m.rightCols, m.withNulls) * m.Selectivity(m.others)
}

// Agreement implements operators.EstimateDetail.
func (r *relation) Agreement(classes operators.Classes, left, right operators.ColSet) float64 {
	return r.agreement(classes, left, right, 0)
}

func (r *relation) agreement(classes operators.Classes, left, right operators.ColSet, withNulls int) float64 {
	share, least := 1.0, 1.0
	for i, class := range classes {
		a, b := class.Intersect(left), class.Intersect(right)
		own := r.allEqual(a.Union(b)) / r.allEqual(a) / r.allEqual(b)
		if i >= len(classes)-withNulls && class.Len() == 2 {
			own += r.column(a.First()).nulls * r.column(b.First()).nulls
		}
		share, least = share*own, min(least, own)
	}
	if len(classes) > 1 {
		share *= r.composite(classes, left, right)
	}
	return min(share, least)
}

// found returns the share of left rows that have a match.
func (m *matching) found() float64 {
	right := m.right
	keyed, others := m.others.Split(func(cond *operators.Scalar) bool {
		return !operators.Conds{cond}.Pinned(right.props.Cols).Empty()
	})
	keys := keyed.Pinned(right.props.Cols)
	for _, class := range m.classes {
		keys = keys.Union(class.Intersect(right.props.Cols))
	}
	values := min(right.groups(keys), right.unfolded())
	found := values * m.agreement(m.classes, m.leftCols, m.rightCols, m.withNulls) * m.Selectivity(keyed)
	for i, class := range m.classes {
		if present, ok := m.present(class, i >= len(m.classes)-m.withNulls); ok && len(m.classes) == 1 && keyed.Empty() {
			found, m.counted = present, others.Empty()
		} else if ok {
			found = min(found, present)
		}
	}
	found = min(found, 1)
	if others.Empty() {
		return found
	}
	return found * (1 - math.Pow(1-m.Selectivity(others), max(right.unfolded()/values, 1)))
}

// present returns the share of left rows whose key in a class is among the right's, if counts tell.
func (m *matching) present(cols operators.ColSet, withNulls bool) (share float64, ok bool) {
	whole := m.classOf(cols)
	left := m.column(cols.Intersect(m.leftCols).First())
	right := m.classOf(cols.Intersect(m.rightCols)).columns
	domain := whole.domain
	if len(whole.counted) < 1+len(right) || left.countsIn(domain) == nil || left.narrowed && slices.ContainsFunc(right, isNarrowed) {
		return 0, false
	}
	// A key is on the right if each column there has it. Other joins may have dropped rows of those.
	chances, keys := slices.Repeat([]float64{1}, len(domain.Keys)), 0.0
	for _, c := range right {
		kept, runs := 1.0, noRuns
		if len(right) == 1 && c.mostRepeats == 0 {
			kept, runs = min(m.right.unfolded()/c.sample.rows, 1), m.right.runsOf(operators.Cols(c.id))
		}
		for cell, n := range c.keysPresent(c.countsIn(domain), kept, runs) {
			chances[cell] *= min(n/max(float64(domain.Keys[cell]), 1), 1)
		}
	}
	if !withNulls {
		chances[0] = 0
	}
	all := 0.0
	for cell, rows := range left.spreadIn(domain) {
		all = all + rows
		share = share + rows*chances[cell]
		keys = keys + chances[cell]*float64(domain.Keys[cell])
	}
	if len(right) > 1 || !right[0].fromTable() {
		share *= min(m.right.groups(cols.Intersect(m.right.props.Cols))/keys, 1)
	}
	return max(share/all, leastOverlap/max(keys, 1)), all > 0 && keys > 0
}

func isNarrowed(c *column) bool { return c.narrowed }

// mostEqualities is how many equalities of one join are estimated. More would say nothing new, and
// those of a join on every column of a wide table would overflow a product of their domains.
const mostEqualities = 16

// strongest returns the equalities of columns that have the most values.
func (r *relation) strongest(equalities operators.Conds) operators.Conds {
	if len(equalities) <= mostEqualities {
		return equalities
	}
	values := make(map[*operators.Scalar]float64, len(equalities))
	for _, cond := range equalities {
		values[cond] = max(r.column(cond.Args[0].AsColumn()).distinct, r.column(cond.Args[1].AsColumn()).distinct)
	}
	sorted := slices.SortedStableFunc(slices.Values(equalities), func(a, b *operators.Scalar) int { return cmp.Compare(values[b], values[a]) })
	return operators.NewConds(sorted[:mostEqualities]...)
}
