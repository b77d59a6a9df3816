package files

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/types"
)

// loadOrName returns the table that a file gives. If there is none, any error must blame the file.
func loadOrName(t *testing.T, path string, data []byte, schemas ...*catalog.Schema) *storage.Table {
	require.NoError(t, os.WriteFile(path, data, 0o666))
	tables, _, err := loadFolder(path, schemas...)
	if err != nil {
		var typed *types.Error
		require.ErrorAs(t, err, &typed)
		require.NotEqual(t, types.InternalError, typed.State, err)
		require.ErrorContains(t, err, filepath.Base(path))
	}
	if len(tables) == 0 {
		return nil
	}
	return tables[0]
}

// FuzzCSV checks that any bytes give a table or a named error, and that the table reads back from what is written of it.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		clean, gzipped(clean), "\xff\xfea\x00\t\x00b\x00\n\x001\x00\t\x002\x00", "sep=;\r\nTitle;;\r\n\r\na;b;c\r\n1.234,5;31.01.2024;\xe9\r\n",
		"1|x|2024-01-31 13:05:00+02:00|\n2||31-Jan-24 1:05 PM|\n", `"a\"b", (12), 1e3,true` + "\n" + `\N, 12-, NaN,NA`, "sep=2\n20;0", "\x14\xfea\x00\t\x00\xf6\x1d\x00\x10\x00",
	} {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(dir, "t.csv")
		loadOrName(t, path, data, schemaOf("t", types.Decimal(9, 2), types.Text, types.Timestamp))
		table := loadOrName(t, path, data)
		if table == nil {
			return
		}
		for _, row := range rowsOf(table) {
			require.True(t, utf8.ValidString(row), "%q", row)
		}
		_, err := Write(t.Context(), path, table.Schema().Columns, table.Source(), Options{}, 1)
		require.NoError(t, err)
		again, err := copyFile(table.Schema(), path, Options{})
		require.NoError(t, err)
		require.Equal(t, rowsOf(table), rowsOf(again))
	})
}

// FuzzJSONLines is FuzzCSV for JSON Lines.
func FuzzJSONLines(f *testing.F) {
	f.Add([]byte(`{"a": 1, "b": "x\u00e9", "c": [1, {"d": null}]}` + "\n\n" + `{"b": "2024-01-31", "a": 1.5e3, "A": true}`))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(dir, "t.jsonl")
		table := loadOrName(t, path, data)
		if table == nil {
			return
		}
		_, err := Write(t.Context(), path, table.Schema().Columns, table.Source(), Options{}, 1)
		require.NoError(t, err)
		again, err := copyFile(table.Schema(), path, Options{})
		require.NoError(t, err)
		require.Equal(t, rowsOf(table), rowsOf(again))
	})
}

// FuzzTextDump checks that what is read in PostgreSQL's text format is written back with the same meaning.
func FuzzTextDump(f *testing.F) {
	f.Add([]byte("a\\tb\\\\\t\\N\n\\101\\x41\t\"\n\t\\\n\n\\.\n"))
	dir, schema, options := f.TempDir(), schemaOf("t", types.Text, types.Text), Options{Format: Text}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(dir, "t.txt")
		require.NoError(t, os.WriteFile(path, data, 0o666))
		table, err := copyFile(schema, path, options)
		if err != nil {
			require.ErrorContains(t, err, "t.txt")
			return
		}
		_, err = Write(t.Context(), path, schema.Columns, table.Source(), options, 1)
		require.NoError(t, err)
		again, err := copyFile(schema, path, options)
		require.NoError(t, err)
		require.Equal(t, valuesOf(table), valuesOf(again))
	})
}

// FuzzParquet checks that a damaged file gives a named error, or a table of which every value can be read.
func FuzzParquet(f *testing.F) {
	dir := f.TempDir()
	path := filepath.Join(dir, "t.parquet")
	tables, _, err := loadFolder(folder(f, "t.csv", clean), schemaOf("t", types.Int16, types.Text, types.Decimal(30, 2), types.Timestamp, types.Float32))
	require.NoError(f, err)
	for _, codec := range []string{"none", "snappy", "zstd"} {
		_, err := Write(f.Context(), path, tables[0].Schema().Columns, tables[0].Source(), Options{Compression: codec}, 1)
		require.NoError(f, err)
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	if others, err := suites.Find("parquet"); err == nil {
		for _, name := range []string{"alltypes_plain", "alltypes_dictionary", "datapage_v2.snappy", "rle_boolean_encoding", "byte_array_decimal"} {
			data, err := os.ReadFile(filepath.Join(others, name+".parquet"))
			require.NoError(f, err)
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if table := loadOrName(t, path, data); table != nil {
			require.Len(t, rowsOf(table), table.Rows())
		}
	})
}
