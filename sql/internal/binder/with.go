package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
)

// with is one WITH clause.
type with struct {
	// block, scope and ctes are what its queries see.
	block *block
	scope *scope
	ctes  *cte
	// binding holds those of its queries that are being bound, and bound the others, each after those that it reads.
	binding, bound []*cte
}

// cte is a WITH query that is in scope.
type cte struct {
	written *ast.CTE
	name    string
	clause  *with
	// rows has no node until it has been bound. Under RECURSIVE, it is in scope before that.
	rows rowset
	id   operators.CTEID
	// placed is set once its rows stand where they are read, and volatile if they may not.
	placed, volatile bool
	// consumers are its uses, outside its own definition.
	consumers []*operators.Node
	// expansion and canFail are what each use adds to a statement.
	expansion int
	canFail   bool
	// recursion is set while the last term of its UNION is being bound, and stays set if that read it.
	recursion *recursion
	earlier   *cte
}

// beginWith brings the queries of a WITH clause into scope.
func (b *binder) beginWith(written []ast.CTE) *with {
	if len(written) == 0 {
		return nil
	}
	w, outer := &with{block: b.block, scope: b.scope}, b.ctes
	var all []*cte
	for i := range written {
		c := &cte{written: &written[i], name: written[i].Name.Text, clause: w, id: b.q.NewCTE(), earlier: b.ctes}
		for other := b.ctes; other != outer; other = other.earlier {
			if other.name == c.name {
				panic(diagnose.At(c.written.Name.Pos(), diagnose.DuplicateAlias, "WITH query %q is defined more than once", c.name))
			}
		}
		if !c.written.Recursive {
			w.ctes = b.ctes
			b.define(c)
		}
		b.ctes, all = c, append(all, c)
	}
	// Under RECURSIVE each query sees all of them, and one that is read early is bound then.
	w.ctes = b.ctes
	for _, c := range all {
		if c.rows.node == nil {
			b.define(c)
		}
	}
	return w
}

// endWith puts the queries that were used around the plan of the clause's body.
func (b *binder) endWith(w *with, body *operators.Node) *operators.Node {
	if w == nil {
		return body
	}
	for _, c := range slices.Backward(w.bound) {
		if len(c.consumers) == 0 || c.recursion != nil && b.placeRecursion(c, body) {
			continue
		}
		producer := operators.NewNode(&operators.CTEProducer{ID: c.id}, c.rows.node)
		body = operators.NewNode(&operators.CTEAnchor{ID: c.id}, producer, body)
	}
	return body
}

// define binds a WITH query, as at the place where it is written.
func (b *binder) define(c *cte) {
	w := c.clause
	block, scope, ctes, expansion, fallible := b.block, b.scope, b.ctes, b.expansion, b.fallible
	b.block, b.scope, b.ctes = w.block, w.scope, w.ctes
	w.binding = append(w.binding, c)

	rows := b.separate(b.query(c.written.Query, withColumns))
	rename(rows.outputs, c.written.Name, c.written.Columns)
	c.volatile = b.hasVolatile(rows.node)
	c.rows, c.expansion, c.canFail = rows, b.expansion-expansion, b.fallible > fallible

	w.binding, w.bound = w.binding[:len(w.binding)-1], append(w.bound, c)
	b.block, b.scope, b.ctes, b.expansion = block, scope, ctes, expansion
}

// consume binds one use of a WITH query.
func (b *binder) consume(c *cte, pos int) rowset {
	if slices.Contains(c.clause.binding, c) {
		return b.workingTable(c, pos)
	}
	// An operand that is repeated, as that of BETWEEN is, binds one mention twice.
	if c.rows.node == nil || c.placed {
		b.define(c)
	}
	b.expand(pos, c.expansion)
	if c.canFail {
		b.fallible++
	}
	if *c.written.Mentions == 1 && !c.written.Recursive && !c.volatile {
		return b.inPlace(c)
	}
	rows := b.consumer(c.id, c.rows)
	c.consumers = append(c.consumers, rows.node)
	return rows
}

// inPlace binds a query that is read once as a subquery. Were it anchored above and inlined later, each of a
// long chain would rebuild all those after it.
func (b *binder) inPlace(c *cte) rowset {
	c.placed = true
	if b.settled == nil {
		b.settled = map[*operators.Node]bool{}
	}
	b.settled[c.rows.node] = true
	return rowset{node: c.rows.node, outputs: slices.Clone(c.rows.outputs), ordering: slices.Clone(c.rows.ordering)}
}

// hasVolatile reports whether a plan calls a volatile function.
func (b *binder) hasVolatile(node *operators.Node) bool {
	return !b.settled[node] && (operators.UsageOf(node.Op).Volatile || slices.ContainsFunc(node.Inputs, b.hasVolatile))
}

// consumer returns new columns for the rows of a shared subplan.
func (b *binder) consumer(id operators.CTEID, shared rowset) rowset {
	op := &operators.CTEConsumer{ID: id, Sources: shared.cols(), Cols: make(operators.ColList, len(shared.outputs))}
	rows := rowset{node: operators.NewNode(op), outputs: slices.Clone(shared.outputs)}
	for i := range rows.outputs {
		out := &rows.outputs[i]
		out.col = b.newColumn(out.name, b.q.Col(out.col))
		op.Cols[i] = out.col
	}
	for _, key := range shared.ordering {
		i := slices.Index(op.Sources, key.Col)
		if i < 0 {
			i, op.Sources, op.Cols = len(op.Cols), append(op.Sources, key.Col), append(op.Cols, b.copyColumn(key.Col))
		}
		key.Col = op.Cols[i]
		rows.ordering = append(rows.ordering, key)
	}
	return rows
}
