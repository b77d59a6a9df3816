package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/examples/rulepack/bandjoin"
	"github.com/riffle/riffle/examples/rulepack/yannakakis"
	"github.com/riffle/riffle/gen"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/workbench/rulecheck"
)

func TestRules(t *testing.T) {
	rulecheck.Test(t, bandjoin.Pack())
	rulecheck.Test(t, yannakakis.Pack())
}

func TestGeneratedCodeIsUpToDate(t *testing.T) {
	for _, dir := range []string{"bandjoin", "yannakakis", "tour"} {
		stale, err := gen.Stale(dir)
		require.NoError(t, err)
		assert.Empty(t, stale, "run go generate")
	}
}

func open(t *testing.T, script string) *riffle.DB {
	db, err := riffle.Open(riffle.WithPack(bandjoin.Pack()), riffle.WithPack(yannakakis.Pack()))
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), "SET disabled_rules = rangejoin;"+script))
	return db
}

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func why(t *testing.T, db *riffle.DB, rule, query string) string {
	result, err := db.Query(t.Context(), "EXPLAIN (WHY "+rule+") "+query)
	require.NoError(t, err)
	var text strings.Builder
	for row := range result.Rows() {
		text.WriteString(row[0].Text() + "\n")
	}
	return text.String()
}

func TestEachWinsOnItsWorkloadWithTheSameResult(t *testing.T) {
	db := open(t, read(t, "workload", "tables.sql"))
	for file, rule := range map[string]string{"band.sql": "ImplementBandJoin", "acyclic.sql": "ReduceAcyclicJoins"} {
		query, without := read(t, "workload", "queries", file), db.Session()
		assert.Contains(t, why(t, db, rule, query), "and won")
		require.NoError(t, without.Set("disabled_rules", "rangejoin,"+rule))
		got, err := db.Query(t.Context(), query)
		require.NoError(t, err)
		want, err := without.Query(t.Context(), query)
		require.NoError(t, err)
		assert.Equal(t, want.Values(), got.Values())
	}
}

func TestWhereTheyLoseOrAreRefused(t *testing.T) {
	db := open(t, `CREATE TABLE t AS SELECT i AS k, i % 10 AS x, i % 7 AS y FROM generate_series(1, 1000) AS n(i)`)
	for _, test := range []struct{ rule, query, want string }{
		{"ImplementBandJoin", "SELECT * FROM t a, t b WHERE a.k = b.k AND b.x BETWEEN a.y AND a.y + 3", "and lost"},
		{"ImplementBandJoin", "SELECT * FROM t a, t b WHERE b.x >= a.y", "never matched"},
		{"ImplementBandJoin", "SELECT * FROM t a, t b WHERE b.x BETWEEN a.y AND 10 / a.y", "never matched"},
		{"ReduceAcyclicJoins", "SELECT * FROM t a, t b, t c WHERE a.x = b.x AND a.y = c.y", "and lost"},
		{"ReduceAcyclicJoins", "SELECT * FROM t a, t b, t c WHERE a.x = b.y AND b.x = c.y AND c.x = a.y", "refused"},
		{"ReduceAcyclicJoins", "SELECT * FROM t a, t b, (SELECT * FROM t LIMIT 50) c WHERE a.x = b.x AND a.y = c.y", "refused"},
	} {
		assert.Contains(t, why(t, db, test.rule, test.query), test.want)
	}
	assert.NotContains(t, why(t, db, "bandjoin", "/*+ NoBandJoin(a b) */ SELECT * FROM t a, t b WHERE b.k BETWEEN a.k AND a.k + 3"), "and won")
}

func TestRuntimeFiltersAndPlanToSQLTakeInABandJoin(t *testing.T) {
	db := open(t, `CREATE TABLE events AS SELECT i AS start, i + 3 AS stop, i % 1000 AS kind
			FROM (SELECT j * 7919 % 200000 AS i FROM generate_series(1, 200000) AS n(j)) AS shuffled;
		CREATE TABLE marks AS SELECT i AS at FROM generate_series(5000, 9000) AS n(i);
		CREATE TABLE kinds AS SELECT i AS kind FROM generate_series(1, 100) AS n(i)`)
	const band = "SELECT count(*) FROM events JOIN marks ON at BETWEEN start AND stop"
	// The events are shuffled, since a filter that passes nearly all of its first batches is paused.
	for query, most := range map[string]int64{band: 20000, "/*+ Leading(((events marks) kinds)) */" + band + " JOIN kinds USING (kind)": 2000} {
		plan, err := db.Plan(t.Context(), query)
		require.NoError(t, err)
		require.Contains(t, plan.Explain(), "BandJoin")
		got, err := plan.Analyze(t.Context())
		require.NoError(t, err)
		for node, rows := range got.ActualRows {
			if scan, ok := node.Op.(*physical.Scan); ok && scan.Table.Table.Schema().Name == "events" {
				assert.LessOrEqual(t, rows, most, plan.Explain())
			}
		}
		text, err := sql.PostgreSQL.FormatPlan(plan.Search.Plan)
		require.NoError(t, err)
		again, err := db.Query(t.Context(), text)
		require.NoError(t, err)
		assert.Equal(t, got.Values(), again.Values())
	}
}

func TestTPCHPlansStayAsTheyAre(t *testing.T) {
	const scale = 0.01
	db := open(t, "")
	require.NoError(t, db.Update(t.Context(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }))
	for number := 1; number <= tpch.Queries; number++ {
		query, err := tpch.Query(number, scale, 0)
		require.NoError(t, err)
		assert.NotContains(t, why(t, db, "'bandjoin, yannakakis'", query), "and won", "query %d", number)
	}
}
