package riffle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// skewed has a unique column, one in which half the rows share a value, one with three values, and NULLs.
const skewed = `CREATE TABLE t AS SELECT i AS id, CASE WHEN i % 2 = 0 THEN 7 WHEN i % 11 > 0 THEN i * 7919 % 1500 END AS hot, i % 3 AS few,
		'text ' || (i * 31 % 2000) AS word, CASE WHEN i % 5 > 0 THEN (i % 977) * 0.25 END AS amount, (i % 89)::float8 AS size
	FROM generate_series(1, 6000) AS n(i);
	CREATE TABLE u AS SELECT i AS id, CASE WHEN i % 3 = 0 THEN 7 WHEN i % 13 > 0 THEN i END AS hot, i % 4 AS few FROM generate_series(1, 2500) AS n(i);`

// streamed returns a query's rows as text, sorted unless the query orders them.
func streamed(t *testing.T, db *riffle.DB, query string) (rows []string) {
	t.Helper()
	cursor, err := db.Stream(t.Context(), query)
	require.NoError(t, err, query)
	defer cursor.Close()
	for cursor.Next() {
		rows = append(rows, fmt.Sprint(cursor.Row()))
	}
	require.NoError(t, cursor.Err(), query)
	if !strings.HasSuffix(query, "-- ordered") {
		slices.Sort(rows)
	}
	return rows
}

func session(t *testing.T, db *riffle.DB, settings string) *riffle.DB {
	t.Helper()
	s := db.Session()
	require.NoError(t, s.Exec(t.Context(), settings))
	return s
}

