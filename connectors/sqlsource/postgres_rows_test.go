package sqlsource_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/cli"
	"github.com/riffle/riffle/internal/testkit/pgtest"
)

const awkwardTables = `
CREATE EXTENSION citext;
CREATE TYPE "Level" AS ENUM ('low', 'medium', 'high');
CREATE DOMAIN graded AS "Level";
CREATE DOMAIN amount AS numeric(6, 2);
CREATE DOMAIN price AS amount;
CREATE TYPE pair AS (a int, b int);
CREATE TABLE odd (id int, level "Level", grade graded, name citext, host inet, cash money, ref oid, price price, pair pair, span interval);
INSERT INTO odd VALUES (1, 'low', 'high', 'Ann', '10.0.0.9', 9, 9, 9, (NULL, NULL), '-1 day -02:00'), (2, 'high', 'low', 'ANN', '10.0.0.10', 10, 10, 10, NULL, NULL),
	(3, 'medium', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
CREATE INDEX ON odd (level);
CREATE TABLE parent (x int NOT NULL);
CREATE TABLE child () INHERITS (parent);
CREATE TABLE late (x int);
INSERT INTO late VALUES (NULL);
DO $$ BEGIN IF current_setting('server_version_num')::int >= 180000 THEN
	EXECUTE 'ALTER TABLE late ADD CONSTRAINT filled NOT NULL x NOT VALID';
ELSE
	ALTER TABLE child ALTER x DROP NOT NULL;
	INSERT INTO child VALUES (NULL);
END IF; END $$;
CREATE TABLE events AS SELECT timestamptz '2024-01-01Z' + i * interval '1 hour' AS at, i FROM generate_series(1, 20000) i;
CREATE INDEX ON events (at);
CREATE TABLE checking AS SELECT 100 AS balance;
CREATE TABLE savings AS SELECT 100 AS balance;
CREATE TABLE locked (x int);
CREATE TABLE guarded AS SELECT 1 AS x;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON guarded USING (x = current_setting('app.tenant')::int);
CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(600);
CREATE ROLE reader LOGIN;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
ALTER ROLE reader SET IntervalStyle = sql_standard;
ALTER ROLE reader SET timezone = 'Asia/Tokyo';
ALTER ROLE reader SET DateStyle = 'SQL, DMY';
ANALYZE events;
`

func TestPostgresGivesItsOwnRows(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t, awkwardTables)
	holder, err := server.DB.Begin()
	require.NoError(t, err)
	_, err = holder.Exec("LOCK locked")
	require.NoError(t, err)
	url := strings.Replace(server.URL, "postgres@", "reader@", 1)
	a := attach(t, &pgtest.Server{URL: url})
	require.NoError(t, holder.Rollback())
	a.remote.SetMaxOpenConns(1)

	t.Run("types and constraints", a.awkward)
	t.Run("an instant is looked up", func(t *testing.T) {
		rows, sent := a.run(t, "SELECT i FROM (VALUES (timestamptz '2024-01-01 03:00+02')) v(at) JOIN pg.events USING (at)")
		assert.Equal(t, "1", rows)
		assert.Contains(t, sent, `WHERE "at" IN ($1::timestamp with time zone)`)
	})
	t.Run("more constants than parameters", func(t *testing.T) {
		list := strings.Trim(strings.ReplaceAll(fmt.Sprint(count(70_000)), " ", ","), "[]")
		rows, _ := a.run(t, "SELECT count(*) FROM pg.events WHERE i IN ("+list+")")
		assert.Equal(t, "20000", rows)
	})
	t.Run("one snapshot", func(t *testing.T) { a.snapshot(t, server) })
	t.Run("a time-out stops the server", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := a.Query(ctx, "TABLE pg.slow")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Contains(t, run(t, "sql", "--attach", "pg="+url, "--set", "statement_timeout=200ms", "-c", "TABLE pg.slow"), "statement_timeout")
		assert.Eventually(t, func() bool {
			var sleeping int
			return server.DB.QueryRow("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'").Scan(&sleeping) == nil && sleeping == 0
		}, 10*time.Second, 10*time.Millisecond)
	})
	t.Run("through a pooler", func(t *testing.T) {
		pooled := server.Pooler(t)
		for range 2 {
			assert.Equal(t, "max\nhigh\n", run(t, "sql", "--attach", "pg="+pooled, "--format=csv", "-c", "SELECT max(level) FROM pg.odd"))
		}
	})
	t.Run("rewritten", func(t *testing.T) { a.rewritten(t, url) })
}

