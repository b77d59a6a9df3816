package files

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/engine/files/internal/parquetio"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Each digest is of DuckDB 2.0's reading, printed as rowsOf prints them.
func TestFilesOfManyWriters(t *testing.T) {
	for name, digest := range map[string]string{
		"alltypes_dictionary":            "b934eddcc16aaca769989184efec234c",
		"alltypes_plain":                 "44d0e65498bdbea86bd0162dac4a28d0",
		"alltypes_plain.snappy":          "3c10351dee8f5b468882dcbabff3ef6c",
		"byte_array_decimal":             "fc2613163ab9da66f1f33cbd1d28e81f",
		"delta_binary_packed":            "42f4c24e7f74a6b4827e3a0b62295d35",
		"delta_encoding_optional_column": "cb490a04caa50f34b3677ff2ac7a64a7",
		"dict-page-offset-zero":          "8d38e79cb0a2cf9a59637d663554bfd0",
		"fixed_length_decimal":           "fc2613163ab9da66f1f33cbd1d28e81f",
		"int32_decimal":                  "fc2613163ab9da66f1f33cbd1d28e81f",
		"int32_with_null_pages":          "5fca0497231f93e35f50788af8400123",
		"int64_decimal":                  "fc2613163ab9da66f1f33cbd1d28e81f",
		"lz4_raw_compressed":             "86a033c3b23f7122d18ad25b028b5af2",
		"nan_in_stats":                   "0e1dcad0c201136b0b88ac20801a0113",
		"rle_boolean_encoding":           "19ac648e5619f02768340b1909556249",
	} {
		data, err := os.ReadFile(suites.Path(t, "parquet", name+".parquet"))
		require.NoError(t, err)
		tables, _, err := loadFolder(folder(t, "t.parquet", string(data)))
		require.NoError(t, err, name)
		assert.Equal(t, digest, fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(rowsOf(tables[0]), "\n")))), name)
	}
}

func TestListsOfOtherWriters(t *testing.T) {
	for name, want := range map[string][]string{
		"datapage_v2.snappy":  {"abc|1|2|true|[1,2,3]", "abc|2|3|true|NULL", "abc|3|4|true|NULL", "NULL|4|5|false|[1,2,3]", "abc|5|2|true|[1,2]"},
		"nested_lists.snappy": {`[[["a","b"],["c"]],[null,["d"]]]|1`, `[[["a","b"],["c","d"]],[null,["e"]]]|1`, `[[["a","b"],["c","d"],["e"]],[null,["f"]]]|1`},
	} {
		tables, _, err := loadFolder(suites.Path(t, "parquet", name+".parquet"))
		require.NoError(t, err)
		assert.Equal(t, want, rowsOf(tables[0]))
	}
}

func parquetOf(t *testing.T, columns parquet.Group, rows ...parquet.Row) string {
	var data bytes.Buffer
	writer := parquet.NewWriter(&data, parquet.NewSchema("schema", columns))
	_, err := writer.WriteRows(rows)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return data.String()
}

func TestParquetTypes(t *testing.T) {
	for _, c := range []struct {
		node      parquet.Node
		value     parquet.Value
		typ, text string
	}{
		{parquet.Uint(8), parquet.Int32Value(255), "smallint", "255"},
		{parquet.Uint(16), parquet.Int32Value(65535), "integer", "65535"},
		{parquet.Uint(32), parquet.Int32Value(-1), "bigint", "4294967295"},
		{parquet.Uint(64), parquet.Int64Value(-1), "decimal(20,0)", "18446744073709551615"},
		{parquet.Decimal(2, 6, parquet.ByteArrayType), parquet.ByteArrayValue([]byte{0xff, 0}), "decimal(6,2)", "-2.56"},
		{parquet.Decimal(2, 50, parquet.ByteArrayType), parquet.ByteArrayValue([]byte{0xff, 0}), "numeric", "-2.56"},
		{parquet.Timestamp(parquet.Millisecond), parquet.Int64Value(-1), "timestamp with time zone", "1969-12-31 23:59:59.999+00"},
		{parquet.TimestampAdjusted(parquet.Nanosecond, false), parquet.Int64Value(1999), "timestamp", "1970-01-01 00:00:00.000001"},
		{parquet.Leaf(parquet.Int96Type), parquet.Int96Value(deprecated.Int96{1e9, 0, 2440589}), "timestamp", "1970-01-02 00:00:01"},
		{parquet.Time(parquet.Millisecond), parquet.Int32Value(3_600_500), "time", "01:00:00.5"},
		{parquet.Enum(), parquet.ByteArrayValue([]byte("red")), "text", "red"},
		{parquet.UUID(), parquet.FixedLenByteArrayValue([]byte("0123456789abcdef")), "uuid", "30313233-3435-3637-3839-616263646566"},
	} {
		nodes := []parquet.Node{c.node, parquet.Encoded(c.node, &parquet.RLEDictionary)}
		if c.value.Kind() == parquet.Int32 {
			nodes = append(nodes, parquet.Compressed(parquet.Encoded(c.node, &parquet.DeltaBinaryPacked), &parquet.Snappy))
		}
		for _, node := range nodes {
			data := parquetOf(t, parquet.Group{"A": parquet.Optional(node)},
				parquet.Row{parquet.NullValue().Level(0, 0, 0)}, parquet.Row{c.value.Level(0, 1, 0)})
			tables, _, err := loadFolder(folder(t, "t.parquet", data))
			require.NoError(t, err, c.text)
			assert.Equal(t, "a "+c.typ, columnsOf(tables[0]))
			assert.Equal(t, []string{"NULL", c.text}, rowsOf(tables[0]))
		}
	}
}

