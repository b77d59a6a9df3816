package riffle_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/testkit/pgtest"
)

const family = `CREATE TABLE p (id int PRIMARY KEY, name varchar(6) UNIQUE, n int NOT NULL, price decimal(6, 2), boss int REFERENCES p ON DELETE SET NULL ON UPDATE CASCADE);
	CREATE TABLE c (id int PRIMARY KEY, p int REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, note text);
	CREATE TABLE h (p bigint UNIQUE REFERENCES p ON UPDATE CASCADE ON DELETE CASCADE, name text REFERENCES p (name) ON UPDATE SET DEFAULT ON DELETE SET NULL);
	CREATE TABLE i (h smallint REFERENCES h (p) ON UPDATE CASCADE ON DELETE CASCADE, c int REFERENCES c ON UPDATE SET NULL ON DELETE SET NULL);
	CREATE TABLE g (c bigint REFERENCES c ON DELETE SET NULL ON UPDATE RESTRICT, name text REFERENCES p (name));
	CREATE INDEX ON c (p)`

// changes holds statements in which each # is a random number.
var changes = []string{
	"INSERT INTO p VALUES (#, 'n#', #, # / 3.0, NULL)", "INSERT INTO p SELECT i, NULL, i, i, NULL FROM generate_series(#, # + 3) s(i)",
	"INSERT INTO c SELECT id + #, id, name FROM p WHERE id NOT IN (SELECT p FROM c WHERE p > 0) AND id < #", "INSERT INTO c VALUES (#, #, 'x')",
	"INSERT INTO g VALUES (#, NULL)", "INSERT INTO g SELECT NULL, name FROM p WHERE id = #",
	"INSERT INTO h SELECT id, name FROM p WHERE id = #", "INSERT INTO i SELECT h.p, c.id FROM h, c WHERE c.id % 25 = #", "UPDATE p SET id = -id WHERE id > #", "DELETE FROM p WHERE id < -#",
	"UPDATE p SET n = n + 1, price = price * 1.5 WHERE id > #", "UPDATE p SET n = nullif(n, #)", "UPDATE p SET name = 'n#' WHERE id = #",
	"UPDATE p SET name = name || 'long' WHERE id = #", "UPDATE p AS q SET id = # WHERE q.id = #", "UPDATE p SET boss = # WHERE id % 3 = 0",
	"UPDATE p SET (n, price) = ((SELECT count(*) FROM c WHERE c.p = p.id), NULL) WHERE id < #", "UPDATE c SET note = p.name FROM p WHERE p.id = c.p AND n > #",
	"UPDATE p SET n = 7 FROM c WHERE c.p = p.id", "UPDATE c SET p = # WHERE id = #", "UPDATE c SET id = id + 100 WHERE id = #", "UPDATE c SET note = DEFAULT WHERE p = #",
	"DELETE FROM p WHERE id = #", "DELETE FROM p WHERE id BETWEEN # AND # AND n % 2 = 0", "DELETE FROM c USING p WHERE p.id = c.p AND p.n = #",
	"DELETE FROM g WHERE c IS NULL AND # < 9", "WITH p AS (SELECT # AS id) DELETE FROM c WHERE id IN (TABLE p)",
	"DELETE FROM p WHERE NOT EXISTS (SELECT FROM c WHERE c.p = p.id) AND id > # + 9", "TRUNCATE c", "UPDATE p SET n = 9 / (id - #)",
}

func TestChangesAgreeWithPostgreSQL(t *testing.T) {
	postgres, db := pgtest.Start(t).DB, open(t, family)
	_, err := postgres.ExecContext(t.Context(), family)
	require.NoError(t, err)
	// The last two look rows up by an index and merge on a key, which must have followed the changes.
	const contents = `SELECT concat_ws(' | ', (SELECT string_agg(concat_ws(',', id, name, n, price, boss), ' ' ORDER BY id) FROM p),
		(SELECT string_agg(concat_ws(',', id, p, note), ' ' ORDER BY id) FROM c), (SELECT string_agg(concat(c, ',', name), ' ' ORDER BY c, name) FROM g),
		(SELECT string_agg(concat(p, ',', name), ' ' ORDER BY p) FROM h), (SELECT string_agg(concat(h, ',', c), ' ' ORDER BY h, c) FROM i),
		(SELECT sum(id) FROM c WHERE p = 7), (SELECT count(*) FROM p JOIN c USING (id)))`
	random, number, changed := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile("#"), 0
	for step := range 1000 {
		statement := number.ReplaceAllStringFunc(changes[random.IntN(len(changes))], func(string) string { return fmt.Sprint(random.IntN(25)) })
		if step%400 == 399 {
			statement = "TRUNCATE p CASCADE"
		}
		want, failure := postgres.ExecContext(t.Context(), statement)
		got, err := db.Query(t.Context(), statement)
		if refusal, ok := errors.AsType[*pgconn.PgError](failure); ok {
			require.Error(t, err, statement)
			// A statement may break several constraints, and either may be found first.
			require.Equal(t, refusal.Code[:2], string(err.(*riffle.Error).State[:2]), "%s: %v", statement, err) //nolint:errorlint // it must have this type
		} else {
			require.NoError(t, errors.Join(failure, err), statement)
			rows, _ := want.RowsAffected()
			require.EqualValues(t, rows, got.Written, statement)
			changed += got.Written
		}
		var text string
		require.NoError(t, postgres.QueryRowContext(t.Context(), contents).Scan(&text))
		require.Equal(t, "[["+text+"]]", outcome(t, db, contents), statement)
	}
	assert.Greater(t, changed, 800)
}

