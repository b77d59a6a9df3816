package riffle_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/pgtest"
	"github.com/riffle/riffle/operators/physical"
)

const graph = `CREATE TABLE link (a int, b int); CREATE TABLE nothing (a int);
	INSERT INTO link VALUES (1, 2), (2, 3), (3, 1), (3, 4), (7, 8), (8, NULL), (NULL, 1), (4, 5), (4, 5);
	CREATE TABLE tree AS SELECT i AS id, i / 3 AS parent FROM generate_series(1, 9000) g(i)`

// Each gives one row of one text.
var recursiveQueries = []string{
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT b FROM link JOIN r ON a = n) SELECT string_agg(n::text, ',' ORDER BY n) FROM r",
	"WITH RECURSIVE r (n) AS (SELECT 7 UNION SELECT b FROM r LEFT JOIN link ON a = n) SELECT count(*) || ' ' || count(n) FROM r",
	"WITH RECURSIVE r (n, d) AS (SELECT 1, 0 UNION ALL SELECT b, d + 1 FROM r, link WHERE a = n AND d < 7) SELECT count(*) || ' ' || sum(n * d) FROM r",
	"WITH RECURSIVE r (id, path) AS (SELECT 1, '1' UNION ALL SELECT t.id, path || '/' || t.id FROM tree t JOIN r ON parent = r.id) SELECT count(*) || max(path) FROM r",
	"WITH RECURSIVE r (id) AS (SELECT id FROM tree UNION ALL SELECT parent FROM tree JOIN r USING (id)) SELECT count(*) || ' ' || sum(id) FROM r",
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + a FROM r, nothing) SELECT count(*)::text FROM r",
	"WITH RECURSIVE r (n) AS (SELECT a FROM nothing UNION ALL SELECT n + 1 FROM r) SELECT count(*)::text FROM r",
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n NOT IN (SELECT a FROM link WHERE a > 5)) SELECT sum(n)::text FROM r",
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE EXISTS (SELECT FROM link WHERE a = n AND b <> n)) SELECT sum(n)::text FROM r",
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT (SELECT max(b) FROM link WHERE a = n) FROM r WHERE n > 0) SELECT count(*) || ' ' || sum(n) FROM r",
	"WITH RECURSIVE r (n) AS (VALUES (1), (1), (2) UNION ALL SELECT DISTINCT n + 1 FROM r WHERE n < 4) SELECT count(*) || ' ' || sum(n) FROM r",
	"WITH RECURSIVE r (n) AS (VALUES (1), (5) UNION ALL (SELECT n + 2 FROM r WHERE n < 9 ORDER BY n LIMIT 1)) SELECT sum(n)::text FROM r",
	"WITH RECURSIVE r (n) AS (SELECT 1::bigint UNION ALL SELECT n + row_number() OVER (ORDER BY n) FROM r, (VALUES (1), (2)) v WHERE n < 9) SELECT sum(n)::text FROM r",
	"WITH RECURSIVE r (x) AS (SELECT 1.0 UNION ALL SELECT x * 1.05 FROM r WHERE x < 1.2) SELECT string_agg(x::text, ' ' ORDER BY x) FROM r",
	"WITH RECURSIVE r (a, b) AS (SELECT 0, 1 UNION ALL SELECT b, a + b FROM r WHERE b < 99) SELECT max(x.a + y.b)::text FROM r x JOIN r y ON x.b = y.a",
	"WITH RECURSIVE x AS (SELECT sum(n) AS s FROM y), y (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM y WHERE n < 5) SELECT s::text FROM x",
	// A filter on the result must not cut the recursion short.
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9) SELECT sum(n)::text FROM r JOIN link ON n = b WHERE n > 3",
	// Nor may a column that the result leaves out stop telling rows apart.
	"WITH RECURSIVE r (n, m) AS (SELECT 1, 1 UNION SELECT 1, (m + 1) % 5 FROM r) SELECT sum(n)::text FROM r",
	// Correlated, in the seed and in the step.
	"SELECT sum((WITH RECURSIVE r (n) AS (SELECT l.a UNION SELECT b FROM link JOIN r ON a = n) SELECT count(*) FROM r))::text FROM link l",
	"SELECT sum(n)::text FROM link l, LATERAL (WITH RECURSIVE r (n) AS (SELECT 0 UNION ALL SELECT n + l.b FROM r WHERE n < 9) TABLE r) s",
	"WITH RECURSIVE o (n) AS (SELECT 1 UNION ALL SELECT n + (WITH RECURSIVE i (m) AS (SELECT 1 UNION ALL SELECT m + 1 FROM i WHERE m < n) SELECT max(m) FROM i) FROM o WHERE n < 20) SELECT sum(n)::text FROM o",
	// Only the reader ends these.
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT sum(n)::text FROM (SELECT n FROM r WHERE n % 3 = 0 LIMIT 4 OFFSET 2) s",
	"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT (EXISTS (SELECT FROM r WHERE n > 50))::text",
	"SELECT sum(n)::text FROM link l, LATERAL (WITH RECURSIVE r (n) AS (SELECT coalesce(l.a, 0) UNION ALL SELECT n + 1 FROM r) SELECT n FROM r WHERE n > 4 LIMIT 2) s",
}

