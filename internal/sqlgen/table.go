package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	tableCount = 4
	// largeRows is more than a vector holds.
	largeRows = 2100
	null      = "NULL"
)

type table struct {
	name    string
	columns []column
	// definitions are the columns and constraints as CREATE TABLE lists them.
	definitions []string
	rows        [][]string
	keyed       bool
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
		if i == tableCount-1 && g.chance(15) {
			size = largeRows + g.random.IntN(largeRows)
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
				g.addColumn(t, column{name: c.name, kind: c.kind}, c.sqlType, func(int) string { return g.literal(c.kind) })
			}
		}
		if g.chance(40) {
			g.random.Shuffle(size, func(i, j int) { t.rows[i], t.rows[j] = t.rows[j], t.rows[i] })
		}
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

func (t *table) script() string {
	script := fmt.Sprintf("CREATE TABLE %s (%s);\n", t.name, strings.Join(t.definitions, ", "))
	// Two statements make two segments.
	const fewRows = 6
	for rows := range slices.Chunk(t.rows, max(fewRows, len(t.rows)*9/10)) {
		tuples := make([]string, len(rows))
		for i, row := range rows {
			tuples[i] = "(" + strings.Join(row, ", ") + ")"
		}
		script += fmt.Sprintf("INSERT INTO %s VALUES %s;\n", t.name, strings.Join(tuples, ", "))
	}
	return script
}
