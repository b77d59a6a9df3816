package transforms_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/fixture"
)

func TestRandomAggregatesOverRandomJoins(t *testing.T) {
	const databases, queries, plans = 30, 40, 4
	fired, compared := map[string]int{}, 0
	var rules []*memo.Rule
	for seed := range uint64(databases) {
		g := aggregateGenerator{rand.New(rand.NewPCG(seed, 5))}
		db, err := riffle.Open()
		require.NoError(t, err)
		require.NoError(t, db.Exec(t.Context(), g.tables()))
		rules = db.Optimizer().Rules()
		for range queries {
			c := &fixture.Case{DB: db, Query: g.query()}
			want, err := c.Expect(t.Context())
			require.NoError(t, err, c.Query)
			compared += min(len(want.Rows), 1)
			for plan := range uint64(plans) {
				planned, err := c.Check(t.Context(), optimizer.Settings{SearchBudget: 400, RandomPlan: plan}, want)
				require.NoError(t, err, "seed %d", seed)
				for name, times := range planned.Rules {
					fired[name] += times
				}
			}
		}
	}
	assert.Greater(t, compared, databases*queries/2, "most queries should give rows")
	for _, rule := range rules {
		if slices.Contains(rule.Tags, "eageragg") {
			assert.Positive(t, fired[rule.Name], "%s never fired", rule.Name)
		}
	}
}

// aggregateGenerator makes small tables with many duplicates and NULLs, and aggregates over their joins.
type aggregateGenerator struct{ *rand.Rand }

func (g aggregateGenerator) pick(options ...string) string { return options[g.IntN(len(options))] }

// tables gives two fact tables without keys, and two dimensions keyed by k. Any may be empty.
func (g aggregateGenerator) tables() string {
	var script strings.Builder
	for _, table := range []struct {
		name, key string
		rows      int
	}{{"f", "", 24}, {"g", "", 12}, {"p", "PRIMARY KEY", 5}, {"q", "UNIQUE", 4}} {
		fmt.Fprintf(&script, "CREATE TABLE %s (k int %s, x int, v decimal(6,2), w float);\n", table.name, table.key)
		if g.IntN(12) == 0 {
			continue
		}
		for i := range table.rows {
			k := g.pick("0", "1", "1", "2", "3", "7", "NULL")
			if table.key != "" {
				k = fmt.Sprint(i)
			}
			if table.key == "UNIQUE" && i >= 2 {
				k = "NULL"
			}
			fmt.Fprintf(&script, "INSERT INTO %s VALUES (%s, %s, %s, %s);\n",
				table.name, k, g.pick("0", "1", "2", "NULL"), g.pick("1.25", "-3", "10", "NULL"), g.pick("0.5", "2", "NULL"))
		}
	}
	return script.String()
}

func (g aggregateGenerator) source() string {
	switch g.IntN(12) {
	case 0:
		return "(SELECT k, min(x) AS x, sum(v) AS v, max(w) AS w FROM f GROUP BY k)"
	case 1:
		return "(SELECT * FROM p WHERE x = 1)"
	}
	return g.pick("f", "g", "p", "p", "q")
}

// joins returns a FROM clause over t0, t1 and so on, and their number.
func (g aggregateGenerator) joins() (string, int) {
	from, tables := g.pick("f", "f", "g", g.source())+" t0", 1+g.IntN(3)
	for i := 1; i < tables; i++ {
		on := fmt.Sprintf("t%d.%s = t%d.k", g.IntN(i), g.pick("k", "k", "x"), i)
		if g.IntN(6) == 0 {
			on += fmt.Sprintf(" AND t%d.x <= t%d.x", g.IntN(i), i)
		}
		from += fmt.Sprintf(" %s JOIN %s t%d ON %s", g.pick("", "", "", "", "LEFT", "RIGHT", "FULL"), g.source(), i, on)
	}
	if g.IntN(4) == 0 {
		from += fmt.Sprintf(" WHERE %s EXISTS (SELECT * FROM g e WHERE e.x = t%d.x)", g.pick("", "NOT"), g.IntN(tables))
	}
	return from, tables
}