func count(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func run(t *testing.T, args ...string) string {
	var out strings.Builder
	cli.Run(t.Context(), args, strings.NewReader(""), &out, &out)
	return out.String()
}

func (a attached) awkward(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT * FROM pg.odd WHERE id = 1":                                                  "1 low high Ann 10.0.0.9 $9.00 9 9.00 (,) -1 days -02:00:00",
		"SELECT min(level), max(level), max(grade), max(ref), max(price) FROM pg.odd":        "low high high 10 10.00",
		"SELECT level FROM pg.odd ORDER BY level DESC":                                       "high; medium; low",
		"SELECT level, count(*) FROM pg.odd GROUP BY 1 ORDER BY 1 LIMIT 2":                   "low 1; medium 1",
		"SELECT id FROM pg.odd WHERE level > 'low' AND grade IN ('low', 'medium')":           "2",
		"SELECT id FROM pg.odd WHERE coalesce(grade, level) < 'high' ORDER BY 1":             "2; 3",
		"SELECT a.id, b.id FROM pg.odd a JOIN pg.odd b ON a.grade = b.level ORDER BY 1":      "1 2; 2 1",
		"SELECT a.id FROM pg.odd a JOIN pg.odd b ON a.level > b.level WHERE b.id = 3":        "2",
		"SELECT greatest(level, grade), rank() OVER (ORDER BY level) FROM pg.odd ORDER BY 2": "high 1; medium 2; high 3",
		"SELECT count(pair), count(host), max(level::text) FROM pg.odd":                      "1 2 medium",
		"SELECT id FROM pg.odd WHERE name::text = 'Ann' OR cash IS NULL ORDER BY 1":          "1; 3",
		"SELECT lag(name) OVER (ORDER BY id) FROM pg.odd ORDER BY id":                        "NULL; Ann; ANN",
		"SELECT count(*) FROM pg.late WHERE x IS NULL":                                       "1",
		"SELECT count(x) FROM pg.parent":                                                     "0",
	} {
		rows, _ := a.run(t, query)
		assert.Equal(t, want, rows, query)
	}
	for _, query := range []string{
		"SELECT max(host) FROM pg.odd", "SELECT cash FROM pg.odd ORDER BY 1", "SELECT DISTINCT name FROM pg.odd",
		"SELECT name FROM pg.odd GROUP BY ROLLUP (name)", "SELECT count(DISTINCT name) FROM pg.odd", "SELECT 1 FROM pg.odd WHERE name = 'ann'",
		"SELECT 1 FROM pg.odd a JOIN pg.odd b USING (name)", "SELECT name FROM pg.odd UNION SELECT name FROM pg.odd",
		"SELECT name FROM pg.odd INTERSECT ALL SELECT name FROM pg.odd", "SELECT rank() OVER (PARTITION BY name) FROM pg.odd",
		"SELECT 1 FROM pg.odd WHERE name IN (SELECT name FROM pg.odd)", "SELECT nullif(name, 'ann') FROM pg.odd",
		"SELECT mode() WITHIN GROUP (ORDER BY name) FROM pg.odd", "SELECT DISTINCT ON (name) id FROM pg.odd",
		"SELECT string_agg('x', '' ORDER BY host) FROM pg.odd",
	} {
		assert.ErrorContains(t, a.Exec(t.Context(), query), "can be selected, but not compared", query)
	}
	assert.ErrorContains(t, a.Exec(t.Context(), "SELECT 1 FROM pg.odd WHERE level = 'top'"), "invalid input value for enum")
	assert.ErrorContains(t, a.Exec(t.Context(), "SELECT 1 FROM pg.odd WHERE name LIKE 'a%'"), "citext")
	assert.ErrorContains(t, a.Exec(t.Context(), "TABLE pg.guarded"), "app.tenant")
}

// snapshot commits a transfer between a query's two requests.
func (a attached) snapshot(t *testing.T, server *pgtest.Server) {
	a.wire.onRequest = func(earlier int) {
		if earlier == 1 {
			_, err := server.DB.Exec("UPDATE checking SET balance = balance - 50; UPDATE savings SET balance = balance + 50")
			assert.NoError(t, err)
		}
	}
	defer func() { a.wire.onRequest = nil }()
	const total = "SELECT sum(balance), min(balance) FROM (TABLE pg.checking UNION ALL TABLE pg.savings) t"
	rows, _ := a.run(t, total)
	assert.Equal(t, "200 100", rows)
	rows, _ = a.run(t, total)
	assert.Equal(t, "200 50", rows, "the next query has its own")
}

// rewritten runs what riffle rewrite prints under the reader's zone and styles.
func (a attached) rewritten(t *testing.T, url string) {
	for query, want := range map[string]string{
		"SELECT max(level)::text FROM odd WHERE level > 'low'":                               "high",
		"SELECT span::text || ' ' || (date '2024-01-31' + id)::text FROM odd WHERE id = 1":   "-1 days -02:00:00 2024-02-01",
		"SELECT (now()::timestamp = now() AT TIME ZONE 'UTC')::text":                         "true",
		"SELECT md5(id::text)::uuid::text FROM odd ORDER BY md5(id::text)::uuid LIMIT 1":     "c4ca4238-a0b9-2382-0dcc-509a6f75849b",
		"SELECT count(*)::text FROM odd WHERE level::text ~ '[[:digit:]]' OR id::text ~ '2'": "1",
	} {
		statements := strings.Split(run(t, "rewrite", "--dialect", "postgres", "--attach", "pg="+url, "-c", query), ";\n")
		require.Greater(t, len(statements), 1, statements)
		last := len(statements) - 2
		tx, err := a.remote.Begin()
		require.NoError(t, err)
		_, err = tx.Exec(strings.Join(statements[:last], ";"))
		require.NoError(t, err)
		var got string
		assert.NoError(t, tx.QueryRow(statements[last]).Scan(&got), statements[last])
		assert.Equal(t, want, got, query)
		require.NoError(t, tx.Rollback())
	}
}

func TestNoErrorRepeatsAPassword(t *testing.T) {
	socket := "?host=" + t.TempDir()
	for _, args := range [][]string{
		{"--attach", "pg=postgres://ann:hun/ter2@/db" + socket}, {"--attach", "pg=postgres://ann:12?ter2@/db" + socket},
		{"--attach", "pg=postgres://ann:%ter2@/db" + socket}, {"--attach", "pg=postgres:///db" + socket + "&password=hunter2&sslmode=x"},
		{"--attach", "pg", "postgres://ann:hunter2@/db" + socket}, {"--attach", "pg=postgres://ann:hunter2@/db" + socket},
	} {
		out := run(t, append([]string{"sql", "-c", "SELECT 1"}, args...)...)
		assert.Contains(t, out, "error")
		assert.NotContains(t, out, "ter2")
	}
}
