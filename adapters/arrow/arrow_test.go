package arrow_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	rifflearrow "github.com/riffle/riffle/adapters/arrow"
)

func open(t *testing.T, script string) *riffle.DB {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), script))
	return db
}

func rows(t *testing.T, db *riffle.DB, query string) string {
	result, err := db.Query(t.Context(), query)
	require.NoError(t, err)
	return fmt.Sprint(result.Types, result.Values())
}

// wiping clears what is freed, so that a buffer which is used afterwards shows.
type wiping struct{ memory.Allocator }

func (wiping) Free(buffer []byte) { clear(buffer) }

func allocator(t *testing.T) memory.Allocator {
	checked := memory.NewCheckedAllocator(wiping{memory.DefaultAllocator})
	t.Cleanup(func() { checked.AssertSize(t, 0) })
	return checked
}

// load loads a column x, then ends the reader with failure, which may be nil. It releases the column.
func load(t *testing.T, db *riffle.DB, column arrow.Array, failure error) error {
	defer column.Release()
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: column.DataType()}}, nil)
	reader := array.ReaderFromIter(schema, func(yield func(arrow.RecordBatch, error) bool) {
		if yield(array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len())), nil) && failure != nil {
			yield(nil, failure)
		}
	})
	defer reader.Release()
	_, err := rifflearrow.Load(t.Context(), db, "t", reader)
	return err
}

func fromJSON(t *testing.T, of arrow.DataType, values string) arrow.Array {
	column, _, err := array.FromJSON(allocator(t), of, strings.NewReader("["+values+"]"))
	require.NoError(t, err, of)
	return column
}

func TestEveryArrowTypeLoads(t *testing.T) {
	plain, fixed, text := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes
	for _, c := range []struct {
		of                   arrow.DataType
		value, sqlType, want string
	}{
		{arrow.Null, "null", "text", "NULL"},
		{fixed.Boolean, "true", "boolean", "true"},
		{plain.Int8, "-128", "smallint", "-128"},
		{plain.Uint8, "255", "smallint", "255"},
		{plain.Uint16, "65535", "integer", "65535"},
		{plain.Uint32, "4294967295", "bigint", "4294967295"},
		{plain.Uint64, "18446744073709551615", "decimal(20,0)", "18446744073709551615"},
		{fixed.Float16, "1.5", "real", "1.5"},
		{&arrow.Decimal32Type{Precision: 5, Scale: 2}, `"-1.25"`, "decimal(5,2)", "-1.25"},
		{&arrow.Decimal64Type{Precision: 15, Scale: 2}, `"-1.25"`, "decimal(15,2)", "-1.25"},
		{&arrow.Decimal256Type{Precision: 30, Scale: 2}, `"-1.25"`, "decimal(30,2)", "-1.25"},
		{text.String, `"é"`, "text", "é"},
		{text.LargeString, `"é"`, "text", "é"},
		{text.StringView, `"longer than twelve bytes"`, "text", "longer than twelve bytes"},
		{text.LargeBinary, `"AP8="`, "bytea", `\x00ff`},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `"AP8="`, "bytea", `\x00ff`},
		{fixed.Date64, `"1969-12-31"`, "date", "1969-12-31"},
		{fixed.Timestamp_s, `"2024-01-31T12:00:00+02:00"`, "timestamp with time zone", "2024-01-31 10:00:00+00"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `"2024-01-31T12:00:00.123456789"`, "timestamp", "2024-01-31 12:00:00.123456"},
		{fixed.Time32ms, `"13:05:00.250"`, "time", "13:05:00.25"},
		{fixed.Time64us, `"13:05:00"`, "time", "13:05:00"},
		{fixed.Time64ns, `"13:05:00.123456789"`, "time", "13:05:00.123456"},
		{fixed.Duration_ms, "1500", "interval", "00:00:01.5"},
		{fixed.MonthInterval, `{"months": 14}`, "interval", "1 year 2 mons"},
		{fixed.DayTimeInterval, `{"days": 2, "milliseconds": 1000}`, "interval", "2 days 00:00:01"},
		{extensions.NewUUIDType(), `"00112233-4455-6677-8899-aabbccddeeff"`, "uuid", "00112233-4455-6677-8899-aabbccddeeff"},
		{&arrow.DictionaryType{IndexType: plain.Int8, ValueType: text.String}, `"a"`, "text", "a"},
		{arrow.RunEndEncodedOf(plain.Int32, plain.Int64), "7", "bigint", "7"},
	} {
		db, whole := open(t, ""), fromJSON(t, c.of, "null,"+c.value+",null,"+c.value)
		// A slice has an offset into its buffers.
		sliced := array.NewSlice(whole, 1, 3)
		whole.Release()
		require.NoError(t, load(t, db, sliced, nil), c.of)
		assert.Equal(t, fmt.Sprintf("[%s] [[%s] [NULL]]", c.sqlType, c.want), rows(t, db, "TABLE t"), c.of)
	}
}

