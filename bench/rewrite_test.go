package main

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

var sparkEnv = flag.String("spark-env", "", "also test on the pyspark of this conda environment")

func TestRewrittenBenchmarksGiveTheOriginalsRows(t *testing.T) {
	for _, shape := range []string{"planned", "own"} {
		out := runBench(t, "--rewrite=duckdb,postgres", "--workload=tpch,tpcds,eager", "--sf=0.01", "--limit=20s", "--repeats=1", "--shape="+shape)
		for _, counts := range []string{"| tpch | 22 of 22 | 22 |", "| tpcds | 99 of 99 | 99 |", "| eager | 2 of 2 | 2 |"} {
			assert.Equal(t, 2, strings.Count(out, counts), out)
		}
	}
}

func TestGeneratedQueriesAgreeWithPostgreSQL(t *testing.T) {
	assert.Contains(t, runBench(t, "--fuzz=1000"), "-- queries: 1000,")
}

func TestGeneratedQueriesAgreeOnceRewritten(t *testing.T) {
	assert.Equal(t, 6, strings.Count(runBench(t, "--fuzz=200", "--rewrite=duckdb,postgres"), "-- queries: 200,"))
}

// onEachSystem gives each system a database's tables.
func onEachSystem(t *testing.T, db *riffle.DB, test func(*testing.T, systems.System, sql.Dialect)) {
	for _, dialect := range sql.Dialects() {
		t.Run(string(dialect), func(t *testing.T) {
			if dialect == sql.Spark && *sparkEnv == "" {
				t.Skip("Spark is tested only with -spark-env")
			}
			s, err := startSystem(t.Context(), dialect, config{threads: 1, sparkEnv: *sparkEnv}, systems.DictionaryOrder)
			require.NoError(t, err)
			defer s.Close()
			require.NoError(t, s.Load(t.Context(), db))
			test(t, s, dialect)
		})
	}
}

func TestEdgeCasesKeepTheirMeaning(t *testing.T) {
	file, err := os.ReadFile("testdata/edges.sql")
	require.NoError(t, err)
	setup, rest, _ := strings.Cut(string(file), "\n-- expressions\n")
	expressions, queries, _ := strings.Cut(rest, "\n-- queries\n")
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), setup))
	onEachSystem(t, db, func(t *testing.T, s systems.System, dialect sql.Dialect) {
		check := func(query string, shape rewrite.Shape) error {
			want, err := db.Query(t.Context(), query)
			require.NoError(t, err, query)
			statement, err := rewriteText(t.Context(), db, dialect, query, shape)
			if err != nil {
				return err
			}
			require.NoError(t, s.Steer(t.Context(), statement.Settings, false))
			got, _, err := s.Query(t.Context(), statement.SQL, time.Minute)
			if err != nil {
				return err
			}
			return reference.CompareAnswer(want.Plan.Query, want.Values(), got)
		}
		for query := range strings.Lines(queries) {
			assert.NoError(t, check(query, rewrite.Planned), query)
			assert.NoError(t, check(query, rewrite.Own), query)
		}
		over := func(items ...string) string { return "SELECT id, " + strings.Join(items, ", ") + " FROM edge" }
		for line := range strings.Lines(expressions) {
			var expressible []string
			for item := range strings.SplitSeq(strings.TrimSpace(line), "; ") {
				if _, err := rewriteText(t.Context(), db, dialect, over(item), rewrite.Own); err == nil {
					expressible = append(expressible, item)
				} else {
					assert.NotEqual(t, sql.PostgreSQL, dialect, "%s: %v", item, err)
					assert.Equal(t, types.FeatureNotSupported, stateOf(err), item)
				}
			}
			// One query for the line is quicker, and one for each item says which is wrong.
			if check(over(expressible...), rewrite.Own) != nil {
				for _, item := range expressible {
					assert.NoError(t, check(over(item), rewrite.Own), item)
				}
			}
		}
	})
}

func TestAScalarSubquerysCheckHoldsUnderParallelWorkers(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE t AS SELECT n, n % 100 AS k FROM generate_series(1, 5000) AS g (n)"))
	s, err := systems.StartPostgres(t.Context(), 2, systems.ByteOrder)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Load(t.Context(), db))
	run := func(filter string) ([][]types.Value, error) {
		query := "SELECT count(*) FROM t a JOIN t b ON a.k = b.n WHERE b.k >= (SELECT k FROM t WHERE " + filter + ")"
		statement, err := rewriteText(t.Context(), db, sql.PostgreSQL, query, rewrite.Planned)
		require.NoError(t, err)
		require.NoError(t, s.Steer(t.Context(), append(statement.Settings, "SET parallel_setup_cost = 0", "SET min_parallel_table_scan_size = 0"), false))
		rows, _, err := s.Query(t.Context(), statement.SQL, time.Minute)
		return rows, err
	}
	rows, err := run("n = 90")
	require.NoError(t, err)
	assert.Equal(t, [][]types.Value{{types.NewInt(500)}}, rows)
	_, err = run("n >= 90")
	assert.Equal(t, types.CardinalityViolation, stateOf(err))
}
