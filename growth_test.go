package riffle_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
)

// shape is a query that can be written at any size: before, n copies of a pattern, and after, in which %d is
// n. Closing follows that, n times. Its small size is a tenth of the one that it has to run quickly at.
type shape struct {
	name                                       string
	small                                      int
	before, pattern, separator, after, closing string
}

var shapes = []shape{
	{"in", 10_000, "SELECT count(*) FROM n WHERE x IN (", "#", ", ", ")", ""},
	{"or", 1000, "SELECT count(*) FROM n WHERE ", "x = #", " OR ", "", ""},
	{"values", 10_000, "VALUES ", "(#, 'a#')", ", ", "", ""},
	{"union", 100, "", "SELECT x + # FROM n WHERE x < #", " UNION ALL ", "", ""},
	{"union-distinct", 100, "", "SELECT x + # FROM n WHERE x < #", " UNION ", "", ""},
	{"union-constants", 100, "", "SELECT #, 'a#'", " UNION ALL ", "", ""},
	{"intersect", 20, "", "SELECT x FROM n WHERE x <> #", " INTERSECT ", "", ""},
	{"except", 20, "TABLE n EXCEPT ", "SELECT x FROM n WHERE x % 997 = #", " EXCEPT ", "", ""},
	{"with", 100, "WITH c0 AS (TABLE n), ", "c# AS (SELECT x + 1 AS x FROM c@ WHERE x > 0)", ", ", " SELECT sum(x) FROM c%d", ""},
	{"with-compute", 100, "WITH c0 AS (TABLE n), ", "c# AS (SELECT x + # AS x FROM c@)", ", ", " SELECT sum(x) FROM c%d", ""},
	{"with-add", 50, "WITH c0 AS (SELECT x, x AS v0 FROM n), ", "c# AS (SELECT *, v@ + 1 AS v# FROM c@)", ", ", " SELECT sum(v%d) FROM c%d", ""},
	{"with-case", 10, "WITH c0 AS (SELECT x, x AS v0 FROM n), ",
		"c# AS (SELECT *, CASE WHEN x = # THEN v@ + x WHEN v@ > 900 THEN v@ - 1 ELSE v@ END AS v# FROM c@)", ", ", " SELECT sum(v%d) FROM c%d WHERE v%d > 10", ""},
	{"with-group", 20, "WITH c0 AS (TABLE n), ", "c# AS (SELECT max(x) AS x FROM c@ GROUP BY x % (2000 - #))", ", ", " SELECT sum(x) FROM c%d", ""},
	{"with-join", 20, "WITH c0 AS (TABLE n), ", "c# AS (SELECT n.x FROM c@ JOIN n ON n.x = c@.x + 1)", ", ", " SELECT sum(x) FROM c%d", ""},
	{"with-window", 20, "WITH c0 AS (TABLE n), ", "c# AS (SELECT rank() OVER (ORDER BY x DESC) AS x FROM c@)", ", ", " SELECT sum(x) FROM c%d", ""},
	{"nested-scalars", 3, "SELECT sum(", "(SELECT max(t#.x) FROM n t# WHERE t#.x = t@.x AND t#.x <= ", "", "1000", ")"},
	{"nested-exists", 10, "SELECT count(*) FROM n t0 WHERE ", "EXISTS (SELECT FROM n t# WHERE t#.x = t@.x + 1 AND ", "", "true", ")"},
	{"scalars", 20, "SELECT ", "(SELECT max(x) FROM n m WHERE m.x = n.x + #)", ", ", " FROM n", ""},
	{"exists", 20, "SELECT count(*) FROM n WHERE ", "NOT EXISTS (SELECT FROM n m WHERE m.x = n.x * 7 + #)", " AND ", "", ""},
	{"case", 300, "SELECT sum(CASE ", "WHEN x = # THEN x + @", " ", " END) FROM n", ""},
	{"join", 49, "SELECT count(*) FROM n t0 ", "JOIN n t# ON t#.x = t@.x + 1", " ", "", ""},
	{"join-key", 49, "SELECT count(*) FROM n t0 ", "JOIN n t# ON t#.x = t0.x", " ", "", ""},
	{"join-using", 49, "SELECT count(*) FROM n t0 ", "JOIN n t# USING (x)", " ", "", ""},
	{"join-left", 49, "SELECT count(*) FROM n t0 ", "LEFT JOIN n t# ON t#.x = t0.x + #", " ", "", ""},
	{"columns", 200, "SELECT ", "c#", ", ", " FROM w", ""},
	{"columns-sum", 200, "SELECT ", "sum(c#)", ", ", " FROM w GROUP BY c1 / 10", ""},
	{"columns-where", 200, "SELECT count(*) FROM w WHERE ", "c# > 0", " AND ", "", ""},
	{"columns-order", 200, "SELECT c1 FROM w ORDER BY ", "c#", ", ", " LIMIT 2", ""},
	{"columns-distinct", 200, "SELECT DISTINCT ", "c#", ", ", " FROM w", ""},
	{"columns-join", 200, "SELECT count(*) FROM w JOIN w v USING (", "c#", ", ", ")", ""},
	{"columns-except", 200, "TABLE w EXCEPT SELECT ", "c#", ", ", " FROM w", ""},
}

func (s shape) at(tb testing.TB, n int) (db *riffle.DB, query string) {
	script := numbers(1000)
	if strings.HasPrefix(s.name, "columns") {
		script += wide(n)
	}
	query = s.before + list(s.pattern, s.separator, n) + strings.ReplaceAll(s.after, "%d", strconv.Itoa(n)) + strings.Repeat(s.closing, n)
	if s.name == "nested-scalars" {
		query += ") FROM n t0"
	}
	return open(tb, script+"SET threads = 1"), query
}

// doublingViews defines views that each join the one before to itself, so that the last reads 2^n tables.
func doublingViews(tb testing.TB, n int) (db *riffle.DB, query string) {
	views := list("CREATE VIEW v# AS SELECT a.x FROM v@ a JOIN v@ b ON a.x = b.x;", "", n)
	return open(tb, numbers(1000)+"SET threads = 1; CREATE VIEW v0 AS TABLE n;"+views), fmt.Sprint("SELECT sum(x) FROM v", n)
}

// BenchmarkGrowth runs each shape at one size and at ten times that.
func BenchmarkGrowth(b *testing.B) {
	run := func(name string, n int, at func(testing.TB, int) (*riffle.DB, string)) {
		b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
			db, query := at(b, n)
			for b.Loop() {
				require.NoError(b, db.Exec(b.Context(), query))
			}
		})
	}
	for _, s := range shapes {
		run(s.name, s.small, s.at)
		run(s.name, 10*s.small, s.at)
	}
	run("views", 9, doublingViews)
	run("views", 12, doublingViews)
}
