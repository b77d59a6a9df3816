package tpch

import (
	"crypto/md5"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

func TestFilesEqualTheReferenceData(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, Write(t.Context(), dir, 0.1, files.TBL, 0, nil))
	for table, checksum := range map[string]string{
		"region": "c235841b00d29ad4f817771fcc851207", "nation": "2f588e0b7fa72939b498c2abecd9fbbe",
		"supplier": "85f567a75bd806f3ccff89341866ab1c", "customer": "8f279b30fee7203e32886be01efd823b",
		"part": "3f5dc86fbedff28bf1a88bea8341aa6f", "partsupp": "e3bd40ee500c9cc88fd14a4dc904c09e",
		"orders": "2520d48234df183e47c57027a52007ee", "lineitem": "dec17abbc566d431f5808c5c9f81b8a5",
	} {
		text, err := os.ReadFile(filepath.Join(dir, table+".tbl"))
		require.NoError(t, err)
		assert.Equal(t, checksum, fmt.Sprintf("%x", md5.Sum(text)), table)
	}
	assert.FileExists(t, filepath.Join(dir, files.SchemaFile))
}

func load(t testing.TB, scale float64, progress files.Progress) map[string]*storage.Table {
	store := storage.NewStore(nil)
	require.NoError(t, store.Update(t.Context(), 0, func(tx *storage.Tx) error { return Load(tx, scale, progress) }))
	return byName(store)
}

func byName(store *storage.Store) map[string]*storage.Table {
	tables := map[string]*storage.Table{}
	for _, table := range store.Snapshot().Tables() {
		tables[table.Schema().Name] = table
	}
	return tables
}

func TestTinyScaleLoadsWithoutTheKeyThatItBreaks(t *testing.T) {
	var done, total int64
	tables := load(t, 0.001, func(_ string, d, of int64) { done, total = d, of })
	assert.Equal(t, 6005, tables["lineitem"].Rows())
	assert.Equal(t, [][]int{{0, 3}}, tables["lineitem"].Orderings())
	assert.Empty(t, tables["partsupp"].Schema().Keys)
	assert.Positive(t, total)
	assert.Equal(t, total, done)
}

func TestPartsuppHasItsKeyAtUsualScales(t *testing.T) {
	scales := []float64{0.01, 0.02, 1, 10, 100}
	for thousandths := 25; thousandths < 1000; thousandths++ {
		scales = append(scales, (float64(thousandths)+0.5)/1000)
	}
	for _, scale := range scales {
		schemas, err := Schemas(scale)
		require.NoError(t, err)
		assert.Len(t, schemas[5].Keys, 1, "scale %v", scale)
	}
}

func TestFilesLoadAsCompactlyAsGeneratedRows(t *testing.T) {
	const scale = 0.01
	generated := load(t, scale, nil)
	schemas, err := Schemas(scale)
	require.NoError(t, err)
	for _, format := range []files.Format{files.Parquet, files.CSV, files.TBL} {
		dir, store := t.TempDir(), storage.NewStore(nil)
		require.NoError(t, Write(t.Context(), dir, scale, format, 0, nil))
		require.NoError(t, store.Update(t.Context(), 0, func(tx *storage.Tx) error {
			_, err := files.LoadFolder(tx, dir, schemas, files.Options{}, nil)
			return err
		}))
		for name, got := range byName(store) {
			want := generated[name]
			assert.Equal(t, byValue(want.Statistics()), byValue(got.Statistics()), "%s.%s", name, format)
			for ordinal, column := range want.Schema().Columns {
				a, _ := want.Segments()[0].Column(t.Context(), ordinal)
				b, _ := got.Segments()[0].Column(t.Context(), ordinal)
				assert.Equal(t, a.Encoding(), b.Encoding(), "%s from %s", column.Name, format)
			}
		}
	}
}

// comparableColumn has values in place of vectors, which are equal only by address.
type comparableColumn struct {
	catalog.ColumnStatistics
	parentTimes []types.Value
}

func byValue(stats *catalog.Statistics) (columns []comparableColumn) {
	for _, column := range stats.Columns {
		c := comparableColumn{ColumnStatistics: column}
		for _, times := range column.ParentTimes {
			for row := range times.Sample.Len() {
				c.parentTimes = append(c.parentTimes, times.Sample.Value(row))
			}
		}
		c.ParentTimes = nil
		columns = append(columns, c)
	}
	return columns
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load(b, 1, nil)
	}
}
