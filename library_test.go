package riffle_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// numbers makes the table n, whose column x counts from 1.
func numbers(rows int) string {
	return fmt.Sprintf("CREATE TABLE n AS SELECT x FROM generate_series(1, %d) g(x) ORDER BY x;", rows)
}

func assertState(t *testing.T, err error, state types.State, message string) {
	t.Helper()
	typed, ok := err.(*riffle.Error) //nolint:errorlint // the error itself must have this type
	if assert.True(t, ok, "%v", err) {
		assert.Equal(t, state, typed.State, err)
		assert.ErrorContains(t, err, message)
	}
}

func TestACursorGivesTheRowsOfQueryInTheirOrder(t *testing.T) {
	db := open(t, numbers(150_000)+"SET threads = 4")
	for _, query := range []string{
		"SELECT x, x::text FROM n WHERE x % 3 = 0",
		"SELECT x FROM n WHERE x < 0",
		"SELECT x FROM n ORDER BY x % 7, x DESC",
		"SELECT x, count(*) FROM n GROUP BY x ORDER BY x",
		"SELECT x FROM n WHERE x % 2 = 0 UNION ALL SELECT -x FROM n",
		"SELECT x FROM n LIMIT 50000 OFFSET 7",
		"SHOW ALL",
	} {
		want, err := db.Query(t.Context(), query)
		require.NoError(t, err)
		cursor, err := db.Stream(t.Context(), query)
		require.NoError(t, err)
		assert.Equal(t, want.Columns, cursor.Columns)
		assert.Equal(t, want.Types, cursor.Types)
		for row := range want.Rows() {
			if !cursor.Next() || cursor.Row()[0] != row[0] {
				require.Failf(t, "wrong row", "%s: got %v, want %v", query, cursor.Row(), row)
			}
		}
		assert.False(t, cursor.Next())
		assert.NoError(t, cursor.Err())
	}
}

func TestACursorStreamsAResultThatWouldNotFit(t *testing.T) {
	db := open(t, numbers(20_000)+"SET memory_limit = '4MB'; SET threads = 3")
	const trillions = "SELECT a.x, b.x, c.x FROM n a, n b, n c"
	assert.Equal(t, "53200", outcome(t, db, trillions))
	cursor, err := db.Stream(t.Context(), trillions)
	require.NoError(t, err)
	require.True(t, cursor.Next())
	for rows := 1; rows < 5_000_000; {
		chunk, ok := cursor.NextChunk()
		require.True(t, ok, cursor.Err())
		require.Equal(t, chunk.Rows, chunk.Columns[2].Len())
		rows += chunk.Rows
	}
	cursor.Close()
	assert.False(t, cursor.Next())
	assert.NoError(t, cursor.Err())
}

func TestACursorReportsErrors(t *testing.T) {
	db := open(t, numbers(150_000)+"SET threads = 4")
	_, err := db.Stream(t.Context(), "SELECT y FROM n")
	assertState(t, err, types.UndefinedColumn, "line 1, column 8")
	drain := func(ctx context.Context, query string, afterFirst func()) error {
		cursor, err := db.Stream(ctx, query)
		if err != nil {
			return err
		}
		defer cursor.Close()
		for afterFirst(); cursor.Next(); {
		}
		return cursor.Err()
	}
	assertState(t, drain(t.Context(), "SELECT 1 / (x - 140000) FROM n", func() {}), types.DivisionByZero, "")
	ctx, cancel := context.WithCancel(t.Context())
	assert.ErrorIs(t, drain(ctx, "SELECT a.x FROM n a, n b", cancel), context.Canceled)
}

