package gms

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/adapters/gms/internal/workload"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
)

var randomQueries = flag.Int("queries", 900, "how many random queries to try")

// family is columns that a query might compare, with values for them and literals to compare them with.
type family struct {
	columns  map[string]string
	values   []string
	literals []string
}

var families = []family{
	{
		map[string]string{"i": "int", "ti": "tinyint", "ub": "bigint unsigned", "bi": "bigint"},
		[]string{"0", "1", "2", "3", "100"}, []string{"-1", "1", "2", "2.0", "2.5", "'2'", "300", "1 + 1", "NULL"},
	},
	{
		map[string]string{"d": "decimal(6,2)", "d2": "decimal(10,2)", "f": "double"},
		[]string{"0", "1", "1.5", "2.25"}, []string{"1", "1.5", "1.500", "2.251", "1e0", "100000"},
	},
	{
		map[string]string{
			"s": "varchar(3)", "s2": "varchar(9)", "ci": "varchar(3) COLLATE utf8mb4_0900_ai_ci",
			"ci2": "varchar(9) COLLATE utf8mb4_0900_ai_ci", "vb": "varbinary(9)",
		},
		[]string{"a", "A", "á", "a ", "b", "1"}, []string{"'a'", "'A'", "'B'", "'a '", "'abcdefghijk'", "''"},
	},
	{
		map[string]string{"day": "date", "at": "datetime"},
		[]string{"2020-01-01", "2020-01-02", "2020-01-02 12:00:00"},
		[]string{"'2020-01-02'", "'2020-01-02 12:00:00'", "date '2020-01-01' + interval 1 day"},
	},
	{map[string]string{"e": "enum('b','a','c')"}, []string{"a", "b", "c"}, []string{"'a'", "'c'", "2"}},
}

func (f family) names() []string { return slices.Sorted(maps.Keys(f.columns)) }

type generator struct {
	*rand.Rand
	aliases int
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

const randomTables = 4

func (g *generator) tables() *workload.Workload {
	w := &workload.Workload{Rows: map[string][]sql.Row{}}
	for n := range randomTables {
		parts := []string{"id int PRIMARY KEY"}
		rows := make([]sql.Row, 3*n+g.IntN(4))
		for id := range rows {
			rows[id] = sql.Row{id}
		}
		for _, f := range families {
			for _, name := range f.names() {
				nullable := g.IntN(3) > 0
				parts = append(parts, fmt.Sprint(name, " ", f.columns[name], map[bool]string{false: " NOT NULL"}[nullable]))
				if g.IntN(3) > 0 {
					parts = append(parts, fmt.Sprintf("KEY (%s%s)", name, pick(g, "", "", ", id")))
				}
				for id := range rows {
					var v any = pick(g, f.values...)
					if nullable && g.IntN(5) == 0 {
						v = nil
					}
					rows[id] = append(rows[id], v)
				}
			}
		}
		w.Definitions = append(w.Definitions, fmt.Sprintf("CREATE TABLE t%d (%s, KEY pair (i, ti))", n, strings.Join(parts, ", ")))
		w.Rows[fmt.Sprint("t", n)] = rows
	}
	return w
}

func (g *generator) family() family { return pick(g, append(families, families[0], families[2])...) }

func (g *generator) column(f family, aliases ...string) string {
	names := f.names()
	if f.columns["i"] != "" {
		names = append(names, "id", "id", "i")
	}
	return pick(g, aliases...) + "." + pick(g, names...)
}

func (g *generator) comparison() string { return pick(g, "=", "=", "=", "<=>", "<", ">=", "<>") }

func (g *generator) filter(aliases []string) string {
	f := g.family()
	column := g.column(f, aliases...)
	switch g.IntN(10) {
	case 0:
		return column + pick(g, " IS NULL", " IS NOT NULL")
	case 1:
		// The host's IN heeds a collation only where it uses an index.
		column = strings.Replace(column, ".ci", ".s", 1)
		return fmt.Sprintf("%s %sIN (%s, %s)", column, pick(g, "", "", "NOT "), pick(g, f.literals[:3]...), pick(g, f.literals[:3]...))
	case 2:
		return fmt.Sprintf("(%s OR %s)", g.filter(aliases), g.filter(aliases))
	case 3:
		return fmt.Sprintf("NOT (%s AND %s)", g.filter(aliases), g.filter(aliases))
	case 4:
		return g.column(families[2], aliases...) + " LIKE '_'"
	}
	return fmt.Sprint(column, " ", g.comparison(), " ", pick(g, f.literals...))
}

func (g *generator) link(left []string, right string) string {
	f := g.family()
	link := fmt.Sprint(g.column(f, left...), " ", pick(g, "=", "=", g.comparison()), " ", g.column(f, right))
	switch g.IntN(10) {
	case 0:
		return fmt.Sprintf("%s + 1 = %s", g.column(families[0], left...), g.column(families[0], right))
	case 1:
		return fmt.Sprint(g.column(families[1], left...), " = ", g.column(families[2], right))
	case 2, 3:
		return link + " AND " + g.link(left, right)
	case 4, 5:
		return link + " AND " + g.filter(append(left, right))
	}
	return link
}

func (g *generator) table() (text, alias string) {
	g.aliases++
	alias, text = fmt.Sprint("r", g.aliases), fmt.Sprint("t", g.IntN(randomTables))
	if g.IntN(8) == 0 {
		text = "(SELECT * FROM " + text + " ORDER BY -id LIMIT 5)"
	}
	return text + " " + alias, alias
}

func (g *generator) from(tables int) (from string, aliases []string) {
	from, first := g.table()
	aliases = []string{first}
	for range tables - 1 {
		table, alias := g.table()
		from += fmt.Sprintf(" %sJOIN %s ON %s", pick(g, "", "", "", "LEFT ", "LEFT ", "RIGHT "), table, g.link(slices.Clip(aliases), alias))
		aliases = append(aliases, alias)
	}
	return from, slices.Clip(aliases)
}

func (g *generator) subquery(outer []string) string {
	from, inner := g.from(1 + g.IntN(2))
	f := g.family()
	switch g.IntN(3) {
	case 0:
		return fmt.Sprintf("%sEXISTS (SELECT 1 FROM %s WHERE %s)", pick(g, "", "NOT "), from, g.link(outer, pick(g, inner...)))
	case 1:
		return fmt.Sprintf("%s %sIN (SELECT %s FROM %s WHERE %s)", g.column(f, outer...), pick(g, "", "NOT "), g.column(f, inner...), from, g.filter(inner))
	}
	return fmt.Sprintf("(SELECT count(*) FROM %s WHERE %s) < 2", from, g.link(outer, pick(g, inner...)))
}

// query returns a query, and whether its order is total.
func (g *generator) query() (text string, ordered bool) {
	g.aliases = 0
	from, aliases := g.from(1 + g.IntN(4))
	where := pick(g, "TRUE", g.filter(aliases), g.filter(aliases)+" AND "+g.filter(aliases))
	if g.IntN(2) == 0 {
		where += " AND " + g.subquery(aliases)
	}
	ids := strings.Join(aliases, ".id, ") + ".id"
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", from, where), false
	case 1:
		key := g.column(pick(g, families[0], families[1], families[3]), aliases...)
		return fmt.Sprintf("SELECT %s, count(*) FROM %s WHERE %s GROUP BY %[1]s", key, from, where), false
	case 2, 3:
		return fmt.Sprintf("SELECT %s FROM %s WHERE %s", ids, from, where), false
	}
	// Only the key is selected, so that ties do not show.
	key := g.column(pick(g, families[0], families[3]), aliases...)
	order := pick(g, "", " DESC") + pick(g, "", " LIMIT 3", " LIMIT 2 OFFSET 1")
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %[1]s%[4]s", key, from, where, order), true
}

