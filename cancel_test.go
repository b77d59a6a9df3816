package riffle_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stopsSoon fails if a statement outlasts its deadline by seconds. It does not time the statement.
func stopsSoon(t *testing.T, db *riffle.DB, statement string) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- db.Exec(ctx, statement) }()
	select {
	case err := <-done:
		assertState(t, err, types.QueryCanceled, "canceled")
	case <-time.After(10 * time.Second):
		require.FailNow(t, "still running", statement)
	}
}

func TestCancellationStopsOneLongLike(t *testing.T) {
	const text, pattern = "repeat('a', 2000000)", "'%' || repeat('a_', 50000) || 'b'"
	db := open(t, "CREATE TABLE t AS SELECT "+text+" || i AS s, "+pattern+" AS p FROM generate_series(1, 2) g(i)")
	for _, test := range []string{"s LIKE " + pattern, "s LIKE p", text + " LIKE " + pattern, "s NOT ILIKE p"} {
		stopsSoon(t, db, "SELECT count(*) FROM t WHERE "+test)
		stopsSoon(t, db, "SELECT "+test+" FROM t")
	}
}

func TestCancellationStopsACopyThatWaitsForAPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe.csv")
	if exec.Command("mkfifo", pipe).Run() != nil {
		t.Skip("there are no named pipes here")
	}
	db := open(t, numbers(100_000), riffle.WithFileAccess(filepath.Dir(pipe)))
	stopsSoon(t, db, "COPY n FROM '"+pipe+"'")

	// With both ends open, and neither used, it is the reading and the writing that wait.
	ends, err := os.OpenFile(pipe, os.O_RDWR, 0)
	require.NoError(t, err)
	defer func() { assert.NoError(t, ends.Close()) }()
	stopsSoon(t, db, "COPY n FROM '"+pipe+"'")
	stopsSoon(t, db, "COPY n TO '"+pipe+"'")
}

func TestALimitEndsAnEnormousSeries(t *testing.T) {
	db := open(t, "")
	for query, want := range map[string]string{
		"SELECT * FROM generate_series(1, 100000000000000) LIMIT 3":                                    "[[1] [2] [3]]",
		"SELECT i FROM generate_series(100000000000000, 0, -7) g(i) WHERE i % 10 = 3 LIMIT 2 OFFSET 1": "[[99999999999923] [99999999999853]]",
		"SELECT i FROM (SELECT * FROM generate_series(5, 100000000000000) g(i)) s ORDER BY i LIMIT 1":  "[[5]]",
	} {
		result, err := db.Query(t.Context(), query)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(result.Values()), query)
	}
}
