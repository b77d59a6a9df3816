package parquetio

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// maxDictionaryBytes is where a text column of a row group goes over to plain values.
	maxDictionaryBytes = 256 << 10
	// valuesAtOnce is how many values are handed to the library in one call.
	valuesAtOnce = 1024
	// The most digits that Parquet allows a decimal in an INT32 and in an INT64.
	maxInt32Precision = 9
	maxInt64Precision = 18
)

var codecs = map[string]compress.Codec{
	"snappy": &parquet.Snappy, "zstd": &parquet.Zstd, "gzip": &parquet.Gzip, "brotli": &parquet.Brotli,
	"lz4": &parquet.Lz4Raw, "none": &parquet.Uncompressed,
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

// NewWriter starts a file. The default codec is snappy.
func NewWriter(out io.Writer, columns []catalog.Column, codec string) (*Writer, error) {
	compression, ok := codecs[cmp.Or(codec, "snappy")]
	if !ok {
		return nil, types.Errorf(types.InvalidParameter, "Parquet has no compression %q", codec)
	}
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		if _, taken := root.Group[column.Name]; taken {
			err := types.Errorf(types.DuplicateColumn, "a Parquet file cannot have two columns named %q", column.Name)
			err.Hint = "rename one with AS"
			return nil, err
		}
		node := nodeOf(column.Type)
		if !column.NotNull {
			node = parquet.Optional(node)
		}
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	// Version 1 pages are the ones that every reader knows.
	writer := parquet.NewWriter(out, parquet.NewSchema("schema", root), parquet.Compression(compression),
		parquet.DataPageVersion(1), parquet.DictionaryMaxBytes(maxDictionaryBytes))
	return &Writer{writer: writer, columns: columns}, nil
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
			return parquet.Encoded(parquet.Decimal(int(t.Scale), int(t.Precision), parquet.FixedLenByteArrayType(16)), &parquet.Plain)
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
		return parquet.Encoded(parquet.UUID(), &parquet.Plain)
	case types.KindInterval:
		return parquet.IntervalNode()
	case types.KindBytes, types.KindOpaque:
		return parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain)
	default:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	}
}

// Encode makes a row group, and may be called concurrently. commit appends the group to the file.
func (w *Writer) Encode(columns []*vector.Vector) (commit func() error, err error) {
	group := w.writer.BeginRowGroup()
	values := make([]parquet.Value, 0, valuesAtOnce)
	for ordinal, out := range group.ColumnWriters() {
		column, v := w.columns[ordinal], new(vector.Buffer).Decode(columns[ordinal])
		level := 1
		if column.NotNull {
			level = 0
		}
		for row := range v.Len() {
			switch {
			case !v.IsNull(row):
				value, err := valueOf(v, row, column.Type)
				if failure, ok := errors.AsType[*types.Error](err); ok {
					return nil, types.Errorf(failure.State, "column %q: %s", column.Name, failure.Message)
				}
				values = append(values, value.Level(0, level, ordinal))
			case column.NotNull:
				return nil, types.Errorf(types.NotNullViolation, "NULL in column %q violates its NOT NULL constraint", column.Name)
			default:
				values = append(values, parquet.NullValue().Level(0, 0, ordinal))
			}
			if len(values) == valuesAtOnce || row == v.Len()-1 {
				if _, err := out.WriteRowValues(values); err != nil {
					return nil, err
				}
				values = values[:0]
			}
		}
	}
	return func() error { _, err := group.Commit(); return err }, group.Flush()
}

// Close writes the footer.
func (w *Writer) Close() error { return w.writer.Close() }

func valueOf(v *vector.Vector, row int, t types.Type) (parquet.Value, error) {
	switch t.Kind {
	case types.KindBool:
		return parquet.BooleanValue(v.Int(row) != 0), nil
	case types.KindInt16, types.KindInt32, types.KindDate:
		return parquet.Int32Value(int32(v.Int(row))), nil
	case types.KindInt64, types.KindTime, types.KindTimestamp, types.KindTimestampTZ:
		return parquet.Int64Value(v.Int(row)), nil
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
	case types.KindFloat64:
		return parquet.DoubleValue(v.Value(row).Float()), nil
	case types.KindInterval:
		span, bytes := v.Value(row).Span(), make([]byte, 0, 12)
		for _, part := range [...]uint32{uint32(span.Months), uint32(span.Days), uint32(span.Micros / 1000)} {
			bytes = binary.LittleEndian.AppendUint32(bytes, part)
		}
		if span.Micros < 0 || span.Micros%1000 != 0 || span.Micros/1000 > math.MaxUint32 {
			return parquet.Value{}, types.Errorf(types.FeatureNotSupported,
				"Parquet's intervals count milliseconds from 0 up to 49 days, and cannot hold %s", v.Value(row))
		}
		return parquet.FixedLenByteArrayValue(bytes), nil
	default:
		extent := vector.Data[vector.Extent](v)[row]
		return parquet.ByteArrayValue(v.Bytes()[extent.Offset():][:extent.Len()]), nil
	}
}

func wideDigits(digits types.Int128) parquet.Value {
	bytes := binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(digits.Hi))
	return parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint64(bytes, digits.Lo))
}
