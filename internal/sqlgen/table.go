package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	tableCount = 4
	// These are more rows than a vector and a segment hold.
	pastVector  = 2100
	pastSegment = 70_000
	null        = "NULL"
)

type table struct {
	name    string
	columns []column
	// definitions are the columns and constraints as CREATE TABLE lists them.
	definitions []string
	rows        [][]string
	keyed       bool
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
		} else if i == tableCount-1 && g.chance(15) {
			size = pastVector + g.random.IntN(pastVector)
		}
		t := &table{name: "t" + strconv.Itoa(i), rows: make([][]string, size), keyed: g.chance(75)}
		g.addKeys(t)
		for _, c := range []struct {
			name, sqlType string
			kind          kind
		}{
			{"a", "integer", intKind}, {"b", oneOf(g, "smallint", "integer", "bigint"), intKind}, {"d", "decimal(7,2)", decimalKind},
			{"f", "double precision", floatKind}, {"s", "text", textKind}, {"e", "date", dateKind}, {"p", "boolean", boolKind},
		} {
			if c.name == "a" || g.chance(65) {
				g.addColumn(t, column{name: c.name, kind: c.kind}, c.sqlType, g.domain(c.kind, size))
			}
		}
		if g.chance(40) {
			g.random.Shuffle(size, func(i, j int) { t.rows[i], t.rows[j] = t.rows[j], t.rows[i] })
		}
		t.writeScript()
		g.tables = append(g.tables, t)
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
	}
	if g.chance(30) {
		unique := g.random.Perm(len(t.rows))
		g.addColumn(t, column{name: "u", kind: intKind, key: true}, "integer UNIQUE", func(i int) string { return strconv.Itoa(unique[i]) })
	}
	if len(g.tables) == 0 {
		return
	}
	if parent := oneOf(g, g.tables...); parent.keyed && len(parent.rows) > 0 {
		g.addColumn(t, column{name: parent.name + "_id", kind: intKind, key: true, idOf: parent.name}, "integer REFERENCES "+parent.name+" (id)",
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

// domain returns the values of a column. In a long one they may be many, and may ascend.
func (g *Generator) domain(k kind, rows int) func(row int) string {
	const fewestWide, mostDistinct = 100, 30_000
	if rows < fewestWide || k == boolKind || g.chance(20) {
		return func(int) string { return g.literal(k) }
	}
	distinct, ascending := min(rows/oneOf(g, 1, 3, 50), mostDistinct), g.chance(30)
	return func(row int) string {
		n := row * distinct / rows
		if !ascending {
			n = g.random.IntN(distinct)
		}
		switch k {
		case textKind:
			return fmt.Sprintf("'%x'", n*n)
		case dateKind:
			return time.Date(2020, time.January, n, 0, 0, 0, 0, time.UTC).Format("'2006-01-02'")
		case intKind:
			return strconv.Itoa(n)
		}
		return fmt.Sprintf("%d.%02d", n/4, n%4*25)
	}
}

// literal draws from a small domain, so that values often meet. Floats are sums of powers of two,
// which add up exactly in any order.
func (g *Generator) literal(k kind) string {
	switch k {
	case decimalKind:
		return oneOf(g, "0.00", "1.00", "1.50", "2.00", "2.25", "(-0.75)", "300.10")
	case floatKind:
		return "CAST(" + oneOf(g, "0", "0.5", "1", "2", "-1.25", "3.75") + " AS float)"
	case textKind:
		return oneOf(g, "''", "'a'", "'ab'", "'b'", "'B'", "'1'", "'20'", "'é%'", "'a longer piece of text'")
	case dateKind:
		return "DATE " + oneOf(g, "'1969-12-31'", "'2020-01-31'", "'2020-02-01'", "'2020-02-29'", "'2021-02-01'")
	case boolKind:
		return oneOf(g, "true", "false")
	}
	return oneOf(g, "0", "0", "1", "1", "1", "2", "2", "3", "3", "4", "5", "(-1)", "200")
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
}
