package equiv_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/workbench/equiv"
)

const schema = `
CREATE TABLE teams (id int PRIMARY KEY, name varchar(12) NOT NULL UNIQUE, grade char(2), lead int);
CREATE TABLE people (id int PRIMARY KEY, team int NOT NULL REFERENCES teams, boss int REFERENCES people,
    name text, pay decimal(8, 2), born date, score float, share numeric);
ALTER TABLE teams ADD FOREIGN KEY (lead) REFERENCES people;
CREATE TABLE events (who int, "when" timestamp(0), kind text, token uuid UNIQUE, ok boolean, took interval);
CREATE TABLE slots (x int, y int, PRIMARY KEY (x, y));
CREATE TABLE bookings (a int NOT NULL, b int NOT NULL, FOREIGN KEY (b, a) REFERENCES slots (y, x));
CREATE VIEW rich AS SELECT * FROM people WHERE pay > 5000;`

func open(t *testing.T, script string) *riffle.DB {
	db, err := riffle.Open()
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, db.Exec(t.Context(), script), script)
	return db
}

func check(t *testing.T, a, b string, options equiv.Options) (equiv.Result, error) {
	tables, err := equiv.ParseSchema(schema, open(t, "").Catalog().Functions())
	require.NoError(t, err)
	return equiv.Check(t.Context(), tables, equiv.Query{Name: "a.sql", SQL: a}, equiv.Query{Name: "b.sql", SQL: b}, options)
}

// requireShown loads a counterexample, which checks its constraints, and has the engine give its results.
func requireShown(t *testing.T, example *equiv.Counterexample, queries ...string) {
	db := open(t, example.Setup)
	for i, query := range queries {
		result, err := db.Query(t.Context(), query)
		require.NoError(t, err, example.Script)
		require.Len(t, result.Values(), len(example.Rows[i]), example.Script)
		if !strings.Contains(example.Script, "SQL leaves open") {
			require.NoError(t, reference.Compare(example.Rows[i], result.Values()), example.Script)
		}
	}
}

func TestDifferencesAreFound(t *testing.T) {
	// In each, the two texts take the place of @.
	for _, c := range [][3]string{
		{"SELECT id FROM people WHERE pay @ 1234.56", "<", "<="},
		{"SELECT id FROM rich WHERE born @ date '1990-03-01' + interval '1 month'", ">", ">="},
		{"SELECT id FROM people WHERE name LIKE '%one%' AND name LIKE @", "'%two'", "'%two%'"},
		{"SELECT id FROM people WHERE name ~ '^[x-z]{3}-[0-9]+$' AND pay > @", "1", "2"},
		{"SELECT id FROM people WHERE extract(year FROM born) = 1984 AND length(name) > @", "30", "31"},
		{"SELECT id FROM people WHERE substring(name, 3, 2) = 'qq' AND pay * 3 + 7 > @", "1000", "1001"},
		{"SELECT t.id FROM teams t @ JOIN people p ON p.team = t.id WHERE t.grade = 'AB'", "", "LEFT"},
		{"SELECT team FROM people GROUP BY team HAVING count(*) > @", "20", "21"},
		{"SELECT team FROM people GROUP BY team HAVING sum(pay) @ 70000 AND count(DISTINCT name) > 2", ">", ">="},
		{"SELECT t.name, count(*) FROM teams t, people p WHERE p.team = t.id GROUP BY 1 ORDER BY 1 LIMIT @", "50", "51"},
		{"SELECT id FROM (SELECT id, rank() OVER (PARTITION BY team ORDER BY pay) r FROM people) p WHERE r <= @", "10", "11"},
		{"SELECT id FROM people ORDER BY pay @", "", "DESC"},
		{"SELECT id FROM teams WHERE @", "id NOT IN (SELECT who FROM events)", "NOT EXISTS (SELECT FROM events WHERE who = id)"},
		{"SELECT count(@ kind) FROM events, people WHERE who = id AND ok AND token IS NOT NULL", "", "DISTINCT"},
		{`SELECT who FROM events WHERE "when" + took @ timestamp '2001-02-03 04:05:06'`, "<", "<="},
		{`SELECT who FROM events WHERE "when" > now() - interval '@ days'`, "7", "8"},
		{"SELECT p.id FROM people p JOIN people b ON p.boss = b.id JOIN teams t ON t.lead = b.id WHERE p.pay > b.pay @", "", "AND p.team = t.id"},
		{"SELECT string_agg(name, @ ORDER BY id) FROM people", "','", "';'"},
		{"SELECT @ a, b FROM bookings -- a comment", "", "DISTINCT"},
		{"SELECT id FROM teams LIMIT @", "10", "20"},
		{"SELECT @", "1", "2"},
		{"SELECT id @ FROM teams", "", ", name"},
	} {
		a, b := strings.Replace(c[0], "@", c[1], 1), strings.Replace(c[0], "@", c[2], 1)
		t.Run(a, func(t *testing.T) {
			result, err := check(t, a, b, equiv.Options{})
			require.NoError(t, err)
			require.NotNil(t, result.Counterexample, "%s", result)
			requireShown(t, result.Counterexample, a, b)
			open(t, result.Counterexample.Script)
		})
	}
}

