package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// The workload of functions is drawn from Riffle's own tables of functions and types, so a new one joins it unasked.

// valueColumn is a column of the tables, computed from a number n below 2^31.
type valueColumn struct {
	name string
	of   types.Type
	sql  string
}

var money = types.Decimal(12, 2)

// valueColumns has, for each type, the usual column first, and then others for the functions that refuse its values.
var valueColumns = []valueColumn{
	{"flag", types.Bool, "n % 3 = 0"},
	{"small", types.Int16, "CAST(n % 10000 + 1 AS smallint)"},
	{"medium", types.Int32, "CAST(n % 1000000000 + 1 AS integer)"},
	{"little", types.Int32, "CAST(n % 12 + 1 AS integer)"},
	{"large", types.Int64, "n * 1000 + 1"},
	{"lesser", types.Int64, "n % 12 + 1"},
	{"price", money, "CAST((n % 100000000 + 1) * 0.01 AS decimal(12,2))"},
	{"cheap", money, "CAST((n % 100000 + 1) * 0.01 AS decimal(12,2))"},
	{"exact", types.Numeric, "CAST((n % 100000000 + 1) * 0.001 AS numeric)"},
	{"tiny", types.Numeric, "CAST((n % 1000000 + 1) * 0.001 AS numeric)"},
	{"single", types.Float32, "CAST(CAST(n + 1 AS double precision) / 70001 AS real)"},
	{"measure", types.Float64, "CAST(n + 70001 AS double precision) / 70001"},
	{"share", types.Float64, "CAST(n + 1 AS double precision) / 2147483650"},
	{"url", types.Text, "'https://Shop' || CAST(n % 97 AS text) || '.example.com/items/' || CAST(n AS text) || '?ref=mail'"},
	{"bytes", types.Bytes, "CAST('payload-' || CAST(n AS text) AS bytea)"},
	{"day", types.Date, "DATE '1990-01-01' + CAST(n % 20000 AS integer)"},
	{"clock", types.Time, "TIME '00:00:00' + n % 86400000 * INTERVAL '1 millisecond'"},
	{"moment", types.Timestamp, "TIMESTAMP '2000-01-01' + n * INTERVAL '400001 microseconds'"},
	{"instant", types.TimestampTZ, "CAST(TIMESTAMP '2000-01-01' + n * INTERVAL '400001 microseconds' AS timestamptz)"},
	{"span", types.Interval, "n % 40 * INTERVAL '1 day' + n % 86400000 * INTERVAL '1 millisecond'"},
	{"id", types.UUID, "CAST(md5(CAST(n AS text)) AS uuid)"},
	{"digits", types.Text, "CAST(n % 4000 * 2 + 1000 AS text)"},
}

// valueTables differ in how many values their columns have, and in NULLs.
var valueTables = []struct{ name, n string }{
	{"distinct", scattered("i", 0)},
	{"distinct_nulls", "CASE WHEN i % 10 <> 0 THEN " + scattered("i", 0) + " END"},
	{"few", scattered("("+scattered("i", 3)+" % 100 + 1)", 0)},
	{"few_nulls", "CASE WHEN i % 10 <> 0 THEN " + scattered("("+scattered("i", 3)+" % 100 + 1)", 0) + " END"},
}

// constants has the arguments to try for each type, where a function has none in usualArguments.
var constants = map[types.Kind][]string{
	types.KindBool: {"true"}, types.KindInt16: {"CAST(3 AS smallint)"}, types.KindInt32: {"3"}, types.KindInt64: {"3", "1"},
	types.KindDecimal: {"2.50"}, types.KindNumeric: {"CAST(2.5 AS numeric)"}, types.KindFloat32: {"CAST(0.5 AS real)"},
	types.KindFloat64: {"CAST(0.5 AS double precision)"}, types.KindText: {"'/'", "'month'", "'hour'", "'UTC'", "'hex'", "'i'"},
	types.KindBytes: {"CAST('-' AS bytea)"}, types.KindDate: {"DATE '2010-06-01'"}, types.KindTime: {"TIME '12:00:00'"},
	types.KindTimestamp: {"TIMESTAMP '2010-06-01'"}, types.KindTimestampTZ: {"TIMESTAMPTZ '2010-06-01 00:00:00+00'"},
	types.KindInterval: {"INTERVAL '90 minutes'"}, types.KindUUID: {"CAST('00000000000000000000000000000001' AS uuid)"},
}

