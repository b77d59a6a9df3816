package riffle_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMemoryLimitStopsAQueryAndNotTheNext(t *testing.T) {
	db := open(t, numbers(100_000)+"SET memory_limit = '16MB'; SET threads = 1")
	for _, query := range []string{
		"SELECT a.x, b.x FROM n a, n b",
		"SELECT length(string_agg(a.x::text, b.x::text)) FROM n a, n b",
		"SELECT median(a.x + b.x) FROM n a, n b",
		"SELECT length(repeat('abc', 50000000))",
		"SELECT max(length(replace(repeat(x::text, 10000), '1', repeat('y', 2500)))) FROM n WHERE x = 11111",
		"SELECT max(length(regexp_replace(repeat(x::text, 10000), '1', repeat('y', 2500), 'g'))) FROM n WHERE x = 11111",
		"CREATE TABLE big AS SELECT a.x FROM n a, n b",
		"SELECT 1 WHERE 0 IN (" + strings.Repeat("1+1,", 7_000_000) + "1)",
	} {
		_, err := db.Query(t.Context(), query)
		assertState(t, err, types.OutOfMemory, "memory_limit")
		assert.Equal(t, "[[100000]]", outcome(t, db, "SELECT count(DISTINCT x) FROM n"))
	}
}

func TestLongValuesComeInShorterBatches(t *testing.T) {
	db := open(t, numbers(300)+"CREATE TABLE w AS SELECT x, (x % 50)::text AS coded FROM n; SET memory_limit = '16MB'")
	const long = "repeat('a', 500000)"
	for query, want := range map[string]string{
		"SELECT sum(length(" + long + " || x)) FROM n":                                            "[[150000792]]",
		"SELECT sum(length(" + long + " || coded)) FROM w":                                        "[[150000540]]",
		"SELECT count(*) FROM n WHERE (" + long + " || x) LIKE '%7'":                              "[[30]]",
		"SELECT sum(length(CASE WHEN x % 2 = 0 THEN " + long + " || x ELSE 'b' END)) FROM n":      "[[75000547]]",
		"SELECT count(*) FROM (SELECT lpad(x::text, 400000, 'a') AS v FROM n GROUP BY v) AS long": "[[300]]",
		"SELECT count(*) FROM n a JOIN n b ON lpad(a.x::text, 300000) = lpad(b.x::text, 300000)":  "[[300]]",
	} {
		assert.Equal(t, want, outcome(t, db, query), query)
	}
	cursor, err := db.Stream(t.Context(), "SELECT "+long+" || x FROM n ORDER BY 1")
	require.NoError(t, err)
	defer cursor.Close()
	rows := 0
	for chunk, more := cursor.NextChunk(); more; chunk, more = cursor.NextChunk() {
		assert.LessOrEqual(t, chunk.Columns[0].Size(), vector.BatchBytes+1<<10)
		rows += chunk.Rows
	}
	require.NoError(t, cursor.Err())
	assert.Equal(t, 300, rows)
}

func TestTheLimitOnAValueHolds(t *testing.T) {
	db := open(t, numbers(1))
	for _, value := range []string{
		"replace(repeat('a', 100000), 'a', repeat('b', 100000))",
		"replace(repeat('a', 100000 * x), 'a', repeat('b', 100000))",
		"regexp_replace(repeat('a', 100000 * x), 'a', repeat('b', 100000), 'g')",
		"concat_ws(repeat('a', 100000 * x)" + strings.Repeat(", ''", 3000) + ")",
	} {
		assert.Equal(t, "54000", outcome(t, db, "SELECT length("+value+") FROM n"), value)
	}
}

func TestWhatOthersHoldFailsNoStatement(t *testing.T) {
	db := open(t, numbers(1_000_000)+"SET memory_limit = '64MB'")
	const sorted = "SELECT x, -x FROM n ORDER BY x * 7919::bigint % 1000003"
	// Neither the application's memory counts, nor that of cursors which nobody reads.
	hoard := make([]byte, 200<<20)
	for range 3 {
		idle, err := db.Stream(t.Context(), sorted)
		require.NoError(t, err)
		defer idle.Close()
	}
	assert.Equal(t, "[[500000.5]]", outcome(t, db, "SELECT median(x) FROM n"))
	runtime.KeepAlive(hoard)
}

func TestConcurrentQueriesShareTheLimit(t *testing.T) {
	db := open(t, numbers(200_000)+"SET memory_limit = '8MB'")
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			assert.Equal(t, "[[200000]]", outcome(t, db.Session(), "SELECT count(*) FROM (SELECT x::text AS v FROM n GROUP BY v) a JOIN n ON v = x::text"))
		})
	}
	group.Wait()
}

// BenchmarkShortAmongLong reports a short query's time while others keep every processor busy.
func BenchmarkShortAmongLong(b *testing.B) {
	const short, long = "SELECT sum(x) FROM s WHERE x % 3 = 1", "SELECT count(DISTINCT md5(x::text)) FROM n"
	db := open(b, numbers(2_000_000)+"CREATE TABLE s AS TABLE n LIMIT 100000")
	for _, others := range []int{0, 1, 32} {
		b.Run(fmt.Sprint(others), func(b *testing.B) {
			ctx, stop := context.WithCancel(b.Context())
			var group sync.WaitGroup
			for range others {
				group.Go(func() {
					for ctx.Err() == nil {
						_ = db.Exec(ctx, long) // the last one is canceled
					}
				})
			}
			var times []time.Duration
			for b.Loop() {
				time.Sleep(10 * time.Millisecond)
				began := time.Now()
				require.NoError(b, db.Exec(ctx, short))
				times = append(times, time.Since(began))
			}
			stop()
			group.Wait()
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
