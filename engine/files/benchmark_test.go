package files

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func BenchmarkCopy(b *testing.B) {
	const rows = 1 << 20
	numbers, days, texts := make([]int64, rows), make([]int32, rows), make([]string, rows)
	for i := range rows {
		numbers[i], days[i], texts[i] = int64(i)*7919%rows, int32(i%9000), fmt.Sprint("item ", i%1000)
	}
	schema := schemaOf("t", types.Int64, types.Decimal(15, 2), types.Date, types.Text)
	batch := storage.Batch{Columns: []*vector.Vector{
		vector.FromInts(types.Int64, numbers, nil), vector.FromInts(types.Decimal(15, 2), numbers, nil),
		vector.FromInts(types.Date, days, nil), vector.FromStrings(types.Text, texts, nil),
	}}
	for _, format := range []Format{Parquet, CSV} {
		path := filepath.Join(b.TempDir(), "t."+string(format))
		_, err := Write(b.Context(), path, schema.Columns, storage.SourceOf(batch), Options{}, 0)
		require.NoError(b, err)
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				_, err := copyFile(schema, path, Options{})
				require.NoError(b, err)
			}
		})
	}
}
