package riffle_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
)

// list joins n copies of a pattern, in which # counts from 1 and @ from 0.
func list(pattern, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(pattern, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i))
	}
	return strings.Join(parts, separator)
}

// wide makes the table w from the first thousand rows of n.
func wide(columns int) string {
	return "CREATE TABLE w AS SELECT " + list("x + # AS c#", ", ", columns) + " FROM n WHERE x <= 1000;"
}

func TestAJoinOnHundredsOfColumns(t *testing.T) {
	assertOutcomes(t, open(t, numbers(1000)+wide(200)), [][2]string{
		{"SELECT count(*) FROM w NATURAL JOIN w v", "[[1000]]"},
		{"SELECT count(*) FROM (TABLE w EXCEPT SELECT * FROM w WHERE c1 > 11) d", "[[10]]"},
	})
}

// A stack overflow would end the process, so every layer is taken to the limits of nesting.
func TestStatementsAtTheLimitsRun(t *testing.T) {
	nest := func(open, inner, closing string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
	}
	doubling := func(n int) string {
		return "WITH c0 AS (TABLE n), " + list("c# AS (SELECT a.x FROM c@ a JOIN c@ b USING (x))", ", ", n) + fmt.Sprintf(" SELECT sum(x) FROM c%d", n)
	}
	db := open(t, numbers(3))
	for _, c := range []struct{ within, want, past string }{
		{"SELECT " + nest("(", "1", ")", 3900), "[[1]]", "SELECT " + nest("(", "1", ")", 200_000)},
		{"SELECT sum(" + list("x", " + ", 3900) + ") FROM n", "[[23400]]", "SELECT " + list("x", " + ", 200_000) + " FROM n"},
		{nest("SELECT x + 1 AS x FROM (", "SELECT max(x) AS x FROM n", ") s", 190), "[[193]]", nest("SELECT * FROM (", "TABLE n", ") s", 20_000)},
		{nest("SELECT x FROM n WHERE x IN (", "SELECT 2", ")", 190), "[[2]]", nest("SELECT (", "SELECT 1", ")", 20_000)},
		{doubling(12), "[[6]]", doubling(40)},
	} {
		assert.Equal(t, c.want, outcome(t, db, c.within))
		_, err := db.Query(t.Context(), c.past)
		assertState(t, err, types.LimitExceeded, "exceeds the limit of")
	}
}

// BenchmarkCancellation cancels statements at moments spread over their phases, and reports how
// long the slowest took to return.
func BenchmarkCancellation(b *testing.B) {
	folder := b.TempDir()
	db := open(b, numbers(4_000_000)+wide(2000)+`
		CREATE TABLE s AS SELECT x, x::bigint * 7919 % 4000037 AS k, (x::bigint * 104729 % 4000037)::text AS t FROM n`, riffle.WithFileAccess(folder))
	file := folder + "/s"
	require.NoError(b, db.Exec(b.Context(), fmt.Sprintf("COPY s TO '%s.csv'; COPY s TO '%[1]s.parquet'; CREATE TABLE e AS TABLE s LIMIT 0", file)))
	for _, c := range [][2]string{
		{"long-list", "SELECT count(*) FROM s WHERE k IN (" + list("#", ",", 500_000) + ")"},
		{"wide-plan", "TABLE w EXCEPT TABLE w"},
		{"many-joins", "SELECT count(*) FROM w t0 " + list("JOIN w t# ON t#.c1 = t@.c# AND t#.c2 = t0.c#", " ", 200)},
		{"sort", "SELECT * FROM s ORDER BY t, k"},
		{"sort-ties", "SELECT * FROM s ORDER BY 'the same long prefix' || t"},
		{"group", "SELECT t, count(*), count(DISTINCT k) FROM s GROUP BY t"},
		{"median", "SELECT median(k), mode() WITHIN GROUP (ORDER BY t), length(string_agg(t, ',' ORDER BY t)) FROM s"},
		{"window", "SELECT max(m) FROM (SELECT max(t) OVER (ORDER BY k ROWS 1000000 PRECEDING) AS m FROM s) w"},
		{"moving-median", "SELECT max(m) FROM (SELECT median(k) OVER w AS m, stddev(k) OVER w FROM s WINDOW w AS (ORDER BY x ROWS 2000000 PRECEDING)) w"},
		{"like", "SELECT count(*) FROM s WHERE repeat(t, 1000) LIKE '%' || repeat('_', 3000) || 'x'"},
		{"hash-join", "SELECT count(*) FROM s a FULL JOIN s b ON a.t = b.t AND a.k <> b.x"},
		{"skewed-join", "SELECT count(*) FROM s a JOIN s b ON a.k % 2 = b.k % 2 AND a.x + b.x < 0"},
		{"nested-loops", "SELECT count(*) FROM s a WHERE NOT EXISTS (SELECT FROM s b WHERE a.x + b.x < 0)"},
		{"regexp", "SELECT count(*) FROM s WHERE repeat(t, 1000) ~ '(1|12)+x'"},
		{"create", "CREATE TABLE c AS TABLE s; ALTER TABLE c ADD PRIMARY KEY (t); CREATE INDEX ON c (k)"},
		{"read-csv", fmt.Sprintf("CREATE TABLE c AS TABLE e; COPY c FROM '%s.csv'", file)},
		{"read-parquet", fmt.Sprintf("CREATE TABLE c AS TABLE e; COPY c FROM '%s.parquet'", file)},
		{"write", fmt.Sprintf("COPY s TO '%s2.parquet'; COPY s TO '%[1]s2.csv'", file)},
	} {
		b.Run(c[0], func(b *testing.B) {
			var worst time.Duration
			for b.Loop() {
				for wait, err := 5*time.Millisecond, context.DeadlineExceeded; err != nil && wait < 1500*time.Millisecond; wait *= 2 {
					ctx, cancel := context.WithTimeout(b.Context(), wait)
					deadline, _ := ctx.Deadline()
					err = db.Exec(ctx, c[1])
					if err != nil {
						require.ErrorIs(b, err, context.DeadlineExceeded)
					}
					worst = max(worst, time.Since(deadline))
					cancel()
					require.NoError(b, db.Exec(b.Context(), "DROP TABLE IF EXISTS c"))
				}
			}
			b.ReportMetric(worst.Seconds()*1000, "ms-to-stop")
			b.ReportMetric(0, "ns/op")
		})
	}
}