// usualArguments replaces constants that would be valid and yet unlike what people write. It goes by position.
var usualArguments = map[string]map[int]string{
	"regexp_like": {1: `'items/[0-9]+5\?'`}, "regexp_replace": {1: "'[0-9]+'"}, "regexp_count": {1: "'[0-9]+'"}, "regexp_substr": {1: "'[0-9]+'"},
	"regexp_instr": {1: "'[0-9]+'"}, "regexp_substring": {1: "'items/([0-9]+)'"}, "replace": {1: "'example'"}, "translate": {1: "'/.'", 2: "'-_'"},
	"strpos": {1: "'items'"}, "lpad": {1: "60"}, "rpad": {1: "60"}, "left": {1: "20"}, "right": {1: "20"}, "btrim": {1: "'htl'"},
	"to_char": {1: "'YYYY-MM-DD 999'"}, "timezone": {0: "'Europe/Oslo'"}, "round": {1: "1"}, "trunc": {1: "1"},
	"width_bucket": {1: "0", 2: "100000", 3: "20"},
}

// otherScalars are those of SQL's own syntax. {x} is a column of each type that they take, and {c} a constant of it.
var otherScalars = map[string]string{
	"=": "{x} = {c}", "<": "{x} < {c}", "in": "{x} IN ({c}, {c}, NULL)", "is-null": "{x} IS NULL", "coalesce": "coalesce({x}, {c})",
	"nullif": "nullif({x}, {c})", "case": "CASE WHEN flag THEN {x} ELSE {c} END", "negate": "-{x}", "||": "{x} || 'x'",
	"like": "{x} LIKE '%items/1%5?%'", "like-any-one": "{x} LIKE '%Shop_7%'", "ilike": "{x} ILIKE '%SHOP7%'",
}

// windowCalls are the window functions that are no aggregates.
var windowCalls = []string{
	"row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()", "ntile(10)",
	"lag({x})", "lead({x}, 2)", "first_value({x})", "last_value({x})", "nth_value({x}, 2)",
}

// functionCases collects the queries, with {t} for the table. It tries each on a small one, and keeps those that run.
type functionCases struct {
	ctx  context.Context
	db   *riffle.DB
	list []query
}

// duckRowGroup is the rows that DuckDB gives to one thread.
const duckRowGroup = 122_880

func functionsWorkload(ctx context.Context, scale float64, _ string) (scriptWorkload, error) {
	rows := max(int(4*duckRowGroup*scale), 1)
	w := scriptWorkload{title: fmt.Sprintf("Functions, casts, aggregates and windows on %d rows", rows), setup: valueSetup(rows), timedOnly: true}
	db, err := riffle.Open()
	if err != nil {
		return w, err
	}
	defer db.Close()
	if err := db.Exec(ctx, valueSetup(200)); err != nil {
		return w, err
	}
	cases := &functionCases{ctx: ctx, db: db}
	cases.addFunctions()
	cases.addOperators()
	for _, q := range cases.list {
		for _, table := range valueTables {
			q := query{name: q.name + "/" + table.name, text: strings.ReplaceAll(q.text, "{t}", "t_"+table.name)}
			q.forDuckDB = duckSpelling(db, q.text)
			w.list = append(w.list, q)
		}
	}
	return w, nil
}

func valueSetup(rows int) (setup string) {
	var columns []string
	for _, c := range valueColumns {
		columns = append(columns, c.sql+" AS "+c.name)
	}
	// Each type is also there as text, for the casts from that.
	for _, t := range valueTypes() {
		columns = append(columns, fmt.Sprintf("CAST(%s AS text) AS %s_text", columnsOf(t)[0].sql, columnsOf(t)[0].name))
	}
	for _, table := range valueTables {
		setup += fmt.Sprintf("CREATE TABLE t_%s AS SELECT i, i * 7919 %% 1000 AS grp, %s FROM (SELECT i, %s AS n FROM generate_series(CAST(1 AS bigint), %d) g(i)) s;\n",
			table.name, strings.Join(columns, ", "), table.n, rows)
	}
	return setup
}

