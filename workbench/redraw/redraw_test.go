package redraw_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/redraw"
)

func TestRedrawing(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `CREATE TABLE t AS SELECT i - 50 AS n, i % 30 AS m, (i * 0.25)::decimal(9, 2) AS price,
		date '2020-01-01' + i AS day, timestamp '2020-01-01 08:00' + i * interval '1 day' AS at, 'it''s ' || i % 40 AS word FROM generate_series(1, 400) g(i)`))
	redrawer, err := redraw.New(db)
	require.NoError(t, err)
	// Each template's check is a condition on its new constants.
	literal := regexp.MustCompile(`-?\d+(\.\d+)?|'([^']|'')*'`)
	for predicate, check := range map[string]string{
		"n BETWEEN -5 AND 15":                                "%[2]s - (%[1]s) = 20",
		"n >= 10 AND 10 + 11 >= n":                           "%s = %s AND %s = 11",
		"n = 7 OR m = 7 OR m = 8":                            "%[1]s = %[2]s AND %[3]s = %[2]s + 1 AND %[3]s < 30",
		"price > 1.50 AND price < 3":                         "%[2]s - %[1]s = 1.5",
		"day >= date '2020-2-01' AND day < '2020-02-11'":     "date %[2]s - date %[1]s = 10",
		"at > '2020-03-01 12:30:00'":                         "(timestamp %s)::time = '12:30'",
		"word IN ('it''s 1', 'it''s 2') OR word = 'it''s 1'": "%[1]s = %[3]s AND %[1]s <> %[2]s",
		"word LIKE '%s 12'":                                  "%[1]s LIKE '\\%%____'",
		"renamed = 3":                                        "%s < 30",
	} {
		const query = "SELECT * FROM (SELECT *, m AS renamed FROM t) u WHERE "
		for seed := range uint64(10) {
			redrawn, err := redrawer.Script(t.Context(), query+predicate, seed)
			require.NoError(t, err)
			require.NotEqual(t, query+predicate, redrawn)
			again, err := redrawer.Script(t.Context(), query+predicate, seed)
			require.NoError(t, err)
			assert.Equal(t, redrawn, again)

			var constants []any
			for _, constant := range literal.FindAllString(redrawn, -1) {
				constants = append(constants, constant)
			}
			result, err := db.Query(t.Context(), "SELECT "+fmt.Sprintf(check, constants...)+" AND EXISTS ("+redrawn+")")
			require.NoError(t, err, redrawn)
			assert.True(t, result.Values()[0][0].Bool(), redrawn)
		}
	}

	const untouched = "SELECT n + 1 FROM t WHERE n * 2 > 3 AND n > m - 4 ORDER BY 1 LIMIT 5"
	redrawn, err := redrawer.Script(t.Context(), untouched, 1)
	require.NoError(t, err)
	assert.Equal(t, untouched, redrawn)
}