func TestChangesAcrossSegments(t *testing.T) {
	db := open(t, `CREATE TABLE t AS SELECT i AS k, 'w' || i % 5 AS word, 'unique ' || i AS s FROM generate_series(1, 300000) g(i);
		ALTER TABLE t ADD PRIMARY KEY (k)`)
	before, err := db.Plan(t.Context(), "SELECT count(*), count(DISTINCT word) FROM t")
	require.NoError(t, err)
	assertOutcomes(t, db, [][2]string{
		{"UPDATE t SET word = 'new', s = s || '!' WHERE k % 70000 = 0", "[]"},
		{"SELECT s FROM t WHERE word = 'new' ORDER BY k DESC LIMIT 1", "[[unique 280000!]]"},
		{"DELETE FROM t WHERE k BETWEEN 60000 AND 200000", "[]"},
		{"SELECT count(*), count(DISTINCT word) FROM t", "[[159999 6]]"},
		{"UPDATE t SET k = 300001 - k", "[]"},
		{"SELECT k FROM t ORDER BY k LIMIT 1", "[[1]]"},
		{"INSERT INTO t (k) VALUES (1)", "23505"},
		{"INSERT INTO t (k) VALUES (200000)", "[]"},
		{"DELETE FROM t", "[]"},
		{"INSERT INTO t (k) VALUES (1)", "[]"},
		{"SELECT count(*) FROM t", "[[1]]"},
		{"UPDATE t SET k = 1, k = 2", "42601"}, {"UPDATE t SET j = 1", "42703"}, {"UPDATE t SET k = max(k)", "42803"}, {"DELETE FROM t RETURNING k", "0A000"},
		{"CREATE TABLE u (k int REFERENCES t ON UPDATE CASCADE)", "[]"}, {"INSERT INTO u VALUES (1)", "[]"},
		{"UPDATE t SET k = k", "[]"}, {"UPDATE t SET k = 2", "[]"}, {"TABLE u", "[[2]]"},
	})
	result, err := before.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "[[300000 5]]", fmt.Sprint(result.Values()))
}

func TestCascadesMayMendWhatEachOtherBreak(t *testing.T) {
	db := open(t, `CREATE TABLE tenant (t int PRIMARY KEY);
		CREATE TABLE a (t int REFERENCES tenant ON UPDATE CASCADE, k text, PRIMARY KEY (t, k));
		CREATE TABLE b (t int REFERENCES tenant ON UPDATE CASCADE, k float, PRIMARY KEY (t, k));
		CREATE TABLE ab (t int, a text, b float, FOREIGN KEY (a, t) REFERENCES a (k, t) ON UPDATE CASCADE, FOREIGN KEY (t, b) REFERENCES b ON UPDATE CASCADE);
		INSERT INTO tenant VALUES (1), (2); INSERT INTO a SELECT t, 'x' FROM tenant; INSERT INTO b SELECT t, t FROM tenant; INSERT INTO ab SELECT t, 'x', t FROM tenant`)
	assertOutcomes(t, db, [][2]string{
		{"UPDATE tenant SET t = t + 10", "[]"}, {"UPDATE b SET k = k / 2", "[]"}, {"TABLE ab", "[[11 x 0.5] [12 x 1]]"},
		{"UPDATE ab SET b = 1", "23503"},
		{"ALTER TABLE a ADD UNIQUE (t)", "[]"}, {"ALTER TABLE tenant ADD FOREIGN KEY (t) REFERENCES a (t) ON UPDATE CASCADE", "[]"},
		{"UPDATE tenant SET t = 23 - t", "54000"}, {"TABLE ab", "[[11 x 0.5] [12 x 1]]"},
	})
}

