package reshape

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// A rule about two copies of a subplan stops firing when one of them changes. So a change is also made to both.

// twinning carries a change from a subplan over to another of the same shape.
type twinning struct {
	q      *operators.Query
	nodes  map[node]node
	tables map[*operators.TableRef]*operators.TableRef
	cols   map[operators.ColID]operators.ColID
	// old holds the columns that the subplan had before the change. Any other is defined anew in the twin.
	old operators.ColSet
}

// alike reports whether two subplans have the same operators, tables and types of new columns, whatever their expressions.
func (p *place) alike(a, b node) bool {
	if scan, ok := a.Op.(*operators.Scan); ok && b.Op.Def() == operators.ScanDef {
		return scan.Table.Table.Schema().Name == b.Op.(*operators.Scan).Table.Table.Schema().Name
	}
	sameType := func(x, y operators.ColID) bool { return p.q.Column(x).Type == p.q.Column(y).Type }
	return a.Op.Def() == b.Op.Def() && slices.EqualFunc(definedBy(a), definedBy(b), sameType) && slices.EqualFunc(a.Inputs, b.Inputs, p.alike)
}

func definedBy(n node) operators.ColList { return operators.UsageOf(n.Op).Defines.List() }

// twinOf returns a later place with the same shape as one, or nil.
func twinOf(at *place, places []*place) *place {
	later := places[slices.Index(places, at)+1:]
	if i := slices.IndexFunc(later, func(other *place) bool { return at.alike(at.node, other.node) }); i >= 0 {
		return later[i]
	}
	return nil
}

func (t *twinning) pair(a, b node) {
	t.nodes[a] = b
	for i, input := range a.Inputs {
		t.pair(input, b.Inputs[i])
	}
	if scan, ok := a.Op.(*operators.Scan); ok {
		t.tables[scan.Table] = b.Op.(*operators.Scan).Table
		return
	}
	others := definedBy(b)
	for i, col := range definedBy(a) {
		t.cols[col] = others[i]
	}
}

func (t *twinning) table(ref *operators.TableRef) *operators.TableRef {
	if t.tables[ref] == nil {
		t.tables[ref] = t.q.NewTable(ref.Table, ref.Alias+"b")
	}
	return t.tables[ref]
}

func (t *twinning) column(col operators.ColID) operators.ColID {
	if col == 0 || t.cols[col] != 0 {
		return t.cols[col]
	}
	switch info := t.q.Column(col); {
	case t.old.Contains(col) && t.tables[info.Table] == nil:
		return col
	case info.Table != nil:
		t.cols[col] = t.table(info.Table).Column(info.Ordinal)
	default:
		t.cols[col] = t.q.NewColumn(info.Name, info.Type)
	}
	return t.cols[col]
}

func (t *twinning) carry(c change) change {
	r := &operators.Rewriter{Query: t.q, Column: t.column, Table: t.table}
	var rebuild func(n node) node
	rebuild = func(n node) node {
		if twin := t.nodes[n]; twin != nil {
			return twin
		}
		carried := operators.NewNode(n.Op.Rewrite(r))
		for _, input := range n.Inputs {
			carried.Inputs = append(carried.Inputs, rebuild(input))
		}
		return carried
	}
	return change{rebuild(c.node), c.from.Rewrite(r), c.to.Rewrite(r)}
}

// applyToBoth returns the plan with a change at a place, and the like of it at the place's twin.
func (p *place) applyToBoth(c change, twin *place) *Plan {
	t := &twinning{q: p.q, nodes: map[node]node{}, tables: map[*operators.TableRef]*operators.TableRef{}, cols: map[operators.ColID]operators.ColID{}}
	t.old = plans.Defined(p.node).Union(p.outer)
	t.pair(p.node, twin.node)
	carried := t.carry(c)
	return twin.within(p.apply(c).root).apply(carried)
}

// within returns the place that the same path leads to from another root.
func (p *place) within(root node) *place {
	moved := *p
	moved.node = root
	if p.above != nil {
		moved.above = p.above.within(root)
		moved.node = moved.above.Inputs[p.side]
	}
	return &moved
}