// newEngine returns an engine without some of the host's rules, nor the one that looks up outer columns of any type.
func newEngine(store *workload.Store, without ...string) *workload.Engine {
	engine := store.NewEngine()
	for _, batch := range engine.Analyzer.Batches {
		batch.Rules = slices.DeleteFunc(slices.Clone(batch.Rules), func(rule analyzer.Rule) bool {
			return slices.Contains(without, rule.Id.String()) || rule.Id.String() == "applyIndexesFromOuterScope"
		})
	}
	return engine
}

func rowsOf(engine *workload.Engine, query string) (_ []sql.Row, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return engine.Rows(query)
}

func textOf(rows []sql.Row, ordered bool) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row))
	}
	if !ordered {
		slices.Sort(lines)
	}
	return lines
}

func walk(n *operators.PlanNode, visit func(*operators.PlanNode)) {
	visit(n)
	for _, input := range n.Inputs {
		walk(input, visit)
	}
}

// Nested loops in the written order are the reference, since the host's own hash and lookup joins are wrong for some types.
func TestRandomQueriesGiveTheRowsOfNestedLoops(t *testing.T) {
	const queriesPerStore = 100
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	used, nonEmpty := map[string]int{}, 0
	for round := range *randomQueries / queriesPerStore {
		store, err := g.tables().Load(round%3 > 0)
		require.NoError(t, err)
		reference, engine := newEngine(store, "optimizeJoins", "replaceIdxSort"), newEngine(store)
		planner, err := Install(engine.Engine)
		require.NoError(t, err)
		planner.observe = func(chosen *optimizer.Result) {
			walk(chosen.Plan.Root, func(n *operators.PlanNode) { used[n.Op.Def().Name]++ })
		}
		for range queriesPerStore {
			query, ordered := g.query()
			want, err := rowsOf(reference, query)
			if err != nil {
				continue // the host misplaces some outer columns of subqueries
			}
			nonEmpty += min(len(want), 1)
			for _, planner.settings.RandomPlan = range []uint64{0, 1 + g.Uint64N(1000)} {
				before := planner.Counts()
				got, err := rowsOf(engine, query)
				after := planner.Counts()
				require.NoError(t, after.LastFailure, query)
				if !maps.Equal(before.Declined, after.Declined) {
					continue
				}
				if err != nil || !slices.Equal(textOf(want, ordered), textOf(got, ordered)) {
					plan, _ := engine.Explain(query)
					t.Errorf("%s\nwant %v\ngot  %v %v\n%s", query, want, got, err, plan)
				}
			}
		}
	}
	require.Greater(t, nonEmpty, *randomQueries/4)
	for _, name := range []string{"IndexScan", "IndexJoin", "HashJoin", "NestedLoopJoin", "HashAggregate", "PartialAggregate", "Sort"} {
		require.Positive(t, used[name], name)
	}
}
