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
	for _, name := range names {
		script.WriteString(d.viewScript(name))
	}
	return script.String()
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
		definition := quoted(c.Name) + " " + c.Type.String()
		if c.NotNull {
			definition += " NOT NULL"
		}
		definitions = append(definitions, definition)
	}
	for _, key := range t.schema.Keys {
		definitions = append(definitions, map[bool]string{true: "PRIMARY KEY ", false: "UNIQUE "}[key.Primary]+t.list(key.Columns))
	}
	for _, key := range t.schema.ForeignKeys {
		definitions = append(definitions, "FOREIGN KEY "+t.list(key.Columns)+" REFERENCES "+quoted(key.Parent)+" "+d.find(key.Parent).list(key.ParentColumns))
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
		tuples[i] = Tuple(row)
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

// Tuple returns a row as VALUES lists it.
func Tuple(row []types.Value) string {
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
