package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
)

// need says whether anything reads a query's columns.
type need bool

const (
	withColumns need = true
	rowsOnly    need = false
)

// cte is a WITH query that is in scope.
type cte struct {
	name string
	// rows has no node while a WITH RECURSIVE query is itself being bound.
	rows rowset
	id   operators.CTEID
	used bool
	// expansion and canFail are what each use adds to a statement.
	expansion int
	canFail   bool
	earlier   *cte
}

func (b *binder) query(query *ast.Query, need need) rowset {
	if b.queryDepth++; b.queryDepth > limits.QueryDepth {
		panic(diagnose.PastLimit(query.Pos(), limits.QueryDepth, "nested queries"))
	}
	outer := b.ctes
	b.descend(query, len(query.With))
	for i := range query.With {
		b.defineCTE(&query.With[i], outer)
	}
	var rows rowset
	switch sel, isSelect := query.Body.(*ast.Select); {
	case isSelect:
		rows = b.selectBlock(sel, query.OrderBy, need)
	case query.OrderBy == nil:
		rows = b.body(query.Body)
	default:
		// Any other body is sorted as SELECT * FROM (body).
		from := &ast.Derived{At: query.At, Query: &ast.Query{At: query.At, Body: query.Body}}
		sel = &ast.Select{At: query.At, Items: []ast.SelectItem{{Expr: &ast.Star{At: query.At}}}, From: []ast.Source{from}}
		rows = b.selectBlock(sel, query.OrderBy, withColumns)
	}
	if query.Limit != nil || query.Offset != nil {
		rows = b.limit(rows, query)
	}
	for ; b.ctes != outer; b.ctes = b.ctes.earlier {
		if c := b.ctes; c.used {
			producer := operators.NewNode(&operators.CTEProducer{ID: c.id}, c.rows.node)
			rows.node = operators.NewNode(&operators.CTEAnchor{ID: c.id}, producer, rows.node)
		}
	}
	b.depth -= len(query.With)
	b.queryDepth--
	return rows
}

func (b *binder) body(body ast.Body) rowset {
	switch body := body.(type) {
	case *ast.Select:
		return b.selectBlock(body, nil, withColumns)
	case *ast.SetOp:
		return b.setOp(body)
	case *ast.Values:
		return b.values(body, nil)
	}
	return b.query(body.(*ast.Query), withColumns)
}

// defineCTE brings a WITH query into scope. outer is the scope before its WITH.
func (b *binder) defineCTE(written *ast.CTE, outer *cte) {
	for c := b.ctes; c != outer; c = c.earlier {
		if c.name == written.Name.Text {
			panic(diagnose.At(written.Name.Pos(), diagnose.DuplicateAlias, "WITH query %q is defined more than once", c.name))
		}
	}
	c := &cte{name: written.Name.Text, id: b.q.NewCTE(), earlier: b.ctes}
	if written.Recursive {
		b.ctes = c
	}
	expansion, fallible := b.expansion, b.fallible
	rows := b.separate(b.query(written.Query, withColumns))
	rename(rows.outputs, written.Name, written.Columns)
	c.rows, c.expansion, c.canFail = rows, b.expansion-expansion, b.fallible > fallible
	b.ctes, b.expansion = c, expansion
}

// consume binds one use of a WITH query.
func (b *binder) consume(c *cte, pos int) rowset {
	if c.rows.node == nil {
		panic(diagnose.Unsupported(pos, "WITH RECURSIVE"))
	}
	b.expand(pos, c.expansion)
	if c.used = true; c.canFail {
		b.fallible++
	}
	op := &operators.CTEConsumer{ID: c.id, Sources: c.rows.cols(), Cols: make(operators.ColList, len(c.rows.outputs))}
	rows := rowset{node: operators.NewNode(op), outputs: slices.Clone(c.rows.outputs)}
	for i := range rows.outputs {
		out := &rows.outputs[i]
		out.col = b.newColumn(out.name, b.q.Col(out.col))
		op.Cols[i] = out.col
	}
	for _, key := range c.rows.ordering {
		i := slices.Index(op.Sources, key.Col)
		if i < 0 {
			i, op.Sources, op.Cols = len(op.Cols), append(op.Sources, key.Col), append(op.Cols, b.copyColumn(key.Col))
		}
		key.Col = op.Cols[i]
		rows.ordering = append(rows.ordering, key)
	}
	return rows
}

// rename gives the first outputs the names in a list of column aliases.
func rename(outputs []output, owner ast.Name, names []ast.Name) {
	checkAliases(owner, names, len(outputs))
	for i, name := range names {
		outputs[i].name = name.Text
	}
}

func checkAliases(owner ast.Name, names []ast.Name, width int) {
	if len(names) > width {
		panic(diagnose.At(names[width].Pos(), diagnose.InvalidColumnReference, "%q has %d columns, but %d names are given", owner.Text, width, len(names)))
	}
}