func TestEverySQLTypeGoesOutAndComesBack(t *testing.T) {
	db := open(t, `CREATE TABLE a AS SELECT x, x % 2 = 0 AS even, (x % 100)::smallint AS small, x * 5000000000 AS big,
		-x * 12345678901234567890.25 AS exact, x::real / 3 AS single, x::float8 / 3 AS double, nullif(x, 7)::text AS text,
		sha256((x % 3)::text::bytea) AS bytes, date '1960-01-01' + x AS day, timestamp '1960-01-01' + x * interval '1.5 s' AS moment,
		x * interval '1 mon -1 day 1 ms' AS span, md5(x::text)::uuid AS id, time '9:00' + x * interval '1 ms' AS clock,
		to_timestamp(x) AS instant, NULL AS nothing FROM generate_series(1, 70000) g(x)`)
	cursor, err := db.Stream(t.Context(), "TABLE a")
	require.NoError(t, err)
	reader := rifflearrow.NewReader(cursor, allocator(t))
	count, err := rifflearrow.Load(t.Context(), db, "b", reader)
	reader.Release()
	require.NoError(t, err)
	assert.Equal(t, 70000, count)
	assert.Equal(t, rows(t, db, "TABLE a LIMIT 9"), rows(t, db, "TABLE b LIMIT 9"))
	assert.Equal(t, "[bigint] [[0]]", rows(t, db, "SELECT count(*) FROM (TABLE a EXCEPT ALL TABLE b) d"))
}

func TestAFailedLoadSaysWhyAndChangesNothing(t *testing.T) {
	db, plain := open(t, "CREATE TABLE t (other text, x integer UNIQUE)"), arrow.PrimitiveTypes
	require.NoError(t, load(t, db, fromJSON(t, plain.Int64, "1"), nil))
	lost := errors.New("connection lost")
	assert.ErrorIs(t, load(t, db, fromJSON(t, plain.Int64, "2"), lost), lost)
	assert.ErrorContains(t, load(t, db, fromJSON(t, plain.Int64, "2, 1"), nil), "row 2")
	assert.ErrorContains(t, load(t, db, fromJSON(t, plain.Float64, "2, 2.5"), nil), "row 2, column x")
	assert.ErrorContains(t, load(t, db, fromJSON(t, arrow.FixedWidthTypes.Timestamp_s, "0, 9000000000000000"), nil), "row 2, column x")
	assert.ErrorContains(t, load(t, db, fromJSON(t, arrow.ListOf(plain.Int8), "[1]"), nil), `field "x"`)
	invalid := array.NewStringBuilder(memory.DefaultAllocator)
	invalid.Append("\xff")
	assert.ErrorContains(t, load(t, db, invalid.NewArray(), nil), "not valid UTF-8")
	assert.Equal(t, "[text integer] [[NULL 1]]", rows(t, db, "TABLE t"))
}

func TestAReaderReportsErrorsAndStopsWhenReleased(t *testing.T) {
	db := open(t, "CREATE TABLE n AS SELECT * FROM generate_series(1, 50000) g(x) ORDER BY x; SET threads = 1")
	read := func(query string, batches int) error {
		cursor, err := db.Stream(t.Context(), query)
		require.NoError(t, err)
		reader := rifflearrow.NewReader(cursor, allocator(t))
		defer reader.Release()
		for ; batches > 0 && reader.Next(); batches-- {
			assert.Positive(t, reader.RecordBatch().NumRows())
		}
		return reader.Err()
	}
	assert.ErrorContains(t, read("SELECT 1 / (x - 49000) FROM n", 100), "division by zero")
	assert.ErrorContains(t, read("SELECT 1, interval '3000000 hours' AS long", 100), "column long")
	assert.ErrorContains(t, read("SELECT 1e-15 / 3 AS tiny", 100), "column tiny: the numeric")
	assert.NoError(t, read("SELECT avg(x) FROM n", 100))
	assert.NoError(t, read("SELECT a.x FROM n a, n b, n c", 3))
}
