package binder

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
)

// from binds a FROM list, and adds its relations to the current block. The rowset has no outputs.
func (b *binder) from(sources []ast.Source) rowset {
	if len(sources) == 0 {
		return rowset{node: oneRow(), atMostOne: true}
	}
	b.block.relations = make([]*relation, 0, len(sources))
	rows := b.source(sources[0])
	for _, source := range sources[1:] {
		firstReference, firstRight := len(b.references), b.block.nextRelation
		right := b.source(source)
		var op operators.Operator = &operators.InnerJoin{}
		if b.readsRelations(firstReference, 0, firstRight) != nil {
			op = &operators.DependentJoin{}
		}
		rows = rowset{node: operators.NewNode(op, rows.node, right.node)}
	}
	return rows
}

// readsRelations finds a reference, from a position in the log onwards, to one of the current
// block's relations whose numbers are in a range.
func (b *binder) readsRelations(firstReference, from, to int) *reference {
	for i := firstReference; i < len(b.references); i++ {
		if r := &b.references[i]; r.block == b.block && r.relation.number >= from && r.relation.number < to {
			return r
		}
	}
	return nil
}

func (b *binder) source(source ast.Source) rowset {
	switch source := source.(type) {
	case *ast.Table:
		return b.table(source)
	case *ast.Derived:
		// A subquery sees the tables before it only when it is LATERAL.
		if source.Lateral {
			b.block.inside.relations = b.block.relations
		}
		rows := b.query(source.Query, withColumns)
		b.block.inside.relations = nil
		return b.addRows(rows, ast.Name{At: source.At}, source.Alias)
	case *ast.TableFunction:
		return b.tableFunction(source)
	}
	return b.join(source.(*ast.Join))
}

func (b *binder) table(t *ast.Table) rowset {
	for c := b.ctes; c != nil && t != b.target; c = c.earlier {
		if c.name == t.Text {
			return b.addRows(b.consume(c, t.Pos()), t.Name, t.Alias)
		}
	}
	name := t.Name
	table, view := lookUp(b.catalog, &name)
	if table == nil && view == nil {
		candidates := b.catalog.Names()
		for c := b.ctes; c != nil; c = c.earlier {
			candidates = append(slices.Clip(candidates), c.name)
		}
		panic(UnknownTable(name, candidates))
	}
	if !b.inView && !slices.Contains(b.uses, name.Text) {
		b.uses = append(b.uses, name.Text)
	}
	table = b.open(name.Text, table)
	b.sources = append(b.sources, Source{name.Text, table, view})
	if t == b.target {
		table = b.targetTable
	}
	if view != nil {
		return b.addRows(b.view(view, t.Pos()), t.Name, t.Alias)
	}
	b.expand(t.Pos(), 1)
	r := &relation{schema: table.Schema().Columns}
	b.addRelation(r, t.Name, t.Alias)
	r.scan = &operators.Scan{Table: b.q.NewTable(table, r.name)}
	return rowset{node: operators.NewNode(r.scan)}
}

// lookUp finds a table or a view. An unquoted name may match in another case, and is then respelt.
func lookUp(cat catalog.Catalog, name *ast.Name) (catalog.Table, *catalog.View) {
	if table, ok := cat.Table(name.Text); ok {
		return table, nil
	}
	if view, ok := cat.View(name.Text); ok {
		return nil, view
	}
	matches := spellings(cat, name.Text)
	if name.Quoted || len(matches) != 1 {
		return nil, nil
	}
	name.Text, name.Quoted = matches[0], true
	return lookUp(cat, name)
}

// spellings lists a catalog's names that equal one but for case. A large catalog can find them faster than a search would.
func spellings(cat catalog.Catalog, name string) []string {
	if indexed, ok := cat.(interface{ Spellings(name string) []string }); ok {
		return indexed.Spellings(name)
	}
	return slices.DeleteFunc(slices.Clone(cat.Names()), func(other string) bool { return !strings.EqualFold(other, name) })
}

// addRows makes a relation of a query's rows.
func (b *binder) addRows(rows rowset, name ast.Name, alias ast.Alias) rowset {
	rows = b.separate(rows)
	b.addRelation(&relation{names: rows.names(), cols: rows.cols()}, name, alias)
	rows.outputs = nil
	return rows
}

// addRelation names a relation and adds it to the current block.
func (b *binder) addRelation(r *relation, name ast.Name, alias ast.Alias) {
	here := b.block
	if alias.Name.Text != "" {
		name = alias.Name
	} else if name.Qualified || !name.Quoted {
		name.Text = name.Text[strings.LastIndexByte(name.Text, '.')+1:]
	}
	here.tables++
	if here.tables > limits.JoinTables {
		panic(diagnose.PastLimit(name.Pos(), limits.JoinTables, "tables in one FROM"))
	}
	if name.Text != "" && slices.ContainsFunc(here.relations, func(other *relation) bool { return other.name == name.Text }) {
		panic(diagnose.At(name.Pos(), diagnose.DuplicateAlias, "table name %q appears more than once in FROM", name.Text).Hint("give one an alias"))
	}
	checkAliases(name, alias.Columns, r.width())
	for i, column := range alias.Columns {
		if i == len(r.names) {
			r.names = append(r.names, "")
		}
		r.names[i] = column.Text
	}
	r.name, r.number = name.Text, here.nextRelation
	here.nextRelation++
	here.relations = append(here.relations, r)
}
