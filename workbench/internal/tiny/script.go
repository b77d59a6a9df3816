package tiny

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Script returns the statements that create and fill the tables in use, and the named views.
func (d *Database) Script(names []string) string {
	var script strings.Builder
	for _, t := range d.Used {
		script.WriteString(t.script(d))
	}
	for _, t := range d.Used {
		for _, key := range t.schema.ForeignKeys {
			if d.refersAhead(t, key) {
				fmt.Fprintf(&script, "ALTER TABLE %s ADD %s;\n", quoted(t.schema.Name), d.foreignKey(t, key))
			}
		}
	}
	for _, name := range names {
		script.WriteString(d.viewScript(name))
	}
	return script.String()
}

// refersAhead reports whether a key closes a cycle, so that its parent is created after its table.
func (d *Database) refersAhead(t *Table, key catalog.ForeignKey) bool {
	return slices.Index(d.tables, d.find(key.Parent)) > slices.Index(d.tables, t)
}

func (d *Database) foreignKey(t *Table, key catalog.ForeignKey) string {
	return "FOREIGN KEY " + t.list(key.Columns) + " REFERENCES " + quoted(key.Parent) + " " + d.find(key.Parent).list(key.ParentColumns)
}

func (d *Database) viewScript(name string) string {
	view, ok := d.View(name)
	if !ok {
		return ""
	}
	var below, columns string
	if bound, err := sql.BindQuery(view.SQL, d); err == nil {
		for _, used := range bound.Uses {
			below += d.viewScript(used)
		}
	}
	if len(view.Columns) > 0 {
		columns = " " + nameList(view.Columns)
	}
	return fmt.Sprintf("%sCREATE OR REPLACE VIEW %s%s AS %s;\n", below, quoted(name), columns, view.SQL)
}

func (t *Table) script(d *Database) string {
	var definitions []string
	for _, c := range t.schema.Columns {
		definition := quoted(c.Name) + " " + c.TypeName()
		if c.NotNull {
			definition += " NOT NULL"
		}
		definitions = append(definitions, definition)
	}
	for _, key := range t.schema.Keys {
		definitions = append(definitions, map[bool]string{true: "PRIMARY KEY ", false: "UNIQUE "}[key.Primary]+t.list(key.Columns))
	}
	for _, key := range t.schema.ForeignKeys {
		if !d.refersAhead(t, key) {
			definitions = append(definitions, d.foreignKey(t, key))
		}
	}
	script := fmt.Sprintf("CREATE TABLE %s (%s);\n", quoted(t.schema.Name), strings.Join(definitions, ", "))
	if access := t.Access(); access != nil && access.Scan != catalog.EngineScan {
		script = "-- This table stands for a connector.\n" + script
	} else if access != nil {
		for _, key := range access.Keys {
			script += fmt.Sprintf("CREATE INDEX ON %s %s;\n", quoted(t.schema.Name), t.list(key))
		}
	}
	if len(t.rows) == 0 {
		return script
	}
	tuples := make([]string, len(t.rows))
	for i, row := range t.rows {
		tuples[i] = tuple(row)
	}
	return script + fmt.Sprintf("INSERT INTO %s VALUES %s;\n", quoted(t.schema.Name), strings.Join(tuples, ", "))
}

func (t *Table) list(ordinals []int) string {
	names := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		names[i] = t.schema.Columns[ordinal].Name
	}
	return nameList(names)
}

func nameList(names []string) string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = quoted(name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// quoted returns a name as a statement has to spell it.
func quoted(name string) string {
	if _, err := sql.ParseOne("CREATE TABLE t (" + name + " int)"); err == nil && plainName.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// MostListed is how many rows of a result a comment lists.
const MostListed = 120

// ResultComment returns a SQL comment that says which rows a subject gives.
func ResultComment(subject string, rows [][]types.Value) string {
	var text strings.Builder
	switch len(rows) {
	case 0:
		text.WriteString(subject + " gives no rows.")
	case 1:
		text.WriteString(subject + " gives 1 row:")
	default:
		fmt.Fprintf(&text, "%s gives %d rows:", subject, len(rows))
	}
	for _, row := range rows[:min(len(rows), MostListed)] {
		text.WriteString("\n  " + tuple(row))
	}
	if len(rows) > MostListed {
		fmt.Fprintf(&text, "\n  and %d more", len(rows)-MostListed)
	}
	return Comment(text.String())
}

// Comment returns text as a SQL comment, whatever ends its lines.
func Comment(text string) string {
	return "-- " + strings.NewReplacer("\n", "\n-- ", "\r", "\n-- ").Replace(text) + "\n"
}

// tuple returns a row as VALUES lists it.
func tuple(row []types.Value) string {
	literals := make([]string, len(row))
	for i, v := range row {
		switch kind := (types.Type{Kind: v.Kind()}); {
		case v.IsNull():
			literals[i] = "NULL"
		case kind.IsNumeric() || kind == types.Bool:
			literals[i] = v.String()
		default:
			literals[i] = "'" + strings.ReplaceAll(v.String(), "'", "''") + "'"
		}
	}
	return "(" + strings.Join(literals, ", ") + ")"
}
