package fuse

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// family is aggregates without keys whose inputs join the same tables in the same way, and differ only in their
// filters. All are restated on the columns of the first.
type family struct {
	first   *block
	members []member
}

type member struct {
	relation *memo.Group
	conds    operators.Conds
	aggs     operators.AggCalls
}

// Totals returns a block of inner joins with each family of its aggregates as one, or nil if it has no
// family of two. It does so once for each family.
func Totals(c *memo.Context, joined *memo.Group) *memo.Group {
	whole := readBlock(joined)
	var families []*family
	for _, r := range whole.relations {
		op, ok := r.Normal().Op.(*operators.Aggregate)
		if !ok || !op.Keys.Empty() || op.Aggs.Empty() || r.Props().Volatile || slices.ContainsFunc(op.Aggs, hasRiskyFilter) {
			continue
		}
		input := readBlock(r.Normal().Inputs[0])
		if input.isPlain() && !slices.ContainsFunc(families, func(f *family) bool { return f.admit(c, r, input) }) {
			families = append(families, &family{input, []member{{r, input.conds, op.Aggs}}})
		}
	}
	families = slices.DeleteFunc(families, func(f *family) bool { return len(f.members) < 2 || !f.isNew(c) })
	if len(families) == 0 || !whole.conds.Safe() {
		return nil
	}

	return c.Replan(joined.Cols(), func() *memo.Group {
		for _, f := range families {
			whole.relations = slices.DeleteFunc(whole.relations, func(r *memo.Group) bool {
				return slices.ContainsFunc(f.members, func(m member) bool { return m.relation == r })
			})
			whole.relations = append(whole.relations, f.fused(c))
		}
		return join(c, whole.relations, whole.classes, whole.conds)
	})
}

// hasRiskyFilter reports whether a call's FILTER could fail on the rows of another aggregate.
func hasRiskyFilter(call operators.AggCall) bool { return call.Filter != nil && !call.Filter.Safe() }

// isNew reports whether none of the members has been fused before.
func (f *family) isNew(c *memo.Context) bool {
	fresh := true
	for _, m := range f.members {
		fresh = c.Once(c.Query.Col(m.aggs[0].Col)) && fresh
	}
	return fresh
}

// admit adds an aggregate whose input is a block, if it belongs to the family.
func (f *family) admit(c *memo.Context, r *memo.Group, input *block) bool {
	if len(input.tables) != len(f.first.tables) {
		return false
	}
	_, rewriter, ok := input.within(c.Query, f.first)
	if !ok {
		return false
	}
	classes, conds := input.rewritten(c, rewriter)
	if !implies(classes, f.first.classes) || !implies(f.first.classes, classes) {
		return false
	}
	f.members = append(f.members, member{r, conds, r.Normal().Op.(*operators.Aggregate).Aggs.Rewrite(rewriter)})
	return true
}

// fused builds one aggregate of the rows that any member wants, in which each call filters by what its member alone asks.
func (f *family) fused(c *memo.Context) *memo.Group {
	q := c.Query
	common, _ := f.members[0].conds.Split(func(cond *operators.Scalar) bool {
		return !slices.ContainsFunc(f.members, func(m member) bool { return !m.conds.Contains(cond) })
	})
	var aggs operators.AggCalls
	var wanted []*operators.Scalar
	for _, m := range f.members {
		_, own := m.conds.Split(common.Contains)
		wanted = append(wanted, q.And(own...))
		for _, call := range m.aggs {
			if !own.Empty() && call.Filter != nil {
				call.Filter = c.Simplify(q.And(q.And(own...), call.Filter))
			} else if !own.Empty() {
				call.Filter = c.Simplify(q.And(own...))
			}
			aggs = append(aggs, call)
		}
	}
	conds := common.With(c.Simplify(q.Or(wanted...)))

	read := aggs.Usage().Reads.Union(conds.Cols())
	var scans []*memo.Group
	for _, scan := range f.first.tables {
		scans = append(scans, rescan(c, scan.Table, read.Union(scan.Cols)))
	}
	return c.Build(&operators.Aggregate{Aggs: aggs}, join(c, scans, f.first.classes, conds))
}