func TestParquetIsConvertedToTheSchema(t *testing.T) {
	dir := folder(t, "t.parquet", parquetOf(t, parquet.Group{"A": parquet.Int(64)},
		parquet.Row{parquet.Int64Value(1)}, parquet.Row{parquet.Int64Value(math.MaxInt32 + 1)}))
	tables, _, err := loadFolder(dir, schemaOf("t", types.Decimal(12, 2)))
	require.NoError(t, err)
	assert.Equal(t, []string{"1.00", "2147483648.00"}, rowsOf(tables[0]))
	_, _, err = loadFolder(dir, schemaOf("t", types.Int32))
	assert.ErrorContains(t, err, "t.parquet, row 2, column a: ")
}

// parquetOfValues writes Go structs.
func parquetOfValues[Row any](t *testing.T, rows ...Row) string {
	var data bytes.Buffer
	require.NoError(t, parquet.Write(&data, rows))
	return data.String()
}

func TestStructsBecomeColumnsAndCollectionsJSON(t *testing.T) {
	type point struct {
		X int32  `parquet:"x"`
		Y *int32 `parquet:"y,optional"`
	}
	type row struct {
		At    *point           `parquet:"at,optional"`
		Path  []point          `parquet:"path,list"`
		Tags  map[int32]string `parquet:"tags"`
		Loose []string         `parquet:"loose"`
	}
	tables, warnings, err := loadFolder(folder(t, "t.parquet", parquetOfValues(t,
		row{&point{1, new(int32(2))}, []point{{3, nil}, {4, new(int32(5))}}, map[int32]string{7: `"`}, []string{"a", "b"}}, row{}, row{At: &point{X: 6}})))
	require.NoError(t, err)
	assert.Empty(t, warnings)
	assert.Equal(t, "at_x integer, at_y integer, path text, tags text, loose text", columnsOf(tables[0]))
	assert.Equal(t, "at.x", tables[0].Schema().Columns[0].Alias)
	assert.Equal(t, []string{`1|2|[{"x":3,"y":null},{"x":4,"y":5}]|{"7":"\""}|["a","b"]`, "NULL|NULL|[]|{}|[]", "6|NULL|[]|{}|[]"}, rowsOf(tables[0]))
}

func TestPartsOfOtherTypes(t *testing.T) {
	type of[Value any] struct {
		X *Value `parquet:"x,optional"`
	}
	load := func(a, b string) (string, error) {
		tables, _, err := loadFolder(folder(t, "t/a.parquet", a, "t/b.parquet", b))
		if err != nil {
			return "", err
		}
		return columnsOf(tables[0]) + " " + strings.Join(rowsOf(tables[0]), " "), nil
	}
	nine, half := parquetOfValues(t, of[int64]{new(int64(9))}), parquetOfValues(t, of[float64]{new(0.5)})
	got, err := load(parquetOfValues(t, of[string]{}), nine)
	require.NoError(t, err)
	assert.Equal(t, "x bigint NULL 9", got)
	got, err = load(nine, half)
	require.NoError(t, err)
	assert.Equal(t, "x double precision 9 0.5", got)
	_, err = load(nine, parquetOfValues(t, of[string]{new("100")}))
	assert.Regexp(t, `column "x" is of type bigint in .*a.parquet, but text in .*b.parquet`, err)
	_, err = load(parquetOfValues(t, of[int64]{new(int64(1<<53 + 1))}), half)
	assert.ErrorContains(t, err, "9007199254740993 would be rounded")
}

func TestSmallBatchesFillRowGroups(t *testing.T) {
	const rows = 2*groupRows + 1000
	batches := make([]storage.Batch, 0, rows/1000)
	for from := 0; from < rows; from += 1000 {
		values := make([]int64, min(1000, rows-from))
		for i := range values {
			values[i] = int64(from + i)
		}
		batches = append(batches, storage.Batch{Columns: []*vector.Vector{vector.FromInts(types.Int64, values, nil)}})
	}
	dir := t.TempDir()
	_, err := Write(t.Context(), filepath.Join(dir, "t.parquet"), schemaOf("t", types.Int64).Columns, storage.SourceOf(batches...), Options{}, 2)
	require.NoError(t, err)
	data, _ := os.ReadFile(filepath.Join(dir, "t.parquet"))
	file, err := parquetio.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	assert.Equal(t, []int64{groupRows, groupRows, 1000}, file.Groups())
	tables, _, err := loadFolder(dir)
	require.NoError(t, err)
	for i, row := range valuesOf(tables[0]) {
		require.Equal(t, int64(i), row[0].Int())
	}
}

func TestDamagedParquetIsNamed(t *testing.T) {
	whole, err := os.ReadFile(suites.Path(t, "parquet", "alltypes_plain.parquet"))
	require.NoError(t, err)
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	for i := range 500 {
		data := bytes.Clone(whole)
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		truncated := i%10 == 0
		if truncated {
			data = data[:random.IntN(len(data))]
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, "t.parquet"), data, 0o666))
		if _, _, err := loadFolder(dir); err != nil || truncated {
			assert.ErrorContains(t, err, "t.parquet")
		}
	}
}

func TestEachParquetStringMustBeUTF8(t *testing.T) {
	data := parquetOf(t, parquet.Group{"a": parquet.String()},
		parquet.Row{parquet.ByteArrayValue([]byte("é")[:1])}, parquet.Row{parquet.ByteArrayValue([]byte("é")[1:])})
	_, _, err := loadFolder(folder(t, "t.parquet", data))
	assert.ErrorContains(t, err, "not valid UTF-8")
}
