package sql_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func nest(open, inner, closing string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}

// series joins n copies of a format, in which %[2]d counts from 1 and %[3]d from 0.
func series(format, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format+"%.0[1]s", "", i+1, i)
	}
	return strings.Join(parts, separator)
}

func TestPastALimit(t *testing.T) {
	db := newDatabase(t, "CREATE TABLE t (a int); CREATE VIEW v0 AS SELECT 1 AS a;"+
		series("CREATE VIEW v%[2]d AS SELECT x.a FROM v%[3]d x, v%[3]d y", ";", 13))
	for name, c := range map[string]struct{ text, limit string }{
		"parentheses":     {"SELECT " + nest("(", "1", ")", 200_000), "levels of nesting"},
		"sum":             {"SELECT a" + strings.Repeat(" + a", 200_000) + " FROM t", "levels of nesting"},
		"signs":           {"SELECT " + strings.Repeat("- ", 200_000) + "1", "levels of nesting"},
		"casts":           {"SELECT 1" + strings.Repeat("::int", 200_000), "levels of nesting"},
		"joins":           {"SELECT 1 FROM t" + strings.Repeat(" CROSS JOIN t", 20_000), "levels of nesting"},
		"nested joins":    {"SELECT 1 FROM " + nest("(", "t", ")", 200_000), "levels of nesting"},
		"set operations":  {"SELECT 1" + strings.Repeat(" UNION SELECT 1 EXCEPT SELECT 1", 10_000), "levels of nesting"},
		"row order":       {"SELECT (" + series("%[2]d", ",", 3000) + ") < (" + series("%[2]d", ",", 3000) + ")", "levels of nesting"},
		"derived tables":  {nest("SELECT * FROM (", "SELECT 1", ") s", 20_000), "nested queries"},
		"subqueries":      {nest("SELECT (", "SELECT 1", ")", 20_000), "nested queries"},
		"tables":          {"SELECT 1 FROM " + series("t t%[2]d", ",", 501), "tables in one FROM"},
		"many subqueries": {"SELECT " + series("(SELECT %[2]d)", ",", 501), "subqueries in one SELECT"},
		"WITH":            {"WITH c0 AS (SELECT 1 AS a), " + series("c%[2]d AS (SELECT x.a FROM c%[3]d x, c%[3]d y)", ",", 40) + " TABLE c40", "written out"},
		"views":           {"SELECT 1 FROM " + series("v13 x%[2]d", ",", 400), "written out"},
		"NULLIF":          {"SELECT " + nest("nullif(", "a", ", 1)", 60) + " FROM t", "more than once"},
		"CUBE":            {"SELECT 1 FROM t GROUP BY CUBE (" + series("a + %[2]d", ",", 40) + ")", "grouping sets"},
		"columns":         {"SELECT " + series("%[2]d", ",", 10_001), "columns"},
		"text":            {"SELECT '" + strings.Repeat("x", 32<<20) + "'", "bytes of text"},
	} {
		_, err := sql.BindQuery(c.text, db.store.Snapshot())
		typed, ok := errors.AsType[*types.Error](err)
		require.True(t, ok, name)
		assert.Equal(t, types.LimitExceeded, typed.State, name)
		assert.Contains(t, typed.Message, c.limit, name)
		assert.Less(t, len(typed.Error()), 500, name)
	}
}

func planDepth(node *operators.Node) int {
	depth := 0
	for _, input := range node.Inputs {
		depth = max(depth, planDepth(input))
	}
	return depth + 1
}

// longQueries gives queries whose size is in proportion to n, and the schema that they need.
func longQueries(n int) (schema string, queries map[string]string) {
	wide := n / 50
	return "CREATE TABLE t (a int); CREATE TABLE wide (" + series("c%[2]d int", ",", wide) + ")", map[string]string{
		"IN":        "SELECT a FROM t WHERE a IN (" + series("%[2]d", ",", n) + ")",
		"OR":        "SELECT a FROM t WHERE " + series("a = %[2]d", " OR ", n),
		"AND":       "SELECT a FROM t WHERE " + series("a <> %[2]d", " AND ", n),
		"CASE":      "SELECT CASE a " + series("WHEN %[2]d THEN %[3]d", " ", n) + " END FROM t",
		"VALUES":    "VALUES " + series("(%[2]d)", ",", n),
		"UNION ALL": series("SELECT a + %[2]d FROM t", " UNION ALL ", n/100),
		"columns":   "SELECT " + series("c%[2]d + 1", ",", wide) + ", * FROM wide",
	}
}

func TestLongListsStayFlat(t *testing.T) {
	schema, queries := longQueries(20_000)
	db := newDatabase(t, schema)
	for name, text := range queries {
		bound, err := db.bind(text)
		require.NoError(t, err, name)
		assert.LessOrEqual(t, planDepth(queryOf(bound).Plan.Root), 4, name)
	}
}

func BenchmarkLongLists(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		schema, queries := longQueries(n)
		snapshot := newDatabase(b, schema).store.Snapshot()
		for _, name := range slices.Sorted(maps.Keys(queries)) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					_, err := sql.BindQuery(queries[name], snapshot)
					require.NoError(b, err)
				}
			})
		}
	}
}
