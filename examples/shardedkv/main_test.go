package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

func TestOutput(t *testing.T) {
	datadriven.RunTest(t, "testdata/output", func(t *testing.T, _ *datadriven.TestData) string {
		var out strings.Builder
		require.NoError(t, demonstrate(t.Context(), &out))
		// Estimates may change with no harm to the plans.
		return regexp.MustCompile(`.*entries: .*\n`).ReplaceAllString(out.String(), "")
	})
}

func TestCostChoosesBetweenBroadcastAndRepartition(t *testing.T) {
	s, err := newShop(t.Context())
	require.NoError(t, err)
	opt, err := newOptimizer()
	require.NoError(t, err)
	for totals, wanted := range map[int]string{1: "BroadcastJoin", 90: "RepartitionJoin"} {
		q, err := s.bind(fmt.Sprint("SELECT sum(amount + total) FROM payments JOIN orders o ON order_id = o.id WHERE total < ", totals))()
		require.NoError(t, err)
		planned, err := opt.Optimize(t.Context(), q, optimizer.Settings{})
		require.NoError(t, err)
		require.Contains(t, explain.Describe(planned.Plan, nil).Shape(), wanted)
	}
}

// copyOf returns a Riffle database with the store's rows.
func copyOf(t *testing.T, s *store) *riffle.DB {
	db, err := riffle.Open(riffle.WithFunction(timeBucket()))
	require.NoError(t, err)
	for name, stored := range s.tables {
		var columns, rows []string
		for _, column := range stored.schema.Columns {
			columns = append(columns, column.Name+" bigint")
		}
		for _, shard := range stored.shards {
			for _, e := range shard[stored.indexes[0]] {
				rows = append(rows, strings.NewReplacer("[", "(", "]", ")", " ", ",").Replace(fmt.Sprint(e.value)))
			}
		}
		script := fmt.Sprintf("CREATE TABLE %s (%s); INSERT INTO %[1]s VALUES %[3]s", name, strings.Join(columns, ","), strings.Join(rows, ","))
		require.NoError(t, db.Exec(t.Context(), script))
	}
	return db
}

func TestEveryPlanAgreesWithRifflesEngine(t *testing.T) {
	s, err := newShop(t.Context())
	require.NoError(t, err)
	opt, err := newOptimizer()
	require.NoError(t, err)
	db := copyOf(t, s)
	for _, query := range []string{
		"SELECT id FROM orders WHERE customer IN (3, 5) AND total > 20 ORDER BY customer DESC, placed DESC LIMIT 9 OFFSET 45",
		"SELECT customer, time_bucket(36000, placed), sum(total), count(DISTINCT total % 3) FROM orders WHERE customer < 4 GROUP BY 1, 2 ORDER BY 1, 2",
		"SELECT region, avg(amount) FROM customers c JOIN orders o ON customer = c.id JOIN payments ON order_id = o.id WHERE total < 9 GROUP BY 1",
		"SELECT c.id, count(o.id) FROM customers c LEFT JOIN orders o ON customer = c.id AND o.id < 50 GROUP BY 1",
		"SELECT id FROM customers c WHERE NOT EXISTS (SELECT FROM orders WHERE customer = c.id AND total = 0)",
		"SELECT id FROM customers WHERE id IN (SELECT amount FROM payments WHERE id BETWEEN 10 AND 30)",
		"SELECT count(*), max(total) FROM orders WHERE id < 0",
		"SELECT a.id, b.id FROM customers a JOIN customers b ON a.id < b.id AND b.id < 5",
	} {
		result, err := db.Query(t.Context(), query)
		require.NoError(t, err)
		var want [][]types.Value
		for values := range result.Rows() {
			want = append(want, append([]types.Value(nil), values...))
		}
		for seed := range uint64(6) {
			q, err := s.bind(query)()
			require.NoError(t, err)
			planned, err := opt.Optimize(t.Context(), q, optimizer.Settings{RandomPlan: seed})
			require.NoError(t, err, query)
			got, err := new(executor).execute(planned.Plan)
			require.NoError(t, err, query)
			require.NoError(t, reference.CompareAnswer(q, want, got), "%s\n%s", query, explain.Describe(planned.Plan, nil).Shape())
		}
	}
}
