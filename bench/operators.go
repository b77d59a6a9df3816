package main

import (
	"context"
	"fmt"
	"strings"
)

// keyKinds gives each kind of key as the columns that it has, computed from a number n.
var keyKinds = []struct {
	name    string
	columns []string
}{
	{"dense", []string{"n"}},
	{"sparse", []string{scattered("n", 1) + " * 2147483648 + n"}},
	{"float", []string{"CAST(n AS double precision) / 7"}},
	{"short", []string{"'k' || CAST(n AS text)"}},
	{"long", []string{"'https://example.com/catalog/items/' || CAST(" + scattered("n", 2) + " AS text) || '?ref=' || CAST(n AS text)"}},
	{"composite", []string{"n % 1009", "'k' || CAST(n / 1009 AS text)"}},
}

// operatorQueries run on a table {t} in which each key {k} has four rows, and a table {u} that has every other key once.
var operatorQueries = []query{
	{name: "group", text: "SELECT count(*), max(total) FROM (SELECT sum(v) AS total FROM {t} GROUP BY {k}) g"},
	{name: "distinct", text: "SELECT count(*) FROM (SELECT DISTINCT {k} FROM {t}) d"},
	{name: "join", text: "SELECT count(*), sum(t.v + u.v) FROM {t} t JOIN {u} u USING ({k})"},
	{name: "left-join", text: "SELECT count(*), sum(u.v) FROM {t} t LEFT JOIN {u} u USING ({k})"},
	{name: "anti-join", text: "SELECT count(*) FROM {t} t WHERE NOT EXISTS (SELECT 1 FROM {u} u WHERE {on})"},
	{name: "except", text: "SELECT count(*) FROM (SELECT {k} FROM {t} EXCEPT SELECT {k} FROM {u}) e"},
	{name: "sort", text: "SELECT max(r + v) FROM (SELECT rank() OVER (ORDER BY {k}) AS r, v FROM {t}) s"},
	{name: "top-n", text: "SELECT {k}, v FROM {t} ORDER BY {k}, v LIMIT 100"},
	{name: "window", text: "SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY {k} ORDER BY v) AS r FROM {t}) w"},
}

// operatorsWorkload runs each operator on each kind of key, on a small and on a large table.
func operatorsWorkload(_ context.Context, scale float64, _ string) (scriptWorkload, error) {
	w := scriptWorkload{title: fmt.Sprintf("Operators by kind of key at scale factor %g", scale)}
	for _, size := range []struct {
		name string
		rows int
	}{{"small", 10_000}, {"large", max(int(10_000_000*scale), 8)}} {
		for _, kind := range keyKinds {
			var defined, names, equal []string
			for i, column := range kind.columns {
				name := fmt.Sprint("k", i)
				defined, names, equal = append(defined, column+" AS "+name), append(names, name), append(equal, "t."+name+" = u."+name)
			}
			table := kind.name + "_" + size.name
			create := "CREATE TABLE %s AS SELECT %s, i %% 1000 AS v FROM (SELECT i, %s AS n FROM generate_series(CAST(1 AS bigint), %d) g(i)) s;\n"
			// Multiplying by a large prime shuffles the keys.
			w.setup += fmt.Sprintf(create, table, strings.Join(defined, ", "), fmt.Sprint("i * 15485863 % ", size.rows/4), size.rows)
			w.setup += fmt.Sprintf(create, table+"_u", strings.Join(defined, ", "), fmt.Sprint("2 * (i * 32452843 % ", size.rows/8, ")"), size.rows/8)
			fill := strings.NewReplacer("{t}", table, "{u}", table+"_u", "{k}", strings.Join(names, ", "), "{on}", strings.Join(equal, " AND "))
			for _, q := range operatorQueries {
				w.list = append(w.list, query{name: q.name + "/" + kind.name + "/" + size.name, text: fill.Replace(q.text)})
			}
		}
	}
	return w, nil
}
