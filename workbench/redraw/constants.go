package redraw

import (
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/outline"
	"github.com/riffle/riffle/types"
)

// constant is a literal that a query compares with a table's column.
type constant struct {
	start, end int
	// text is without quotes, and has any minus sign.
	text   string
	quoted bool
	test   test
	domain domain
}

type test uint8

const (
	equality test = iota
	bound
	pattern
)

// domain is where a constant is drawn from: a column, or the first characters of one.
type domain struct {
	table, column string
	kind          kind
	prefix        int
}

type kind uint8

const (
	textual kind = iota
	numeric
	calendar
)

// finder finds the constants of one statement.
type finder struct {
	catalog catalog.Catalog
	text    string
	// tables holds those that the statement names, and aliases their other names.
	tables  []catalog.Table
	aliases map[string]catalog.Table
	// renamed leads from a select item's alias to the column that it stands for.
	renamed   map[string]outline.Part
	constants []constant
}

func walk(parts []outline.Part, visit func(outline.Part)) {
	for _, part := range parts {
		visit(part)
		walk(part.Parts, visit)
	}
}

func (f *finder) noteNames(part outline.Part) {
	switch {
	case part.Kind == outline.Source:
		table, ok := f.catalog.Table(part.Word)
		if !ok {
			return
		}
		if !slices.Contains(f.tables, table) {
			f.tables = append(f.tables, table)
		}
		f.aliases[part.Last().Word] = table
	case part.Kind == outline.Item && len(part.Parts) > 1 && part.Parts[0].Kind == outline.Column && part.Last().Kind == outline.Token:
		f.renamed[part.Last().Word] = part.Parts[0]
	}
}

// noteTest finds the constants in a comparison, BETWEEN, IN or LIKE.
func (f *finder) noteTest(part outline.Part) {
	at := slices.IndexFunc(part.Parts, func(p outline.Part) bool { return p.Kind == outline.Token && !p.Is("not") })
	if part.Kind != outline.Expr || at < 1 {
		return
	}
	var t test
	switch part.Parts[at].Word {
	case "=", "<>", "!=", "in":
		t = equality
	case "<", "<=", ">", ">=", "between":
		t = bound
	case "like", "ilike":
		t = pattern
	default:
		return
	}
	subject, operands := part.Parts[0], part.Parts[at+1:]
	d, ok := f.domainOf(subject)
	if !ok && len(operands) == 1 {
		d, ok = f.domainOf(operands[0])
		operands = part.Parts[:1]
	}
	if !ok || t == pattern && (d.kind != textual || len(operands) > 1) {
		return
	}
	for _, operand := range operands {
		items := []outline.Part{operand}
		if operand.Kind == outline.List {
			items = operand.Of(outline.Item)
		}
		for _, item := range items {
			f.noteOperand(item, t, d)
		}
	}
}

// noteOperand takes the first literal of a sum of constants. In 1200 + 11 the rest is a range's width.
func (f *finder) noteOperand(operand outline.Part, t test, d domain) {
	var first *constant
	plain, minus := true, -1
	walk([]outline.Part{operand}, func(p outline.Part) {
		switch {
		case p.Kind == outline.Column || p.Kind == outline.Query || p.Kind == outline.Call || p.Is("*") || p.Is("/") || p.Is("||"):
			plain = false
		case first == nil && p.Is("-"):
			minus = p.Start
		case first == nil && p.Kind == outline.Literal:
			first = &constant{start: p.Start, end: p.End, text: p.Word, quoted: f.text[p.End-1] == '\'', test: t, domain: d}
		}
	})
	if !plain || first == nil || minus >= 0 && first.quoted {
		return
	}
	if minus >= 0 {
		first.start, first.text = minus, "-"+first.text
	}
	if _, ok := first.number(); ok || d.kind == textual && first.quoted {
		f.constants = append(f.constants, *first)
	}
}

// domainOf recognizes a column, and a substring from its start.
func (f *finder) domainOf(p outline.Part) (domain, bool) {
	if p.Kind == outline.Column {
		return f.columnOf(p, len(f.renamed))
	}
	if p.Kind != outline.Call || p.Word != "substr" && p.Word != "substring" {
		return domain{}, false
	}
	var arguments []outline.Part
	walk(p.Parts, func(inner outline.Part) {
		if inner.Kind == outline.Column || inner.Kind == outline.Literal {
			arguments = append(arguments, inner)
		}
	})
	if len(arguments) != 3 || arguments[0].Kind != outline.Column || arguments[1].Word != "1" {
		return domain{}, false
	}
	d, ok := f.domainOf(arguments[0])
	d.prefix, _ = strconv.Atoi(arguments[2].Word)
	return d, ok && d.kind == textual && d.prefix > 0
}

// columnOf follows a column to its table, through at most that many aliases.
func (f *finder) columnOf(p outline.Part, aliases int) (domain, bool) {
	name := p.Last().Word
	tables := f.tables
	if table, ok := f.aliases[p.Word]; ok && len(p.Parts) > 1 {
		tables = append([]catalog.Table{table}, tables...)
	}
	for _, table := range tables {
		schema := table.Schema()
		at := slices.IndexFunc(schema.Columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, name) })
		if at >= 0 {
			k, ok := kindOf(schema.Columns[at].Type)
			return domain{table: schema.Name, column: schema.Columns[at].Name, kind: k}, ok
		}
	}
	if original, ok := f.renamed[name]; ok && aliases > 0 {
		return f.columnOf(original, aliases-1)
	}
	return domain{}, false
}

func kindOf(t types.Type) (kind, bool) {
	switch {
	case t.IsNumeric():
		return numeric, true
	case t == types.Date || t == types.Timestamp || t == types.TimestampTZ:
		return calendar, true
	}
	return textual, t == types.Text
}
