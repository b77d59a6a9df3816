package riffle_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/sqldriver"
)

// The rows fill more than a batch, outgrow the codes of one column, and come between others that fail halfway.
func TestAppendedRowsComeBackThroughTheDriver(t *testing.T) {
	db := open(t, "CREATE TABLE t (few text, many text, f double precision, at timestamp, day date, price decimal(9, 1), n int)")
	appender, err := db.Appender("t")
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(3, 3))
	var want [][]any
	for i := range 70_000 {
		day := time.Unix(int64(i)*86400, 0).UTC()
		row := []any{fmt.Sprint("a", i%30, "z"), fmt.Sprint(i / 3), float64(i) / 4, day.Add(time.Second), day, fmt.Sprint(i, ".5"), int64(-i)}
		if random.IntN(50) == 0 {
			require.Error(t, appender.Append("left", "over", 1.0, day, day, nil, "no number"))
		}
		if random.IntN(5) == 0 {
			row[random.IntN(len(row))] = nil
		}
		require.NoError(t, appender.Append(row...))
		want = append(want, row)
		if i == 10 {
			require.NoError(t, appender.Flush(t.Context()))
		}
	}
	require.NoError(t, appender.Flush(t.Context()))

	pool := sqldriver.OpenDB(db)
	t.Cleanup(func() { assert.NoError(t, pool.Close()) })
	rows, err := pool.QueryContext(t.Context(), "TABLE t")
	require.NoError(t, err)
	defer func() { assert.NoError(t, rows.Close()) }()
	var got [][]any
	for rows.Next() {
		row := make([]any, 7)
		require.NoError(t, rows.Scan(&row[0], &row[1], &row[2], &row[3], &row[4], &row[5], &row[6]))
		got = append(got, row)
	}
	require.NoError(t, rows.Err())
	require.Len(t, got, len(want))
	for i := range want {
		require.True(t, slices.Equal(want[i], got[i]), "row %d: %v is not %v", i, got[i], want[i])
	}
}

func TestCursorsAndTheDriverPrintAHostsValues(t *testing.T) {
	const query = "SELECT ip FROM people WHERE id = 1"
	db := openWithHostTypes(t)
	var streamed, driven string
	cursor, err := db.Stream(t.Context(), query)
	require.NoError(t, err)
	defer cursor.Close()
	require.True(t, cursor.Next())
	pool := sqldriver.OpenDB(db)
	require.NoError(t, errors.Join(cursor.Scan(&streamed), pool.QueryRowContext(t.Context(), query).Scan(&driven), pool.Close()))
	assert.Equal(t, []string{"192.0.2.10", "192.0.2.10"}, []string{streamed, driven})
}
