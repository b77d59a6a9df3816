package binder

import (
	"context"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// Insert binds the rows of an INSERT, as a query with every column of the table.
func Insert(ctx context.Context, insert *ast.Insert, schema *catalog.Schema, cat catalog.Catalog, params Parameters) Result {
	b := newBinder(ctx, cat, params)
	ordinals := Ordinals(schema, insert.Columns)
	if insert.Columns == nil {
		ordinals = make([]int, len(schema.Columns))
		for i := range ordinals {
			ordinals[i] = i
		}
	}
	into := make([]*catalog.Column, len(ordinals))
	for i, ordinal := range ordinals {
		into[i] = &schema.Columns[ordinal]
	}
	var rows rowset
	query := insert.Rows
	if values, ok := query.Body.(*ast.Values); ok && query.With == nil && query.OrderBy == nil && query.Limit == nil && query.Offset == nil {
		checkWidth(insert, len(values.Rows[0]), len(into), func(i int) int { return values.Rows[0][i].Pos() })
		rows = b.values(values, into)
	} else {
		rows = b.query(query, withColumns)
		checkWidth(insert, len(rows.outputs), len(into), func(i int) int { return rows.outputs[i].pos })
	}
	outputs := make([]output, len(schema.Columns))
	for i := range outputs {
		outputs[i].pending = &operand{}
	}
	for i, out := range rows.outputs {
		outputs[ordinals[i]] = out
	}
	for i := range outputs {
		outputs[i].name = schema.Columns[i].Name
	}
	rows.outputs = outputs
	return b.result(b.mapOutputs(rows, func(i int, o operand) *operators.Scalar { return b.assign(o, &schema.Columns[i]) }))
}

// checkWidth allows fewer values than columns only when the statement lists no columns.
func checkWidth(insert *ast.Insert, values, columns int, posOf func(int) int) {
	switch {
	case values > columns:
		panic(diagnose.At(posOf(columns), types.SyntaxError, "INSERT has %d values for %d columns", values, columns))
	case values < len(insert.Columns):
		panic(diagnose.At(insert.Columns[values].Pos(), types.SyntaxError, "INSERT has %d values for %d columns", values, columns))
	}
}

// TableAs binds CREATE TABLE AS.
func TableAs(ctx context.Context, create *ast.CreateTable, cat catalog.Catalog, params Parameters) (*catalog.Schema, Result) {
	b := newBinder(ctx, cat, params)
	rows := b.settle(b.query(create.As, withColumns))
	names := make([]ast.Name, len(create.Columns))
	for i := range names {
		names[i] = create.Columns[i].Name
	}
	rename(rows.outputs, create.Name, names)
	checkNamesDiffer(rows.outputs)
	if len(rows.outputs) == 0 {
		panic(diagnose.Unsupported(create.As.Pos(), "a table with no columns"))
	}
	schema := &catalog.Schema{Name: strings.Clone(create.Name.Text)}
	for _, out := range rows.outputs {
		value := b.q.Col(out.col)
		schema.Columns = append(schema.Columns, catalog.Column{Name: strings.Clone(out.name), Type: value.Type, TextKind: b.textKind(value)})
	}
	if create.NoData {
		rows.node = where(rows.node, b.q.Bool(false))
	}
	return schema, b.result(rows)
}
