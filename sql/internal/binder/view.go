package binder

import (
	"context"
	"fmt"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/sql/internal/parser"
	"github.com/riffle/riffle/types"
)

// View checks the definition of a view, and returns it with the names that it uses.
func View(ctx context.Context, create *ast.CreateView, cat catalog.Catalog) (*catalog.View, []string) {
	b := newBinder(ctx, cat, Parameters{})
	b.defining = create.Name.Text
	rows := b.query(create.Query, withColumns)
	rename(rows.outputs, create.Name, create.Columns)
	checkNamesDiffer(rows.outputs)
	return DeclaredView(create), b.result(rows).Uses
}

// DeclaredView returns a view without checking its query.
func DeclaredView(create *ast.CreateView) *catalog.View {
	view := &catalog.View{Name: strings.Clone(create.Name.Text), SQL: strings.Clone(create.Text)}
	for _, column := range create.Columns {
		view.Columns = append(view.Columns, strings.Clone(column.Text))
	}
	return view
}

func checkNamesDiffer(outputs []output) {
	seen := make(map[string]bool, len(outputs))
	for _, out := range outputs {
		if seen[out.name] {
			panic(duplicateColumn(ast.Name{At: ast.At(out.pos), Text: out.name}).Hint("name it with AS"))
		}
		seen[out.name] = true
	}
}

// view binds a view's query afresh, where no name of the statement is visible.
func (b *binder) view(view *catalog.View, pos int) rowset {
	if view.Name == b.defining {
		panic(diagnose.At(pos, types.InvalidDefinition, "view %q would depend on itself", view.Name))
	}
	b.viewBytes += len(view.SQL)
	if b.viewBytes > limits.StatementBytes {
		panic(diagnose.PastLimit(pos, limits.StatementBytes, "bytes of text, with views written out at each use"))
	}
	if !b.inView {
		defer blameView(view.Name, pos)
	}
	parsed, err := parser.Next(b.ctx, view.SQL, 0)
	if err != nil {
		panic(failAt(pos, err))
	}
	query, ok := parsed.Tree.(*ast.Query)
	if !ok {
		panic(diagnose.At(pos, types.InvalidDefinition, "the definition of view %q is not a query", view.Name))
	}
	scope, ctes, inView := b.scope, b.ctes, b.inView
	b.scope, b.ctes, b.inView = nil, nil, true
	rows := b.query(query, withColumns)
	b.scope, b.ctes, b.inView = scope, ctes, inView
	for i := range min(len(view.Columns), len(rows.outputs)) {
		rows.outputs[i].name = view.Columns[i]
	}
	return rows
}

// blameView, when deferred, moves a failure inside a view's text to the place that names the view.
func blameView(name string, pos int) {
	switch caught := recover().(type) {
	case nil:
	case diagnose.Failure:
		caught.Err.Message, caught.Offset = fmt.Sprintf("in view %q: %s", name, caught.Err.Message), pos
		panic(caught)
	default:
		panic(caught)
	}
}
