package riffle_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/types"
)

const shop = `
	CREATE TABLE customer (id integer PRIMARY KEY, name text NOT NULL);
	CREATE TABLE sale (customer integer REFERENCES customer, amount decimal(8,2));
	INSERT INTO customer VALUES (1, 'a'), (2, 'b'), (3, 'c');
	INSERT INTO sale VALUES (1, 10.5), (1, 2), (2, 7.25);`

func open(t testing.TB, script string, options ...riffle.Option) *riffle.DB {
	db, err := riffle.Open(options...)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, db.Exec(t.Context(), script))
	return db
}

// outcome returns a statement's rows as text, or its error's SQLSTATE.
func outcome(t *testing.T, db *riffle.DB, statement string, args ...any) string {
	result, err := db.Query(t.Context(), statement, args...)
	if err != nil {
		return string(err.(*types.Error).State) //nolint:errorlint // the error itself must have this type
	}
	return fmt.Sprint(result.Values())
}

func assertOutcomes(t *testing.T, db *riffle.DB, steps [][2]string) {
	for _, step := range steps {
		assert.Equal(t, step[1], outcome(t, db, step[0]), step[0])
	}
}

func TestStatementsThatChangeTheDatabase(t *testing.T) {
	assertOutcomes(t, open(t, shop), [][2]string{
		{"INSERT INTO customer VALUES (4, 'd'), (1, 'e')", "23505"},
		{"INSERT INTO sale VALUES (9, 1)", "23503"},
		{"SELECT count(*) FROM customer", "[[3]]"},
		{"CREATE TABLE total AS SELECT customer, sum(amount) AS amount FROM sale GROUP BY customer", "[]"},
		{"CREATE TABLE IF NOT EXISTS total (x integer)", "[]"},
		{"ALTER TABLE total ADD PRIMARY KEY (customer)", "[]"},
		{"INSERT INTO total SELECT * FROM total", "23505"},
		{"CREATE TABLE broken AS SELECT 1 / (id - 2) FROM customer", "22012"},
		{"SELECT * FROM broken", "42P01"},

		{"CREATE VIEW best AS SELECT max(amount) AS amount FROM total", "[]"},
		{"CREATE VIEW twice AS SELECT 2 * amount AS amount FROM best", "[]"},
		{"SELECT * FROM twice", "[[25.00]]"},
		{"CREATE OR REPLACE VIEW best AS SELECT * FROM twice", "42P16"},
		{"DROP TABLE total", "2BP01"},
		{"DROP TABLE total CASCADE", "[]"},
		{"SELECT * FROM twice", "42P01"},

		{"CREATE UNIQUE INDEX one_sale ON sale (customer)", "23505"},
		{"CREATE INDEX by_name ON customer (name)", "[]"},
		{"CREATE INDEX by_name ON customer (name)", "42P07"},
		{"DROP TABLE customer", "2BP01"},
		{"DROP TABLE customer CASCADE", "[]"},
		{"DROP INDEX by_name", "42704"},
		{"INSERT INTO sale VALUES (9, 1)", "[]"},
	})
}

func TestSettings(t *testing.T) {
	db := open(t, "")
	assertOutcomes(t, db, [][2]string{
		{"SET memory_limit = '1.5 GB'", "[]"},
		{"SHOW memory_limit", "[[1536MB]]"},
		{"SET memory_limit = 'lots'", "22023"},
		{"SHOW memory_limit", "[[1536MB]]"},
		{"SET statement_timeout = 90000", "[]"},
		{"SHOW statement_timeout", "[[90s]]"},
		{"RESET statement_timeout", "[]"},
		{"SHOW statement_timeout", "[[0]]"},
		{"SET threads = -1", "22023"},
		{"SET thread = 1", "42704"},
		{"SET disabled_rules = 'pushdown, outerjoin'", "[]"},
		{"SET disabled_rules = 'NoSuchRule'", "22023"},
		{"SHOW disabled_rules", "[[pushdown,outerjoin]]"},
	})
	session := db.Session()
	require.NoError(t, session.Exec(t.Context(), "RESET ALL"))
	assert.Zero(t, session.Settings())
	assert.EqualValues(t, 1536<<20, db.Settings().MemoryLimit)
}

