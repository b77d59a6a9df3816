package lookup_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/offer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The stream goes over the keys from 0 to 99 again and again, with a NULL for 50.
const (
	longStream = `SET disabled_rules = 'eageragg';
		CREATE TABLE s AS SELECT nullif(i % 100, 50) AS k FROM generate_series(0, 199999) g(i);
		CREATE TABLE held AS SELECT i AS k, i AS y FROM generate_series(0, 89) g(i)`
	total = "SELECT count(*), count(y), sum(y) FROM s LEFT JOIN l ON s.k = l.k"
	// Each of the 2,000 rounds finds 89 rows, whose sum is 89 * 90 / 2 - 50.
	totalRow = "200000 178000 7910000"
)

func TestKeysGoOutOnceInBatches(t *testing.T) {
	w := open(t, longStream, catalog.Access{Keys: [][]int{{0}}, BatchKeys: 10})
	require.NoError(t, w.Set("threads", "4"))
	assert.Equal(t, totalRow, w.text(t, total))
	seen := map[string]bool{}
	for _, request := range w.source.Requests() {
		assert.LessOrEqual(t, len(request.Keys), 10)
		for _, key := range request.Keys {
			assert.False(t, seen[key] || key == "NULL", key)
			seen[key] = true
		}
	}
	assert.Len(t, seen, 99)
}

func TestExplainAnalyzeCountsRequestsKeysAndHits(t *testing.T) {
	w := open(t, tables, catalog.Access{Keys: [][]int{{0}}, BatchKeys: 3})
	const query = "SELECT * FROM s JOIN l ON s.k = l.k"
	assert.Contains(t, w.text(t, "EXPLAIN ANALYZE "+query), "requests=2 keys=4 cache hits=1")
	assert.Contains(t, w.text(t, "EXPLAIN (ANALYZE, FORMAT JSON) "+query), `"requests":2,"keys":4,"cache_hits":1`)
	assert.NotContains(t, w.text(t, "EXPLAIN (FORMAT JSON) "+query), "requests")
}

func TestCacheIsBounded(t *testing.T) {
	w := open(t, longStream, catalog.Access{Keys: [][]int{{0}}, BatchKeys: 10, CacheBytes: 2000})
	assert.Equal(t, totalRow, w.text(t, total))
	keys, _ := w.asked()
	assert.Greater(t, len(strings.Fields(keys)), 99, "keys that were forgotten are asked for again")
}

func TestConcurrencyIsUsedAndBounded(t *testing.T) {
	const permitted = 3
	w := open(t, longStream, catalog.Access{Keys: [][]int{{0}}, BatchKeys: 2, Concurrency: permitted})
	require.NoError(t, w.Set("threads", "4"))
	var started, running, excess atomic.Int32
	full := make(chan struct{})
	w.source.Before = func(ctx context.Context) error {
		defer running.Add(-1)
		if running.Add(1) > permitted {
			excess.Add(1)
		}
		// No request ends until that many are under way together.
		if started.Add(1) == permitted {
			close(full)
		}
		select {
		case <-full:
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	require.NoError(t, w.Set("statement_timeout", "60s"))
	assert.Equal(t, totalRow, w.text(t, total))
	assert.Zero(t, excess.Load())
}

func TestCancellationStopsRequestsUnderWay(t *testing.T) {
	w := open(t, longStream, catalog.Access{Keys: [][]int{{0}}, BatchKeys: 2})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var running atomic.Int32
	w.source.Before = func(ctx context.Context) error {
		running.Add(1)
		defer running.Add(-1)
		cancel()
		<-ctx.Done()
		return ctx.Err()
	}
	_, err := w.Query(ctx, total)
	var failure *types.Error
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, types.QueryCanceled, failure.State)
	assert.Zero(t, running.Load())
	assert.LessOrEqual(t, len(w.source.Requests()), offer.DefaultConcurrency)
}

func TestLimitStopsTheLookups(t *testing.T) {
	const script = "CREATE TABLE s AS SELECT i AS k FROM generate_series(1, 50000) g(i); CREATE TABLE held AS SELECT k FROM s WHERE k < 9"
	w := open(t, script, byKeys([]int{0}))
	require.NoError(t, w.Set("threads", "1"))
	assert.Equal(t, "3", w.text(t, "SELECT count(*) FROM (SELECT s.k FROM s JOIN l ON s.k = l.k LIMIT 3) v"))
	keys, _ := w.asked()
	assert.LessOrEqual(t, len(strings.Fields(keys)), vector.BatchRows)
}

func TestFailureNamesTheSource(t *testing.T) {
	cause := errors.New("connection reset")
	w := open(t, tables, catalog.Access{Keys: [][]int{{0}}, Scan: catalog.SourceScan, Costs: catalog.SourceCosts{ScannedRow: 1e6}})
	for _, query := range []string{"SELECT * FROM s LEFT JOIN l ON s.k = l.k", "SELECT * FROM l WHERE k = 1", "SELECT * FROM l"} {
		w.source.Before = func(context.Context) error { return cause }
		_, err := w.Query(t.Context(), query)
		require.ErrorIs(t, err, cause)
		require.ErrorContains(t, err, `source "l" failed: connection reset`)

		w.source.Before = func(context.Context) error { panic("a bug") }
		_, err = w.Query(t.Context(), query)
		require.ErrorContains(t, err, `source "l" failed`)
	}
}

// careless gives one batch, whatever it is asked.
type careless struct {
	catalog.Connector
	batch *vector.Batch
}

func (c careless) Fetch(_ context.Context, _ *catalog.Request, emit func(*vector.Batch) error) error {
	return emit(c.batch)
}

func TestCarelessSource(t *testing.T) {
	with := func(batch *vector.Batch) world {
		w := open(t, tables, catalog.Access{Keys: [][]int{{0}}, BatchKeys: 1})
		require.NoError(t, w.Exec(t.Context(), "DROP TABLE l"))
		require.NoError(t, w.Attach(t.Context(), careless{w.source, batch}))
		return w
	}
	const query = "SELECT count(*) FROM s JOIN l ON s.k = l.k"
	assert.Equal(t, "3", with(vector.NewBatch(3, vector.FromInts(types.Int32, []int32{1, 3, 4}, nil))).text(t, query), "rows of other keys are dropped")
	_, err := with(vector.NewBatch(1, vector.FromStrings(types.Text, []string{"1"}, nil))).Query(t.Context(), query)
	require.ErrorContains(t, err, `source "l" failed: column "k" of a batch is not 1 values of type integer`)
}

// BenchmarkLookupJoin gives the time for each row of a stream whose keys are cached, and of one whose keys are all new.
func BenchmarkLookupJoin(b *testing.B) {
	const rows = 200_000
	w := open(b, `CREATE TABLE held AS SELECT i AS k, i % 100 AS few FROM generate_series(1, 200000) g(i); CREATE INDEX ON held (k)`, byKeys([]int{0}))
	require.NoError(b, w.Set("threads", "1"))
	for name, key := range map[string]string{"cached": "few", "new": "k"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.text(b, "/*+ LookupJoin(p q) */ SELECT sum(q.few) FROM held p LEFT JOIN held q ON q.k = p."+key)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
		})
	}
}
