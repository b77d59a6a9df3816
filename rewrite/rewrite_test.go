package rewrite_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/testkit/ownops"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Sales fall on 100 of the calendar's 5,000 days.
const shop = `CREATE TABLE day (id int PRIMARY KEY, month int, name text);
	CREATE TABLE item (id int PRIMARY KEY, kind int);
	CREATE TABLE sale (item int, ticket int, day int, amount int, PRIMARY KEY (item, ticket));
	CREATE TABLE refund (item int, ticket int, amount int);
	INSERT INTO day SELECT n, n / 25, nullif('day ' || n % 7, 'day 0') FROM generate_series(0, 4999) AS g (n);
	INSERT INTO item SELECT n, n % 10 FROM generate_series(0, 1999) AS g (n);
	INSERT INTO sale SELECT n % 2000, n / 2000, n * 7 % 100, nullif(n % 13, 0) FROM generate_series(0, 39999) AS g (n);
	INSERT INTO refund SELECT item, ticket, amount FROM sale WHERE ticket % 2 = 0;`

var openShop = sync.OnceValue(func() *riffle.DB {
	db, err := riffle.Open()
	if err == nil {
		err = db.Exec(context.Background(), shop)
	}
	if err != nil {
		panic(err)
	}
	return db
})

// scaled describes the shop as if it had many times the sales and refunds.
func scaled(t *testing.T, factor float64, samples bool) catalog.Catalog {
	file, err := statistics.Describe(openShop().Catalog())
	require.NoError(t, err)
	file, err = file.Scale(1, map[string]float64{"sale": 40_000 * factor, "refund": 20_000 * factor})
	require.NoError(t, err)
	if !samples {
		file = file.WithoutSamples()
	}
	return file.Catalog(openShop().Catalog().Functions())
}

// rewritten also checks that the plan, printed for PostgreSQL, gives the query's rows when Riffle runs it.
func rewritten(t *testing.T, dialect sql.Dialect, tables catalog.Catalog, query string, shape rewrite.Shape, disabled ...string) *rewrite.Statement {
	t.Helper()
	db := openShop()
	rewriter, err := rewrite.New(dialect, nil)
	require.NoError(t, err)
	parsed, err := sql.ParseOne(query)
	require.NoError(t, err)
	statement, err := rewriter.Rewrite(t.Context(), parsed, tables, optimizer.Settings{DisabledRules: disabled}, shape)
	require.NoError(t, err)
	text := statement.SQL
	if dialect != sql.PostgreSQL {
		text, err = sql.PostgreSQL.FormatPlan(statement.Search.Plan)
		require.NoError(t, err)
	}
	want, err := db.Query(t.Context(), query)
	require.NoError(t, err)
	got, err := db.Query(t.Context(), text)
	require.NoError(t, err, text)
	assert.NoError(t, reference.CompareAnswer(want.Plan.Query, want.Values(), got.Values()), text)
	return statement
}

func planOf(s *rewrite.Statement) string { return explain.Describe(s.Search.Plan, nil).Text() }

func TestAQueryKeepsItsShapeWhereNothingIsGained(t *testing.T) {
	const query = "SELECT max(amount + kind) FROM sale, item WHERE sale.item = item.id AND amount > kind"
	for _, dialect := range sql.Dialects() {
		tables := scaled(t, 1, true)
		kept := rewritten(t, dialect, tables, query, rewrite.Best)
		assert.Equal(t, rewrite.Own, kept.Shape, dialect)
		assert.Contains(t, kept.SQL, "FROM sale, item")
		assert.Equal(t, kept.Needed, kept.Settings)

		for _, planned := range []*rewrite.Statement{
			rewritten(t, dialect, tables, query, rewrite.Planned),
			rewritten(t, dialect, tables, "/*+ Rows(item #5) */ "+query, rewrite.Best),
		} {
			assert.Equal(t, rewrite.Planned, planned.Shape, dialect)
			assert.Contains(t, planned.SQL, "JOIN")
			assert.Greater(t, len(planned.Settings), len(planned.Needed))
		}
	}
}

func TestAnAggregateBelowAJoinIsAGainEverywhere(t *testing.T) {
	const query = "SELECT count(*), sum(s.amount) FROM sale s, refund r WHERE s.item = r.item"
	for _, dialect := range sql.Dialects() {
		best := rewritten(t, dialect, scaled(t, 100, true), query, rewrite.Best)
		assert.Equal(t, rewrite.Planned, best.Shape, dialect)
		assert.Contains(t, best.SQL, "GROUP BY")
		assert.NotContains(t, rewritten(t, dialect, scaled(t, 100, true), query, rewrite.Own).SQL, "GROUP BY")
	}
}

