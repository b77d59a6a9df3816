package parquetio

import (
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// decoder copies the first n of a page's values, none of them NULL, into a vector.
type decoder func(data encoding.Values, n int) (*vector.Vector, error)

// decoderFor maps a Parquet type to ours. The decoder is nil for the type whose values are all NULL.
func decoderFor(t parquet.Type) (types.Type, decoder) {
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.NullType:
		return types.Text, nil
	case *format.StringType, *format.EnumType, *format.JsonType:
		return types.Text, stringsOf(types.Text)
	case *format.UUIDType:
		return types.UUID, stringsOf(types.UUID)
	case *format.Float16Type:
		return eachBytes(types.Float32, halfValue)
	case *format.DecimalType:
		return decimalDecoder(t.Kind(), int(logical.Precision), int(logical.Scale))
	case *format.DateType:
		return types.Date, decodeDates
	case *format.TimeType:
		return types.Time, timesOf(logical.Unit)
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return types.TimestampTZ, timestampsOf(types.TimestampTZ, logical.Unit)
		}
		return types.Timestamp, timestampsOf(types.Timestamp, logical.Unit)
	case *format.IntType:
		return integerDecoder(int(logical.BitWidth), logical.IsSigned)
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return eachBytes(types.Interval, intervalValue)
	}
	return physicalDecoder(t.Kind())
}

func physicalDecoder(kind parquet.Kind) (types.Type, decoder) {
	switch kind {
	case parquet.Boolean:
		return types.Bool, decodeBools
	case parquet.Int32:
		return types.Int32, intsOf(types.Int32)
	case parquet.Int64:
		return types.Int64, intsOf(types.Int64)
	case parquet.Int96:
		return types.Timestamp, decodeInt96
	case parquet.Float:
		return types.Float32, func(data encoding.Values, n int) (*vector.Vector, error) {
			return vector.FromFloats(types.Float32, widen[float64](data.Float()[:n]), nil), nil
		}
	case parquet.Double:
		return types.Float64, func(data encoding.Values, n int) (*vector.Vector, error) {
			return vector.FromFloats(types.Float64, slices.Clone(data.Double()[:n]), nil), nil
		}
	default:
		return types.Bytes, stringsOf(types.Bytes)
	}
}

// integerDecoder gives an unsigned integer the next wider type.
func integerDecoder(bits int, signed bool) (types.Type, decoder) {
	switch {
	case !signed && bits == 64:
		return eachInt(types.Decimal(20, 0), func(x int64) types.Value { return types.NewDecimal(types.Int128{Lo: uint64(x)}, 0) })
	case !signed && bits == 32:
		return types.Int64, func(data encoding.Values, n int) (*vector.Vector, error) {
			return vector.FromInts(types.Int64, widen[int64](data.Uint32()[:n]), nil), nil
		}
	case bits == 64:
		return types.Int64, intsOf(types.Int64)
	case bits == 32 || bits == 16 && !signed:
		return types.Int32, intsOf(types.Int32)
	}
	return types.Int16, intsOf(types.Int16)
}

func widen[To int64 | float64, From int32 | uint32 | float32](values []From) []To {
	wide := make([]To, len(values))
	for i, x := range values {
		wide[i] = To(x)
	}
	return wide
}

func intsOf(t types.Type) decoder {
	return func(data encoding.Values, n int) (*vector.Vector, error) {
		if data.Kind() == encoding.Int32 {
			return vector.FromInts(t, data.Int32()[:n], nil), nil
		}
		return vector.FromInts(t, data.Int64()[:n], nil), nil
	}
}

func decodeBools(data encoding.Values, n int) (*vector.Vector, error) {
	bits, values := data.Boolean(), make([]int8, n)
	for i := range values {
		values[i] = int8(bits[i/8] >> (i % 8) & 1)
	}
	return vector.FromInts(types.Bool, values, nil), nil
}

// byteArrays returns arrays of fixed or varying length as bytes and n+1 offsets.
func byteArrays(data encoding.Values, n int) ([]byte, []uint32) {
	if data.Kind() == encoding.ByteArray {
		bytes, offsets := data.ByteArray()
		return bytes[:offsets[n]], offsets[:n+1]
	}
	bytes, size := data.FixedLenByteArray()
	offsets := make([]uint32, n+1)
	for i := range offsets {
		offsets[i] = uint32(i * size)
	}
	return bytes[:n*size], offsets
}

func stringsOf(t types.Type) decoder {
	return func(data encoding.Values, n int) (*vector.Vector, error) {
		bytes, offsets := byteArrays(data, n)
		if t == types.Text && !allUTF8(bytes, offsets) {
			return nil, errNotUTF8()
		}
		return vector.FromOffsets(t, offsets, slices.Clone(bytes), nil), nil
	}
}

func errNotUTF8() error { return types.Errorf(types.InvalidText, "a text value is not valid UTF-8") }

// allUTF8 checks the values together, and then that no character is split between two of them.
func allUTF8(bytes []byte, offsets []uint32) bool {
	return utf8.Valid(bytes[offsets[0]:]) && !slices.ContainsFunc(offsets, func(at uint32) bool {
		return int(at) < len(bytes) && !utf8.RuneStart(bytes[at])
	})
}

// eachBytes and eachInt decode the rarer types a value at a time.
func eachBytes(t types.Type, value func([]byte) types.Value) (types.Type, decoder) {
	return t, func(data encoding.Values, n int) (*vector.Vector, error) {
		bytes, offsets := byteArrays(data, n)
		builder := vector.NewBuilder(t)
		for i := range n {
			builder.Append(value(bytes[offsets[i]:offsets[i+1]]))
		}
		return builder.Finish(), nil
	}
}

func eachInt(t types.Type, value func(int64) types.Value) (types.Type, decoder) {
	return t, func(data encoding.Values, n int) (*vector.Vector, error) {
		ints, err := intsOf(types.Int64)(data, n)
		builder := vector.NewBuilder(t)
		for i := range n {
			builder.Append(value(ints.Int(i)))
		}
		return builder.Finish(), err
	}
}
