package files

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// awkward lists values of every type that a format might mangle.
var awkward = []struct {
	typ   types.Type
	texts []string
}{
	{types.Text, []string{
		"", " ", " x", "x ", "a", "b", "a,b", "a;b", "a|b", "a\tb", `"`, `\`, `\"`, `a,\`, `\N`, "NULL", "NA", "\n", "\r\n", "x\ry",
		"007", "12", "1.5", "true", "2024-01-31", "é€😀", "\ufeffx", "sep=;",
	}},
	{types.Bool, []string{"true", "false"}},
	{types.Int16, []string{"-32768", "0", "32767"}},
	{types.Int64, []string{"-9223372036854775808", "1", "9223372036854775807"}},
	{types.Decimal(6, 3), []string{"1.234", "-999.999", "0"}},
	{types.Decimal(18, 2), []string{"9999999999999999.99", "-0.01", "0.5"}},
	{types.Decimal(38, 4), []string{"-9999999999999999999999999999999999.9999", "1"}},
	{types.Float32, []string{"0.1", "-Infinity", "3.4e38"}},
	{types.Float64, []string{"0.30000000000000004", "1.234", "NaN", "-0", "5e-324", "1e100"}},
	{types.Bytes, []string{`\x`, `\x00ff22`}},
	{types.Date, []string{"0001-01-01", "2024-02-29", "12345-01-01"}},
	{types.Timestamp, []string{"1969-12-31 23:59:59.999999", "2024-01-31 00:00:00"}},
	{types.Interval, []string{"1 year 2 days 03:00:00.5", "-1 day"}},
}

func randomTable(t *testing.T, random *rand.Rand) (*catalog.Schema, storage.Batch, [][]types.Value) {
	var columnTypes []types.Type
	var batch storage.Batch
	var rows [][]types.Value
	for range random.IntN(6) {
		rows = append(rows, nil)
	}
	for range 1 + random.IntN(3) {
		kind := awkward[random.IntN(2)*random.IntN(len(awkward))]
		builder := vector.NewBuilder(kind.typ)
		for row := range rows {
			value, err := types.Parse(kind.texts[random.IntN(len(kind.texts))], kind.typ)
			require.NoError(t, err)
			if random.IntN(4) == 0 {
				value = types.Null
			}
			builder.Append(value)
			rows[row] = append(rows[row], value)
		}
		columnTypes, batch.Columns = append(columnTypes, kind.typ), append(batch.Columns, builder.Finish())
	}
	return schemaOf("t", columnTypes...), batch, rows
}

func TestWrittenFilesReadBackTheSame(t *testing.T) {
	dir := t.TempDir()
	forms := [][]string{
		{"t.csv"}, {"t.tsv"}, {"t.csv.gz"}, {"t.parquet"}, {"t.parquet", "compression", "zstd"}, {"t.tbl", "header", "false"},
		{"t.txt", "format", "text"}, {"t.csv.zst"},
		{"t.csv", "delimiter", ";", "decimal_separator", ",", "null", "NULL", "escape", `\`, "header", "false"},
	}
	for seed := range uint64(1400) {
		schema, batch, want := randomTable(t, rand.New(rand.NewPCG(seed, 0)))
		form := forms[seed%uint64(len(forms))]
		path, options := filepath.Join(dir, form[0]), optionsOf(t, form[1:]...)
		rows, err := Write(t.Context(), path, schema.Columns, storage.SourceOf(batch), options, 2)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, len(want), rows)
		text, _ := os.ReadFile(path)
		table, err := copyFile(schema, path, options)
		require.NoError(t, err, "seed %d: %q", seed, text)
		require.Equal(t, want, valuesOf(table), "seed %d: %q", seed, text)
	}
}

func TestTextThatLooksLikeNumbersStaysTextWithoutASchema(t *testing.T) {
	dir, schema := t.TempDir(), schemaOf("t", types.Text, types.Float64)
	batch := storage.Batch{Columns: []*vector.Vector{
		vector.FromStrings(types.Text, []string{"12", ""}, nil), vector.FromFloats(types.Float64, []float64{math.Pi, 1}, nil),
	}}
	_, err := Write(t.Context(), filepath.Join(dir, "t.csv"), schema.Columns, storage.SourceOf(batch), Options{}, 1)
	require.NoError(t, err)
	tables, _, err := loadFolder(dir)
	require.NoError(t, err)
	assert.Equal(t, "a text, b double precision", columnsOf(tables[0]))
	assert.Equal(t, []string{"12|3.141592653589793", "|1"}, rowsOf(tables[0]))
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := folder(t, "t.csv", "old")
	path := filepath.Join(dir, "t.csv")
	failing := func() (func() (storage.Batch, error), error) { return nil, types.DivisionError() }
	_, err := Write(t.Context(), path, schemaOf("t", types.Text).Columns, failing, Options{}, 1)
	assert.ErrorContains(t, err, "division by zero")
	text, _ := os.ReadFile(path)
	assert.Equal(t, "old", string(text))
	entries, _ := os.ReadDir(dir)
	assert.Len(t, entries, 1)

	_, err = Write(t.Context(), filepath.Join(dir, "absent", "t.csv"), nil, storage.SourceOf(), Options{}, 1)
	assert.True(t, errors.Is(err, os.ErrNotExist), err)
}

func TestSchemaSQL(t *testing.T) {
	schema := schemaOf("order", types.Int32, types.Text)
	schema.Columns[1] = catalog.Column{Name: "My Name", Type: types.Text, NotNull: true, MaxLength: 5}
	schema.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
	schema.ForeignKeys = []catalog.ForeignKey{{Columns: []int{0}, Parent: "order", ParentColumns: []int{0}, NotEnforced: true}}
	text, err := schemaSQL([]*catalog.Schema{schema})
	require.NoError(t, err)
	assert.Equal(t, `CREATE TABLE "order" (
    a integer,
    "My Name" varchar(5) NOT NULL,
    PRIMARY KEY (a),
    FOREIGN KEY (a) REFERENCES "order" (a) NOT ENFORCED
);
`, text)
}
