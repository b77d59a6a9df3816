package bundle_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/workbench/bundle"
	"github.com/riffle/riffle/workbench/fixture"
)

func save(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "query.bundle")
	require.NoError(t, os.WriteFile(path, text, 0o644))
	return path
}

func encode(t *testing.T, b *bundle.Bundle) []byte {
	var text bytes.Buffer
	require.NoError(t, b.Write(&text))
	return text.Bytes()
}

// replays reports whether a bundle, once it has been through a file, gives its plan on an empty database.
func replays(t *testing.T, b *bundle.Bundle) bool {
	read, err := bundle.Load(save(t, encode(t, b)))
	require.NoError(t, err)
	empty, err := riffle.Open()
	require.NoError(t, err)
	planned, err := read.Replay(t.Context(), empty)
	require.NoError(t, err)
	return read.Matches(planned)
}

func TestTPCHReplaysWithoutAnyValues(t *testing.T) {
	const scale = 0.01
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Update(t.Context(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }))
	for number := 1; number <= tpch.Queries; number++ {
		query, err := tpch.Query(number, scale, 0)
		require.NoError(t, err)
		b, err := bundle.Make(t.Context(), db, query)
		require.NoError(t, err)
		if number == 5 {
			for extras, same := range map[bundle.Extras]bool{{Samples: true}: true, {}: false} {
				again, err := bundle.MakeWith(t.Context(), db, query, extras)
				require.NoError(t, err)
				again.Estimates = nil
				assert.Equal(t, same, replays(t, again), "only the values give the same estimates again")
			}
		}
		assert.True(t, replays(t, b), "query %d", number)
	}
}

func TestSettingsHintsAndViewsAreKept(t *testing.T) {
	for _, script := range []string{
		"SET random_plan = 7", "SET disabled_rules = 'joinorder, runtimefilter'", "SET cost_model = cout", "SET search_budget = 1",
		"SET estimator = textbook", "SET estimator = 'true'",
	} {
		db, err := fixture.Open(t.Context())
		require.NoError(t, err)
		require.NoError(t, db.Exec(t.Context(), "CREATE VIEW v AS SELECT * FROM b WHERE y > 0; CREATE VIEW w AS SELECT * FROM v;"+script))
		for _, hints := range []string{"", "/*+ Rows(a b *50) NestLoop(b d) HashJoin(a d) */"} {
			b, err := bundle.Make(t.Context(), db, hints+"SELECT a.s, count(*) FROM a, w, d WHERE a.k = w.k AND w.x = d.x GROUP BY 1")
			require.NoError(t, err)
			assert.Len(t, b.Statistics.Tables, 3, "only the tables that the query reads")
			assert.True(t, replays(t, b), script+hints)
		}
	}
}

func TestValuesComeOnlyWhenAskedFor(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `CREATE TABLE t AS SELECT i, 'secret' || i AS s, 'unread' || i AS u FROM generate_series(1000, 1999) AS n(i);
		SET estimator = 'true:77s'`))
	count := func(extras bundle.Extras, word string) int {
		b, err := bundle.MakeWith(t.Context(), db, "SELECT i FROM t WHERE s > 'a'", extras)
		require.NoError(t, err)
		assert.True(t, replays(t, b))
		assert.NotContains(t, string(encode(t, b)), "unread")
		return bytes.Count(encode(t, b), []byte(word))
	}
	assert.Zero(t, count(bundle.Extras{}, "secret"))
	assert.InDelta(t, 150, count(bundle.Extras{Values: true}, "secret"), 149)
	assert.GreaterOrEqual(t, count(bundle.Extras{Samples: true}, "secret"), 1000)
	assert.Zero(t, count(bundle.Extras{}, "77s"))
	assert.Equal(t, 1, count(bundle.Extras{EstimatorCommand: true}, "77s"))
	table, _ := db.Catalog().Table("t")
	assert.NotEmpty(t, table.Statistics().Sample, "the database keeps its own")

	b, err := bundle.Make(t.Context(), db, "SELECT 1")
	require.NoError(t, err)
	assert.True(t, replays(t, b))
}

func TestVersion1StillOpens(t *testing.T) {
	path := filepath.Join("testdata", "version1.bundle")
	b, err := bundle.Load(path)
	require.NoError(t, err)
	db, err := riffle.Open()
	require.NoError(t, err)
	planned, err := b.Trace(t.Context(), db)
	require.NoError(t, err)
	assert.InDelta(t, 2, planned.Plan.Root.Rows, 1)
	assert.NotNil(t, planned.Trace)

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for damaged, want := range map[string]string{
		string(text[:len(text)/2]):                                         "damaged",
		`{"version": 1}`:                                                   "not a bundle",
		`{"format": "riffle bundle", "version": 1}`:                        "lacks its query",
		strings.Replace(string(text), `"version": 1`, `"version": 3`, 1):   "has version 3",
		strings.Replace(string(text), `"query": `, `"query": 7, "x": `, 1): "damaged",
	} {
		_, err := bundle.Load(save(t, []byte(damaged)))
		assert.ErrorContains(t, err, want)
	}
}

func TestBundlesWithTimesOpen(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	for name, want := range map[string]string{"version1-imitated.bundle": "starts < '10:00'", "version2.bundle": "Europe/Oslo"} {
		b, err := bundle.Load(filepath.Join("testdata", name))
		require.NoError(t, err)
		planned, err := b.Replay(t.Context(), db)
		require.NoError(t, err, name)
		assert.Contains(t, explain.Describe(planned.Plan, nil).Text(), want)
	}
}