func TestSparkBroadcastsWhatIsSmallAndShufflesTheRest(t *testing.T) {
	const joined = "SELECT max(s.amount - r.amount) FROM sale s %s refund r ON s.item = r.item AND s.ticket = r.ticket"
	spark := func(tables catalog.Catalog, query string, disabled ...string) *rewrite.Statement {
		return rewritten(t, sql.Spark, tables, query, rewrite.Planned, append(disabled, "eageragg")...)
	}
	inner := fmt.Sprintf(joined, "JOIN")
	assert.Contains(t, spark(scaled(t, 1, true), inner).SQL, "BROADCAST(r)")
	assert.Contains(t, planOf(spark(scaled(t, 1, true), inner, "broadcast")), "to: hash of")
	assert.Contains(t, spark(scaled(t, 1, true), fmt.Sprintf(joined, "FULL JOIN")).SQL, "SHUFFLE_HASH(r)")
	assert.Contains(t, spark(scaled(t, 200, true), inner).SQL, "SHUFFLE_HASH(r)")
	assert.NotContains(t, spark(scaled(t, 10_000, true), inner).SQL, "/*+")
}

func TestSparkGetsNoHintForAJoinThatIsSizedWithoutSamples(t *testing.T) {
	const query = `SELECT max(s.amount - r.amount) FROM sale s, day d, refund r
		WHERE s.day = d.id AND d.id % 50 = 1 AND s.item = r.item AND s.ticket = r.ticket`
	assert.Equal(t, 2, strings.Count(rewritten(t, sql.Spark, scaled(t, 200, true), query, rewrite.Planned, "eageragg").SQL, "BROADCAST("))
	assert.Equal(t, 1, strings.Count(rewritten(t, sql.Spark, scaled(t, 200, false), query, rewrite.Planned, "eageragg").SQL, "BROADCAST("))
}

func TestSparkBuildsASemiJoinOnDistinctKeys(t *testing.T) {
	const exists = "SELECT id FROM day WHERE %s EXISTS (SELECT * FROM sale WHERE sale.day = day.id %s)"
	groups := func(not, more string, disabled ...string) bool {
		return strings.Contains(rewritten(t, sql.Spark, scaled(t, 200, true), fmt.Sprintf(exists, not, more), rewrite.Planned, disabled...).SQL, "GROUP BY")
	}
	assert.True(t, groups("", ""))
	assert.True(t, groups("NOT", ""))
	assert.False(t, groups("", "", "DeduplicateBuildSide"))
	assert.False(t, groups("", "AND amount * ticket = month + item"))
}

func TestPostgreSQLJoinsThroughAKeysIndex(t *testing.T) {
	const query = "SELECT max(amount - kind) FROM sale, item WHERE sale.item = item.id AND item.id % "
	few := rewritten(t, sql.PostgreSQL, scaled(t, 1, true), query+"1000 = 1", rewrite.Planned)
	assert.Contains(t, planOf(few), "IndexJoin")
	assert.Contains(t, few.Settings, "SET enable_nestloop = on")
	many := rewritten(t, sql.PostgreSQL, scaled(t, 1, true), query+"2 = 1", rewrite.Planned)
	assert.NotContains(t, planOf(many), "IndexJoin")
	assert.Contains(t, many.Settings, "SET enable_nestloop = off")
}

func TestPostgreSQLIsToldOfKeysThatAJoinMostlyLacks(t *testing.T) {
	fenced := func(query string, disabled ...string) bool {
		return rewritten(t, sql.PostgreSQL, scaled(t, 1, true), query, rewrite.Planned, disabled...).Search.Rules["FenceSparseKeys"] > 0
	}
	const byDay = "SELECT name, amount FROM sale, day WHERE sale.day = day.id AND month = 2"
	assert.True(t, fenced(byDay))
	assert.False(t, fenced(byDay, "FenceSparseKeys"))
	assert.False(t, fenced("SELECT amount FROM sale, item WHERE sale.item = item.id AND kind = 2"), "every item is sold")
	assert.False(t, fenced("SELECT name, amount FROM sale, day WHERE sale.day = day.id % 100 AND month = 2"), "no key is joined")
	assert.False(t, fenced("SELECT name, amount FROM sale, day WHERE sale.day = day.month AND month < 3"), "no key is joined")
}

