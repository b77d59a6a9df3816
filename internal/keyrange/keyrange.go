// Package keyrange turns the conjuncts of a scan or a join into ranges of an index, and into the partitions to read.
package keyrange

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// mostRanges bounds what lists multiply out to. One list may be longer.
const mostRanges = 10_000

// Split is conjuncts as ranges, and what is left to test of the entries in those.
type Split struct {
	Ranges   physical.KeyRanges
	Residual operators.Conds
	// Keyed says about what the ranges do, for estimates.
	Keyed operators.Conds
}

// Of returns the narrowest ranges of an index that hold all the rows which pass conds. Columns of
// other tables count as values.
func Of(q *operators.Query, table *operators.TableRef, index *catalog.Index, conds operators.Conds) Split {
	d := deriver{q: q, own: ownColumns(q, table, conds)}
	for _, column := range index.Columns {
		col, ok := table.Columns([]int{column.Column})
		if !ok {
			break
		}
		d.columns = append(d.columns, col.First())
	}
	return d.split(conds)
}

type deriver struct {
	q *operators.Query
	// own are the table's columns, and columns those of the index.
	own     operators.ColSet
	columns operators.ColList
}

func ownColumns(q *operators.Query, table *operators.TableRef, conds operators.Conds) (own operators.ColSet) {
	for col := range conds.Cols().All() {
		if q.Column(col).Table == table {
			own = own.Add(col)
		}
	}
	return own
}

func (d deriver) split(conds operators.Conds) Split {
	best := d.conjunction(conds)
	ors, plain := conds.Split(func(cond *operators.Scalar) bool { return cond.Op.Def() == operators.OrDef })
	for _, or := range ors {
		if !or.Safe() || !or.Cols().Intersects(d.columns.Set()) {
			continue
		}
		if union, ok := d.disjunction(or, plain, len(best.Keyed)); ok {
			_, union.Residual = conds.Split(func(cond *operators.Scalar) bool {
				return !union.Residual.Contains(cond) && (cond == or || !ors.Contains(cond))
			})
			return union
		}
	}
	return best
}

// disjunction returns the ranges of each branch of an OR along with other conjuncts, if each gets
// more than some number of conjuncts into its ranges.
func (d deriver) disjunction(or *operators.Scalar, others operators.Conds, toBeat int) (union Split, ok bool) {
	var keyed []*operators.Scalar
	for _, branch := range or.Args {
		part := d.split(others.With(branch))
		if len(part.Keyed) <= toBeat || len(union.Ranges) > mostRanges {
			return Split{}, false
		}
		union.Ranges = append(union.Ranges, part.Ranges...)
		keyed = append(keyed, d.q.And(part.Keyed...))
		left, ofBranch := part.Residual.Split(others.Contains)
		union.Residual = union.Residual.And(left)
		if !ofBranch.Empty() {
			union.Residual = union.Residual.With(or)
		}
	}
	union.Keyed = operators.NewConds(d.q.Or(keyed...))
	return union, true
}

// conjunction takes values for as many columns as it can, and then bounds on the next.
func (d deriver) conjunction(conds operators.Conds) Split {
	s := Split{Ranges: physical.KeyRanges{{}}, Residual: conds}
	for _, col := range d.columns {
		cond, values := d.fewestValues(s.Residual, col)
		if cond == nil || len(s.Ranges) > 1 && len(values) > 1 && len(s.Ranges)*len(values) > mostRanges {
			d.bound(&s, col)
			break
		}
		longer := make(physical.KeyRanges, 0, len(s.Ranges)*len(values))
		for _, r := range s.Ranges {
			for _, value := range values {
				longer = append(longer, physical.KeyRange{Prefix: append(slices.Clip(r.Prefix), value)})
			}
		}
		s = Split{Ranges: longer, Residual: s.Residual.Without(cond), Keyed: s.Keyed.With(cond)}
	}
	return s
}

func (d deriver) bound(s *Split, col operators.ColID) {
	lower, upper := d.tightestBounds(s.Residual, col)
	for i := range s.Ranges {
		r := &s.Ranges[i]
		r.Lower = lower.value
		r.LowerExclusive = lower.exclusive
		r.Upper = upper.value
		r.UpperExclusive = upper.exclusive
		r.NotNull = !r.Bounded() && slices.ContainsFunc(s.Residual, func(cond *operators.Scalar) bool { return isNotNull(cond, col) })
	}
	for _, b := range []bound{lower, upper} {
		if b.cond == nil {
			continue
		}
		s.Keyed = s.Keyed.With(b.cond)
		if !b.loose {
			s.Residual = s.Residual.Without(b.cond)
		}
	}
}
