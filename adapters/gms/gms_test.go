package gms

import (
	"fmt"
	"sync"
	"testing"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/adapters/gms/internal/workload"
)

// shop returns 500 users, with 10 orders each.
func shop(t *testing.T, seeking bool) *workload.Store {
	w := &workload.Workload{Rows: map[string][]sql.Row{}, Definitions: []string{
		`CREATE TABLE users (id int PRIMARY KEY, name varchar(8) COLLATE utf8mb4_0900_ai_ci NOT NULL, score double, boss int,
			KEY (name), KEY (score))`,
		`CREATE TABLE orders (id int PRIMARY KEY, buyer int NOT NULL, placed int NOT NULL,
			signed varchar(30) COLLATE utf8mb4_0900_ai_ci, KEY (buyer), KEY (placed))`,
	}}
	for id := range 500 {
		var boss any
		if id > 0 {
			boss = id / 2
		}
		w.Rows["users"] = append(w.Rows["users"], sql.Row{id, fmt.Sprint("user", id), id, boss})
	}
	for id := range 5000 {
		w.Rows["orders"] = append(w.Rows["orders"], sql.Row{id, id % 500, id * 7 % 5000, fmt.Sprint("USER", id%500)})
	}
	w.Rows["orders"][1][3] = "longer than any user's name"
	store, err := w.Load(seeking)
	require.NoError(t, err)
	return store
}

func installed(t *testing.T, store *workload.Store) (*workload.Engine, *Planner) {
	engine := store.NewEngine()
	planner, err := Install(engine.Engine)
	require.NoError(t, err)
	return engine, planner
}

func mustRun(t *testing.T, engine *workload.Engine, query string) []string {
	rows, err := engine.Rows(query)
	require.NoError(t, err)
	return textOf(rows, false)
}

func TestPlans(t *testing.T) {
	engine, planner := installed(t, shop(t, true))
	for _, c := range []struct {
		name, query, has, lacks string
		rows                    []string
	}{
		{
			"a few rows are looked up", "SELECT max(o.id) FROM orders o JOIN users u ON buyer = u.id WHERE name = 'USER7'",
			"keys: u.id", "HashJoin", []string{"[4507]"},
		},
		{
			"many rows are hashed", "SELECT count(b.id) FROM orders a JOIN orders b ON a.placed = b.id",
			"HashJoin", "LookupJoin", []string{"[5000]"},
		},
		{
			"the first rows come from an index",
			"SELECT placed FROM orders JOIN users u ON buyer = u.id WHERE name <> 'x' ORDER BY placed DESC LIMIT 2",
			"reverse: true", "TopN", []string{"[4998]", "[4999]"},
		},
		{
			"collated text is looked up, even by a key too long for it",
			"SELECT u.id FROM orders o JOIN users u ON signed = name WHERE o.id < 3",
			"index: [users.name]", "HashJoin", []string{"[0]", "[2]"},
		},
		{
			"collated text of two lengths is hashed", "SELECT count(o.id) FROM orders o JOIN users ON signed = name",
			"HashJoin", "LookupJoin", []string{"[4999]"},
		},
		{
			"a count groups before it joins", "SELECT count(*) FROM orders a JOIN orders b ON a.buyer = b.buyer",
			"CountBy", "Filter", []string{"[50000]"},
		},
		{
			"a sum does not", "SELECT count(*), sum(a.id - b.id) FROM orders a JOIN orders b ON a.buyer = b.buyer",
			"Join", "CountBy", []string{"[50000 0]"},
		},
		{
			"an outer column is a key",
			"SELECT (SELECT max(b.id) FROM orders o JOIN users b ON o.placed = b.id WHERE o.id = u.id) FROM users u WHERE id = 3",
			"Subquery", "HashJoin", []string{"[21]"},
		},
		{
			"the host finds an index for a float", "SELECT max(o.id) FROM users u JOIN orders o ON buyer = u.id WHERE score < 1e0",
			"index: [users.score]", "HashJoin", []string{"[4500]"},
		},
		{
			"a number in quotes is a key", "SELECT max(placed) FROM orders WHERE buyer = '3' AND id < 10",
			"IndexedTableAccess", "'3'", []string{"[21]"},
		},
		{
			"NULL is tested before it is compared", "SELECT max(id) FROM users WHERE boss < 2",
			"NOT(users.boss IS NULL)", "IndexedTableAccess", []string{"[3]"},
		},
		{
			"NOT IN sees a NULL among many rows", "SELECT count(id) FROM orders WHERE id NOT IN (SELECT boss FROM users)",
			"AntiHashJoin", "Subquery", []string{"[0]"},
		},
		{
			"each step of a recursion probes with its own rows",
			"WITH RECURSIVE r (id) AS (SELECT 1 UNION ALL SELECT u.id FROM users u JOIN r ON boss = r.id) SELECT count(*) FROM r",
			"HashJoin", "LookupJoin", []string{"[499]"},
		},
		{
			"a recursion for each outer row hashes that row's input",
			`SELECT (WITH RECURSIVE r (id) AS (SELECT 1 UNION ALL SELECT u.id FROM users u JOIN r ON boss = r.id AND u.id + 0 <= b.id)
				SELECT count(*) FROM r) FROM users b WHERE b.id IN (3, 7)`,
			"HashJoin", "LookupJoin", []string{"[3]", "[7]"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan, err := engine.Explain(c.query)
			require.NoError(t, err)
			assert.Contains(t, plan, c.has)
			assert.NotContains(t, plan, c.lacks)
			assert.Equal(t, c.rows, mustRun(t, engine, c.query))
		})
	}
	require.Empty(t, planner.Counts().Declined)
	require.NoError(t, planner.Counts().LastFailure)
}

