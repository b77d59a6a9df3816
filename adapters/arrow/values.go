package arrow

import (
	"math"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// sqlType returns the type that holds an Arrow type's values, or types.Unknown. It agrees with how Parquet is read.
func sqlType(t arrow.DataType) types.Type {
	switch t := t.(type) {
	case *extensions.UUIDType:
		return types.UUID
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return types.TimestampTZ
		}
	case arrow.ExtensionType:
		return sqlType(t.StorageType())
	case *arrow.DictionaryType:
		return sqlType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return sqlType(t.Encoded())
	case arrow.DecimalType:
		if t.GetScale() >= 0 && max(t.GetPrecision(), t.GetScale()) <= types.MaxPrecision {
			return types.Decimal(int(max(t.GetPrecision(), t.GetScale())), int(t.GetScale()))
		}
	}
	return plainTypes[t.ID()]
}

var plainTypes = map[arrow.Type]types.Type{
	arrow.NULL: types.Text, arrow.BOOL: types.Bool,
	arrow.INT8: types.Int16, arrow.INT16: types.Int16, arrow.INT32: types.Int32, arrow.INT64: types.Int64,
	arrow.UINT8: types.Int16, arrow.UINT16: types.Int32, arrow.UINT32: types.Int64, arrow.UINT64: types.Decimal(20, 0),
	arrow.FLOAT16: types.Float32, arrow.FLOAT32: types.Float32, arrow.FLOAT64: types.Float64,
	arrow.STRING: types.Text, arrow.LARGE_STRING: types.Text, arrow.STRING_VIEW: types.Text,
	arrow.BINARY: types.Bytes, arrow.LARGE_BINARY: types.Bytes, arrow.BINARY_VIEW: types.Bytes, arrow.FIXED_SIZE_BINARY: types.Bytes,
	arrow.TIME32: types.Time, arrow.TIME64: types.Time, arrow.DATE32: types.Date, arrow.DATE64: types.Date, arrow.TIMESTAMP: types.Timestamp,
	arrow.DURATION: types.Interval, arrow.INTERVAL_MONTHS: types.Interval, arrow.INTERVAL_DAY_TIME: types.Interval, arrow.INTERVAL_MONTH_DAY_NANO: types.Interval,
}

// copyRows appends some rows of an array, or returns the one that is not a valid value.
func copyRows(to *vector.Builder, from arrow.Array, start, end int) (int, *types.Error) {
	read := readerOf(from)
	for row := start; row < end; row++ {
		value, valid := read(row)
		if !valid {
			if t := sqlType(from.DataType()); t != types.Text {
				return row, types.OutOfRange(t)
			}
			return row, types.Errorf(types.InvalidText, "the text %.40q is not valid UTF-8", value.Text())
		}
		to.Append(value)
	}
	return 0, nil
}

// reader gives a row's value, which may point into the array, and whether its SQL type holds it.
type reader func(row int) (types.Value, bool)

func readerOf(a arrow.Array) reader {
	read := presentReader(a)
	if a.NullN() == 0 {
		return read
	}
	return func(row int) (types.Value, bool) {
		if a.IsNull(row) {
			return types.Null, true
		}
		return read(row)
	}
}

// valued is an array whose Value method gives a T.
type valued[T any] interface{ Value(row int) T }

func mapped[T any](a valued[T], convert func(T) types.Value) reader {
	return func(row int) (types.Value, bool) { return convert(a.Value(row)), true }
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](a valued[T]) reader {
	return mapped(a, func(v T) types.Value { return types.NewInt(int64(v)) })
}

