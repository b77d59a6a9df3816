package sqlsource_test

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/cli"
	"github.com/riffle/riffle/connectors/sqlsource"
	"github.com/riffle/riffle/internal/testkit/pgtest"
	"github.com/riffle/riffle/types"
)

const remoteTables = `
CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE people (id int PRIMARY KEY, plain text, english text COLLATE "en-x-icu", folded text COLLATE folded, age int);
INSERT INTO people SELECT i, 'p' || i, 'p' || i, 'p' || i, i % 90 FROM generate_series(10, 50000) i;
INSERT INTO people VALUES (1, 'a', 'a', 'a', 30), (2, 'B', 'B', 'A', 40), (3, 'o''x', 'é', 'b', NULL);
CREATE INDEX ON people (english);
CREATE INDEX ON people (folded);
CREATE INDEX ON people (age, plain);
CREATE TABLE pets (owner int NOT NULL REFERENCES people, name text);
INSERT INTO pets VALUES (1, 'Rex'), (1, 'Tom');
CREATE SCHEMA other;
CREATE TABLE other."odd ""name""" ("select; --" int PRIMARY KEY);
INSERT INTO other."odd ""name""" VALUES (7);
CREATE TABLE kinds (b bool, i2 int2, i8 int8, n numeric(20, 3), f4 real, f8 float8, t varchar(9), y bytea, d date, ts timestamp,
	tz timestamptz, iv interval, u uuid, c char(4), plain numeric, j jsonb);
INSERT INTO kinds VALUES (true, -2, 9007199254740993, 12345678901234567.125, 0.1, 'NaN', 'é%', '\x00ff', '1969-12-31', '2020-01-31 12:00:00.5',
	'2020-01-31 12:00+02', '1 mon -2 days 03:00', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'ab', 1.5, '{"a": 1}');
INSERT INTO kinds DEFAULT VALUES;
DO $$ DECLARE name text; BEGIN FOREACH name IN ARRAY '{b,i2,i8,n,f4,f8,t,y,d,ts,tz,iv,u,c,plain}'::text[] LOOP
	EXECUTE format('CREATE INDEX ON kinds (%I)', name); END LOOP; END $$;
CREATE VIEW endless AS SELECT generate_series(1, 1000000000000) AS n;
ANALYZE people;
`

// wire records the requests that go to PostgreSQL, with their parameters.
type wire struct {
	mutex      sync.Mutex
	statements []string
	// onRequest, if set, is called before each goes out.
	onRequest func(earlier int)
}

var request = regexp.MustCompile(`SELECT .* FROM ".*`)

func (w *wire) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if text := request.FindString(data.SQL); text != "" {
		if w.onRequest != nil {
			w.onRequest(len(w.statements))
		}
		// The driver puts an option of its own before a query's arguments.
		args := slices.DeleteFunc(slices.Clone(data.Args), func(arg any) bool { _, own := arg.(pgx.QueryResultFormatsByOID); return own })
		w.statements = append(w.statements, fmt.Sprint(text, " ", args))
	}
	return ctx
}

func (*wire) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

type attached struct {
	*riffle.DB
	wire   *wire
	remote *sql.DB
}

func attach(t *testing.T, server *pgtest.Server) attached {
	config, err := pgx.ParseConfig(server.URL)
	require.NoError(t, err)
	a := attached{wire: &wire{}}
	config.Tracer = a.wire
	a.remote = stdlib.OpenDB(*config)
	t.Cleanup(func() { _ = a.remote.Close() })
	tables, err := sqlsource.Postgres(t.Context(), a.remote, "pg")
	require.NoError(t, err)
	a.DB, err = riffle.Open()
	require.NoError(t, err)
	require.NoError(t, a.Attach(t.Context(), tables...))
	require.NoError(t, a.Exec(t.Context(), "CREATE TABLE s (k int, t text); INSERT INTO s VALUES (1, 'a'), (2, 'B'), (2, 'B'), (NULL, NULL)"))
	return a
}

// run returns a query's rows, and what PostgreSQL was sent.
func (a attached) run(t *testing.T, query string, args ...any) (rows, sent string) {
	t.Helper()
	a.wire.statements = nil
	result, err := a.Query(t.Context(), query, args...)
	require.NoError(t, err, query)
	var lines []string
	for row := range result.Rows() {
		lines = append(lines, strings.Trim(fmt.Sprint(row), "[]"))
	}
	return strings.Join(lines, "; "), strings.Join(a.wire.statements, "\n")
}

