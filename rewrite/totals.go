package rewrite

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/transforms/toolkit"
)

const mergeTotalsName = "MergeTotals"

// addMergeTotals gives a pack the phase, which takes in DISTINCT aggregates only if told to.
func addMergeTotals(pack *optimizer.Pack, distinct bool) {
	pack.Phases = append(pack.Phases, optimizer.Phase{
		Name: mergeTotalsName, Tags: []string{"cte"},
		Doc: "Aggregates without keys, over the same joins of the same tables, are computed in one pass. They may differ in\n" +
			"the filter of one table, which each aggregate takes as its FILTER. Were it two, the ORs could join many more rows.",
		Examples: []string{"SELECT (SELECT count(*) FROM b WHERE x = 1), (SELECT sum(y) FROM b WHERE x = 2)"},
		Run: func(c *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group {
			return totalMerger{c, distinct}.rewrite(plan)
		},
	})
	pack.Order = append(pack.Order, []string{mergeTotalsName, "ShareRepeatedSubplans"})
}

type totalMerger struct {
	*memo.Context
	distinct bool
}

// total is an aggregate without keys, over inner joins of filtered tables.
type total struct {
	group  *memo.Group
	aggs   operators.AggCalls
	joins  *toolkit.JoinGraph
	tables []filteredTable
}

type filteredTable struct {
	*operators.Scan
	conds operators.Conds
}

// family is some totals that can be merged, each in terms of the first's columns.
type family struct {
	members []*total
	// differing is the index of the table whose filters differ, or -1.
	differing int
}

func (m totalMerger) rewrite(g *memo.Group) *memo.Group {
	if g.Normal().Op.Def() != operators.InnerJoinDef {
		return m.mapInputs(g, m.rewrite)
	}
	block := toolkit.ReadJoins(g)
	var merged []*memo.Group
	replaced := map[int]bool{}
	for _, f := range m.families(block) {
		if len(f.members) > 1 {
			merged = append(merged, m.merge(f))
			for _, t := range f.members {
				replaced[t.group.ID()] = true
			}
		}
	}
	rest := m.mapRelations(g, func(relation *memo.Group) *memo.Group {
		if replaced[relation.ID()] || len(merged) > 0 && isBlankRow(relation) {
			return nil
		}
		return m.rewrite(relation)
	})
	for _, row := range merged {
		rest = m.join(rest, row, nil)
	}
	return rest
}

// isBlankRow is true of what a SELECT without FROM reads.
func isBlankRow(g *memo.Group) bool {
	values, ok := g.Normal().Op.(*operators.Values)
	return ok && len(values.Rows) == 1 && len(values.Cols) == 0
}

func (m totalMerger) mapInputs(g *memo.Group, change func(*memo.Group) *memo.Group) *memo.Group {
	e := g.Normal()
	inputs := make([]*memo.Group, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i] = change(input)
	}
	if slices.Equal(inputs, e.Inputs) {
		return g
	}
	return m.Build(e.Op, inputs...)
}

// mapRelations rebuilds a block of inner joins from left to right. A relation that becomes nil is left out.
func (m totalMerger) mapRelations(g *memo.Group, change func(*memo.Group) *memo.Group) *memo.Group {
	e := g.Normal()
	join, ok := e.Op.(*operators.InnerJoin)
	if !ok {
		return change(g)
	}
	left := m.mapRelations(e.Inputs[0], change)
	right := m.mapRelations(e.Inputs[1], change)
	if left == e.Inputs[0] && right == e.Inputs[1] {
		return g
	}
	return m.join(left, right, join.On)
}

// join takes nil for one row with no columns.
func (m totalMerger) join(left, right *memo.Group, on operators.Conds) *memo.Group {
	if left == nil {
		left, right = right, left
	}
	switch {
	case right != nil:
		return m.Build(&operators.InnerJoin{On: on}, left, right)
	case on.Empty():
		return left
	case left == nil:
		left = m.Build(&operators.Values{Rows: operators.Rows{nil}})
	}
	return m.Build(&operators.Filter{Conds: on}, left)
}

// families groups those totals of a block that none of its conditions reads.
func (m totalMerger) families(block *toolkit.JoinGraph) (families []*family) {
	read := block.Others.Cols()
	for _, class := range block.Classes {
		read = read.Union(class)
	}
	for _, relation := range block.Relations {
		t := m.totalOf(relation)
		if t == nil || relation.Cols().Intersects(read) {
			continue
		}
		if !slices.ContainsFunc(families, func(f *family) bool { return m.admit(f, t) }) {
			families = append(families, &family{members: []*total{t}, differing: -1})
		}
	}
	return families
}

