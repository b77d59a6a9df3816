package sql

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/binder"
)

// bindDefinition binds CREATE, ALTER and DROP.
func bindDefinition(ctx context.Context, tree ast.Statement, cat catalog.Catalog, params binder.Parameters) Bound {
	schemas := binder.SchemasOf(cat)
	switch tree := tree.(type) {
	case *ast.CreateTable:
		if tree.As != nil {
			schema, rows := binder.TableAs(ctx, tree, cat, params)
			return &CreateTable{Schema: schema, IfNotExists: tree.IfNotExists, Temporary: tree.Temporary, Rows: query(rows)}
		}
		return &CreateTable{Schema: withKeys(binder.Columns(tree, cat.Functions()), tree.Keys, schemas), IfNotExists: tree.IfNotExists, Temporary: tree.Temporary}
	case *ast.AlterTable:
		old := schemas(tree.Table)
		schema := &catalog.Schema{Name: old.Name, Columns: slices.Clone(old.Columns), Keys: slices.Clone(old.Keys), ForeignKeys: slices.Clone(old.ForeignKeys)}
		return &AlterTable{Schema: withKeys(schema, tree.Keys, schemas)}
	case *ast.CreateView:
		view, uses := binder.View(ctx, tree, cat)
		return &CreateView{View: view, Replace: tree.Replace, Temporary: tree.Temporary, Uses: uses}
	case *ast.CreateIndex:
		return bindIndex(tree, schemas(tree.Table))
	}
	return bindDrop(tree.(*ast.Drop), cat)
}

func withKeys(schema *catalog.Schema, keys []ast.Key, parents binder.Schemas) *catalog.Schema {
	binder.AddUniqueKeys(schema, keys)
	binder.AddForeignKeys(schema, keys, parents)
	return schema
}

func bindIndex(tree *ast.CreateIndex, schema *catalog.Schema) *CreateIndex {
	index := &CreateIndex{
		Name: tree.Name.Text, Table: schema.Name, Columns: binder.Ordinals(schema, tree.Columns),
		Unique: tree.Unique, IfNotExists: tree.IfNotExists,
	}
	return index
}

func bindDrop(tree *ast.Drop, cat catalog.Catalog) *Drop {
	drop := &Drop{Kind: ObjectKind(tree.Kind), IfExists: tree.IfExists, Cascade: tree.Cascade}
	for _, written := range tree.Names {
		name, exists := written.Text, true
		if drop.Kind != IndexObject {
			name, exists = binder.Dropped(tree, written, cat)
		}
		if exists && !slices.Contains(drop.Names, name) {
			drop.Names = append(drop.Names, name)
		}
	}
	return drop
}