func (g aggregateGenerator) query() string {
	from, tables := g.joins()
	if g.IntN(8) == 0 {
		from, tables = fmt.Sprintf("(SELECT t0.* FROM %s UNION ALL SELECT * FROM g) t0", from), 1
	}
	column := func(names ...string) string { return fmt.Sprintf("t%d.%s", g.IntN(tables), g.pick(names...)) }
	var keys, aggs []string
	for range g.IntN(3) {
		keys = append(keys, column("k", "k", "x"))
	}
	for range 1 + g.IntN(3) {
		agg := strings.Replace(g.pick(
			"count(*)", "count(?)", "sum(?)", "sum(?)", "min(?)", "max(?)", "avg(?)", "var_pop(?)", "stddev_samp(?)",
			"bool_and(? > 0)", "bool_or(? > 1)", "count(DISTINCT ?)", "sum(DISTINCT ?)", "sum(coalesce(?, 1))", "sum(? * "+column("x")+")",
		), "?", g.pick("?", "?", "?", "CASE WHEN "+column("x")+" > 0 THEN ? END", "CASE "+column("x", "k")+" WHEN 1 THEN ? WHEN 2 THEN NULL ELSE 0 END"), 1)
		agg = strings.Replace(agg, "?", column("x", "v", "w"), 1)
		if g.IntN(6) == 0 {
			agg += " FILTER (WHERE " + column("x") + " > 0)"
		}
		aggs = append(aggs, agg)
	}
	query := "SELECT " + strings.Join(slices.Concat(keys, aggs), ", ") + " FROM " + from
	if len(keys) == 0 {
		return query
	}
	return query + " GROUP BY " + strings.Replace(g.pick("?", "?", "?", "?", "ROLLUP (?)"), "?", strings.Join(keys, ", "), 1)
}

const chainQuery = "SELECT d.x, sum(b.y) FROM b, a, d WHERE b.k = a.k AND a.x = d.k GROUP BY d.x"

func TestPushingInTwoStepsAndInOneMeetInOneGroup(t *testing.T) {
	root := explore(t, chainQuery, optimizer.Settings{SearchBudget: budget})
	onTable, stacked := 0, false
	for _, g := range root.Reachable() {
		for _, e := range g.Logical() {
			if e.Op.Def() != operators.PartialAggregateDef {
				continue
			}
			if scan, ok := e.Inputs[0].Normal().Op.(*operators.Scan); ok && scan.Table.Alias == "b" {
				onTable++
			}
			stacked = stacked || holdsPartial(e.Inputs[0])
		}
	}
	assert.True(t, stacked, "a partial aggregate should have gone on down from another")
	assert.Equal(t, 1, onTable)
}

func TestPartialAggregatesLeaveEstimatesAlone(t *testing.T) {
	with := explore(t, chainQuery, optimizer.Settings{SearchBudget: budget})
	without := explore(t, chainQuery, optimizer.Settings{SearchBudget: budget, DisabledRules: []string{"eageragg"}})
	assert.InDelta(t, without.Rows(), with.Rows(), 1e-9)
	members := with.Normal().Inputs[0].Logical()
	require.Greater(t, len(members), 1)
	for _, e := range members[1:] {
		assert.LessOrEqual(t, e.Inputs[0].Rows(), members[0].Inputs[0].Rows()*(1+1e-9))
	}
}

func TestDropDeterminedKeys(t *testing.T) {
	for query, fires := range map[string]bool{
		"SELECT a.k, a.s, count(*) FROM a, b WHERE a.k = b.k GROUP BY a.k, a.s": true,
		"SELECT c.u, c.x, count(*) FROM c, b WHERE c.x = b.x GROUP BY c.u, c.x": false,
	} {
		c, err := fixture.Load(t.Context(), query)
		require.NoError(t, err)
		want, err := c.Expect(t.Context())
		require.NoError(t, err)
		planned, err := c.Check(t.Context(), optimizer.Settings{}, want)
		require.NoError(t, err)
		assert.Equal(t, fires, planned.Rules["DropDeterminedKeys"] > 0, query)
	}
}

func holdsPartial(g *memo.Group) bool {
	return g.Normal().Op.Def() == operators.PartialAggregateDef || slices.ContainsFunc(g.Normal().Inputs, holdsPartial)
}

func explore(t *testing.T, query string, settings optimizer.Settings) *memo.Group {
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	planned, err := c.Plan(t.Context(), settings)
	require.NoError(t, err)
	return planned.Root
}