func TestIndexesThatDoNotSeekAreNotSearched(t *testing.T) {
	engine, _ := installed(t, shop(t, false))
	plan, err := engine.Explain("SELECT o.id FROM orders o JOIN users u ON buyer = u.id WHERE u.id < 5")
	require.NoError(t, err)
	require.NotContains(t, plan, "IndexedTableAccess")
}

func TestWhatGoesBackIsCountedAndAnswered(t *testing.T) {
	store := shop(t, true)
	for query, want := range map[string]Counts{
		"SELECT count(*) FROM users u JOIN orders ON buyer = u.id":                                            {Planned: 1},
		"SELECT /*+ JOIN_ORDER(u, o) */ count(*) FROM users u JOIN orders o ON buyer = u.id":                  {Hinted: 1},
		"SELECT count(*) FROM users u, LATERAL (SELECT id FROM orders WHERE id = u.id) o":                     {Declined: map[Reason]int{Lateral: 1}},
		"SELECT count(*) FROM users u JOIN orders o ON o.id = u.id OR o.placed = u.id":                        {Declined: map[Reason]int{Unkeyed: 1}},
		"SELECT count(*) FROM users u JOIN orders o ON o.placed BETWEEN u.boss AND u.id + 0e0 AND o.id < 400": {Declined: map[Reason]int{Unkeyed: 1}},
	} {
		engine, planner := installed(t, store)
		// An engine made later must still have the host's planner.
		assert.Equal(t, mustRun(t, store.NewEngine(), query), mustRun(t, engine, query), query)
		assert.Equal(t, want, planner.Counts(), query)
	}
}

func TestAGuardRunsBeforeWhatCanFail(t *testing.T) {
	engine, planner := installed(t, shop(t, true))
	const risky = "json_extract(if(o.id = 0, '{\"k\": 1}', 'not JSON'), '$.k') = 1"
	for _, where := range []string{
		"0 = o.id - o.id + o.placed AND " + risky,
		"1 > o.placed AND " + risky,
		"u.id = 0 AND o.placed + u.id = 0 AND " + risky + " OR u.id = -1 AND o.placed = 5",
	} {
		for planner.settings.RandomPlan = range uint64(10) {
			assert.Equal(t, []string{"[0]"}, mustRun(t, engine, "SELECT o.id FROM users u JOIN orders o ON buyer = u.id WHERE "+where))
		}
	}
	require.Empty(t, planner.Counts().Declined)
}

func TestInstallNeedsTheRule(t *testing.T) {
	_, err := Install(nil)
	require.ErrorContains(t, err, "no engine")
	_, err = Install(newEngine(shop(t, true), "optimizeJoins").Engine)
	require.ErrorContains(t, err, "no rule optimizeJoins")
}

// counted is a user's function that counts its calls.
type counted struct {
	*expression.IsNull
	calls *int
}

func (c counted) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	*c.calls++
	return c.IsNull.Eval(ctx, row)
}

func (c counted) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return counted{expression.NewIsNull(children[0]), c.calls}, nil
}

func TestPlanningCallsNoUsersFunctionAndWarnsOfNothing(t *testing.T) {
	engine, planner := installed(t, shop(t, true))
	ctx, calls := engine.NewContext(t.Context()), 0
	engine.Analyzer.Catalog.RegisterFunction(ctx, sql.Function1{Name: "counted", Fn: func(_ *sql.Context, arg sql.Expression) sql.Expression {
		return counted{expression.NewIsNull(arg), &calls}
	}})
	_, err := engine.AnalyzeQuery(ctx, "SELECT 1 FROM users u JOIN orders ON buyer = u.id WHERE counted(boss) AND signed + 1 > 0")
	require.NoError(t, err)
	require.Equal(t, 1, planner.Counts().Planned)
	require.Zero(t, calls)
	require.Empty(t, ctx.Warnings())
}

func TestConcurrentStatements(t *testing.T) {
	engine, planner := installed(t, shop(t, true))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			rows, err := engine.Rows(fmt.Sprint("SELECT count(*) FROM users u JOIN orders ON buyer = u.id WHERE u.id < ", i))
			assert.NoError(t, err)
			assert.Equal(t, []sql.Row{{int64(10 * i)}}, rows)
			planner.statistics.clear()
		})
	}
	group.Wait()
	require.Equal(t, Counts{Planned: 8}, planner.Counts())
}

func TestTPCHGivesTheHostsRows(t *testing.T) {
	w, err := workload.TPCH(0.001)
	require.NoError(t, err)
	store, err := w.Load(true)
	require.NoError(t, err)
	engine, planner := installed(t, store)
	for _, q := range w.Queries {
		// The host's own plan for this one groups lineitem again for each row.
		if q.Name != "Q18" {
			assert.Equal(t, mustRun(t, store.NewEngine(), q.SQL), mustRun(t, engine, q.SQL), q.Name)
		}
	}
	require.Empty(t, planner.Counts().Declined)
}