func TestRecursiveQueriesAgreeWithPostgreSQL(t *testing.T) {
	postgres, db, runners := pgtest.Start(t).DB, open(t, "SET statement_timeout = '1min'; "+graph), everyWay(t)
	_, err := postgres.ExecContext(t.Context(), graph)
	require.NoError(t, err)
	for i, query := range recursiveQueries {
		var want string
		require.NoError(t, postgres.QueryRowContext(t.Context(), query).Scan(&want), query)
		for name, run := range runners {
			// Nested loops over the tree would take minutes.
			if onTree := i == 3 || i == 4; onTree && name != "the default plan" {
				continue
			}
			rows, err := run(t, db, query)
			require.NoError(t, err, "%s: %s", name, query)
			require.Equal(t, "[["+want+"]]", fmt.Sprint(rows), "%s: %s", name, query)
		}
	}

	for _, body := range []string{
		"SELECT n FROM r", "SELECT n FROM r UNION SELECT 1", "SELECT 1 INTERSECT SELECT n FROM r", "SELECT 1 UNION SELECT x.n FROM r x, r y",
		"SELECT 1 UNION SELECT max(n) FROM r", "SELECT 1 UNION SELECT a FROM link LEFT JOIN r ON a = n", "SELECT 1 UNION SELECT (SELECT n FROM r)",
		"SELECT 1 UNION (SELECT 2 EXCEPT SELECT n FROM r)", "SELECT 1 UNION SELECT n * 0.5 FROM r", "SELECT 1 UNION SELECT n, n FROM r",
		"SELECT 1 UNION SELECT n FROM r ORDER BY 1", "SELECT 1 UNION SELECT n FROM r LIMIT 1",
	} {
		query := "WITH RECURSIVE r (n) AS (" + body + ") SELECT * FROM r"
		_, err := postgres.ExecContext(t.Context(), query)
		var refusal *pgconn.PgError
		require.ErrorAs(t, err, &refusal, query)
		assert.Equal(t, refusal.Code, outcome(t, db, query), query)
	}
}

func TestEndlessRecursionIsStopped(t *testing.T) {
	const endless = "WITH RECURSIVE r (n) AS (SELECT 1::bigint UNION %s SELECT n + 1 FROM r) "
	all, distinct := fmt.Sprintf(endless, "ALL"), fmt.Sprintf(endless, "")
	assert.Equal(t, "57014", outcome(t, open(t, "SET statement_timeout = '50ms'"), all+"SELECT count(*) FROM r"))

	db := open(t, "SET memory_limit = '2MB'; SET statement_timeout = '1min'")
	assert.Equal(t, "53200", outcome(t, db, all+"SELECT n FROM r"))
	assert.Equal(t, "53200", outcome(t, db, distinct+"SELECT count(*) FROM r"))
	assert.Equal(t, "53200", outcome(t, db, "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r, (VALUES (1), (2)) v) SELECT count(*) FROM r"))
	// Past iterations hold no memory.
	assert.Equal(t, "[[400000]]", outcome(t, db, all+"SELECT n FROM r WHERE n >= 400000 LIMIT 1"))
}

func TestAStepsConstantInputsRunOnce(t *testing.T) {
	db := open(t, graph)
	// DISTINCT ends the step's pipeline, so that the second is set up anew for each iteration.
	for _, selected := range []string{"parent", "DISTINCT parent"} {
		plan, err := db.Plan(t.Context(), "WITH RECURSIVE r (n) AS (SELECT 8000 UNION ALL SELECT "+selected+" FROM tree JOIN r ON id = n) SELECT * FROM r")
		require.NoError(t, err)
		result, err := plan.Analyze(t.Context())
		require.NoError(t, err)
		require.Equal(t, 10, result.Len())
		var scanned int64
		for node, rows := range result.ActualRows {
			if _, isScan := node.Op.(*physical.Scan); isScan {
				scanned += rows
			}
		}
		assert.EqualValues(t, 9000, scanned, selected)
	}
}
