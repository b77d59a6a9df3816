package sqldriver_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/sqldriver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, name string) *sql.DB {
	db, err := sql.Open("riffle", name)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func TestEveryTypeGoesInAndComesBack(t *testing.T) {
	db := open(t, "")
	_, err := db.Exec("CREATE TABLE t (a bool, b smallint, c decimal(22,2), d float8, e text, f bytea, g date, h timestamp, i interval)")
	require.NoError(t, err)
	insert, err := db.Prepare("INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
	require.NoError(t, err)
	day, moment := time.Date(1960, 2, 29, 0, 0, 0, 0, time.UTC), time.Date(2024, 1, 31, 12, 0, 0, 5000, time.UTC)
	result, err := insert.Exec(true, int8(-3), uint64(math.MaxUint64), 0.1, sql.NullString{String: "é", Valid: true}, []byte{}, day, &moment, 90*time.Minute)
	require.NoError(t, err)
	count, err := result.RowsAffected()
	require.NoError(t, err)
	assert.EqualValues(t, 1, count)
	_, err = insert.Exec(nil, (*int)(nil), nil, nil, sql.NullString{}, []byte(nil), nil, nil, nil)
	require.NoError(t, err)

	rows, err := db.Query("TABLE t")
	require.NoError(t, err)
	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	want := []any{true, int64(-3), "18446744073709551615.00", 0.1, "é", []byte{}, day, moment, "01:30:00"}
	got, targets, names := make([]any, len(want)), []any{}, []string{}
	for i, column := range columns {
		targets, names = append(targets, &got[i]), append(names, column.DatabaseTypeName())
		assert.Equal(t, reflect.TypeOf(want[i]), column.ScanType())
	}
	assert.Equal(t, "[BOOLEAN SMALLINT DECIMAL DOUBLE PRECISION TEXT BYTEA DATE TIMESTAMP INTERVAL]", fmt.Sprint(names))
	assert.Equal(t, "22 2 true\n", fmt.Sprintln(columns[2].DecimalSize()))
	for _, row := range [][]any{want, make([]any, len(want))} {
		require.True(t, rows.Next())
		require.NoError(t, rows.Scan(targets...))
		assert.Equal(t, row, got)
	}
	assert.False(t, rows.Next())
	assert.NoError(t, rows.Err())
}

func TestConnectionsShareTablesAndNotSettings(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t.csv"), []byte("x\n1\n2\n"), 0o600))
	db := open(t, dir+"?threads=3&file_access=off")
	first, err := db.Conn(t.Context())
	require.NoError(t, err)
	_, err = first.ExecContext(t.Context(), "SET threads = 1; INSERT INTO t VALUES (4)")
	require.NoError(t, err)
	var sum, threads int
	require.NoError(t, db.QueryRow("SELECT sum(x) FROM t").Scan(&sum))
	require.NoError(t, db.QueryRow("SHOW threads").Scan(&threads))
	assert.Equal(t, []int{7, 3}, []int{sum, threads})
	require.NoError(t, first.Close())
	_, err = db.Exec(fmt.Sprintf("COPY t FROM '%s/t.csv'", dir))
	assert.ErrorContains(t, err, "not permitted")
	assert.ErrorContains(t, open(t, "").QueryRow("TABLE t").Err(), "does not exist")
}

func TestErrors(t *testing.T) {
	_, err := sql.Open("riffle", "?thread=2")
	assert.ErrorContains(t, err, `did you mean "threads"`)
	assert.ErrorContains(t, open(t, filepath.Join(t.TempDir(), "absent")).Ping(), "absent")

	db := open(t, "")
	var typed *riffle.Error
	require.ErrorAs(t, db.QueryRow("SELECT\n nothing").Err(), &typed)
	assert.Equal(t, []any{"42703", 2, 2}, []any{typed.SQLState(), typed.Line, typed.Column})
	assert.ErrorIs(t, db.QueryRow("SELECT 1 WHERE false").Scan(new(int)), sql.ErrNoRows)
	assert.ErrorContains(t, db.QueryRow("SELECT $1", sql.Named("a", 1)).Err(), "named parameter")
	assert.ErrorContains(t, db.QueryRow("SELECT 1 WHERE 1 = ?", 1).Err(), "$1")
	assert.ErrorContains(t, db.QueryRow("SELECT $1, $2", 1).Err(), "2 parameters")
	_, err = db.Begin()
	assert.ErrorContains(t, err, "transactions that can write are not supported")
}

func TestContexts(t *testing.T) {
	native, err := riffle.Open()
	require.NoError(t, err)
	db := sqldriver.OpenDB(native)
	_, err = db.Exec("CREATE TABLE n AS SELECT * FROM generate_series(1, 20000) g(x)")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	rows, err := db.QueryContext(ctx, "SELECT a.x FROM n a, n b, n c")
	require.NoError(t, err)
	for cancel(); rows.Next(); {
	}
	assert.ErrorIs(t, rows.Err(), context.Canceled)

	ctx, cancel = context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, db.QueryRowContext(ctx, "SELECT sum(a.x * random() + b.x + c.x) FROM n a, n b, n c").Err(), context.DeadlineExceeded)
	// The rest of an endless result is not waited for.
	assert.NoError(t, db.QueryRow("SELECT a.x FROM n a, n b, n c").Scan(new(int)))
	require.NoError(t, db.Close())
	assert.NoError(t, native.Exec(t.Context(), "DROP TABLE n"))
}

func TestAnotherDatabasesBadConnectionRepeatsNothing(t *testing.T) {
	native, err := riffle.Open(riffle.WithGoFunction("remote", func(int) (int, error) { return 0, driver.ErrBadConn }))
	require.NoError(t, err)
	db := sqldriver.OpenDB(native)
	defer func() { assert.NoError(t, db.Close()) }()
	require.NoError(t, native.Exec(t.Context(), "CREATE TABLE t (x int)"))
	_, script := db.Exec("INSERT INTO t VALUES (1); SELECT remote(x) FROM t")
	_, withArgument := db.Exec("SELECT remote(x + $1) FROM t", 1)
	for _, err := range []error{script, withArgument, db.QueryRow("SELECT remote(x) FROM t").Err()} {
		assert.ErrorContains(t, err, "bad connection")
		assert.NotErrorIs(t, err, driver.ErrBadConn)
	}
	var rows int
	require.NoError(t, db.QueryRow("SELECT count(*) FROM t").Scan(&rows))
	assert.Equal(t, 1, rows)
}

func TestWhatTheNameSetsOutlastsReset(t *testing.T) {
	dir := t.TempDir()
	db, err := sql.Open("riffle", "?memory_limit=64MB&file_access="+url.QueryEscape(dir))
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Close()) }()
	db.SetMaxOpenConns(1)
	for _, reset := range []string{"RESET ALL", "RESET memory_limit"} {
		_, err := db.Exec("SET memory_limit = '1GB'; " + reset)
		require.NoError(t, err)
		var limit string
		require.NoError(t, db.QueryRow("SHOW memory_limit").Scan(&limit))
		assert.Equal(t, "64MB", limit, reset)
	}
	_, err = db.Exec(fmt.Sprintf("COPY (SELECT 1) TO '%s/t.csv'", dir))
	require.NoError(t, err)
	_, err = db.Exec(fmt.Sprintf("COPY (SELECT 1) TO '%s/t.csv'", t.TempDir()))
	assert.ErrorContains(t, err, "not permitted")
}

func TestTheNameSaysHowFilesAreWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	require.NoError(t, os.WriteFile(path, []byte("a\nZo\xeb\n"), 0o600))
	db, err := sql.Open("riffle", path+"?csv=encoding=latin1")
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Close()) }()
	var name string
	require.NoError(t, db.QueryRow("TABLE t").Scan(&name))
	assert.Equal(t, "Zoë", name)
}

func TestAReadOnlyTransactionAndASlice(t *testing.T) {
	db := open(t, "")
	_, err := db.ExecContext(t.Context(), "CREATE TABLE t AS SELECT x FROM generate_series(1, 5) g(x)")
	require.NoError(t, err)
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
	require.NoError(t, err)

	result, err := db.ExecContext(t.Context(), "DELETE FROM t WHERE x = ANY($1)", []int{1, 2, 9})
	require.NoError(t, err)
	deleted, err := result.RowsAffected()
	require.NoError(t, err)
	assert.EqualValues(t, 2, deleted)

	var before, after int
	require.NoError(t, tx.QueryRowContext(t.Context(), "SELECT count(*) FROM t").Scan(&before))
	require.NoError(t, tx.Commit())
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM t").Scan(&after))
	assert.Equal(t, []int{5, 3}, []int{before, after})
}

func TestTheNameCanLeaveFilesInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	db := open(t, path+"?in_place=on")
	for text, want := range map[string]int{"a\n1\n": 1, "a\n1\n20\n": 21} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		var sum int
		require.NoError(t, db.QueryRow("SELECT sum(a) FROM t").Scan(&sum))
		assert.Equal(t, want, sum)
	}
	_, err := sql.Open("riffle", path+"?in_place=maybe")
	assert.ErrorContains(t, err, "in_place takes on or off")
}
