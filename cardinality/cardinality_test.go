package cardinality_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/qerror"
)

var (
	background = context.Background()
	// patient allows for a busy machine.
	patient = qerror.Options{Limit: 5 * time.Minute}
)

func plan(t *testing.T, db *riffle.DB, query string) *optimizer.Result {
	bound, err := sql.BindQuery(query, db.Catalog())
	require.NoError(t, err)
	planned, err := db.Optimizer().Optimize(t.Context(), bound.Plan, db.OptimizerSettings())
	require.NoError(t, err)
	return planned
}

type estimateCase struct {
	name   string
	within float64
	query  string
}

func checkEstimates(t *testing.T, db *riffle.DB, cases ...estimateCase) {
	for _, c := range cases {
		counted, err := db.Query(t.Context(), "SELECT count(*) FROM ("+c.query+") q")
		require.NoError(t, err, c.name)
		s := qerror.Subplan{Estimated: plan(t, db, c.query).Plan.Root.Rows}
		for row := range counted.Rows() {
			s.True = float64(row[0].Int())
		}
		assert.LessOrEqual(t, s.QError(), c.within, "%s: %.0f rows estimated for %.0f", c.name, s.Estimated, s.True)
	}
}

func TestGroupsOfFunctionsAndTheirTotals(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE visits (id int PRIMARY KEY);
		INSERT INTO visits SELECT * FROM generate_series(0, 49999);
		CREATE TABLE events (visit int REFERENCES visits, at timestamptz, amount int);
		INSERT INTO events SELECT (i::bigint * i % 1000003 * i % 999983) % 50000, timestamptz '2024-01-01' + i * interval '25 s', i * 7919 % 50
		FROM generate_series(1, 200000) g(i)`))
	checkEstimates(t, db, []estimateCase{
		{"days", 1.2, "SELECT date_trunc('day', at) FROM events GROUP BY 1"},
		{"hours", 1.5, "SELECT date_trunc('hour', at) FROM events GROUP BY 1"},
		{"a function of two columns", 1.5, "SELECT amount / 10 + visit / 1000 FROM events GROUP BY 1"},
		{"large counts", 4, "SELECT visit FROM events GROUP BY visit HAVING count(*) > 8"},
		{"large sums", 8, "SELECT visit FROM events GROUP BY visit HAVING sum(amount) > 240"},
	}...)
}

// openOrders has orders with scattered or ascending keys, whose items are stored together and shipped soon after.
func openOrders(t *testing.T, key string) *riffle.DB {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE clients (id int PRIMARY KEY, town int);
		INSERT INTO clients SELECT i, i % 100 FROM generate_series(0, 39999) g(i);
		CREATE TABLE orders (id int PRIMARY KEY, client int REFERENCES clients, placed date);
		INSERT INTO orders SELECT `+key+`, (i::bigint * i % 1000003 * i % 999983) % 40000, date '2020-01-01' + i / 20 FROM generate_series(0, 19999) g(i);
		CREATE TABLE items (ord int REFERENCES orders, client int REFERENCES clients, shipped date, kind int);
		INSERT INTO items SELECT id, client, placed + (id + n) % 30, (id::bigint * id + n * 7919) % 1009 FROM orders, generate_series(1, 10) g(n) ORDER BY id`))
	return db
}

func TestDatesThatCorrelateAcrossAJoin(t *testing.T) {
	const join = "SELECT * FROM orders JOIN items ON id = ord WHERE "
	for _, key := range []string{"i", "i * 7919 % 20011"} {
		checkEstimates(t, openOrders(t, key), []estimateCase{
			{"placed before and shipped after", 1.5, join + "placed < '2021-06-01' AND shipped > '2021-06-01'"},
			{"both in one quarter", 1.3, join + "placed BETWEEN '2021-01-01' AND '2021-03-31' AND shipped BETWEEN '2021-01-01' AND '2021-03-31'"},
			{"unrelated filters", 1.2, join + "placed < '2021-06-01' AND kind < 300"},
		}...)
	}
}

func TestRowsThatAreStoredTogether(t *testing.T) {
	checkEstimates(t, openOrders(t, "i"), []estimateCase{
		{"combinations", 1.3, "SELECT DISTINCT ord, client FROM items"},
		{"groups of a joined table", 1.4, "SELECT DISTINCT c.id, ord FROM items i JOIN clients c ON c.id = i.client WHERE town < 30"},
		{"a filter that thins the runs", 1.4, "SELECT DISTINCT ord, client FROM items WHERE kind < 100"},
		{"a key that varies within a run", 1.3, "SELECT DISTINCT ord, kind FROM items"},
		{"keys present", 1.4, "SELECT * FROM clients c WHERE EXISTS (SELECT * FROM items JOIN orders o ON o.id = ord WHERE items.client = c.id AND placed < '2020-04-01')"},
	}...)
}