func TestParameters(t *testing.T) {
	db := open(t, shop)
	assert.Equal(t, "[[b]]", outcome(t, db, "SELECT name FROM customer WHERE id = $1", 2))
	assert.Equal(t, "[[b]]", outcome(t, db, "SELECT name FROM customer WHERE id = $1", "2"))
	assert.Equal(t, "[]", outcome(t, db, "SELECT name FROM customer WHERE id = $1", nil))
	assert.Equal(t, "[[2020-01-31 12:00:00+00]]", outcome(t, db, "SELECT $1 + $2", time.Date(2020, 1, 31, 12, 0, 0, 0, time.FixedZone("", 3600)), time.Hour))
	assert.Equal(t, "22P02", outcome(t, db, "SELECT name FROM customer WHERE id = $1", "two"))
	assert.Equal(t, "22023", outcome(t, db, "SELECT name FROM customer WHERE id = $1"))
	assert.Equal(t, "22023", outcome(t, db, "SELECT $1", struct{}{}))
}

func TestExplain(t *testing.T) {
	db := open(t, shop)
	const query = "SELECT name, amount FROM customer LEFT JOIN sale ON id = customer"
	result, err := db.Query(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+query)
	require.NoError(t, err)
	require.Equal(t, 1, result.Len())
	var explained struct {
		Plan                *explain.Node
		Rules               map[string]int
		Groups, Expressions int
	}
	require.NoError(t, json.Unmarshal([]byte(result.Values()[0][0].Text()), &explained))
	assert.NotEmpty(t, explained.Rules)
	assert.Positive(t, explained.Groups)
	join := explained.Plan.Children[0]
	assert.Equal(t, "left", join.JoinType)
	assert.EqualValues(t, 4, *join.ActualRows)
	assert.Equal(t, "customer", join.Children[0].Table)

	text := outcome(t, db, "EXPLAIN "+query)
	assert.Contains(t, text, "Scan customer")
	assert.NotContains(t, text, "actual")
	assert.Equal(t, "0A000", outcome(t, db, "EXPLAIN (BUFFERS) "+query))
}

func TestTimeoutAndCancellationLeaveTheDatabaseUsable(t *testing.T) {
	db := open(t, "CREATE TABLE n (x integer); INSERT INTO n VALUES (1)"+strings.Repeat("; INSERT INTO n SELECT x + 1 FROM n", 12))
	const endless = "SELECT count(*) FROM n a, n b, n c, n d WHERE a.x + b.x + c.x + d.x + random() = 30"
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err := db.Query(ctx, endless)
	assert.ErrorIs(t, err, context.Canceled)

	err = db.Session().Exec(t.Context(), "SET statement_timeout = '20ms'; "+endless)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "statement_timeout")
	assert.Equal(t, "[[4096]]", outcome(t, db, "SELECT count(*) FROM n"))

	db.Close()
	assert.Equal(t, "55000", outcome(t, db, "SELECT 1"))
}

func TestQueriesSeeWholeInserts(t *testing.T) {
	db := open(t, "CREATE TABLE ledger (amount integer); INSERT INTO ledger VALUES (0)")
	insert, err := db.Prepare("INSERT INTO ledger VALUES ($1), (-$1)")
	require.NoError(t, err)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 25 {
				_, err := insert.Query(t.Context(), i)
				assert.NoError(t, err)
				assert.Equal(t, "[[0]]", outcome(t, db, "SELECT sum(amount) FROM ledger"))
			}
		})
	}
	group.Wait()
	assert.Equal(t, "[[201]]", outcome(t, db, "SELECT count(*) FROM ledger"))
}

func TestFilesRoundTrip(t *testing.T) {
	dir := t.TempDir()
	copyOut := fmt.Sprintf("COPY customer TO '%s'", filepath.Join(dir, "customer.csv"))
	assert.Equal(t, "42501", outcome(t, open(t, shop, riffle.WithoutFileAccess()), copyOut))
	db := open(t, shop+copyOut+fmt.Sprintf("; COPY (SELECT * FROM sale) TO '%s'", filepath.Join(dir, "sale.parquet")), riffle.WithFileAccess(dir))
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY sale FROM '%s'", filepath.Join(dir, "sale.parquet"))))
	assert.Equal(t, "[[39.50]]", outcome(t, db, "SELECT sum(amount) FROM sale"))

	schema := filepath.Join(dir, "schema.sql")
	require.NoError(t, os.WriteFile(schema, []byte("CREATE TABLE sale (customer integer PRIMARY KEY, amount real)"), 0o600))
	loaded := open(t, "")
	_, err := loaded.LoadFolder(t.Context(), dir, nil)
	assert.ErrorContains(t, err, "sale.parquet")
	assert.Empty(t, loaded.Catalog().Names())

	require.NoError(t, os.WriteFile(schema, []byte("CREATE VIEW buyers AS SELECT DISTINCT name FROM sale JOIN customer ON id = customer"), 0o600))
	_, err = loaded.LoadFolder(t.Context(), dir, nil)
	require.NoError(t, err)
	assert.Equal(t, "[[a] [b]]", outcome(t, loaded, "SELECT * FROM buyers ORDER BY 1"))
}
