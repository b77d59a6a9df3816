package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/pgtest"
)

// starSchema has a large table that the query lists first, and a small one that leaves few of its rows.
const starSchema = `CREATE TABLE sale (item int, shop int, amount int);
	CREATE TABLE item (id int, kind int);
	CREATE TABLE shop (id int, city int);
	INSERT INTO sale SELECT n % 500, n % 100, n FROM generate_series(1, 20000) AS g (n);
	INSERT INTO item SELECT n % 500, n % 7 FROM generate_series(1, 5000) AS g (n);
	INSERT INTO shop SELECT n, n FROM generate_series(0, 99) AS g (n);`

const (
	selective = "SELECT amount, kind FROM sale, item, shop WHERE sale.item = item.id AND sale.shop = shop.id AND city = 3"
	summed    = "SELECT kind, sum(amount) FROM sale, item WHERE sale.item = item.id GROUP BY kind"
)

func rewritten(t *testing.T, args ...string) string {
	got := riffleCommand(t, "", append([]string{"rewrite"}, args...)...)
	require.Zero(t, got.status, got.errOut)
	return strings.Join(strings.Fields(got.out), " ")
}

func TestRewriteKeepsAShapeThatItCannotBetter(t *testing.T) {
	text := rewritten(t, "--dialect=postgres", "--with-settings", "-c", starSchema+selective)
	assert.Regexp(t, `^SELECT .* FROM sale, item, shop WHERE`, text)
	assert.Contains(t, rewritten(t, "--dialect=postgres", "-c", starSchema+summed), "GROUP BY sale.item")
	assert.NotContains(t, rewritten(t, "--dialect=postgres", "--shape=own", "-c", starSchema+summed), "GROUP BY sale.item")
}

func TestRewriteHasOurJoinOrderAndPushedAggregates(t *testing.T) {
	for _, dialect := range []string{"postgres", "duckdb", "spark"} {
		text := rewritten(t, "--dialect", dialect, "--shape=planned", "-c", starSchema+selective)
		assert.Regexp(t, `(FROM|\() (sale JOIN shop|shop JOIN sale) ON`, text)
		assert.Equal(t, dialect == "spark", strings.HasPrefix(text, "SET spark.sql.ansi.enabled = true;"), text)
		assert.Equal(t, 1, strings.Count(text, ";")-strings.Count(text, "SET spark"), text)
		assert.Equal(t, dialect == "spark", strings.Contains(text, "BROADCAST(shop)"), text)
	}
	for _, dialect := range []string{"postgres", "duckdb"} {
		assert.Regexp(t, `sum\(sale.amount\)[^()]* ?(\)[^()]*)?FROM sale GROUP BY sale.item \)`, rewritten(t, "--dialect", dialect, "-c", starSchema+summed))
		assert.NotContains(t, rewritten(t, "--dialect", dialect, "--set", "disabled_rules=eageragg", "-c", starSchema+summed), "GROUP BY sale.item")
	}
}

func TestRewriteNeedsNoData(t *testing.T) {
	dir := t.TempDir()
	data, stats, saved := filepath.Join(dir, "data"), filepath.Join(dir, "stats.json"), filepath.Join(dir, "query.bundle")
	require.NoError(t, os.Mkdir(data, 0o700))
	script := starSchema
	for _, table := range []string{"sale", "item", "shop"} {
		script += fmt.Sprintf("COPY %s TO '%s.parquet';", table, filepath.Join(data, table))
	}
	for _, args := range [][]string{{"sql", "-c", script}, {"statistics", "--samples", "--data", data, "-o", stats}, {"bundle", "--data", data, "--samples", "-c", selective, "--out", saved}} {
		got := riffleCommand(t, "", args...)
		require.Zero(t, got.status, got.errOut)
	}
	first, second := rewritten(t, "--dialect=spark", "--data", data, "-c", selective), rewritten(t, "--dialect=spark", "--data", data, "-c", summed)
	require.NoError(t, os.RemoveAll(data))
	assert.Equal(t, first, rewritten(t, "--dialect=spark", "--statistics", stats, "-c", selective))
	assert.Equal(t, first, rewritten(t, "--dialect=spark", "--bundle", saved))
	assert.Equal(t, second, rewritten(t, "--dialect=spark", "--bundle", saved, "-c", summed))
}

func TestRewriteUnnests(t *testing.T) {
	dir := folder(t, map[string]string{"t.csv": "k,x\n1,2\n1,4\n2,5\n"})
	text := rewritten(t, "--dialect", "postgres", "--data", dir, "-c", "SELECT k FROM t WHERE x > (SELECT avg(x) FROM t u WHERE u.k = t.k)")
	assert.Regexp(t, "GROUP BY u.k|OVER", text)
	assert.Equal(t, "k\n1\n", riffleCommand(t, "", "sql", "--format=csv", "--data", dir, "-c", text).out)
}

func TestRewriteRefusesByName(t *testing.T) {
	for message, args := range map[string][]string{
		"--dialect takes spark, postgres or duckdb":           {"--dialect", "oracle", "-c", "SELECT 1"},
		"a shape is best, planned or own":                     {"--dialect", "spark", "--shape", "round", "-c", "SELECT 1"},
		"there is no query":                                   {"--dialect", "spark"},
		"function initcap cannot be written in SQL for Spark": {"--dialect", "spark", "-c", "CREATE TABLE t (s text); INSERT INTO t VALUES ('a'); SELECT initcap(s) FROM t"},
		"can be given only once":                              {"--dialect", "spark", "--attach", "a=x", "--attach", "b=x", "-c", "SELECT 1"},
	} {
		got := riffleCommand(t, "", append([]string{"rewrite"}, args...)...)
		assert.Equal(t, 1, got.status)
		assert.Contains(t, got.errOut, message)
		assert.Empty(t, got.out)
	}
}

func TestRewriteForAnAttachedDatabaseRunsThere(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t, starSchema+`CREATE INDEX ON sale (shop); CREATE SCHEMA "Far"; ALTER TABLE item SET SCHEMA "Far"; ALTER TABLE shop ADD tag uuid; ANALYZE`)
	query := `SELECT count(*) + count(tag) FROM sale, db."Far".item, db.shop WHERE sale.item = item.id AND sale.shop = shop.id AND city = 3`
	script := rewritten(t, "--dialect", "postgres", "--attach", "db="+server.URL, "--with-settings", "--shape=planned", "-c", query)
	assert.Regexp(t, `^SET join_collapse_limit = 1;.* public.(sale|shop) AS \w+ JOIN public.(sale|shop)`, script)
	var rows int
	require.NoError(t, server.DB.QueryRowContext(t.Context(), script[strings.Index(script, "SELECT"):]).Scan(&rows), script)
	assert.Equal(t, 2000, rows)
}

func TestFuzzReportsItsCounts(t *testing.T) {
	got := riffleCommand(t, "", "fuzz", "--seed", "7", "--queries", "150")
	assert.Zero(t, got.status, got.out)
	for _, line := range []string{"queries: 150, from seeds 7 to 8", `returning rows: \d+ \(\d\d\.\d%\)`, `rules that never fired: \w+`, "failures: 0"} {
		assert.Regexp(t, fmt.Sprintf("(?m)^-- %s", line), got.out)
	}
	assert.Contains(t, riffleCommand(t, "", "fuzz", "--queries", "0").errOut, "must be positive")
}