func TestTotalsShareAScanUnlessSparkWouldCopyItsRows(t *testing.T) {
	const totals = "SELECT (SELECT count(%[1]s amount) FROM sale WHERE day < 50), (SELECT count(%[1]s item) FROM sale WHERE amount > 3)"
	for _, dialect := range []sql.Dialect{sql.PostgreSQL, sql.Spark} {
		assert.Contains(t, rewritten(t, dialect, scaled(t, 1, true), fmt.Sprintf(totals, ""), rewrite.Best).SQL, "FILTER", dialect)
	}
	assert.NotContains(t, rewritten(t, sql.Spark, scaled(t, 100, true), fmt.Sprintf(totals, "DISTINCT"), rewrite.Best).SQL, "FILTER")
}

func TestBadInputIsNamed(t *testing.T) {
	_, err := rewrite.New("oracle", nil)
	require.ErrorContains(t, err, `there is no dialect "oracle"`)
	var shape rewrite.Shape
	require.ErrorContains(t, shape.UnmarshalText([]byte("round")), `not "round"`)

	rewriter, err := rewrite.New(sql.Spark, openShop().Optimizer())
	require.NoError(t, err)
	for query, state := range map[string]types.State{
		"DELETE FROM sale":                      types.InvalidParameter,
		"SELECT * FROM nowhere":                 types.UndefinedTable,
		"SELECT initcap(name) FROM day":         types.FeatureNotSupported,
		"SELECT * FROM day WHERE id = ANY ($1)": types.FeatureNotSupported,
	} {
		parsed, err := sql.ParseOne(query)
		require.NoError(t, err)
		_, err = rewriter.Rewrite(t.Context(), parsed, openShop().Catalog(), optimizer.Settings{}, rewrite.Best)
		var refusal *types.Error
		require.ErrorAs(t, err, &refusal, query)
		assert.Equal(t, state, refusal.State, query)
	}
}

func TestAPacksOperatorIsWrittenInItsLogicalForm(t *testing.T) {
	db, err := riffle.Open(riffle.WithPack(ownops.Pack()))
	require.NoError(t, err)
	parsed, err := sql.ParseOne("SELECT kind FROM item LIMIT 777777")
	require.NoError(t, err)
	for _, dialect := range sql.Dialects() {
		rewriter, err := rewrite.New(dialect, db.Optimizer())
		require.NoError(t, err)
		statement, err := rewriter.Rewrite(t.Context(), parsed, openShop().Catalog(), optimizer.Settings{}, rewrite.Best)
		require.NoError(t, err)
		assert.Contains(t, planOf(statement), "Holding")
		assert.Contains(t, statement.SQL, "FROM item")
	}
}

func TestDuckDBUnnestsACorrelatedAggregateItself(t *testing.T) {
	const query = "SELECT id FROM item WHERE id < 5 AND kind < (SELECT max(amount) FROM sale WHERE sale.item = item.id)"
	assert.NotContains(t, rewritten(t, sql.DuckDB, scaled(t, 100, true), query, rewrite.Best).SQL, "GROUP BY")
	assert.Contains(t, rewritten(t, sql.Spark, scaled(t, 100, true), query, rewrite.Own).SQL, "GROUP BY")
}

func TestPostgreSQLGetsEachListOfValuesOnce(t *testing.T) {
	for filter, dropped := range map[string]int{
		"month IN (1, 2) AND (month = 2 OR month = 1) AND month IN (1, 2, 3)": 2,
		"month IN (1, 2) AND month IN (2, 3)":                                 0,
		"month IN (1, 2) AND (month = 1 OR id = 2)":                           0,
		"month IN (1, 2) AND (month = 1 OR month > 2)":                        0,
		"month IN (1, 2) AND month + 1 IN (1, 2)":                             0,
	} {
		query := "SELECT id FROM day WHERE " + filter
		assert.Equal(t, dropped, rewritten(t, sql.PostgreSQL, scaled(t, 1, true), query, rewrite.Planned, "index").Search.Rules["DropImpliedLists"], filter)
		assert.Zero(t, rewritten(t, sql.PostgreSQL, scaled(t, 1, true), query, rewrite.Planned, "DropImpliedLists").Search.Rules["DropImpliedLists"])
	}
}

func TestPostgreSQLMayNotLoopWhereItWouldOverTwoWithQueries(t *testing.T) {
	const few = `WITH w AS (SELECT ticket, sum(amount) AS total FROM sale, item WHERE sale.item = item.id AND item.id % 1000 = 1 GROUP BY ticket) `
	settings := func(query string) []string {
		return rewritten(t, sql.PostgreSQL, scaled(t, 1, true), few+query, rewrite.Planned, "InlineCTE").Settings
	}
	assert.Contains(t, settings("SELECT * FROM w"), "SET enable_nestloop = on")
	assert.Contains(t, settings("SELECT * FROM w a, w b WHERE a.total = b.total"), "SET enable_nestloop = off")
}
