package parquetio

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// maxDictionaryBytes is where a column of a row group goes over to plain values.
	maxDictionaryBytes = 256 << 10
	// valuesAtOnce is how many values are handed to the library in one call.
	valuesAtOnce = 1024
	// The most digits that Parquet allows a decimal in an INT32 and in an INT64.
	maxInt32Precision = 9
	maxInt64Precision = 18
)

var codecs = map[string]compress.Codec{
	"snappy": quickSnappy{&parquet.Snappy}, "zstd": &parquet.Zstd, "gzip": &parquet.Gzip, "brotli": &parquet.Brotli,
	"lz4": &parquet.Lz4Raw, "none": &parquet.Uncompressed,
}

// quickSnappy packs over twice as fast as the library's codec, and nearly as well.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(into, plain []byte) ([]byte, error) {
	return s2.EncodeSnappy(into[:cap(into)], plain), nil
}

// Codecs lists the names of the compression codecs.
func Codecs() []string { return slices.Sorted(maps.Keys(codecs)) }

// Writer writes a Parquet file.
type Writer struct {
	writer  *parquet.Writer //nolint:staticcheck // its successor wants a Go type for the rows, and these are written by column
	columns []catalog.Column
}

// orderedGroup keeps the columns' order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// NewWriter starts a file. The first rows, or nil, show which columns a dictionary suits. The default codec is snappy.
func NewWriter(out io.Writer, columns []catalog.Column, first []*vector.Vector, codec string) (*Writer, error) {
	compression, ok := codecs[cmp.Or(codec, "snappy")]
	if !ok {
		return nil, types.Errorf(types.InvalidParameter, "Parquet has no compression %q", codec)
	}
	root := orderedGroup{Group: parquet.Group{}}
	// Version 1 pages are the ones that every reader knows.
	options := []parquet.WriterOption{parquet.Compression(compression), parquet.DataPageVersion(1), parquet.DictionaryMaxBytes(maxDictionaryBytes)}
	for i, column := range columns {
		// The footer would hold two whole values for each row group.
		const longestBound = 4 << 10
		if first != nil && first[i].Longest() > longestBound {
			options = append(options, parquet.SkipPageBounds(column.Name), parquet.SkipPageStatistics(column.Name))
		}
		if _, taken := root.Group[column.Name]; taken {
			err := types.Errorf(types.DuplicateColumn, "a Parquet file cannot have two columns named %q", column.Name)
			err.Hint = "rename one with AS"
			return nil, err
		}
		node := parquet.Encoded(nodeOf(column.Type), &parquet.Plain)
		if first != nil && repeats(first[i]) {
			node = parquet.Encoded(nodeOf(column.Type), &parquet.RLEDictionary)
		}
		if !column.NotNull {
			node = parquet.Optional(node)
		}
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	writer := parquet.NewWriter(out, append(options, parquet.NewSchema("schema", root))...)
	return &Writer{writer: writer, columns: columns}, nil
}

// repeats reports whether the first rows of text or of words have so few values that a dictionary pays.
func repeats(v *vector.Vector) bool {
	const sampled, rowsPerValue = 1 << 14, 3
	t, rows := v.Type(), min(v.Len(), sampled)
	if t != types.Text && (t == types.Bool || vector.EncodingOf(t) != vector.Int64 || t.Precision > maxInt64Precision) {
		return false
	}
	seen := map[uint64]struct{}{}
	for row := 0; row < rows && len(seen)*rowsPerValue <= rows; row++ {
		if t == types.Text {
			seen[vector.HashText(v.Text(row))] = struct{}{}
		} else {
			seen[uint64(v.Digits(row).Int64())] = struct{}{}
		}
	}
	return len(seen)*rowsPerValue <= rows
}

func nodeOf(t types.Type) parquet.Node {
	switch t.Kind {
	case types.KindBool:
		return parquet.Leaf(parquet.BooleanType)
	case types.KindInt16:
		return parquet.Int(16)
	case types.KindInt32:
		return parquet.Int(32)
	case types.KindInt64:
		return parquet.Int(64)
	case types.KindDecimal:
		if t.Precision <= maxInt32Precision {
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.Int32Type)
		} else if t.Precision > maxInt64Precision {
			return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.FixedLenByteArrayType(16))
		}
		return parquet.Decimal(int(t.Scale), int(t.Precision), parquet.Int64Type)
	case types.KindFloat32:
		return parquet.Leaf(parquet.FloatType)
	case types.KindFloat64:
		return parquet.Leaf(parquet.DoubleType)
	case types.KindDate:
		return parquet.Date()
	case types.KindNumeric:
		return nodeOf(types.Exchanged)
	case types.KindTime:
		return parquet.TimeAdjusted(parquet.Microsecond, false)
	case types.KindTimestamp, types.KindTimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t == types.TimestampTZ)
	case types.KindUUID:
		return parquet.UUID()
	case types.KindInterval:
		return parquet.IntervalNode()
	case types.KindBytes, types.KindOpaque:
		return parquet.Leaf(parquet.ByteArrayType)
	default:
		return parquet.String()
	}
}