func valueTypes() []types.Type { return append(types.All(), money) }

func columnsOf(t types.Type) []valueColumn {
	return slices.DeleteFunc(slices.Clone(valueColumns), func(c valueColumn) bool { return c.of.Kind != t.Kind })
}

// duckSpelling returns a query as Riffle would write it for DuckDB, or nothing.
func duckSpelling(db *riffle.DB, text string) string {
	bound, err := sql.BindQuery(text, db.Catalog())
	if err != nil {
		return ""
	}
	spelled, _ := sql.DuckDB.Format(bound.Plan, bound.Plan.Root)
	return spelled
}

// add keeps the first of some queries that runs.
func (f *functionCases) add(name string, texts ...string) bool {
	for _, text := range texts {
		if f.db.Exec(f.ctx, strings.ReplaceAll(text, "{t}", "t_distinct")) == nil {
			f.list = append(f.list, query{name: name, text: text})
			return true
		}
	}
	return false
}

// consuming returns queries that need every value of a scalar.
func consuming(scalar, from string) []string {
	return []string{"SELECT max(" + scalar + ") FROM " + from, "SELECT count(" + scalar + ") FROM " + from}
}

func nameOf(function string, params ...types.Type) string {
	names := make([]string, len(params))
	for i, t := range params {
		names[i] = t.Kind.Names()[min(1, len(t.Kind.Names())-1)]
		if t.Kind == types.KindDecimal || t.Kind == types.KindNumeric {
			names[i] = t.Kind.Names()[0]
		}
	}
	return function + "(" + strings.Join(names, ",") + ")"
}

// signaturesOf returns the lists of types that a function takes with no cast, other than of an integer to a bigint.
func signaturesOf(resolve catalog.Resolver) (found [][]types.Type) {
	const allTried, mostArguments = 3, 7
	lists := [][]types.Type{{}}
	for length := 0; length <= mostArguments; length++ {
		var longer [][]types.Type
		for _, list := range lists {
			signature, ok := resolve(list)
			if ok = ok && slices.Equal(signature.Params, list); ok {
				found = append(found, list)
			}
			// Past the first few, only what is valid or all bigints can grow.
			for _, t := range valueTypes() {
				if length < allTried || ok || !slices.ContainsFunc(list, func(t types.Type) bool { return t != types.Int64 }) {
					longer = append(longer, append(slices.Clip(list), t))
				}
			}
		}
		// A function that takes any number of anything is tried on up to two values of one type.
		if len(found) > 2*len(valueTypes()) || length > allTried && len(found) > mostArguments {
			return slices.DeleteFunc(found, func(list []types.Type) bool { return len(list) > 2 || len(slices.Compact(slices.Clone(list))) > 1 })
		}
		lists = longer
	}
	return found
}

// callsOf returns the ways to call a function with one column and otherwise constants, the likeliest first.
func callsOf(name string, params []types.Type) (calls []string) {
	if len(params) == 0 {
		return []string{name + "()"}
	}
	for varying, t := range params {
		for _, column := range columnsOf(t) {
			for choice := range constants[types.KindText] {
				args := make([]string, len(params))
				for i, param := range params {
					options := constants[param.Kind]
					args[i] = cmp.Or(usualArguments[name][i], options[min(choice, len(options)-1)])
					if i > 0 && usualArguments[name][i] != "" && param == types.Numeric {
						args[i] += ".0"
					}
				}
				args[varying] = column.name
				calls = append(calls, `"`+name+`"(`+strings.Join(args, ", ")+")")
			}
		}
	}
	return slices.Compact(calls)
}