func TestNewRowsMayReferToEachOtherAfterADelete(t *testing.T) {
	db := open(t, `CREATE TABLE t (k int PRIMARY KEY, boss int REFERENCES t); CREATE INDEX ON t (k); INSERT INTO t VALUES (3, 3), (1, 3), (2, 3)`)
	assertOutcomes(t, db, [][2]string{
		{"DELETE FROM t WHERE k = 1", "[]"}, {"INSERT INTO t VALUES (5, 4), (4, 5)", "[]"}, {"INSERT INTO t VALUES (6, 1)", "23503"},
	})
}

func TestAKeyIsAnIndexThatFollowsChanges(t *testing.T) {
	// In each key, @ stands for a number. A table is made with the key of each number, and that number as n.
	for _, key := range []struct {
		columns, values string
		indexed         bool
	}{{"a", "md5(@::text), 0", true}, {"a, b", "(@ % 211)::text, @ / 211 * 7 % 1000", true}, {"a, b", "(@ % 3)::text, @ / 3", false}} {
		const rows = 40_000
		of := func(number any) string { return strings.ReplaceAll(key.values, "@", fmt.Sprint("(", number, ")")) }
		db := open(t, fmt.Sprintf(`CREATE TABLE t (a text, b int, n int, PRIMARY KEY (%[1]s)); INSERT INTO t SELECT %s, i FROM generate_series(1, %d) g(i);
			CREATE TABLE child (a text, b int, FOREIGN KEY (%[1]s) REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE)`, key.columns, of("i"), rows))
		assert.Equal(t, key.indexed, strings.Contains(planOf(t, db, "SELECT n FROM t WHERE a = '1' AND b = 0").Explain(), "Lookup"))

		random, present := rand.New(rand.NewPCG(2, 2)), map[int]bool{}
		for n := 1; n <= rows; n++ {
			present[n] = true
		}
		for step := range 60 {
			// The range is narrow, so that changes meet each other's rows.
			from := 20_000 + random.IntN(1500)
			to, source := from+random.IntN(200), 20_000+random.IntN(1500)
			statement := fmt.Sprintf("DELETE FROM t WHERE n BETWEEN %d AND %d;", from, to)
			for n := from; n <= to; n++ {
				present[n] = step%3 != 2
			}
			switch step % 3 {
			case 0:
				statement += fmt.Sprintf("INSERT INTO t SELECT %s, i FROM generate_series(%d, %d) g(i)", of("i"), from, to)
			case 1:
				shift := 300 * step
				statement += fmt.Sprintf("UPDATE t SET (a, b, n) = (%s, n + %d) WHERE n BETWEEN %d AND %d", of(fmt.Sprint("n + ", from-shift)), from-shift, shift, shift+to-from)
				for n := shift; n <= shift+to-from; n++ {
					present[n] = false
				}
				source = shift
			}
			require.NoError(t, db.Exec(t.Context(), statement))
			for _, n := range []int{from - 1, from, to, to + 1, source, 20_000 + random.IntN(1500), rows} {
				want := map[bool][2]string{true: {fmt.Sprintf("[[%d]]", n), "[]"}, false: {"[]", "23503"}}[present[n]]
				assertOutcomes(t, db, [][2]string{
					{"SELECT n FROM t WHERE (a, b) = (" + of(n) + ")", want[0]}, {"INSERT INTO child VALUES (" + of(n) + ")", want[1]},
				})
			}
			assertOutcomes(t, db, [][2]string{
				{"INSERT INTO t VALUES (" + of(rows) + ", 0)", "23505"}, {"UPDATE t SET (a, b) = (" + of(rows) + ") WHERE n = 1", "23505"},
				{"SELECT count(*) FROM (TABLE child EXCEPT SELECT a, b FROM t) orphans", "[[0]]"},
			})
		}
	}
}

func TestAReadOnlyTransactionSeesOneSnapshot(t *testing.T) {
	db := open(t, "CREATE TABLE t AS SELECT 1 AS x")
	reader := db.Session()
	require.NoError(t, reader.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"))
	require.NoError(t, db.Exec(t.Context(), "UPDATE t SET x = 2"))
	assertOutcomes(t, reader, [][2]string{{"TABLE t", "[[1]]"}, {"DELETE FROM t", "25006"}, {"COMMIT", "[]"}, {"TABLE t", "[[2]]"}, {"BEGIN", "0A000"}})
}

func TestACascadeMatchesKeysUnderTheirCollation(t *testing.T) {
	assertOutcomes(t, openWithHostTypes(t), [][2]string{
		{"CREATE TABLE likes (who caseless REFERENCES people ON UPDATE CASCADE)", "[]"}, {"INSERT INTO likes VALUES ('CY'), ('BOB')", "[]"},
		{"UPDATE people SET name = CASE id WHEN 3 THEN 'Cyd' ELSE upper(name) END", "[]"}, {"TABLE likes", "[[Cyd] [BOB]]"},
	})
}