func TestPairsOfColumnsThatAreNoKey(t *testing.T) {
	db := openOrders(t, "i")
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE returned AS SELECT client, kind FROM items WHERE (ord + kind) % 5 = 0;
		CREATE TABLE viewed AS SELECT (i::bigint * i % 999983) % 40000 AS client, i % 1009 AS kind FROM generate_series(1, 50000) g(i)`))
	checkEstimates(t, db, []estimateCase{
		{"one table's are among the other's", 1.5, "SELECT * FROM items JOIN returned USING (client, kind)"},
		{"they are unrelated", 4, "SELECT * FROM items JOIN viewed USING (client, kind)"},
	}...)
}

// A calendar may span far more years than its facts do, and a query asks about theirs.
func TestCalendarsWiderThanTheirFacts(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE days (id int PRIMARY KEY, week int, year int);
		INSERT INTO days SELECT i, i / 7, 1950 + i / 365 FROM generate_series(0, 36499) g(i);
		CREATE TABLE readings (day int REFERENCES days, level int);
		INSERT INTO readings SELECT 25550 + (i::bigint * i % 999983) % 1460, i % 97 FROM generate_series(1, 100000) g(i)`))
	checkEstimates(t, db, []estimateCase{
		{"a week that a subquery picks", 2, "SELECT * FROM readings JOIN days ON id = day WHERE week = (SELECT week FROM days WHERE id = 26000)"},
		{"weeks that a list of days picks", 2, "SELECT * FROM readings JOIN days ON id = day WHERE week IN (SELECT week FROM days WHERE id IN (26000, 26100, 26200))"},
		{"totals by week, joined to a year", 2, `SELECT * FROM (SELECT week, sum(level) FROM readings JOIN days ON id = day GROUP BY week) w
			JOIN days USING (week) WHERE year = 2021`},
	}...)
}

func TestGroupsOfUnionsAndFiltersOnPaddedRows(t *testing.T) {
	checkEstimates(t, openOrders(t, "i"), []estimateCase{
		{"combinations of a union", 2.5, `SELECT DISTINCT a, b FROM (SELECT town AS a, id / 10000 AS b FROM clients WHERE town < 5
			UNION ALL SELECT kind, ord % 2 FROM items WHERE kind < 5) u`},
		{"a test that padded rows fail", 4, `SELECT * FROM clients c LEFT JOIN (SELECT client, sum(kind) AS s FROM items WHERE ord < 500 GROUP BY 1) t ON client = id
			WHERE coalesce(s, 0) > 0 OR town = 101`},
		{"a positive sum of an expression", 1.2, "SELECT ord FROM items GROUP BY ord HAVING sum(kind * 2 + client) > 0"},
	}...)
}

func TestNoiseDependsOnTheSeedAndTheSubplanAlone(t *testing.T) {
	db := openShop(t)
	const query = "SELECT * FROM baskets, people WHERE buyer = people.id"
	exact := plan(t, db, query).Plan.Root.Rows
	var factors []float64
	for seed := range 20 {
		require.NoError(t, db.Set("estimator", fmt.Sprint("noisy:", seed)))
		rows := plan(t, db, query).Plan.Root.Rows
		assert.InEpsilon(t, rows, plan(t, db, query).Plan.Root.Rows, 1e-9)
		factors = append(factors, rows/exact)
	}
	assert.True(t, slices.Min(factors) >= 0.01 && slices.Min(factors) < 0.2 && slices.Max(factors) > 5 && slices.Max(factors) <= 100, factors)
	require.ErrorContains(t, db.Set("estimator", "noisy"), "takes a seed")
}