func TestPostgres(t *testing.T) {
	server := pgtest.Start(t)
	server.Exec(t, remoteTables)
	a := attach(t, server)
	t.Run("declarations", a.declarations)
	t.Run("what is sent", a.whatIsSent)
	t.Run("types", a.everyType)
	t.Run("a table described by hand", a.describedByHand)
	t.Run("a limit does not wait for the other rows", a.limited)
	t.Run("command", func(t *testing.T) { command(t, server) })
	t.Run("failure", func(t *testing.T) {
		server.Exec(t, "DROP TABLE pets")
		_, err := a.Query(t.Context(), "SELECT * FROM pg.pets")
		require.ErrorContains(t, err, `source "pg.pets" failed`)
	})
}

func (a attached) declarations(t *testing.T) {
	people, _ := a.Catalog().Table("pg.people")
	assert.InDelta(t, 49994, people.Statistics().Rows, 500)
	assert.Equal(t, []catalog.Key{{Columns: []int{0}, Primary: true, NotEnforced: true}}, people.Schema().Keys)
	assert.Equal(t, [][]int{{0}, {2}, {4}, {4, 1}}, catalog.AccessOf(people).Keys, "a column that ignores case is no key")
	pets, _ := a.Catalog().Table("pg.pets")
	assert.InDelta(t, 2, pets.Statistics().Rows, 0, "a table that was never analyzed is counted")
	assert.Equal(t, "pg.people", pets.Schema().ForeignKeys[0].Parent)
	_, err := a.Query(t.Context(), "INSERT INTO pg.pets VALUES (1, 'x')")
	require.ErrorContains(t, err, "pg.pets")
}

func (a attached) whatIsSent(t *testing.T) {
	const people = ` FROM "public"."people"`
	for _, c := range []struct{ query, rows, sent string }{
		{
			"SELECT people.plain FROM s JOIN pg.people ON id = k WHERE age > 35", "B; B",
			people + ` WHERE "id" IN ($1::integer, $2::integer) AND "age" > $3::integer [1 2 35]`,
		},
		{
			"SELECT id FROM s JOIN pg.people ON plain = t AND age = 20 + 10 * k ORDER BY 1", "1; 2; 2",
			people + ` WHERE ("age" = $1::integer AND "plain" = $2::text OR "age" = $3::integer AND "plain" = $4::text) [30 a 40 B]`,
		},
		{"SELECT id FROM pg.people WHERE plain = 'o''x'", "3", people + ` WHERE "plain" = $1::text [o'x]`},
		{"SELECT id FROM pg.people WHERE plain < 'a'", "2", people + ` WHERE "plain" < $1::text [a]`},
		// In English, B follows a. Equality is still that of the bytes.
		{"SELECT id FROM pg.people WHERE english < 'a'", "2", people + " []"},
		{"SELECT id FROM pg.people WHERE english LIKE 'B%'", "2", people + ` WHERE "english" LIKE $1::text [B%]`},
		{"SELECT id FROM s JOIN pg.people ON english = t ORDER BY 1", "1; 2; 2", people + ` WHERE "english" IN ($1::text, $2::text) [a B]`},
		// There a equals A, and b equals B.
		{"SELECT id FROM pg.people WHERE folded = 'a'", "1", people + " []"},
		{"SELECT id FROM s JOIN pg.people ON folded = t", "1", people + " []"},
		{"SELECT count(*) FROM pg.people WHERE folded IS NULL", "0", " IS NULL []"},
		{"SELECT id FROM pg.people WHERE id IN (1, 2) AND upper(plain) = 'A'", "1", people + ` WHERE "id" IN ($1::integer, $2::integer) [1 2]`},
		{"SELECT name FROM pg.pets JOIN pg.people ON id = owner ORDER BY 1", "Rex; Tom", `SELECT "name" FROM "public"."pets" []`},
		{`SELECT * FROM pg.other."odd ""name"""`, "7", `SELECT "select; --" FROM "other"."odd ""name""" []`},
	} {
		rows, sent := a.run(t, c.query)
		assert.Equal(t, c.rows, rows, c.query)
		assert.True(t, strings.HasSuffix(sent, c.sent) && !strings.Contains(sent, "\n"), "%s\nsent %s", c.query, sent)
	}
	// PostgreSQL refuses text with a zero byte, which therefore matches nothing.
	for query, wanted := range map[string]string{"english = $1": "0", "plain = $1": "0", "id < 3 AND plain <> $1": "2", "id < 3 AND plain < $1": "2"} {
		rows, _ := a.run(t, "SELECT count(*) FROM pg.people WHERE "+query, "a\x00")
		assert.Equal(t, wanted, rows, query)
	}
}

