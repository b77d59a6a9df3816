package riffle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/testkit/sqllogictest"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// A runner gives the rows of a query.
type runner func(t *testing.T, db *riffle.DB, query string) ([][]types.Value, error)

// planned runs queries as the database does, after some SET statements.
func planned(settings string) runner {
	return func(t *testing.T, db *riffle.DB, query string) ([][]types.Value, error) {
		session := db.Session()
		require.NoError(t, session.Exec(t.Context(), settings))
		result, err := session.Query(t.Context(), query)
		if err != nil {
			return nil, err
		}
		return result.Values(), nil
	}
}

func onReference(t *testing.T, db *riffle.DB, query string) ([][]types.Value, error) {
	bound, err := sql.BindQuery(query, db.Catalog())
	if err != nil {
		return nil, err
	}
	return reference.Run(t.Context(), bound.Plan, nil)
}

// runLogicTests runs each file that matches a pattern, and each of its queries with every runner.
func runLogicTests(t *testing.T, pattern string, runners map[string]runner) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			runLogicTest(t, path, runners)
		})
	}
}

func runLogicTest(t *testing.T, path string, runners map[string]runner) {
	const mostReported = 10
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	records, err := sqllogictest.Parse(string(text))
	require.NoError(t, err)
	db := open(t, "SET statement_timeout = '1min'")
	failures := 0
	for _, record := range records {
		if !record.IsQuery {
			require.NoError(t, record.Check(nil, db.Exec(t.Context(), record.SQL)), "line %d: %s", record.Line, record.SQL)
			continue
		}
		for name, run := range runners {
			if err := record.Check(run(t, db, record.SQL)); err != nil {
				failures++
				if failures <= mostReported {
					t.Errorf("line %d, %s:\n%s\n%v", record.Line, name, record.SQL, err)
				}
				break
			}
		}
	}
	require.Zero(t, failures, "failures among %d records", len(records))
}

// everyWay runs on the default plan, on random ones, with each tag off, and on the reference evaluator.
func everyWay(t *testing.T) map[string]runner {
	const randomPlans = 12
	runners := map[string]runner{"the default plan": planned(""), "the reference evaluator": onReference}
	for seed := 1; seed <= randomPlans; seed++ {
		settings := fmt.Sprintf("SET random_plan = %d", seed)
		runners[settings] = planned(settings)
	}
	for _, tag := range open(t, "").Optimizer().Tags() {
		settings := fmt.Sprintf("SET disabled_rules = '%s'", tag)
		runners[settings] = planned(settings)
	}
	return runners
}

func TestTraps(t *testing.T) {
	runLogicTests(t, filepath.Join(suites.Path(t, "traps"), "*.slt"), everyWay(t))
}

func TestValues(t *testing.T) {
	runLogicTests(t, filepath.Join(suites.Path(t, "values"), "*.slt"), everyWay(t))
}

func TestRegressions(t *testing.T) {
	runLogicTests(t, filepath.Join("testdata", "*.slt"), everyWay(t))
}

func TestSQLLogicTest(t *testing.T) {
	runLogicTests(t, filepath.Join(suites.Path(t, "sqllogictest"), "*.test"), map[string]runner{"the default plan": planned("")})
}
