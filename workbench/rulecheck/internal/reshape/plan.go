// Package reshape makes logical plans that resemble a given one, and simpler ones. It starts from
// what a rule's pattern matched, so no SQL has to lead there, and nothing above hides a mistake.
package reshape

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/workbench/internal/plans"
)

type (
	node   = *operators.Node
	scalar = *operators.Scalar
)

// Plan is a logical plan that gives all its columns. It does not change.
type Plan struct {
	q    *operators.Query
	root node
}

// Of returns a part of a query's plan as a plan of its own, or nil if it cannot be changed safely.
func Of(q *operators.Query, part *operators.Node) *Plan {
	if dependsOnContext(part) || !isBuiltIn(part) {
		return nil
	}
	p := (&Plan{q, part}).copy(nil)
	// The enclosing queries' columns come from scans of their tables.
	for col := range unbound(p.root).All() {
		table := p.q.Column(col).Table
		if table == nil {
			return nil
		}
		if unbound(p.root).Contains(col) {
			scan := &operators.Scan{Table: table, Cols: ofTable(p.q, unbound(p.root), table)}
			p.root = operators.NewNode(&operators.DependentJoin{}, operators.NewNode(scan), p.root)
		}
	}
	// With more columns, a hazard can be independent of what the plan reads already.
	plans.Walk(p.root, func(n node) {
		if scan, ok := n.Op.(*operators.Scan); ok {
			n.Op = &operators.Scan{Table: scan.Table, Cols: scan.Cols.Union(leading(scan.Table).Set())}
		}
	})
	if !p.valid() {
		return nil
	}
	return p
}

var derivations = operators.Derivations()

// isBuiltIn is false for a plan with a pack's operator, which may count on anything of its inputs.
func isBuiltIn(n node) bool {
	return derivations[n.Op.Def()] != nil && !slices.ContainsFunc(n.Inputs, func(input node) bool { return !isBuiltIn(input) })
}

// dependsOnContext reports whether a plan has one result only because of what is around it.
func dependsOnContext(root node) (depends bool) {
	plans.Walk(root, func(n node) {
		aggregate, ok := n.Op.(*operators.Aggregate)
		depends = depends || n.Op.Def() == operators.PartialAggregateDef ||
			ok && slices.ContainsFunc(aggregate.Aggs, func(agg operators.AggCall) bool { return agg.Func == builtin.AnyValue })
	})
	return depends || root.Op.Def() == operators.CTEProducerDef
}

func ofTable(q *operators.Query, cols operators.ColSet, table *operators.TableRef) (own operators.ColSet) {
	for col := range cols.All() {
		if q.Column(col).Table == table {
			own = own.Add(col)
		}
	}
	return own
}

// leading returns a table's first few columns.
func leading(table *operators.TableRef) (cols operators.ColList) {
	const few = 3
	for ordinal := range min(few, len(table.Table.Schema().Columns)) {
		cols = append(cols, table.Column(ordinal))
	}
	return cols
}

// On returns the plan as a new query, on the tables of the same names in a catalog.
func (p *Plan) On(tables catalog.Catalog) *operators.Query {
	p = p.copy(tables)
	p.q.Root = p.root
	if p.root.Op.Def() != operators.OutputDef {
		p.q.Root = operators.NewNode(&operators.Output{Cols: columnsOf(p.root).List()}, p.root)
	}
	for _, col := range p.q.Root.Op.(*operators.Output).Cols {
		p.q.Names = append(p.q.Names, p.q.Column(col).Name)
	}
	return p.q
}

// Size counts the plan's operators.
func (p *Plan) Size() (size int) {
	plans.Walk(p.root, func(node) { size++ })
	return size
}

// copy returns the plan in a query that holds nothing else. With a nil catalog its tables stay.
func (p *Plan) copy(tables catalog.Catalog) *Plan {
	q, refs := operators.NewQuery(), map[*operators.TableRef]*operators.TableRef{}
	ids := make([]operators.ColID, p.q.ColumnCount()+1)
	r := &operators.Rewriter{Query: q}
	r.Table = func(old *operators.TableRef) *operators.TableRef {
		if table := old.Table; refs[old] == nil {
			if tables != nil {
				table, _ = tables.Table(table.Schema().Name)
			}
			refs[old] = q.NewTable(table, old.Alias)
		}
		return refs[old]
	}
	r.Column = func(old operators.ColID) operators.ColID {
		switch info := p.q.Column(old); {
		case old == 0 || ids[old] != 0:
		case info.Table != nil:
			ids[old] = r.Table(info.Table).Column(info.Ordinal)
		default:
			ids[old] = q.NewColumn(info.Name, info.Type)
		}
		return ids[old]
	}
	r.Scalar = func(s scalar) scalar {
		if col := s.AsColumn(); col != 0 {
			return q.Col(r.Column(col))
		}
		return q.Scalar(s.Op, operators.List[scalar](s.Args).Rewrite(r)...)
	}
	var lastCTE operators.CTEID
	var rebuild func(old node) node
	rebuild = func(old node) node {
		inputs := make([]node, len(old.Inputs))
		for i, input := range old.Inputs {
			inputs[i] = rebuild(input)
		}
		for anchor, ok := old.Op.(*operators.CTEAnchor); ok && lastCTE < anchor.ID; {
			lastCTE = q.NewCTE()
		}
		return operators.NewNode(old.Op.Rewrite(r), inputs...)
	}
	return &Plan{q, rebuild(p.root)}
}