func TestScan(t *testing.T) {
	db := open(t, "")
	scan := func(list string, targets ...any) error {
		result, err := db.Query(t.Context(), "SELECT "+list)
		require.NoError(t, err)
		return riffle.Scan(result.Values()[0], targets...)
	}
	var (
		small   int8
		huge    uint64
		float   float64
		text    string
		bytes   []byte
		moment  time.Time
		pause   time.Duration
		pointer = new(int)
		maybe   sql.NullString
		dynamic any
	)
	require.NoError(t, scan(`7, 18446744073709551615, 1.25, 1.50, '\x00ff'::bytea, date '1969-12-31', interval '1 day 2 s', NULL, 'a', 3`,
		&small, &huge, &float, &text, &bytes, &moment, &pause, &pointer, &maybe, &dynamic))
	assert.Equal(t,
		[]any{int8(7), uint64(math.MaxUint64), 1.25, "1.50", []byte{0, 255}, time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), 24*time.Hour + 2*time.Second, (*int)(nil), "a", int64(3)},
		[]any{small, huge, float, text, bytes, moment, pause, pointer, maybe.String, dynamic})
	assertState(t, scan("300", &small), types.NumericOutOfRange, "column 1: a Go int8 cannot hold 300")
	assertState(t, scan("-1", &huge), types.NumericOutOfRange, "-1")
	assertState(t, scan("1.5", &huge), types.NumericOutOfRange, "1.5")
	assertState(t, scan("1.5", &small), types.InvalidText, "1.5")
	assertState(t, scan("interval '300 years'", &pause), types.NumericOutOfRange, "Duration")
	assertState(t, scan("NULL", &text), types.NullNotAllowed, "pointer")
	assertState(t, scan("1", &moment), types.DatatypeMismatch, "time.Time")
	assertState(t, scan("1", small), types.InvalidParameter, "pointer")
	assertState(t, scan("1, 2", &small), types.InvalidParameter, "2 values")
}

func TestAppender(t *testing.T) {
	db := open(t, "CREATE TABLE t (id integer PRIMARY KEY, price decimal(6,2), day date); CREATE VIEW v AS SELECT 1")
	_, err := db.Appender("v")
	assertState(t, err, types.UndefinedTable, "not a table")
	a, err := db.Appender("t")
	require.NoError(t, err)
	const rows = 70_000
	for id := range rows {
		require.NoError(t, a.Append(id, 0.25, "2024-02-29"))
	}
	assertState(t, a.Append(-1, "x", nil), types.InvalidText, "row 70001, column price")
	assertState(t, a.Append(1.5, nil, nil), types.InvalidText, "column id")
	assertState(t, a.Append(-1, nil, time.Date(2024, 1, 1, 9, 0, 0, 0, time.UTC)), types.InvalidText, "column day")
	assertState(t, a.Append(-1), types.InvalidParameter, "3 columns")
	assert.Equal(t, "[[0]]", outcome(t, db, "SELECT count(*) FROM t"))
	require.NoError(t, a.Flush(t.Context()))
	require.NoError(t, a.Flush(t.Context()))

	require.NoError(t, a.Append(-1, nil, nil))
	require.NoError(t, a.Append(5, nil, nil))
	assertState(t, a.Flush(t.Context()), types.UniqueViolation, "row 70002")
	require.NoError(t, a.Append(-2, sql.NullFloat64{}, (*time.Time)(nil)))
	require.NoError(t, a.Flush(t.Context()))
	assert.Equal(t, "[[70001 -2 17500.00 2024-02-29]]", outcome(t, db, "SELECT count(*), min(id), sum(price), max(day) FROM t"))
}

func TestLoadSlice(t *testing.T) {
	type Audit struct{ CreatedAt time.Time }
	type visit struct {
		*Audit
		HTTPUserID uint32
		Path       string `db:"url"`
		Took       *time.Duration
		Score      sql.Null[float32]
		Cache      map[int]int `db:"-"`
	}
	db, second := open(t, "CREATE TABLE narrow (url text); CREATE TABLE wide (extra int, url text)"), time.Second
	visits := []visit{
		{&Audit{time.Date(2024, 1, 31, 12, 0, 0, 0, time.UTC)}, math.MaxUint32, "/", &second, sql.Null[float32]{V: 0.1, Valid: true}, nil},
		{Path: "/a"},
	}
	require.NoError(t, riffle.LoadSlice(t.Context(), db, "visit", visits))
	require.NoError(t, riffle.LoadSlice(t.Context(), db, "visit", visits[:0]))
	assert.Equal(t, "[[2024-01-31 12:00:00+00 4294967295 / 00:00:01 0.1] [NULL 0 /a NULL NULL]]",
		outcome(t, db, "SELECT created_at, http_user_id, url, took, score FROM visit"))
	require.NoError(t, riffle.LoadSlice(t.Context(), db, "wide", []struct{ URL string }{{"/b"}}))
	assert.Equal(t, "[[NULL /b]]", outcome(t, db, "TABLE wide"))

	assertState(t, riffle.LoadSlice(t.Context(), db, "narrow", visits), types.UndefinedColumn, "created_at")
	assertState(t, riffle.LoadSlice(t.Context(), db, "bad", []int{1}), types.InvalidParameter, "structs")
	assertState(t, riffle.LoadSlice(t.Context(), db, "bad", []struct{ Tags []string }{}), types.DatatypeMismatch, "tags")
	assertState(t, riffle.LoadSlice(t.Context(), db, "bad", []struct{ S string }{{"a"}, {"\xff"}}), types.InvalidText, "row 2, column s")
	assert.Equal(t, "42P01", outcome(t, db, "TABLE bad"))
}

