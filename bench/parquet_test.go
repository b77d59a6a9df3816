package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/types"
)

// requireSameReading compares a Parquet file as each engine reads it. Lists and maps are compared as JSON.
func requireSameReading(t *testing.T, duck *duckDB, path string) *riffle.DB {
	db, err := riffle.Open(riffle.WithFileAccess("/"))
	require.NoError(t, err)
	_, err = db.LoadFiles(t.Context(), path, files.Options{}, nil)
	require.NoError(t, err)
	schema := db.Catalog().Tables()[0].Schema()
	got, err := db.Query(t.Context(), "SELECT * FROM "+quote(schema.Name, `"`))
	require.NoError(t, err)
	var columns []string
	for _, column := range schema.Columns {
		name := quote(column.Name, `"`)
		if column.Type == types.Text {
			name = fmt.Sprintf(`CASE WHEN regexp_matches(typeof(%s), '\]$|^MAP') THEN to_json(%[1]s)::varchar ELSE %[1]s::varchar END`, name)
		}
		columns = append(columns, name)
	}
	want, err := duck.values(t.Context(), fmt.Sprintf("SELECT %s FROM read_parquet(%s)", strings.Join(columns, ", "), quote(path, "'")))
	require.NoError(t, err)
	require.Len(t, want, got.Len(), path)
	for i, row := range got.Values() {
		for j, value := range row {
			if value.String() != want[i][j].String() {
				require.Equal(t, want[i][j].String(), value.String(), "%s, row %d, column %s", path, i+1, columns[j])
			}
		}
	}
	return db
}

func duckForTest(t *testing.T) *duckDB {
	duck, err := openDuckDB(t.Context(), 1)
	require.NoError(t, err)
	t.Cleanup(duck.close)
	return duck
}

func TestParquetSuiteReadsAsInDuckDB(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(suites.Path(t, "parquet"), "*.parquet"))
	require.NoError(t, err)
	assert.NotEmpty(t, paths)
	duck := duckForTest(t)
	for _, path := range paths {
		requireSameReading(t, duck, path)
	}
}

func TestParquetGoesBothWaysWithDuckDB(t *testing.T) {
	duck, dir := duckForTest(t), t.TempDir()
	require.NoError(t, duck.exec(t.Context(), `CREATE TABLE t AS SELECT
		i % 3 = 0 AS flag, (i % 200 - 100)::tinyint AS i8, (i % 256)::utinyint AS u8, (i * 13)::usmallint AS u16, (i * 800000)::uinteger AS u32,
		hash(i) AS u64, (hash(i) % 4294967296 - 2147483648::hugeint)::integer AS i32, i * 1000000007 AS i64, (i / 7.0)::float AS f32, sqrt(i) AS f64, (i % 5)::double AS few,
		(i * 0.01 - 9)::decimal(4,2) AS d4, (i * -1.25)::decimal(15,2) AS d15, i::decimal(38,9) * 100000000000000000 AS d38,
		'é' || i % 9 AS word, md5(i::varchar) AS unique_text, encode('b' || i) AS bytes, md5(i::varchar)::uuid AS id, NULL::integer AS nothing,
		DATE '1960-01-01' + i::integer * 3 AS day, TIME '00:00:00' + to_seconds(i * 7) AS clock, to_days(i::integer) + to_milliseconds(i) AS span,
		make_timestamp(i * 987654321987 - 1000000000000000) AS micros, micros::timestamp_ms AS millis, micros::timestamp_ns AS nanos,
		micros::timestamp_s AS seconds, micros::timestamptz AS zoned, [i] AS nested,
		CASE WHEN i % 7 > 0 THEN [{'a': range(i % 3), 'b': word}, NULL] END AS deep, MAP {coalesce(i, 0): [word], -1: NULL} AS pairs
		FROM (SELECT CASE WHEN range % 11 > 0 THEN range END AS i FROM range(5000))`))
	for _, options := range []string{
		"COMPRESSION uncompressed, PARQUET_VERSION V1", "COMPRESSION snappy, PARQUET_VERSION V2", "COMPRESSION zstd, PARQUET_VERSION V2, ROW_GROUP_SIZE 2048",
		"COMPRESSION gzip, ROW_GROUP_SIZE 2048", "COMPRESSION brotli", "COMPRESSION lz4",
	} {
		theirs, ours := filepath.Join(dir, "t.parquet"), filepath.Join(dir, "ours.parquet")
		require.NoError(t, duck.exec(t.Context(), fmt.Sprintf("COPY t TO %s (%s)", quote(theirs, "'"), options)))
		db := requireSameReading(t, duck, theirs)
		codec := strings.Replace(strings.Split(options, ",")[0], "uncompressed", "none", 1)
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY t TO %s (%s)", quote(ours, "'"), codec)))
		requireSameReading(t, duck, ours)
	}
}