func TestKindsOfEstimate(t *testing.T) {
	checkEstimates(t, openShop(t), []estimateCase{
		{"correlated columns", 1.2, "SELECT * FROM people WHERE town < 40 AND region < 2"},
		{"no row passes", 8, "SELECT * FROM people WHERE town < 40 AND region > 2"},
		{"no sampled row passes", 2, "SELECT * FROM baskets WHERE id BETWEEN 5000 AND 5003"},
		{"LIKE", 1.2, "SELECT * FROM goods WHERE code LIKE '%7_3%'"},
		{"expression", 1.2, "SELECT * FROM baskets WHERE amount * 100 > day + 300"},
		{"expression as a key", 1.2, "SELECT town % 7 FROM people GROUP BY 1"},
		{"dependent keys", 1.2, "SELECT DISTINCT town, region FROM people"},
		{"independent keys", 1.9, "SELECT DISTINCT stars, words FROM reviews"},
		{"rare combinations and a common one", 1.7, "SELECT DISTINCT buyer, bought, day FROM baskets"},
		{"key that a filter narrows", 1.2, "SELECT DISTINCT town FROM people WHERE region = 3"},
		{"count of a group", 2, "SELECT buyer FROM baskets GROUP BY buyer HAVING count(*) > 3"},
		{"rank", 1.2, "SELECT * FROM (SELECT row_number() OVER (PARTITION BY region ORDER BY id) AS n FROM people) t WHERE n <= 5"},
		{"skewed keys", 1.1, "SELECT * FROM baskets, reviews WHERE buyer = writer"},
		{"skewed text keys", 1.1, "SELECT * FROM baskets, reviews WHERE bought = subject"},
		{"skewed columns that are no keys", 1.3, "SELECT * FROM reviews, goods WHERE stars = weight"},
		{"filter that follows fan-out", 1.3, "SELECT * FROM people p, baskets WHERE p.id = buyer AND points > 300"},
		{"range on the key", 2, "SELECT * FROM people p, baskets WHERE p.id = buyer AND p.id < 9000000"},
		{"grouped before a join", 1.3, "SELECT * FROM (SELECT buyer, sum(amount) FROM baskets GROUP BY buyer) b, reviews WHERE buyer = writer"},
		{"inequality", 1.3, "SELECT * FROM goods, (SELECT * FROM people WHERE town = 5) p WHERE price < age"},
		{"semi", 1.1, "SELECT * FROM people p WHERE EXISTS (SELECT * FROM reviews WHERE writer = p.id)"},
		{"semi with filters", 1.4, "SELECT * FROM people p WHERE age < 10 AND p.id IN (SELECT buyer FROM baskets WHERE day < 100)"},
		{"semi on two columns", 1.3, "SELECT * FROM people p WHERE (town, region) IN (SELECT town, region FROM people WHERE points > 600)"},
		{"anti", 1.2, "SELECT * FROM people p WHERE NOT EXISTS (SELECT * FROM baskets WHERE buyer = p.id)"},
		{"anti of common keys", 1.3, "SELECT * FROM baskets WHERE NOT EXISTS (SELECT * FROM reviews WHERE writer = buyer)"},
		{"left", 1.1, "SELECT * FROM people p LEFT JOIN reviews ON writer = p.id"},
		{"padded", 1.3, "SELECT * FROM people p LEFT JOIN reviews ON writer = p.id WHERE stars IS NULL OR age = 1000"},
		{"full", 1.2, "SELECT * FROM (SELECT * FROM people WHERE age > 30) p FULL JOIN reviews ON writer = p.id"},
		{"NULL matches NULL", 1.3, "SELECT * FROM baskets a, baskets b WHERE a.bought IS NOT DISTINCT FROM b.bought"},
		{"INTERSECT", 2, "SELECT town, region, age FROM people WHERE id % 3 = 0 INTERSECT SELECT town, region, age FROM people WHERE id % 7 < 4"},
		{"a key and what it determines", 1.1, `SELECT * FROM people a, people b
			WHERE a.id = b.id AND a.age IS NOT DISTINCT FROM b.age AND a.town IS NOT DISTINCT FROM b.town`},
		{"the same through a join", 1.2, `SELECT * FROM baskets x, people p WHERE x.buyer = p.id AND EXISTS (
			SELECT * FROM baskets y, people q, reviews WHERE y.buyer = q.id AND y.bought = subject AND y.id = x.id AND q.age = p.age AND q.town = p.town)`},
	}...)
}

func TestCalendarWithSalesInAFewYears(t *testing.T) {
	rows := map[string][][]types.Value{}
	for day := range int64(40_000) {
		rows["days"] = append(rows["days"], []types.Value{types.NewInt(day), types.NewInt(day / 7), types.NewInt(day / 365)})
		rows["sales"] = append(rows["sales"], []types.Value{types.NewInt(20_075 + day%1095)})
	}
	db, err := load("CREATE TABLE days (day int PRIMARY KEY, week int, year int); CREATE TABLE sales (day int REFERENCES days)", rows)
	require.NoError(t, err)
	const sales = " FROM sales s, days d WHERE s.day = d.day"
	checkEstimates(t, db, []estimateCase{
		{"a year", 1.1, "SELECT *" + sales + " AND year = 56"},
		{"a year without sales", 3, "SELECT *" + sales + " AND year = 10"},
		{"weeks with sales", 1.2, "SELECT DISTINCT week" + sales},
		{"totals of weeks joined again", 1.3, "SELECT * FROM (SELECT week, count(*)" + sales + " GROUP BY week) w JOIN days USING (week) WHERE year = 56"},
		{"weeks from a join", 1.3, "SELECT *" + sales + " AND week IN (SELECT week FROM days WHERE year = 56)"},
		{"week from a subquery", 1.3, "SELECT *" + sales + " AND week = (SELECT week FROM days WHERE day = 20500)"},
	}...)
}

