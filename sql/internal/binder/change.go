package binder

import (
	"context"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// Change is a bound UPDATE or DELETE. Its query gives each row once: its key, and then its new values.
type Change struct {
	Result
	Table        string
	Key, Columns []int
}

// UpdateOrDelete binds one of those as a query.
func UpdateOrDelete(ctx context.Context, change *ast.Change, cat catalog.Catalog, params Parameters) Change {
	b := newBinder(ctx, cat, params)
	name := change.Table.Name
	schema := SchemasOf(cat)(name)
	table, _ := lookUp(cat, &name)
	bound := Change{Table: schema.Name}
	for _, set := range change.Sets {
		ordinal := Ordinals(schema, []ast.Name{set.Column})[0]
		if slices.Contains(bound.Columns, ordinal) {
			panic(diagnose.At(set.Column.Pos(), types.SyntaxError, "column %q is assigned more than once", set.Column.Text))
		}
		bound.Columns = append(bound.Columns, ordinal)
	}
	b.target = change.Table
	b.targetTable, bound.Key = keyed(table, change)

	qualifier := change.Table.Alias.Name.Text
	if qualifier == "" {
		qualifier = name.Text[strings.LastIndexByte(name.Text, '.')+1:]
	}
	sel := &ast.Select{At: change.At, From: append([]ast.Source{change.Table}, change.From...), Where: change.Where}
	for _, ordinal := range bound.Key {
		column := &ast.Column{Table: qualifier, Name: ast.Name{At: change.At, Text: b.targetTable.Schema().Columns[ordinal].Name, Quoted: true}}
		sel.Items = append(sel.Items, ast.SelectItem{Expr: column})
		// A row that joins several others changes once, by any one of them.
		if change.From != nil {
			sel.DistinctOn = append(sel.DistinctOn, column)
		}
	}
	for _, set := range change.Sets {
		value := set.Value
		if _, isDefault := value.(*ast.Default); isDefault {
			value = &ast.Literal{At: ast.At(value.Pos()), Kind: ast.Null}
		}
		sel.Items = append(sel.Items, ast.SelectItem{Expr: value})
	}

	rows := b.query(&ast.Query{At: change.At, With: change.With, Body: sel}, withColumns)
	bound.Result = b.result(b.mapOutputs(rows, func(i int, o operand) *operators.Scalar {
		if i < len(bound.Key) {
			return b.scalar(o)
		}
		return b.assign(o, &schema.Columns[bound.Columns[i-len(bound.Key)]])
	}))
	return bound
}

// keyed returns the table to read, and the columns that identify one of its rows.
func keyed(table catalog.Table, change *ast.Change) (catalog.Table, []int) {
	if addressable, ok := table.(catalog.Addressable); ok {
		return addressable.WithAddress(), []int{len(table.Schema().Columns)}
	}
	schema := table.Schema()
	var best []int
	for _, key := range schema.Keys {
		nullable := slices.ContainsFunc(key.Columns, func(ordinal int) bool { return !schema.Columns[ordinal].NotNull })
		if key.Primary || best == nil && !nullable {
			best = key.Columns
		}
	}
	if best == nil {
		panic(diagnose.Unsupported(change.Table.Pos(), "changing the rows of a table that has no primary key"))
	}
	return table, best
}
