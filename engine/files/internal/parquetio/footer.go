package parquetio

import (
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Summary is what a file's footer says of one column in one row group.
type Summary struct {
	// Least and Greatest bound the values, and are each NULL if unknown.
	Least, Greatest types.Value
	// Nulls is -1 if unknown.
	Nulls int64
	// Bytes is about what the column takes once it is read.
	Bytes int
}

// Summary leaves out whatever some writers get wrong.
func (f *File) Summary(group, position int) Summary {
	const usualWidth, collectionWidth = 4, 64
	column, rows := f.Columns[position], &f.file.Metadata().RowGroups[group]
	if !column.field.Leaf() || isCollection(column.field) {
		return Summary{Nulls: -1, Bytes: int(rows.NumRows) * collectionWidth}
	}
	chunk := &rows.Columns[column.field.Index()].MetaData
	s := Summary{Nulls: chunk.Statistics.NullCount, Bytes: int(rows.NumRows) * usualWidth}
	if !vector.EncodingOf(column.Type).IsInt() {
		s.Bytes *= 2
	}
	if column.Type.Storage() == types.AsBytes {
		s.Bytes += int(chunk.TotalUncompressedSize)
	}
	// A count of 0 cannot be told from none, but no writer gives bounds without a count.
	if stats := &chunk.Statistics; column.Required {
		s.Nulls = 0
	} else if s.Nulls == 0 && len(stats.MaxValue)+len(stats.Max) == 0 {
		s.Nulls = -1
	}
	if column.decode != nil {
		s.Least, s.Greatest = f.bounds(column, &chunk.Statistics)
	}
	return s
}

func (f *File) bounds(column Column, stats *format.Statistics) (least, greatest types.Value) {
	kind, lo, hi := column.field.Type().Kind(), stats.MinValue, stats.MaxValue
	isWord := kind == parquet.Int32 || kind == parquet.Int64
	if len(hi) == 0 && isWord && !isUnsigned(column.field.Type()) {
		// The older fields compare everything as signed.
		lo, hi = stats.Min, stats.Max
	}
	// Before it was a part of Arrow, the C++ library compared the bytes of decimals wrongly.
	misordered := !isWord && column.Type.IsExact() && strings.HasPrefix(f.file.Metadata().CreatedBy, "parquet-cpp version")
	if len(hi) == 0 || misordered || kind == parquet.Int96 || kind == parquet.Boolean || column.Type == types.Interval {
		return types.Null, types.Null
	}
	least, greatest = plainValue(column, lo), plainValue(column, hi)
	switch {
	case least.IsNull() || greatest.IsNull() || types.Compare(least, greatest) > 0:
		return types.Null, types.Null
	case column.Type.IsFloat() && math.IsNaN(greatest.Float()):
		return types.Null, types.Null
	case column.Type.IsFloat():
		// Writers leave out NaN, which is the greatest value here.
		return least, types.Null
	}
	return least, greatest
}

func isUnsigned(t parquet.Type) bool {
	if annotation := t.LogicalType(); annotation != nil {
		integer, ok := annotation.Value.(*format.IntType)
		return ok && !integer.IsSigned
	}
	return false
}

// plainValue decodes a bound, or returns NULL if it is no value of the column, as a string that was cut short may not be.
func plainValue(column Column, plain []byte) types.Value {
	t := column.field.Type()
	if t.Kind() != parquet.ByteArray && len(plain) != t.EstimateSize(1) {
		return types.Null
	}
	var v *vector.Vector
	err := func() (err error) {
		defer recoverDamage(&err)
		// The copy is aligned.
		v, err = column.decode(t.NewValues(slices.Clone(plain), []uint32{0, uint32(len(plain))}), 1)
		return err
	}()
	if err != nil {
		return types.Null
	}
	return v.Value(0)
}