func TestEquivalentQueriesAreNotAccused(t *testing.T) {
	for name, c := range map[string][2]string{
		"a foreign key":       {"SELECT p.id FROM people p JOIN teams t ON p.team = t.id", "SELECT id FROM people"},
		"a cycle of them":     {"SELECT t.id FROM teams t JOIN people p ON t.lead = p.id", "SELECT id FROM teams WHERE lead IS NOT NULL"},
		"one in other order":  {"SELECT a FROM bookings, slots WHERE a = x AND b = y", "SELECT a FROM bookings"},
		"a unique column":     {"SELECT DISTINCT name FROM teams", "SELECT name FROM teams"},
		"a length":            {"SELECT id FROM teams WHERE length(name) <= 12", "SELECT id FROM teams"},
		"a scale":             {"SELECT id FROM people WHERE pay > 1.001", "SELECT id FROM people WHERE pay >= 1.01"},
		"ties under a limit":  {"SELECT id FROM people ORDER BY team LIMIT 1", "SELECT id FROM (SELECT * FROM people ORDER BY id DESC) p ORDER BY team LIMIT 1"},
		"ties in the order":   {"SELECT id FROM people ORDER BY team", "SELECT id FROM people ORDER BY team, id DESC"},
		"ties in a window":    {"SELECT id, row_number() OVER (ORDER BY team) FROM people", "SELECT id, row_number() OVER (ORDER BY team, id DESC) FROM people"},
		"no order":            {"SELECT x FROM slots UNION ALL SELECT y FROM slots", "SELECT y FROM slots UNION ALL SELECT x FROM slots"},
		"string_agg":          {"SELECT string_agg(name, ',') FROM people", "SELECT string_agg(name, ',' ORDER BY id DESC) FROM people"},
		"any_value":           {"SELECT any_value(id) FROM people", "SELECT max(id) FROM people"},
		"float results":       {"SELECT score * 0.1 * 3 FROM people", "SELECT score * 0.3 FROM people"},
		"float comparisons":   {"SELECT id FROM people WHERE score * 0.1 * 3 > 0.9", "SELECT id FROM people WHERE score * 0.3 > 0.9"},
		"floats made whole":   {"SELECT floor(score / 49 * 49) FROM people", "SELECT floor(score) FROM people"},
		"rounded quotients":   {"SELECT share / 3 * 3 FROM people", "SELECT share FROM people"},
		"random":              {"SELECT id FROM people WHERE random() < 0.5", "SELECT id FROM people WHERE 0.5 > random()"},
		"the clock":           {"SELECT now(), id FROM people", "SELECT current_timestamp, id FROM people"},
		"an error on one":     {"SELECT id FROM (SELECT id, 1 / pay FROM people) p", "SELECT id FROM people"},
		"endless recursion":   {"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT 1 FROM r WHERE n < 0", "SELECT 1 WHERE false"},
		"numbers of any type": {"SELECT id FROM people", "SELECT id::decimal(12, 2) FROM people"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := check(t, c[0], c[1], equiv.Options{Effort: 2000})
			require.NoError(t, err)
			assert.Contains(t, result.String(), "not a proof")
		})
	}
}

func TestACounterexampleIsShrunk(t *testing.T) {
	result, err := check(t, "SELECT x FROM slots WHERE y > 41", "SELECT x FROM slots WHERE y > 42;\n", equiv.Options{})
	require.NoError(t, err)
	assert.Equal(t, `-- On this database, a.sql and b.sql give different rows.
CREATE TABLE slots (x integer NOT NULL, y integer NOT NULL, PRIMARY KEY (x, y));
INSERT INTO slots VALUES (0, 42);

SELECT x FROM slots WHERE y > 41;
-- a.sql gives 1 row:
--   (0)

SELECT x FROM slots WHERE y > 42;
-- b.sql gives no rows.
`, result.String())
}

func TestAWeakSearchSaysSo(t *testing.T) {
	for query, want := range map[string]string{"SELECT random()": "Nothing was compared", "SELECT id FROM teams WHERE id < id": "Neither query gave a row"} {
		result, err := check(t, query, query, equiv.Options{Effort: 100})
		require.NoError(t, err)
		assert.Contains(t, result.String(), want)
	}
}

func TestASeedGivesOneResult(t *testing.T) {
	const query = "SELECT team, sum(pay) FROM people, teams WHERE team = teams.id GROUP BY team ORDER BY 2 LIMIT 3"
	first, err := check(t, query, query, equiv.Options{Effort: 500, Seed: 7})
	require.NoError(t, err)
	second, err := check(t, query, query, equiv.Options{Effort: 500, Seed: 7})
	require.NoError(t, err)
	assert.Equal(t, first, second)
}

func TestErrors(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT\n  nope FROM teams": `(?s)^b\.sql: .*nope.*line 2`,
		"DROP TABLE teams":          `^b\.sql: the statement is not a query`,
		"SELECT $1::int":            `^b\.sql: the query has parameters`,
		"SELECT 1; SELECT 2":        `^b\.sql: `,
		"":                          `^b\.sql: `,
	} {
		_, err := check(t, "SELECT 1", query, equiv.Options{})
		assert.Regexp(t, want, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := equiv.Check(ctx, open(t, "").Catalog(), equiv.Query{SQL: "SELECT 1"}, equiv.Query{SQL: "SELECT 1"}, equiv.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}