// Encode makes a row group, and may be called concurrently. commit appends the group to the file.
func (w *Writer) Encode(columns []*vector.Vector) (commit func() error, err error) {
	group := w.writer.BeginRowGroup()
	for ordinal, out := range group.ColumnWriters() {
		if err := w.writeColumn(out, ordinal, columns[ordinal]); err != nil {
			return nil, err
		}
	}
	return func() error { _, err := group.Commit(); return err }, group.Flush()
}

func (w *Writer) writeColumn(out *parquet.ColumnWriter, ordinal int, whole *vector.Vector) error {
	column := w.columns[ordinal]
	if column.NotNull && slices.Contains(whole.Nulls(), true) {
		return types.Errorf(types.NotNullViolation, "NULL in column %q violates its NOT NULL constraint", column.Name)
	}
	values := make([]parquet.Value, valuesAtOnce)
	var part, buffer vector.Buffer
	for start := 0; start < whole.Len(); start += valuesAtOnce {
		v := part.Slice(whole, start, min(start+valuesAtOnce, whole.Len()))
		values = values[:v.Len()]
		if failure, ok := errors.AsType[*types.Error](fill(values, v, column.Type, &buffer)); ok {
			return types.Errorf(failure.State, "column %q: %s", column.Name, failure.Message)
		}
		// A value has its levels set apart from being made, so that it is not read while it is still being stored.
		for i := 0; i < len(values) && !column.NotNull; i++ {
			values[i] = values[i].Level(0, 1, ordinal)
		}
		for i, null := range v.Nulls() {
			if null {
				values[i] = parquet.NullValue().Level(0, 0, ordinal)
			}
		}
		if _, err := out.WriteRowValues(values); err != nil {
			return err
		}
	}
	return nil
}

// Close writes the footer.
func (w *Writer) Close() error { return w.writer.Close() }

// fill makes a value of each row. That of a NULL row is arbitrary.
func fill(values []parquet.Value, v *vector.Vector, t types.Type, buffer *vector.Buffer) (err error) {
	isWord := v.Encoding().IsInt() && v.Dictionary() == nil && t != types.Bool && t.Precision <= maxInt64Precision
	switch {
	case isWord && (t == types.Int16 || t == types.Int32 || t == types.Date || t.Kind == types.KindDecimal && t.Precision <= maxInt32Precision):
		for i, x := range buffer.Ints(v) {
			values[i] = parquet.Int32Value(int32(x))
		}
	case isWord:
		for i, x := range buffer.Ints(v) {
			values[i] = parquet.Int64Value(x)
		}
	case t == types.Float64:
		for i, x := range vector.Data[float64](v) {
			values[i] = parquet.DoubleValue(x)
		}
	case vector.EncodingOf(t) == vector.Extents && t != types.UUID:
		v = buffer.Decode(v)
		for i, extent := range vector.Data[vector.Extent](v) {
			values[i] = parquet.ByteArrayValue(v.Bytes()[extent.Offset():][:extent.Len()])
		}
	default:
		for row := 0; row < len(values) && err == nil; row++ {
			if !v.IsNull(row) {
				values[row], err = valueOf(v, row, t)
			}
		}
	}
	return err
}

// valueOf is for the types that fill has no loop for.
func valueOf(v *vector.Vector, row int, t types.Type) (parquet.Value, error) {
	switch t.Kind {
	case types.KindBool:
		return parquet.BooleanValue(v.Int(row) != 0), nil
	case types.KindDecimal:
		digits := v.Digits(row)
		if t.Precision <= maxInt32Precision {
			return parquet.Int32Value(int32(digits.Int64())), nil
		} else if t.Precision <= maxInt64Precision {
			return parquet.Int64Value(digits.Int64()), nil
		}
		return wideDigits(digits), nil
	case types.KindNumeric:
		digits, err := v.Number(row).Exchange()
		return wideDigits(digits), err
	case types.KindUUID:
		return parquet.FixedLenByteArrayValue([]byte(v.Text(row))), nil
	case types.KindFloat32:
		return parquet.FloatValue(float32(v.Value(row).Float())), nil
	default:
		span, bytes := v.Value(row).Span(), make([]byte, 0, 12)
		for _, part := range [...]uint32{uint32(span.Months), uint32(span.Days), uint32(span.Micros / 1000)} {
			bytes = binary.LittleEndian.AppendUint32(bytes, part)
		}
		if span.Micros < 0 || span.Micros%1000 != 0 || span.Micros/1000 > math.MaxUint32 {
			return parquet.Value{}, types.Errorf(types.FeatureNotSupported,
				"Parquet's intervals count milliseconds from 0 up to 49 days, and cannot hold %s", v.Value(row))
		}
		return parquet.FixedLenByteArrayValue(bytes), nil
	}
}

func wideDigits(digits types.Int128) parquet.Value {
	bytes := binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(digits.Hi))
	return parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint64(bytes, digits.Lo))
}
