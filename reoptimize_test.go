package riffle_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

// The textbook estimator takes the filter's conjuncts as independent. So it expects a few rows, and gets 200,000.
const (
	misleadingTables = `SET estimator = 'textbook';
		CREATE TABLE events AS SELECT i AS id, i % 50000 AS who, CASE WHEN i % 2 = 0 THEN 0 ELSE i END AS v FROM generate_series(1, 400000) g(i);
		CREATE TABLE visits AS SELECT i % 50000 AS who, i * 7 % 400000 AS page FROM generate_series(1, 400000) g(i);
		CREATE TABLE pages AS SELECT i AS page, i % 7 AS team FROM generate_series(0, 399999) g(i);`
	misledQuery = `SELECT count(*), sum(e.id + p.team) FROM events e JOIN visits USING (who) JOIN pages p USING (page)
		WHERE e.v + 1 = 1 AND e.v + 2 = 2 AND e.v * 3 = 0`
)

func reoptimizations(t *testing.T, db *riffle.DB, query string) []physical.Reoptimization {
	result, err := db.Query(t.Context(), query)
	require.NoError(t, err)
	return result.Reoptimizations
}

func restless() riffle.Option {
	return riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Reoptimize: func(physical.Checkpoint) bool { return true }}})
}

func TestABuildSideFarFromItsEstimateChangesThePlan(t *testing.T) {
	db := open(t, misleadingTables)
	steps := reoptimizations(t, db, misledQuery)
	require.Len(t, steps, 1)
	assert.Equal(t, 200_000, steps[0].Rows)
	assert.NotContains(t, explain.Describe(steps[0].Plan, nil).Text(), "events", "the work done is kept")

	assert.Regexp(t, `(?s)kept as: finished_1.*Reoptimized in .* gave 200000 rows for an estimate of .*Scan finished_1`, outcome(t, db, "EXPLAIN ANALYZE "+misledQuery))
	result, err := db.Query(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+misledQuery)
	require.NoError(t, err)
	var report struct{ Reoptimizations []explain.Reoptimization }
	require.NoError(t, json.Unmarshal([]byte(result.Values()[0][0].Text()), &report))
	require.Len(t, report.Reoptimizations, 1)
	assert.Equal(t, 200_000, report.Reoptimizations[0].ActualRows)

	changed := outcome(t, db, misledQuery)
	require.NoError(t, db.Exec(t.Context(), "SET reoptimize = off"))
	assert.Equal(t, outcome(t, db, misledQuery), changed)

	require.NoError(t, db.Exec(t.Context(), "RESET reoptimize; RESET estimator"))
	assert.Empty(t, reoptimizations(t, db, misledQuery), "a good estimate")
}

func TestWhatHoldsAPlan(t *testing.T) {
	db := open(t, numbers(100), restless())
	const query = "SELECT count(*) FROM n a JOIN n b ON a.x = b.x % 7"
	require.NotEmpty(t, reoptimizations(t, db, query))
	pin := planOf(t, db, query, func(s *optimizer.Settings) { s.Pins = true }).Search.Pins[0]
	for _, hint := range []string{"HashJoin(a b)", "Rows(a b #5)", "Pin(" + pin + ")"} {
		assert.Empty(t, reoptimizations(t, db, "/*+ "+hint+" */ "+query), hint)
	}
	for _, setting := range []string{"reoptimize = off", "random_plan = 3", "hints = 'HashJoin(a b)'"} {
		session := db.Session()
		require.NoError(t, session.Exec(t.Context(), "SET "+setting))
		assert.Empty(t, reoptimizations(t, session, query), setting)
	}
}

func TestNoPlanChangesAfterTheFirstRow(t *testing.T) {
	db := open(t, numbers(100)+"SET threads = 1", restless())
	const join = "SELECT a.x FROM n a JOIN n b ON a.x = b.x % 7"
	assert.NotEmpty(t, reoptimizations(t, db, join+" UNION ALL TABLE n"))
	assert.Empty(t, reoptimizations(t, db, "TABLE n UNION ALL "+join))
}

// countedEstimator counts the queries that it is asked about.
type countedEstimator struct {
	cardinality.Textbook
	queries *int
}

func (c countedEstimator) Begin(ctx context.Context, q *operators.Query, setup cardinality.Setup) cardinality.Estimates {
	*c.queries++
	return c.Textbook.Begin(ctx, q, setup)
}

func TestANewPlanAsksNoOtherEstimator(t *testing.T) {
	db := open(t, numbers(100), restless())
	asked := 0
	plan := planOf(t, db, "SELECT count(*) FROM n a JOIN n b ON a.x = b.x % 7", func(s *optimizer.Settings) { s.Estimator = countedEstimator{queries: &asked} })
	result, err := plan.Run(t.Context())
	require.NoError(t, err)
	assert.NotEmpty(t, result.Reoptimizations)
	assert.Equal(t, 1, asked)
}

func TestTPCHGivesItsRowsWhenReoptimizedAtEveryCheckpoint(t *testing.T) {
	db, queries := withTPCH(t, 0.01, optimizer.Pack{Reoptimize: func(physical.Checkpoint) bool { return true }})
	held := db.Session()
	require.NoError(t, held.Exec(t.Context(), "SET reoptimize = off"))
	changes := 0
	for seed := range 3 {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("SET estimator = 'noisy:%d'", seed)))
		for name, query := range queries {
			assert.Equal(t, outcome(t, held, query), outcome(t, db, query), "%s under seed %d", name, seed)
			changes += len(reoptimizations(t, db, query))
		}
	}
	assert.Greater(t, changes, 50)
}
