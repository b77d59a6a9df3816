package equiv_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/equiv"
)

// The defaults make these tests quick. docs/equiv.md has the flags for its figures.
var (
	mutantsEach = flag.Int("mutants", 1, "how many mutants that differ on the real data to take of each query")
	every       = flag.Int("every", 4, "take every Nth query")
	seed        = flag.Uint64("seed", 1, "picks the mutants and the databases")
	planEffort  = flag.Int("effort", 500, "the effort spent on a query and its own plan")
	tpcdsData   = flag.String("tpcds", "", "a folder of TPC-DS data, for the mutants of SQLStorm's queries on it")
)

const scale = 0.01

type workload struct {
	db      *riffle.DB
	queries []equiv.Query
}

func tpchWorkload(t *testing.T) workload {
	w := workload{db: open(t, "")}
	require.NoError(t, w.db.Update(t.Context(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }))
	for number := 1; number <= tpch.Queries; number++ {
		text, err := tpch.Query(number, scale, 0)
		require.NoError(t, err)
		w.queries = append(w.queries, equiv.Query{Name: fmt.Sprint("Q", number), SQL: text})
	}
	w.queries = append(w.queries, sqlstorm(t, "tpch")...)
	return w
}

func tpcdsWorkload(t *testing.T) workload {
	w := workload{db: open(t, ""), queries: sqlstorm(t, "tpcds")}
	if *tpcdsData != "" {
		_, err := w.db.LoadFolder(t.Context(), *tpcdsData, nil)
		require.NoError(t, err)
		return w
	}
	schema, err := os.ReadFile(suites.Path(t, "tpcds", "schema.sql"))
	require.NoError(t, err)
	require.NoError(t, w.db.Exec(t.Context(), string(schema)))
	return w
}

func sqlstorm(t *testing.T, folder string) (queries []equiv.Query) {
	paths, err := filepath.Glob(filepath.Join(suites.Path(t, "sqlstorm", folder), "*.sql"))
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		queries = append(queries, equiv.Query{Name: filepath.Base(path), SQL: string(text)})
	}
	return queries
}

func (w workload) sample() (queries []equiv.Query) {
	for i := 0; i < len(w.queries); i += *every {
		queries = append(queries, w.queries[i])
	}
	return queries
}

// rows reports false for a query that fails or is slow.
func (w workload) rows(ctx context.Context, query string) ([][]types.Value, bool) {
	const mostRows = 100_000
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	result, err := w.db.Query(ctx, query)
	if err != nil || result.Len() > mostRows {
		return nil, false
	}
	return result.Values(), true
}

// differing returns some mutants that give other rows than a query on the real data, or another order.
func (w workload) differing(t *testing.T, query string, random *rand.Rand) (mutants []string) {
	want, ok := w.rows(t.Context(), query)
	if !ok {
		return nil
	}
	bound, err := sql.BindQuery(query, w.db.Catalog())
	require.NoError(t, err)
	all := mutantsOf(query, random)
	for _, mutant := range all[:min(len(all), 4**mutantsEach)] {
		got, ok := w.rows(t.Context(), mutant)
		if ok && reference.CompareAnswer(bound.Plan, want, got) != nil {
			mutants = append(mutants, mutant)
		}
		if len(mutants) == *mutantsEach {
			break
		}
	}
	return mutants
}

func (w workload) separate(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	var pairs, separated int
	var spent time.Duration
	for _, query := range w.sample() {
		for _, mutant := range w.differing(t, query.SQL, random) {
			began := time.Now()
			result, err := equiv.Check(t.Context(), w.db.Catalog(), query, equiv.Query{SQL: mutant}, equiv.Options{Seed: *seed})
			require.NoError(t, err)
			spent += time.Since(began)
			pairs++
			if result.Counterexample == nil {
				t.Logf("missed in %s: %s\n%s", query.Name, changedPart(query.SQL, mutant), result)
				continue
			}
			separated++
			requireShown(t, result.Counterexample, query.SQL, mutant)
		}
	}
	t.Logf("separated %d of %d mutants in %s", separated, pairs, spent.Round(time.Second))
	assert.GreaterOrEqual(t, 10*separated, 9*pairs)
}

func changedPart(query, mutant string) string {
	const around = 40
	at := 0
	for at < min(len(query), len(mutant)) && query[at] == mutant[at] {
		at++
	}
	start := max(0, at-around)
	return fmt.Sprintf("%q became %q", query[start:min(len(query), at+around)], mutant[start:min(len(mutant), at+around)])
}

func TestMutantsAreSeparated(t *testing.T) {
	t.Run("tpch", func(t *testing.T) { tpchWorkload(t).separate(t) })
	t.Run("tpcds", func(t *testing.T) {
		if *tpcdsData == "" {
			t.Skip("there is no data without -tpcds")
		}
		tpcdsWorkload(t).separate(t)
	})
}

func TestAQueryAgreesWithItsPlan(t *testing.T) {
	var pairs, withRows int
	for _, w := range []workload{tpchWorkload(t), tpcdsWorkload(t)} {
		for _, query := range w.sample() {
			plan, err := w.db.Plan(t.Context(), query.SQL)
			if err != nil {
				t.Logf("%s is left out: %v", query.Name, err)
				continue
			}
			printed, err := sql.PostgreSQL.FormatPlan(plan.Search.Plan)
			require.NoError(t, err)
			result, err := equiv.Check(t.Context(), w.db.Catalog(), query, equiv.Query{SQL: printed}, equiv.Options{Effort: *planEffort, Seed: *seed})
			require.NoError(t, err, query.Name)
			assert.True(t, result.Counterexample == nil, "%s", result)
			pairs++
			withRows += min(1, result.WithRows)
			if result.WithRows == 0 {
				t.Logf("%s: %s", query.Name, result)
			}
		}
	}
	t.Logf("compared %d queries with their plans, %d of them on a database that gave rows", pairs, withRows)
}