// totalOf returns nil unless a group is a total whose conditions can be tested on any row.
func (m totalMerger) totalOf(g *memo.Group) *total {
	e := g.Normal()
	aggregate, ok := e.Op.(*operators.Aggregate)
	if !ok || !aggregate.Keys.Empty() || g.Props().Volatile || !g.Props().Outer.Empty() || e.Inputs[0].Props().CanFail {
		return nil
	}
	// Only FILTER itself sees the rows of the other totals.
	unfit := func(agg operators.AggCall) bool {
		return agg.Distinct && !m.distinct || agg.Filter != nil && !agg.Filter.Safe()
	}
	if slices.ContainsFunc(aggregate.Aggs, unfit) {
		return nil
	}
	t := &total{group: g, aggs: aggregate.Aggs, joins: toolkit.ReadJoins(e.Inputs[0])}
	for _, relation := range t.joins.Relations {
		var table filteredTable
		below := relation.Normal()
		if filter, ok := below.Op.(*operators.Filter); ok {
			table.conds, below = filter.Conds, below.Inputs[0].Normal()
		}
		table.Scan, ok = below.Op.(*operators.Scan)
		if !ok {
			return nil
		}
		t.tables = append(t.tables, table)
	}
	return t
}

// admit adds a total to a family, if it belongs there.
func (m totalMerger) admit(f *family, t *total) bool {
	first := f.members[0]
	sameTable := func(a, b filteredTable) bool { return a.Table.Table.Schema() == b.Table.Table.Schema() }
	if !slices.EqualFunc(first.tables, t.tables, sameTable) {
		return false
	}
	renamer := &operators.Rewriter{Query: m.Query, Column: func(col operators.ColID) operators.ColID {
		info := m.Query.Column(col)
		if at := slices.IndexFunc(t.tables, func(table filteredTable) bool { return table.Table == info.Table }); at >= 0 {
			return first.tables[at].Table.Column(info.Ordinal)
		}
		return col
	}}
	rename := func(conds operators.Conds) operators.Conds {
		return m.SimplifyScalars(&operators.Filter{Conds: conds.Rewrite(renamer)}).(*operators.Filter).Conds
	}
	unshared := func(class operators.ColSet) bool {
		return !slices.Contains(first.joins.Classes, class.Rewrite(renamer))
	}
	if len(t.joins.Classes) != len(first.joins.Classes) || slices.ContainsFunc(t.joins.Classes, unshared) || !rename(t.joins.Others).Equal(first.joins.Others) {
		return false
	}
	renamed, differing := &total{group: t.group, aggs: t.aggs.Rewrite(renamer)}, f.differing
	for i, table := range t.tables {
		conds := rename(table.conds)
		if !conds.Equal(first.tables[i].conds) {
			if differing >= 0 && differing != i {
				return false
			}
			differing = i
		}
		renamed.tables = append(renamed.tables, filteredTable{&operators.Scan{Table: first.tables[i].Table, Cols: table.Cols.Rewrite(renamer)}, conds})
	}
	f.members, f.differing = append(f.members, renamed), differing
	return true
}

// merge returns one aggregate with the columns of a family's.
func (m totalMerger) merge(f *family) *memo.Group {
	first, varied := f.members[0], max(f.differing, 0)
	common := first.tables[varied].conds
	for _, t := range f.members {
		common, _ = common.Split(t.tables[varied].conds.Contains)
	}
	var aggs operators.AggCalls
	var wanted []*operators.Scalar
	for _, t := range f.members {
		_, own := t.tables[varied].conds.Split(common.Contains)
		wanted = append(wanted, m.Query.And(own...))
		for _, agg := range t.aggs {
			if agg.Filter != nil {
				agg.Filter = m.Query.And(own.With(agg.Filter)...)
			} else if !own.Empty() {
				agg.Filter = m.Query.And(own...)
			}
			aggs = append(aggs, agg)
		}
	}
	next := 0
	input := m.mapRelations(first.group.Normal().Inputs[0], func(*memo.Group) *memo.Group {
		scan, conds := *first.tables[next].Scan, first.tables[next].conds
		for _, t := range f.members {
			scan.Cols = scan.Cols.Union(t.tables[next].Cols)
		}
		if next == varied {
			conds = common.With(m.Simplify(m.Query.Or(wanted...)))
		}
		next++
		return m.join(m.Build(&scan), nil, conds)
	})
	return m.Build(m.SimplifyScalars(&operators.Aggregate{Aggs: aggs}), input)
}
