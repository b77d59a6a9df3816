package sql

import (
	"context"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/binder"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/internal/parser"
	"github.com/riffle/riffle/types"
)

// Definitions is what a schema file declares, in its order.
type Definitions struct {
	Tables  []*catalog.Schema
	Views   []*catalog.View
	Indexes []*CreateIndex
}

// ParseSchema reads a script of CREATE TABLE, ALTER TABLE ADD, CREATE INDEX, CREATE VIEW and DROP.
// A foreign key may name a table that is declared later. Views are not bound. BEGIN, COMMIT and
// CONNECT, which the scripts of other systems have, declare nothing and are passed over.
func ParseSchema(script string) (definitions *Definitions, err error) {
	defer diagnose.Catch(script, &err)
	reader := schemaReader{keys: map[*catalog.Schema][]ast.Key{}}
	for offset := 0; offset < len(script); {
		parsed, err := parser.Next(context.Background(), script, offset)
		if first := lexer.Next(script, parsed.Start); err != nil && !slices.ContainsFunc([]string{"begin", "commit", "connect"}, first.Is) {
			return nil, err
		}
		offset = parsed.End
		if _, passedOver := parsed.Tree.(*ast.Transaction); parsed.Tree != nil && !passedOver {
			reader.read(parsed.Tree)
		}
	}
	for _, schema := range reader.Tables {
		binder.AddForeignKeys(schema, reader.keys[schema], reader.table)
	}
	return &reader.Definitions, nil
}

type schemaReader struct {
	Definitions
	// keys holds each table's keys as written, until every parent is known.
	keys map[*catalog.Schema][]ast.Key
}

func (r *schemaReader) read(tree ast.Statement) {
	switch tree := tree.(type) {
	case *ast.CreateTable:
		if tree.As != nil {
			panic(diagnose.Unsupported(tree.Pos(), "CREATE TABLE AS in a schema file"))
		}
		if r.isFree(tree.Name, tree.IfNotExists) {
			r.Tables = append(r.Tables, binder.Columns(tree, &catalog.Functions{}))
			r.addKeys(r.Tables[len(r.Tables)-1], tree.Keys)
		}
	case *ast.AlterTable:
		r.addKeys(r.table(tree.Table), tree.Keys)
	case *ast.CreateIndex:
		r.Indexes = append(r.Indexes, bindIndex(tree, r.table(tree.Table)))
	case *ast.CreateView:
		if tree.Replace {
			r.drop(ViewObject, tree.Name.Text)
		}
		if r.isFree(tree.Name, false) {
			r.Views = append(r.Views, binder.DeclaredView(tree))
		}
	case *ast.Drop:
		for _, name := range tree.Names {
			r.drop(ObjectKind(tree.Kind), name.Text)
		}
	default:
		panic(diagnose.At(tree.Pos(), types.InvalidDefinition, "a schema file can hold only CREATE, ALTER TABLE and DROP"))
	}
}

func (r *schemaReader) addKeys(schema *catalog.Schema, keys []ast.Key) {
	binder.AddUniqueKeys(schema, keys)
	r.keys[schema] = append(r.keys[schema], keys...)
}

func (r *schemaReader) isFree(name ast.Name, mayExist bool) bool {
	taken := slices.ContainsFunc(r.Tables, func(s *catalog.Schema) bool { return s.Name == name.Text }) ||
		slices.ContainsFunc(r.Views, func(v *catalog.View) bool { return v.Name == name.Text })
	if taken && !mayExist {
		panic(diagnose.At(name.Pos(), types.DuplicateTable, "%q is declared more than once", name.Text))
	}
	return !taken
}

func (r *schemaReader) table(name ast.Name) *catalog.Schema {
	var names []string
	for _, schema := range r.Tables {
		if schema.Name == name.Text {
			return schema
		}
		names = append(names, schema.Name)
	}
	// The TPC-H kit's keys name its tables as TPCD.REGION and so on.
	if _, bare, qualified := strings.Cut(name.Text, "."); qualified && slices.Contains(names, bare) {
		return r.Tables[slices.Index(names, bare)]
	}
	panic(binder.UnknownTable(name, names))
}

// drop forgets an object, if the script has declared it. Scripts often begin by dropping what an
// earlier run may have left.
func (r *schemaReader) drop(kind ObjectKind, name string) {
	switch kind {
	case TableObject:
		r.Tables = slices.DeleteFunc(r.Tables, func(s *catalog.Schema) bool { return s.Name == name })
		r.Indexes = slices.DeleteFunc(r.Indexes, func(i *CreateIndex) bool { return i.Table == name })
	case ViewObject:
		r.Views = slices.DeleteFunc(r.Views, func(v *catalog.View) bool { return v.Name == name })
	case IndexObject:
		r.Indexes = slices.DeleteFunc(r.Indexes, func(i *CreateIndex) bool { return i.Name == name })
	}
}
