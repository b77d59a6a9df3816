package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	tableCount = 4
	// These are more rows than a vector and a segment hold.
	pastVector  = 2100
	pastSegment = 70_000
	// oneLongIn that many small databases has a table of more rows than a vector holds.
	oneLongIn = 200
	null      = "NULL"
)

type table struct {
	name    string
	columns []column
	// definitions are the columns and constraints as CREATE TABLE lists them.
	definitions []string
	rows        [][]string
	keyed       bool
	// indexes are statements that follow the rows.
	indexes string
	// script creates and fills the table.
	script string
}

type column struct {
	name string
	kind kind
	// key columns are the likeliest to be joined on.
	key bool
	// idOf names the table whose ids the column holds, if any.
	idOf string
	// inexact floats would give sums that depend on the order of the rows.
	inexact bool
}

func (g *Generator) makeTables() {
	for i := range tableCount {
		size := oneOf(g, 0, 1, 3, 4, 5, 6, 8, 8, 10, 12, 16, 30)
		if g.size == Large {
			size = oneOf(g, 20, 300, pastVector, 3*pastVector, 10*pastVector, pastSegment)
		} else if i == tableCount-1 && g.random.IntN(oneLongIn) == 0 {
			size = pastVector + g.random.IntN(pastVector)
		}
		t := &table{name: "t" + strconv.Itoa(i), rows: make([][]string, size), keyed: g.chance(75)}
		g.addKeys(t)
		g.addColumns(t)
		if g.chance(40) {
			g.random.Shuffle(size, func(i, j int) { t.rows[i], t.rows[j] = t.rows[j], t.rows[i] })
		}
		t.writeScript()
		g.tables = append(g.tables, t)
	}
}

func (g *Generator) addColumns(t *table) {
	for _, c := range []struct {
		name, sqlType string
		kind          kind
		percent       int
	}{
		{"a", "integer", intKind, 100}, {"b", oneOf(g, "smallint", "integer", "bigint"), intKind, 65},
		{"d", oneOf(g, "decimal(7,2)", "decimal(7,2)", "decimal(18,3)", "decimal(24,2)"), decimalKind, 65},
		{"f", oneOf(g, "double precision", "double precision", "real"), floatKind, 55}, {"s", oneOf(g, "text", "varchar(30)"), textKind, 65},
		{"e", "date", dateKind, 55}, {"p", "boolean", boolKind, 55}, {"ts", "timestamp", timestampKind, 30},
		{"iv", "interval", intervalKind, 15}, {"y", "bytea", bytesKind, 15}, {"n", "numeric", numericKind, 35},
		{"tm", "time", timeKind, 15}, {"tz", "timestamptz", instantKind, 20}, {"g", "uuid", uuidKind, 15},
	} {
		if !g.chance(c.percent) {
			continue
		}
		values := g.domain(c.kind, len(t.rows))
		if near := values; c.sqlType == "bigint" && g.chance(30) {
			values = func(row int) string { return oneOf(g, near(row), near(row), near(row), "5000000000", "(-70000)") }
		}
		g.addColumn(t, column{name: c.name, kind: c.kind, inexact: c.sqlType == "real"}, c.sqlType, values)
	}
	for range oneOf(g, 0, 0, 1, 2) {
		columns := oneOf(g, t.columns[:min(3, len(t.columns))]...).name
		if second := oneOf(g, t.columns...); second.name != columns && second.kind != floatKind && g.chance(30) {
			columns += ", " + second.name
		}
		t.indexes += fmt.Sprintf("CREATE INDEX ON %s (%s);\n", t.name, columns)
	}
}

func (g *Generator) makeViews() {
	for i := range oneOf(g, 0, 1, 2) {
		kinds := g.kinds()
		g.sources = 2
		view := &table{name: "view" + strconv.Itoa(i), columns: outputs(kinds)}
		if query := g.query(nil, kinds, 1).String(); !strings.Contains(query, parameter) {
			view.script = fmt.Sprintf("CREATE VIEW %s AS %s;\n", view.name, query)
			g.views = append(g.views, view)
		}
	}
}

// addKeys adds an id, and perhaps a unique column and a foreign key.
func (g *Generator) addKeys(t *table) {
	// A wide stride makes keys too sparse to address directly.
	stride := oneOf(g, 1, 1, 1, 2, 1009)
	t.columns = []column{{name: "id", kind: intKind, key: true, idOf: t.name}}
	t.definitions = []string{"id integer"}
	for i := range t.rows {
		t.rows[i] = []string{strconv.Itoa(i / 2 * stride)}
		if t.keyed {
			t.rows[i][0] = strconv.Itoa(i * stride)
		}
	}
	if t.keyed {
		t.definitions[0] += " PRIMARY KEY"
	} else if g.chance(50) {
		g.addColumn(t, column{name: "line", kind: intKind, key: true}, "integer", func(i int) string { return strconv.Itoa(i % 2) })
		t.definitions = append(t.definitions, "UNIQUE (id, line)")
	}
	if g.chance(30) {
		unique := g.random.Perm(len(t.rows))
		g.addColumn(t, column{name: "u", kind: intKind, key: true}, "integer UNIQUE", func(i int) string { return strconv.Itoa(unique[i]) })
	}
	if len(g.tables) == 0 {
		return
	}
	if parent := oneOf(g, g.tables...); parent.keyed && len(parent.rows) > 0 {
		all := []string{"CASCADE", "NO ACTION", "SET NULL", "CASCADE", "RESTRICT"}
		actions := " ON DELETE " + all[len(t.rows)%len(all)] + " ON UPDATE " + all[len(parent.rows)%len(all)]
		g.addColumn(t, column{name: parent.name + "_id", kind: intKind, key: true, idOf: parent.name}, "integer REFERENCES "+parent.name+" (id)"+actions,
			func(int) string { return oneOf(g, parent.rows...)[0] })
	}
}

func (g *Generator) addColumn(t *table, c column, definition string, value func(row int) string) {
	nullPercent := oneOf(g, 0, 0, 15, 15, 15, 30, 30, 90)
	if nullPercent == 0 && g.chance(70) {
		definition += " NOT NULL"
	}
	t.columns, t.definitions = append(t.columns, c), append(t.definitions, c.name+" "+definition)
	for i := range t.rows {
		v := null
		if !g.chance(nullPercent) {
			v = value(i)
		}
		t.rows[i] = append(t.rows[i], v)
	}
}

func (t *table) writeScript() {
	t.script = fmt.Sprintf("CREATE TABLE %s (%s);\n", t.name, strings.Join(t.definitions, ", "))
	// Two statements make two segments.
	const fewRows = 6
	for rows := range slices.Chunk(t.rows, max(fewRows, len(t.rows)*9/10)) {
		tuples := make([]string, len(rows))
		for i, row := range rows {
			tuples[i] = "(" + strings.Join(row, ", ") + ")"
		}
		t.script += fmt.Sprintf("INSERT INTO %s VALUES %s;\n", t.name, strings.Join(tuples, ", "))
	}
	t.script += t.indexes
}
