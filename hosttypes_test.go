package riffle_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/fixture/memsource"
)

func openWithHostTypes(t *testing.T) *riffle.DB {
	caseless := types.Collation{Name: "caseless", Key: strings.ToLower, Like: func(text, pattern string) bool {
		return strings.HasPrefix(strings.ToLower(text), strings.ToLower(strings.TrimSuffix(pattern, "%")))
	}}
	address := &types.Opaque{
		Name: "address",
		Parse: func(text string) (string, error) {
			parsed, err := netip.ParseAddr(text)
			return string(parsed.AsSlice()), err
		},
		Format: func(value string) string {
			parsed, _ := netip.AddrFromSlice([]byte(value))
			return parsed.String()
		},
	}
	db, err := riffle.Open(riffle.WithPack(riffle.Pack{Types: []types.Type{caseless.Type(), {Kind: types.KindOpaque, Opaque: address}}}))
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE people (id int, name caseless PRIMARY KEY, ip address);
		CREATE TABLE posts (id int, author caseless REFERENCES people, plain text);
		CREATE INDEX ON posts (author);
		INSERT INTO people VALUES (1, 'Ann', '192.0.2.10'), (2, 'bob', '192.0.2.9'), (3, 'Cy', NULL);
		INSERT INTO posts VALUES (1, 'ann', 'ANN'), (2, 'ANN', 'x'), (3, 'Bob', 'bob'), (4, NULL, 'cy'), (5, 'ann', 'y')`))
	stored, _ := db.Catalog().Table("posts")
	byAuthor := &catalog.Index{Name: "by_author", Clustered: true, Columns: []catalog.IndexColumn{{Column: 1}, {Column: 0}}}
	require.NoError(t, db.Attach(t.Context(), memsource.NewRanged("indexed", stored.(engine.Table), nil, byAuthor)))
	return db
}

func TestHostTypesMeanWhatTheHostSays(t *testing.T) {
	db := openWithHostTypes(t)
	for query, want := range map[string]string{
		"SELECT name FROM people WHERE name = 'ANN'":                                                                                           "Ann",
		"SELECT name FROM people WHERE name = 'ANN' AND name = 'ann'":                                                                          "Ann",
		"SELECT id FROM posts WHERE author IN ('aNN', 'zed') ORDER BY 1":                                                                       "1|2|5",
		"SELECT id FROM indexed WHERE author IN ('aNN', 'ann', 'BOB') ORDER BY author, id DESC":                                                "5|2|1|3",
		"SELECT id FROM indexed WHERE author > 'ANN'":                                                                                          "3",
		"SELECT name FROM people ORDER BY name":                                                                                                "Ann|bob|Cy",
		"SELECT max(name), min(name) FROM people":                                                                                              "Cy Ann",
		"SELECT count(*), count(DISTINCT author) FROM posts":                                                                                   "5 2",
		"SELECT lower(author), count(*) FROM posts GROUP BY author ORDER BY 2, 1":                                                              "bob 1|NULL 1|ann 3",
		"SELECT id, rank() OVER (PARTITION BY author ORDER BY id) FROM posts ORDER BY 1":                                                       "1 1|2 2|3 1|4 1|5 3",
		"SELECT p.name, q.author FROM people p JOIN posts q ON p.name = q.author ORDER BY q.id":                                                "Ann ann|Ann ANN|bob Bob|Ann ann",
		"SELECT p.name, q.id FROM people p JOIN indexed q ON p.name = q.author ORDER BY q.id":                                                  "Ann 1|Ann 2|bob 3|Ann 5",
		"SELECT p.name FROM people p JOIN posts q ON p.name = q.author ORDER BY q.id":                                                          "Ann|Ann|bob|Ann",
		"SELECT p.name FROM people p JOIN posts q ON p.name = q.plain ORDER BY q.id":                                                           "Ann|bob|Cy",
		"SELECT q.id FROM people p JOIN posts q ON p.name = q.author WHERE p.name::text = 'Ann' ORDER BY 1":                                    "1|2|5",
		"SELECT p.name, count(*) FROM posts q JOIN people p ON p.name = q.author GROUP BY 1 ORDER BY 1":                                        "Ann 3|bob 1",
		"SELECT name FROM people WHERE name NOT IN (SELECT author FROM posts WHERE id < 4)":                                                    "Cy",
		"SELECT id, (SELECT max(q.author::text || p.id) FROM people p) FROM posts q WHERE id < 3 ORDER BY 1":                                   "1 ann3|2 ANN3",
		"SELECT author::text FROM posts WHERE author = 'ann' ORDER BY author::text, id":                                                        "ANN|ann|ann",
		"SELECT count(*) FROM (SELECT author::text FROM posts WHERE author = 'ann' GROUP BY 1) t":                                              "2",
		"SELECT count(*) FROM posts WHERE author::text = 'ann'":                                                                                "2",
		"SELECT count(*) FROM posts WHERE author || 'x' = 'ANNX' AND author LIKE 'A%'":                                                         "3",
		"SELECT count(*) FROM (SELECT author FROM posts UNION SELECT name FROM people) t":                                                      "4",
		"SELECT r FROM (SELECT author, rank() OVER (PARTITION BY author ORDER BY id) AS r FROM posts) t WHERE author::text = 'ann' ORDER BY 1": "1|3",
		"SELECT count(DISTINCT author::text) FROM (SELECT DISTINCT author FROM posts) t":                                                       "2",
		"SELECT ip FROM people WHERE ip > '192.0.2.9'":                                                                                         "192.0.2.10",
		"SELECT ip::text FROM people WHERE ip = CAST('192.0.2.' || id + 7 AS address)":                                                         "192.0.2.9",
	} {
		for seed := range uint64(12) {
			require.NoError(t, db.Exec(t.Context(), "SET random_plan = "+types.NewInt(int64(seed)).String()))
			assert.Equal(t, want, printed(t, db, query), "%s, plan %d", query, seed)
		}
		c := &fixture.Case{DB: db, Query: query}
		expected, err := c.Expect(t.Context())
		require.NoError(t, err, query)
		_, err = c.Check(t.Context(), optimizer.Settings{}, expected)
		assert.NoError(t, err)
	}
	assert.Equal(t, "bob", printed(t, db, "SELECT name FROM people WHERE ip = CAST($1 AS address) AND name = $2", "192.0.2.9", "BOB"))
	assert.Contains(t, printed(t, db, "EXPLAIN SELECT id FROM people WHERE ip = '192.0.2.9'"), "ip = '192.0.2.9'")
}

func TestHostTypesRefuseWhatTheyCannotMean(t *testing.T) {
	db := openWithHostTypes(t)
	for statement, message := range map[string]string{
		"INSERT INTO people VALUES (4, 'BOB', NULL)": "duplicate",
		"SELECT * FROM people WHERE ip = '192.0.2'":  `invalid input syntax for type address: "192.0.2"`,
		"SELECT plain::address FROM posts":           "invalid input syntax for type address",
		"SELECT strpos(name, 'a') FROM people":       "strpos(caseless",
		"SELECT * FROM people WHERE name ~ 'a'":      "caseless",
		"SELECT * FROM people WHERE ip = name":       "address = caseless",
	} {
		require.ErrorContains(t, db.Exec(t.Context(), statement), message, statement)
	}
	_, err := riffle.Open(riffle.WithPack(riffle.Pack{Types: []types.Type{types.Text}}))
	require.ErrorContains(t, err, "opaque or collated")
}

// printed returns a query's rows with bars between them.
func printed(t *testing.T, db *riffle.DB, query string, args ...any) string {
	result, err := db.Query(t.Context(), query, args...)
	require.NoError(t, err, query)
	var rows []string
	for row := range result.Rows() {
		var values []string
		for _, value := range row {
			values = append(values, value.String())
		}
		rows = append(rows, strings.Join(values, " "))
	}
	return strings.Join(rows, "|")
}
