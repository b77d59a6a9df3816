package unparse

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/lexer"
)

// foreignKeywords are special in one of the dialects, though not to our parser.
const foreignKeywords = ` analyse anti asof at authorization binary bit cluster collation columns concurrently current_catalog
 current_role current_schema current_user dec deferrable describe distribute div do freeze generated glob grant initially inout
 lambda map minus national nchar none out overlaps pivot pivot_longer pivot_wider placing positional qualify regexp rlike semi
 session_user setof sort struct summarize system_user time treat try_cast unpack unpivot user variadic verbose `

// longestName leaves room for a number within the 63 bytes that PostgreSQL keeps of a name.
const longestName = 50

// quote writes a name so that the dialect reads it as it is.
func (p *printer) quote(name string) string {
	switch {
	case name == "" || !utf8.ValidString(name) || strings.Contains(name, "\x00") || p.dialect == Spark && strings.Contains(name, "${"):
		panic(p.refuse("the name %q", name))
	case isPlain(name) && !lexer.IsKeyword(name) && !strings.Contains(foreignKeywords, " "+name+" ") && !strings.Contains(foreignKeywords, " "+name+"\n"):
		return name
	case p.dialect == Spark:
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// tableName writes an attached table's name as its source has it for PostgreSQL, and otherwise as the query does.
func (p *printer) tableName(table catalog.Table) string {
	parts := []string{table.Schema().Name}
	if _, isPath := catalog.PathOf(parts[0]); isPath {
		return parts[0]
	}
	if source, ok := table.(interface{ SourceName() []string }); ok {
		parts = strings.Split(parts[0], ".")
		if p.dialect == PostgreSQL {
			parts = slices.Clone(source.SourceName())
		}
	}
	for i, part := range parts {
		parts[i] = p.quote(part)
	}
	return strings.Join(parts, ".")
}

func isPlain(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_0123456789") == ""
}

// namer hands out names that differ in more than case. It counts the uses of each.
type namer map[string]int

// fresh returns a new name that is like the wanted one, or else like the fallback.
func (n namer) fresh(wanted, fallback string) string {
	wanted = strings.ToLower(wanted)
	if !isPlain(wanted) || len(wanted) > longestName {
		wanted = fallback
	}
	name := wanted
	for n[name] > 0 {
		n[wanted]++
		name = wanted + "_" + strconv.Itoa(n[wanted])
	}
	n[name]++
	return name
}

func (p *printer) columnNames(cols operators.ColList) []string {
	taken, names := namer{}, make([]string, len(cols))
	for i, col := range cols {
		names[i] = taken.fresh(p.q.Column(col).Name, "col")
	}
	return names
}

// tablePrefix marks the names of tables among the aliases. No alias starts with it.
const tablePrefix = "."

// reserveTableNames notes the tables, which a WITH query of the same name would hide.
func (p *printer) reserveTableNames(root *operators.Node) {
	walk(root, func(op operators.Operator) {
		if scan, ok := op.(*operators.Scan); ok {
			p.aliases[tablePrefix+strings.ToLower(scan.Table.Table.Schema().Name)] = 1
		}
	})
}

func (p *printer) withName() string {
	for {
		if name := p.aliases.fresh("shared", ""); p.aliases[tablePrefix+name] == 0 {
			return name
		}
	}
}

func walk(node *operators.Node, visit func(operators.Operator)) {
	visit(node.Op)
	for _, input := range node.Inputs {
		walk(input, visit)
	}
}