// presentReader reads the rows that the array's own bitmap does not make NULL.
func presentReader(a arrow.Array) reader {
	switch a := a.(type) {
	case *array.Null:
		return func(int) (types.Value, bool) { return types.Null, true }
	case *extensions.UUIDArray:
		return func(row int) (types.Value, bool) { return types.NewUUID(a.Value(row)), true }
	case array.ExtensionArray:
		return readerOf(a.Storage())
	case *array.Dictionary:
		entry := readerOf(a.Dictionary())
		return func(row int) (types.Value, bool) { return entry(a.GetValueIndex(row)) }
	case *array.RunEndEncoded:
		run := readerOf(a.Values())
		return func(row int) (types.Value, bool) { return run(a.GetPhysicalIndex(row)) }
	case valued[bool]:
		return mapped(a, types.NewBool)
	case valued[int8]:
		return integers(a)
	case valued[int16]:
		return integers(a)
	case valued[int32]:
		return integers(a)
	case valued[int64]:
		return integers(a)
	case valued[uint8]:
		return integers(a)
	case valued[uint16]:
		return integers(a)
	case valued[uint32]:
		return integers(a)
	case valued[uint64]:
		return mapped(a, func(v uint64) types.Value { return types.NewDecimal(types.Int128{Lo: v}, 0) })
	case *array.Float16:
		return func(row int) (types.Value, bool) { return types.NewFloat32(a.Value(row).Float32()), true }
	case valued[float32]:
		return mapped(a, types.NewFloat32)
	case valued[float64]:
		return mapped(a, types.NewFloat64)
	case valued[string]:
		return func(row int) (types.Value, bool) { return types.NewText(a.Value(row)), utf8.ValidString(a.Value(row)) }
	case valued[[]byte]:
		return mapped(a, func(v []byte) types.Value { return types.NewBytes(string(v)) })
	}
	if t := sqlType(a.DataType()); t.Kind == types.KindDecimal {
		return func(row int) (types.Value, bool) {
			digits, fits := digitsOf(a, row)
			return types.NewDecimal(digits, int(t.Scale)), fits && digits.FitsDigits(int(t.Precision))
		}
	}
	return func(row int) (types.Value, bool) { return timeOf(a, row) }
}

func digitsOf(a arrow.Array, row int) (_ types.Int128, fits bool) {
	switch a := a.(type) {
	case *array.Decimal32:
		return types.Int128From(int64(a.Value(row))), true
	case *array.Decimal64:
		return types.Int128From(int64(a.Value(row))), true
	case *array.Decimal128:
		return types.Int128{Lo: a.Value(row).LowBits(), Hi: a.Value(row).HighBits()}, true
	}
	words := a.(*array.Decimal256).Value(row).Array()
	sign := uint64(int64(words[1]) >> 63)
	return types.Int128{Lo: words[0], Hi: int64(words[1])}, words[2] == sign && words[3] == sign
}

func timeOf(a arrow.Array, row int) (types.Value, bool) {
	switch a := a.(type) {
	case *array.Date32:
		return types.NewDate(int32(a.Value(row))), a.Value(row) >= types.MinDate && a.Value(row) <= types.MaxDate
	case *array.Date64:
		micros, fits := instant(int64(a.Value(row)), arrow.Millisecond)
		days, _ := types.SplitTimestamp(micros)
		return types.NewDate(days), fits
	case *array.Timestamp:
		micros, fits := instant(int64(a.Value(row)), unitOf(a))
		return sqlType(a.DataType()).FromInt(micros), fits
	case *array.Time32:
		return timeOfDay(int64(a.Value(row)), unitOf(a))
	case *array.Time64:
		return timeOfDay(int64(a.Value(row)), unitOf(a))
	case *array.Duration:
		micros, fits := toMicros(int64(a.Value(row)), unitOf(a))
		return types.NewInterval(types.Span{Micros: micros}), fits
	case *array.MonthInterval:
		return types.NewInterval(types.Span{Months: int32(a.Value(row))}), true
	case *array.DayTimeInterval:
		return types.NewInterval(types.Span{Days: a.Value(row).Days, Micros: int64(a.Value(row).Milliseconds) * 1000}), true
	}
	span := a.(*array.MonthDayNanoInterval).Value(row)
	return types.NewInterval(types.Span{Months: span.Months, Days: span.Days, Micros: span.Nanoseconds / nanosPerMicro}), true
}

const nanosPerMicro = int64(time.Microsecond)

func unitOf(a arrow.Array) arrow.TimeUnit { return a.DataType().(arrow.TemporalWithUnit).TimeUnit() }

func toMicros(count int64, unit arrow.TimeUnit) (micros int64, fits bool) {
	if unit == arrow.Nanosecond {
		return count / nanosPerMicro, true
	}
	factor := unit.Multiplier().Microseconds()
	return count * factor, count >= math.MinInt64/factor && count <= math.MaxInt64/factor
}

func instant(count int64, unit arrow.TimeUnit) (micros int64, fits bool) {
	micros, fits = toMicros(count, unit)
	return micros, fits && micros >= types.MinDate*types.MicrosPerDay && micros < (types.MaxDate+1)*types.MicrosPerDay
}

func timeOfDay(count int64, unit arrow.TimeUnit) (types.Value, bool) {
	micros, fits := toMicros(count, unit)
	return types.NewTime(micros), fits && count >= 0 && micros <= types.MicrosPerDay
}