func (f *functionCases) addFunctions() {
	functions := f.db.Catalog().Functions()
	seen := map[*catalog.Function]bool{}
	for _, name := range functions.Names() {
		if fn := functions.Scalar(name); fn != nil && !seen[fn] {
			seen[fn] = true
			for _, params := range signaturesOf(fn.Resolve) {
				var texts []string
				for _, call := range callsOf(fn.Name, params) {
					texts = append(texts, consuming(call, "{t}")...)
				}
				f.add(nameOf(fn.Name, params...), texts...)
			}
		}
		if aggregate := functions.Aggregate(name); aggregate != nil && aggregate.Name == name {
			for _, params := range signaturesOf(aggregate.Resolve) {
				f.addAggregate(name, params)
			}
		}
	}
	for _, call := range windowCalls {
		name, _, _ := strings.Cut(call, "(")
		for _, t := range []types.Type{types.Int64, types.Float64, types.Text} {
			window := "(SELECT " + strings.ReplaceAll(call, "{x}", columnsOf(t)[0].name) + " OVER (PARTITION BY grp ORDER BY " + columnsOf(t)[0].name + ") AS w FROM {t}) s"
			f.add(nameOf(name, t), consuming("w", window)...)
		}
	}
}

// addAggregate adds an aggregate by groups, and for the commonest types also over a moving frame.
func (f *functionCases) addAggregate(name string, params []types.Type) {
	args := make([]string, len(params))
	for i, t := range params {
		columns := columnsOf(t)
		args[i] = columns[min(i, len(columns)-1)].name
	}
	calls := []string{name + "(" + strings.Join(args, ", ") + ")"}
	switch {
	case name == "string_agg":
		calls = []string{name + "(" + args[0] + ", " + constants[params[1].Kind][0] + ")"}
	case len(args) == 0:
		calls = []string{name + "(*)"}
	case len(args) > 1:
		calls = append([]string{name + "(0.9) WITHIN GROUP (ORDER BY " + args[0] + ")"}, calls...)
	default:
		calls = append(calls, name+"() WITHIN GROUP (ORDER BY "+args[0]+")")
	}
	for _, call := range calls {
		if !f.add(nameOf(name, params...), "SELECT grp, "+call+" FROM {t} GROUP BY grp") {
			continue
		}
		if len(params) > 0 && (params[0] == types.Int64 || params[0] == types.Float64) {
			f.add(nameOf(name+"-moving", params...), consuming("w", "(SELECT "+call+" OVER (PARTITION BY grp % 10 ORDER BY i ROWS 100 PRECEDING) AS w FROM {t}) s")...)
		}
		return
	}
}

func (f *functionCases) addOperators() {
	for _, from := range valueTypes() {
		x := columnsOf(from)[0].name
		for _, name := range slices.Sorted(maps.Keys(otherScalars)) {
			f.add(nameOf(name, from), consuming(strings.NewReplacer("{x}", x, "{c}", constants[from.Kind][0]).Replace(otherScalars[name]), "{t}")...)
		}
		for _, to := range valueTypes() {
			f.addCast(from, to)
			for op := types.Add; op <= types.Modulo; op++ {
				if _, ok := types.ArithType(op, from, to); ok && (from == to || !from.IsNumeric() || !to.IsNumeric()) {
					// The second column of a type has small values, whose products fit.
					other := columnsOf(to)
					f.add(nameOf(op.String(), from, to), slices.Concat(
						consuming(x+" "+op.String()+" "+other[len(other)-1].name, "{t}"), consuming(x+" "+op.String()+" "+constants[to.Kind][0], "{t}"))...)
				}
			}
		}
	}
}

func (f *functionCases) addCast(from, to types.Type) {
	if from == to || !types.CanCast(from, to) {
		return
	}
	columns := columnsOf(from)
	if from == types.Text {
		columns = []valueColumn{{name: columnsOf(to)[0].name + "_text"}}
	}
	var texts []string
	for _, column := range columns {
		texts = append(texts, consuming("CAST("+column.name+" AS "+to.String()+")", "{t}")...)
	}
	f.add(nameOf("cast", from, to), texts...)
}