func TestSpillingChangesNoResult(t *testing.T) {
	db, dir := open(t, skewed+"SET threads = 1"), t.TempDir()
	require.NoError(t, db.Set("temp_directory", dir))
	tight := session(t, db, "SET memory_limit = '8kB'; SET threads = 3; SET vector_size = 4")
	for _, query := range []string{
		"SELECT hot, count(*), sum(amount), min(word), median(size) FROM t GROUP BY hot",
		"SELECT DISTINCT word, few FROM t",
		"SELECT count(DISTINCT word), count(DISTINCT id) FROM t",
		"SELECT hot, count(DISTINCT word), sum(DISTINCT few), count(*) FROM t GROUP BY hot",
		"SELECT hot, word, sum(amount) FROM t GROUP BY ROLLUP (hot, word)",
		"SELECT few, hot, count(DISTINCT word) FROM t GROUP BY CUBE (few, hot)",
		"SELECT word, sum(id) FROM t GROUP BY word ORDER BY word LIMIT 900 -- ordered",

		"SELECT count(*), sum(t.id + u.id) FROM t JOIN u USING (hot) WHERE t.id < 600 + u.id / 9",
		"SELECT t.id, u.id FROM t LEFT JOIN u ON t.hot = u.hot AND t.id = u.id * 2",
		"SELECT t.id, u.id FROM t FULL JOIN u ON t.hot = u.hot AND t.id + u.id < 90",
		"SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.hot = t.hot AND u.id > t.id)",
		"SELECT id FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.hot = t.hot)",
		"SELECT id FROM t WHERE hot NOT IN (SELECT id * 2 FROM u)",
		"SELECT id, (hot, few) IN (SELECT hot, few FROM u) FROM t",
		"SELECT id FROM t WHERE (hot, few) NOT IN (SELECT hot, few + 2 FROM u)",
		"SELECT id, (SELECT u.few FROM u WHERE u.id + 1 = t.id) FROM t",
		"SELECT a.id, b.word FROM t a JOIN t b ON b.id = a.id + 1 ORDER BY a.id -- ordered",
		"SELECT u.id, count(t.id) FROM u LEFT JOIN t ON t.hot = u.id GROUP BY u.id",
		"SELECT t.id, u.id FROM t JOIN u ON t.id BETWEEN u.id * 2 AND u.id * 2 + 1",
		"WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n * 9 FROM r WHERE n < 1e6 AND (n, 1) NOT IN (SELECT hot * 2, few FROM t WHERE hot > 0)) SELECT * FROM r",

		"SELECT * FROM t ORDER BY word DESC, amount NULLS FIRST, id -- ordered",
		"SELECT hot FROM t ORDER BY hot -- ordered",
		"SELECT few FROM t ORDER BY few OFFSET 1990 -- ordered",
		"SELECT id FROM t OFFSET 17 -- ordered",
		"WITH w AS (SELECT id, word FROM t WHERE random() < 2) SELECT * FROM w UNION ALL SELECT * FROM w WHERE id > 9",

		"SELECT id, sum(amount) OVER (PARTITION BY hot), count(*) OVER () FROM t",
		"SELECT id, rank() OVER w, lag(word) OVER w, sum(amount) OVER w FROM t WINDOW w AS (PARTITION BY hot ORDER BY id)",
		"SELECT * FROM (SELECT id, rank() OVER (PARTITION BY word ORDER BY size) AS r FROM t) AS ranked WHERE r < 3",
	} {
		assert.Equal(t, streamed(t, db, query), streamed(t, tight, query), query)
		assert.Contains(t, strings.Join(streamed(t, tight, "EXPLAIN ANALYZE "+query), "\n"), "spilled: ", query)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// A long partition is computed in slabs: in memory to share it among threads, and on disk when it does not fit.
func TestALongPartitionGivesTheSameInSlabs(t *testing.T) {
	db := open(t, skewed+"DELETE FROM t WHERE id > 700; SET threads = 1")
	shared := session(t, db, "SET threads = 3; SET vector_size = 4")
	tight := session(t, shared, "SET memory_limit = '1kB'; SET vector_size = 2")
	const ranks = "rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w"
	const exact = "count(amount) OVER w, sum(amount) OVER w, avg(id) FILTER (WHERE few > 0) OVER w, min(word) OVER w, max(amount) OVER w"
	const others = "sum(size) OVER w, bit_xor(id) OVER w, median(size) OVER w"
	const positional = "row_number() OVER w, ntile(7) OVER w, lag(word, 3, 'none') OVER w, lead(amount, 40) OVER w, " +
		"first_value(word) OVER w, last_value(amount) OVER w, nth_value(id, 50) OVER w"
	for _, frame := range []string{
		"", "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", "RANGE CURRENT ROW", "RANGE BETWEEN 30 PRECEDING AND 5 FOLLOWING",
		"GROUPS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING", "RANGE UNBOUNDED PRECEDING EXCLUDE TIES", "RANGE UNBOUNDED PRECEDING EXCLUDE CURRENT ROW",
		"ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING", "ROWS BETWEEN UNBOUNDED PRECEDING AND 3 PRECEDING", "ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING",
	} {
		lists := map[string][]string{"id": {positional, exact, others}}
		if !strings.HasPrefix(frame, "ROWS") {
			lists["hot DESC"] = []string{ranks, exact, strings.TrimSuffix(others, ", median(size) OVER w"), "first_value(hot) OVER w, last_value(hot) OVER w"}
		}
		for order, calls := range lists {
			for _, list := range calls {
				query := fmt.Sprintf("SELECT id, %s FROM t WINDOW w AS (ORDER BY %s %s)", list, order, frame)
				want := streamed(t, db, query)
				assert.Equal(t, want, streamed(t, shared, query), query)
				assert.Equal(t, want, streamed(t, tight, query), query)
			}
		}
	}
}

func TestAFolderThatCannotBeWrittenIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	db := open(t, skewed+"SET memory_limit = '8kB'")
	assert.Equal(t, "42501", outcome(t, db, "SET temp_directory = '"+file+"'"))
	require.NoError(t, db.Set("temp_directory", file))
	_, err := db.Query(t.Context(), "SELECT count(DISTINCT word) FROM t")
	assertState(t, err, types.IOError, "temporary file in "+file)
	assert.Equal(t, "[[6000]]", outcome(t, db, "SELECT count(*) FROM t"))
}

func TestCostsKnowTheLimit(t *testing.T) {
	db := open(t, skewed)
	cost := func() operators.Cost {
		plan, err := db.Plan(t.Context(), "SELECT * FROM t ORDER BY word")
		require.NoError(t, err)
		return plan.Search.Plan.Root.Cost
	}
	free := cost()
	require.NoError(t, db.Set("memory_limit", "1GB"))
	assert.InDelta(t, float64(free), float64(cost()), 0)
	require.NoError(t, db.Set("memory_limit", "100kB"))
	assert.Greater(t, cost(), free)
}