func TestEstimatesFollowInserts(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE digits (d int); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		CREATE TABLE events AS SELECT a.d AS digit, b.d AS kind FROM digits a, digits b, digits c, digits d, digits e;
		INSERT INTO events SELECT a.d, 99 FROM digits a, digits b`))
	checkEstimates(t, db,
		estimateCase{"new value", 1.15, "SELECT * FROM events WHERE kind = 99"},
		estimateCase{"new rows joined", 1.15, "SELECT * FROM events, digits WHERE kind = 99 AND digit = d"})
	require.NoError(t, db.Exec(t.Context(), "INSERT INTO events SELECT 3, 50 FROM events WHERE kind < 5"))
	checkEstimates(t, db, estimateCase{"new skew", 1.05, "SELECT * FROM events a, events b WHERE a.digit = b.digit"})
}

func TestEachFilterMeetsASampleOnceAndALookupNever(t *testing.T) {
	var calls atomic.Int64
	db, err := riffle.Open(riffle.WithFunction(&catalog.Function{
		Name: "seen",
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: args, Result: types.Bool}, true
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			calls.Add(1)
			return types.NewBool(args[0].Int()%2 == 0), nil
		},
	}))
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE t (k int PRIMARY KEY, x int)"))
	const rows = 11
	for k := range rows {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("INSERT INTO t VALUES (%d, %d)", k, k*1000)))
	}
	plan(t, db, "SELECT * FROM t WHERE k = 3 AND seen(x)")
	assert.Zero(t, calls.Load())
	plan(t, db, "SELECT a.x, count(*) FROM t a, t b, t c, t d WHERE a.k = b.x AND b.k = c.x AND c.k = d.x AND seen(d.k) GROUP BY a.x")
	assert.EqualValues(t, rows, calls.Load())
}

func TestParameterLeavesOtherFiltersToTheSample(t *testing.T) {
	db, query := openShop(t), "SELECT * FROM people WHERE town < 40 AND region < 2"
	assert.InEpsilon(t, plan(t, db, query).Plan.Root.Rows/3, plan(t, db, query+" AND age < $1").Plan.Root.Rows, 0.01)
}

func TestPartialAggregatesRaiseNoEstimate(t *testing.T) {
	for _, query := range []string{
		"SELECT region, sum(amount) FROM people p, baskets, reviews WHERE p.id = buyer AND p.id = writer AND points > 40 GROUP BY region",
		"SELECT shelf, stars, count(*) FROM goods, baskets, reviews, people p WHERE code = bought AND code = subject AND p.id = writer AND age < 9 GROUP BY 1, 2",
		"SELECT age, sum(words) FROM people p LEFT JOIN reviews ON p.id = writer JOIN baskets ON buyer = p.id GROUP BY age",
	} {
		db := openShop(t)
		require.NoError(t, db.Set("search_budget", "3000"))
		planned := plan(t, db, query)
		require.NoError(t, db.Set("disabled_rules", "eageragg"))
		assert.InEpsilon(t, plan(t, db, query).Plan.Root.Rows, planned.Plan.Root.Rows, 1e-9, query)
		groups := planned.Root.Reachable()
		final := groups[slices.IndexFunc(groups, func(g *memo.Group) bool { return g.Normal().Op.Def() == operators.AggregateDef })]
		require.Greater(t, len(final.Logical()), 2, query)
		for _, e := range final.Logical() {
			assert.LessOrEqual(t, e.Inputs[0].Rows(), final.Normal().Inputs[0].Rows()*1.001, query)
		}
	}
}

func TestOrderOfJoinsDoesNotChangeTheEstimate(t *testing.T) {
	db := openShop(t)
	require.NoError(t, db.Set("disabled_rules", "joinorder"))
	const conds = " WHERE p.id = buyer AND buyer = writer AND p.id = writer AND code = bought AND price < 50 AND age < 20"
	want := plan(t, db, "SELECT * FROM people p, baskets, reviews, goods"+conds).Plan.Root.Rows
	for _, from := range []string{"goods, baskets, reviews, people p", "reviews, people p, baskets, goods"} {
		assert.InEpsilon(t, want, plan(t, db, "SELECT * FROM "+from+conds).Plan.Root.Rows, 1e-6, from)
	}
}

func TestTextbookTakesColumnsAndKeysToBeEven(t *testing.T) {
	db := openShop(t)
	require.NoError(t, db.Set("estimator", "textbook"))
	assert.InEpsilon(t, 30_000*0.1*0.1, plan(t, db, "SELECT * FROM people WHERE town < 40 AND region < 2").Plan.Root.Rows, 0.15)
	assert.Less(t, plan(t, db, "SELECT * FROM baskets, reviews WHERE buyer = writer").Plan.Root.Rows, 120_000*50_000/20_000.0)
}