func TestGoFunctions(t *testing.T) {
	errOdd := errors.New("it is odd")
	db := open(t, numbers(30_000),
		riffle.WithGoFunction("Half", func(x int) (int, error) { return x / 2, map[int]error{1: errOdd}[x%2] }),
		riffle.WithGoFunction("describe", func(prefix string, x *float64) string { return fmt.Sprint(prefix, x == nil) }),
		riffle.WithGoAggregate("odds", func(n *int, x int) { *n += x % 2 }, func(n, more *int) { *n += *more }, func(n *int) int { return *n }))
	assertOutcomes(t, db, [][2]string{
		{"SELECT half(8), half(NULL), half('6')", "[[4 NULL 3]]"},
		{"SELECT sum(half(x)) FROM n WHERE x % 2 = 0 AND half(x) < 3", "[[3]]"},
		{"SELECT describe('a', NULL), describe('b', 1), describe(NULL, 1)", "[[atrue bfalse NULL]]"},
		{"SELECT half(true)", "42883"},
		{"SELECT odds(x), odds(x) FILTER (WHERE x < 0) FROM n", "[[15000 NULL]]"},
		{"SELECT odds(x) OVER (ORDER BY x ROWS 2 PRECEDING) FROM n WHERE x < 5", "[[1] [1] [2] [1]]"},
	})
	_, err := db.Query(t.Context(), "SELECT half(x) FROM n")
	assertState(t, err, types.ExternalRoutine, "function half: it is odd")
	assert.ErrorIs(t, err, errOdd)

	for _, option := range []riffle.Option{
		riffle.WithGoFunction("f", 1), riffle.WithGoFunction("f", func() {}), riffle.WithGoFunction("f", func([]int) int { return 0 }),
		riffle.WithFunction(&catalog.Function{Name: "f"}),
	} {
		_, err := riffle.Open(option)
		assertState(t, err, types.InvalidDefinition, "f")
	}
}

func TestGoFunctionsOfCommonTypesAgreeWithTheirRowForms(t *testing.T) {
	db := open(t, "CREATE TABLE t AS SELECT nullif(i % 50, 7) AS n, 'w' || nullif(i % 30, 3) AS s, i / 4.0::float8 AS f FROM generate_series(1, 5000) g(i)",
		riffle.WithGoFunction("go_repeat", strings.Repeat), riffle.WithGoFunction("go_has", strings.Contains), riffle.WithGoFunction("go_hypot", math.Hypot),
		riffle.WithGoFunction("go_atoi", strconv.Atoi), riffle.WithGoFunction("go_div", func(a, b int64) int64 { return a / b }),
		riffle.WithGoFunction("go_bytes", func(n int) string { return string([]byte{byte(n + 100)}) }))
	for _, call := range []string{"go_repeat(s, n)", "go_has(s, n::text)", "go_hypot(f, n)", "go_atoi(n::text)", "go_div(100, nullif(n, 0))"} {
		query := "SELECT " + call + " FROM t"
		want, err := onReference(t, db, query)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(want), outcome(t, db, query), call)
	}
	for call, want := range map[string]string{"go_atoi(s)": "invalid syntax", "go_div(1, n)": "go_div", "go_bytes(n)": "UTF-8"} {
		_, err := db.Query(t.Context(), "SELECT "+call+" FROM t")
		require.ErrorContains(t, err, want)
	}
}

func TestLoadSliceTakesPointersAndUUIDs(t *testing.T) {
	type id [16]byte
	type row struct{ ID id }
	db := open(t, "")
	require.NoError(t, riffle.LoadSlice(t.Context(), db, "t", []*row{{id{15: 1}}}))
	assert.Equal(t, "[[00000000-0000-0000-0000-000000000001]]", outcome(t, db, "TABLE t"))
	require.ErrorContains(t, riffle.LoadSlice(t.Context(), db, "t", []*row{{}, nil}), "row 2 is a nil pointer")
}
