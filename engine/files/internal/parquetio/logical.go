package parquetio

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2440588

func decimalDecoder(kind parquet.Kind, precision, scale int) (types.Type, decoder) {
	t := types.Decimal(max(precision, scale, 1), max(scale, 0))
	switch {
	case kind == parquet.Int32 || kind == parquet.Int64:
		return t, intsOf(t)
	case precision > types.MaxPrecision:
		return eachBytes(types.Numeric, func(bytes []byte) types.Value { return wideDecimalValue(bytes, scale) })
	}
	return t, func(data encoding.Values, n int) (*vector.Vector, error) {
		bytes, offsets := byteArrays(data, n)
		digits := make([]types.Int128, n)
		for i := range digits {
			digits[i] = bigEndian(bytes[offsets[i]:offsets[i+1]])
		}
		return vector.FromDecimals(t, digits, nil), nil
	}
}

// bigEndian reads two's complement of any length.
func bigEndian(bytes []byte) types.Int128 {
	var x types.Int128
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		x = types.Int128From(-1)
	}
	for _, b := range bytes {
		x = types.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
	}
	return x
}

func wideDecimalValue(bytes []byte, scale int) types.Value {
	digits := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	// Only a file that declares thousands of digits could be out of range, and is then taken as damaged.
	value, err := types.Parse(digits.String()+"e"+strconv.Itoa(-scale), types.Numeric)
	if err != nil {
		panic(err)
	}
	return value
}

func decodeDates(data encoding.Values, n int) (*vector.Vector, error) {
	days := vector.FromInts(types.Date, data.Int32()[:n], nil)
	if lo, hi := days.Bounds(); n > 0 && (lo < types.MinDate || hi > types.MaxDate) {
		return nil, errRange(types.Date)
	}
	return days, nil
}

func errRange(t types.Type) error {
	return types.Errorf(types.DatetimeOverflow, "a %s is infinite or out of range", t)
}

// nanosPer returns the length of a unit.
func nanosPer(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return int64(time.Millisecond)
	case *format.MicroSeconds:
		return int64(time.Microsecond)
	}
	return 1
}

func timestampsOf(t types.Type, unit format.TimeUnit) decoder {
	factor := nanosPer(unit) / 1000
	return func(data encoding.Values, n int) (*vector.Vector, error) {
		micros := make([]int64, n)
		for i, x := range data.Int64()[:n] {
			switch {
			case factor == 0:
				micros[i] = x / 1000
			case x < types.MinDate*types.MicrosPerDay/factor || x >= (types.MaxDate+1)*types.MicrosPerDay/factor:
				return nil, errRange(t)
			default:
				micros[i] = x * factor
			}
		}
		return vector.FromInts(t, micros, nil), nil
	}
}

// decodeInt96 reads the timestamps of Impala and Spark: nanoseconds in the day, then a Julian day.
func decodeInt96(data encoding.Values, n int) (*vector.Vector, error) {
	micros := make([]int64, n)
	for i, x := range data.Int96()[:n] {
		days := int64(int32(x[2])) - julianEpoch
		if days < types.MinDate || days >= types.MaxDate {
			return nil, errRange(types.Timestamp)
		}
		micros[i] = days*types.MicrosPerDay + int64(uint64(x[1])<<32|uint64(x[0]))/1000
	}
	return vector.FromInts(types.Timestamp, micros, nil), nil
}

func timesOf(unit format.TimeUnit) decoder {
	perDay := int64(24*time.Hour) / nanosPer(unit)
	return func(data encoding.Values, n int) (*vector.Vector, error) {
		counts, err := intsOf(types.Int64)(data, n)
		micros := make([]int64, n)
		for i := range micros {
			x := counts.Int(i)
			if x < 0 || x > perDay {
				return nil, errRange(types.Time)
			}
			micros[i] = x * nanosPer(unit) / 1000
		}
		return vector.FromInts(types.Time, micros, nil), err
	}
}

// halfValue reads IEEE 754 half precision: a sign, five bits of exponent and ten of fraction.
func halfValue(bytes []byte) types.Value {
	bits := binary.LittleEndian.Uint16(bytes)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		size = math.NaN()
	}
	return types.NewFloat32(float32(math.Copysign(size, float64(int16(bits)))))
}

func intervalValue(bytes []byte) types.Value {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(bytes[4*i:]) }
	return types.NewInterval(types.Span{Months: int32(part(0)), Days: int32(part(1)), Micros: 1000 * int64(part(2))})
}