func (a attached) everyType(t *testing.T) {
	rows, _ := a.run(t, "SELECT * FROM pg.kinds WHERE b")
	assert.Equal(t, `true -2 9007199254740993 12345678901234567.125 0.1 NaN é% \x00ff 1969-12-31 2020-01-31 12:00:00.5 2020-01-31 10:00:00+00 `+
		`1 mon -2 days +03:00:00 a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 ab 1.5 {"a": 1}`, rows)
	require.NoError(t, a.Exec(t.Context(), "CREATE TABLE copied AS SELECT * FROM pg.kinds"))
	kinds, _ := a.Catalog().Table("pg.kinds")
	for _, column := range kinds.Schema().Columns {
		if column.Type.IsIncomparable() {
			continue
		}
		result, err := a.Query(t.Context(), fmt.Sprintf("SELECT %s FROM copied WHERE b", column.Name))
		require.NoError(t, err)
		for row := range result.Rows() {
			for op, wanted := range map[string]string{"=": "1", "<": "0", ">=": "1", "IS DISTINCT FROM": "1"} {
				rows, _ := a.run(t, fmt.Sprintf("SELECT count(*) FROM pg.kinds WHERE %s %s '%s'", column.Name, op, row[0]))
				assert.Equal(t, wanted, rows, "%s %s", column.Name, op)
			}
		}
		rows, _ := a.run(t, fmt.Sprintf("/*+ LookupJoin(c k) */ SELECT count(k.j) FROM copied c LEFT JOIN pg.kinds k ON c.%[1]s = k.%[1]s", column.Name))
		assert.Equal(t, "1", rows, column.Name)
	}
}

func (a attached) limited(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	result, err := a.Query(ctx, "SELECT n FROM pg.endless LIMIT 2")
	require.NoError(t, cmp.Or(err, ctx.Err()))
	assert.Equal(t, "[[1] [2]]", fmt.Sprint(result.Values()))
	// The request that is given up must leave the transaction to the other.
	result, err = a.Query(ctx, "SELECT plain FROM (SELECT n::int FROM pg.endless LIMIT 2) e JOIN pg.people ON id = n ORDER BY 1")
	require.NoError(t, cmp.Or(err, ctx.Err()))
	assert.Equal(t, "[[B] [a]]", fmt.Sprint(result.Values()))
}

func (a attached) describedByHand(t *testing.T) {
	people, _ := a.Catalog().Table("pg.people")
	table := sqlsource.Table{
		Schema: catalog.Schema{Name: "by_hand", Columns: people.Schema().Columns[:3]}, Name: []string{"people"}, Dialect: sqlsource.Dialect{Numbered: "$"},
		Agreement: []sqlsource.Agreement{sqlsource.OnOrder, sqlsource.OnEquality, sqlsource.OnNulls}, Access: catalog.Access{Keys: [][]int{{0}}},
	}
	connector, err := sqlsource.New(a.remote, table)
	require.NoError(t, err)
	require.NoError(t, a.Attach(t.Context(), connector))
	rows, sent := a.run(t, "SELECT id FROM by_hand WHERE id IN (1, 2) AND plain <> 'a' AND plain < 'z' AND english = 'B'")
	assert.Equal(t, "2", rows)
	assert.Equal(t, `SELECT "id", "plain", "english" FROM "people" WHERE "id" IN ($1, $2) AND "plain" <> $3 [1 2 a]`, sent)

	mislabeled := sqlsource.Table{
		Schema: catalog.Schema{Name: "mislabeled", Columns: []catalog.Column{{Name: "y", Type: types.Text}}}, Name: []string{"kinds"},
		Agreement: []sqlsource.Agreement{sqlsource.OnNulls}, Access: catalog.Access{Scan: catalog.SourceScan},
	}
	connector, err = sqlsource.New(a.remote, mislabeled)
	require.NoError(t, err)
	require.NoError(t, a.Attach(t.Context(), connector))
	require.ErrorContains(t, a.Exec(t.Context(), "TABLE mislabeled"), "not valid UTF-8")

	table.Access.Keys = [][]int{{2}}
	_, err = sqlsource.New(a.remote, table)
	require.ErrorContains(t, err, `column "english" cannot be in a key`)
}

func command(t *testing.T, server *pgtest.Server) {
	run := func(attachment string) (int, string) {
		var out strings.Builder
		args := []string{"sql", "--attach", attachment, "--format=csv", "-c", "SELECT plain FROM crm.people WHERE id = 2"}
		return cli.Run(t.Context(), args, strings.NewReader(""), &out, &out), out.String()
	}
	status, out := run("crm=" + server.URL)
	assert.Equal(t, "plain\nB\n", out)
	assert.Zero(t, status)

	status, out = run("crm=" + strings.Replace(server.URL, "postgres@/postgres", "postgres:hunter2@/absent", 1))
	assert.Equal(t, 1, status)
	assert.Regexp(t, `cannot attach "crm".*"absent" does not exist`, out)
	assert.NotContains(t, out, "hunter2")

	_, out = run(server.URL)
	assert.Contains(t, out, "--attach takes NAME=postgres://")
}
