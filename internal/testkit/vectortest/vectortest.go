// Package vectortest makes random values and vectors in every encoding, for tests of kernels and operators.
package vectortest

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Types returns a type of each kind, and decimals of both widths. The opaque type sorts backwards, and the collation ignores case.
func Types() []types.Type {
	backwards := &types.Opaque{Name: "backwards", Compare: func(a, b string) int { return types.Compare(types.NewText(b), types.NewText(a)) }}
	return []types.Type{
		types.Bool, types.Int16, types.Int32, types.Int64, types.Decimal(12, 2), types.Decimal(38, 2), types.Numeric, types.Float32, types.Float64,
		types.Text, types.Bytes, types.UUID, types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval, {Kind: types.KindOpaque, Opaque: backwards},
		types.Collation{Name: "caseless", Key: strings.ToLower}.Type(),
	}
}

// Shape describes a column's values.
type Shape struct {
	// Distinct is about how many ordinary values there are, and Stride how far apart numbers lie.
	Distinct, Stride int64
	// Nulls and Extremes are the shares of NULLs, and of values at the edge of their type.
	Nulls, Extremes float64
	// Positive makes the ordinary values start at 0.
	Positive bool
}

// Value draws a value of type t.
func (s Shape) Value(r *rand.Rand, t types.Type) types.Value {
	switch {
	case r.Float64() < s.Nulls:
		return types.Null
	case r.Float64() < s.Extremes:
		if edges := extremes(t); len(edges) > 0 {
			return edges[r.IntN(len(edges))]
		}
	}
	n := r.Int64N(s.Distinct) - s.Distinct/4
	if s.Positive {
		n += s.Distinct / 4
	}
	x := n * max(s.Stride, 1)
	switch t.Kind {
	case types.KindBool:
		return types.NewBool(n%2 == 0)
	case types.KindInt16:
		return types.NewInt(int64(int16(x)))
	case types.KindInt32:
		return types.NewInt(int64(int32(x)))
	case types.KindDecimal:
		return types.NewDecimal(types.Int128From(int64(int32(x))), int(t.Scale))
	case types.KindFloat32:
		return types.NewFloat32(float32(n) / 4)
	case types.KindFloat64:
		return types.NewFloat64(float64(n) / 4)
	case types.KindText, types.KindBytes, types.KindOpaque:
		return text(t, [...]string{"", "a", "é%", "a long shared prefix "}[n&3]+strconv.FormatInt(n>>2, 10))
	case types.KindCollated:
		return t.FromBytes([...]string{"a", "A", "B"}[r.IntN(3)] + strconv.FormatInt(n, 10))
	case types.KindDate:
		return types.NewDate(int32(x % 1_000_000))
	case types.KindNumeric:
		// Some shapes have one scale, and others equal values of several.
		zeros := r.IntN(1 + int(s.Distinct%3))
		return types.NewDecimal(types.Int128From(int64(int32(x))*types.Pow10(zeros).Int64()), 1+zeros)
	case types.KindUUID:
		return types.NewUUID([16]byte{0: byte(n), 9: byte(n >> 8), 15: byte(n >> 16)})
	case types.KindTime:
		return types.NewTime(max(n, -n) * 7 * types.MicrosPerSecond % types.MicrosPerDay)
	case types.KindTimestamp, types.KindTimestampTZ:
		return t.FromInt(n * 7 * types.MicrosPerHour)
	case types.KindInterval:
		return types.NewInterval(types.Span{Months: int32(n / 8), Micros: n % 8})
	default:
		return types.NewInt(x)
	}
}

func text(t types.Type, s string) types.Value {
	switch t.Kind {
	case types.KindBytes:
		return types.NewBytes(s)
	case types.KindOpaque:
		return types.NewOpaque(s)
	default:
		return types.NewText(s)
	}
}

func extremes(t types.Type) []types.Value {
	switch t.Kind {
	case types.KindInt16, types.KindInt32, types.KindInt64:
		lo, hi := t.IntRange()
		return []types.Value{types.NewInt(lo), types.NewInt(hi), types.NewInt(hi - 1), types.NewInt(-1)}
	case types.KindDecimal:
		most := types.Pow10(int(t.Precision)).Sub(types.Int128From(1))
		values := []types.Value{types.NewDecimal(most, int(t.Scale)), types.NewDecimal(most.Neg(), int(t.Scale))}
		if !most.IsInt64() {
			for _, digits := range []types.Int128{{Hi: 1}, {Lo: 1 << 63}, types.Int128From(math.MaxInt64), types.Int128From(math.MinInt64)} {
				values = append(values, types.NewDecimal(digits, int(t.Scale)))
			}
		}
		return values
	case types.KindNumeric:
		most := types.Pow10(types.MaxPrecision).Sub(types.Int128From(1))
		return []types.Value{
			types.NewDecimal(most, -3), types.NewDecimal(most.Neg(), 20), types.NewDecimal(types.Int128From(1), 60),
			types.NewDecimal(types.Int128From(math.MaxInt64), 1), types.NewDecimal(types.Int128{}, 7),
		}
	case types.KindFloat32:
		return []types.Value{types.NewFloat32(math.MaxFloat32), types.NewFloat32(float32(math.NaN()))}
	case types.KindFloat64:
		var values []types.Value
		for _, f := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.MaxFloat64} {
			values = append(values, types.NewFloat64(f))
		}
		return values
	case types.KindText, types.KindBytes, types.KindOpaque:
		return []types.Value{text(t, ""), text(t, "a\x00"), text(t, "a"), text(t, "日本語")}
	case types.KindDate:
		return []types.Value{types.NewDate(types.MinDate), types.NewDate(types.MaxDate)}
	case types.KindInterval:
		return []types.Value{types.NewInterval(types.Span{Days: types.DaysPerMonth})}
	default:
		return nil
	}
}

// Values draws n values of type t.
func (s Shape) Values(r *rand.Rand, t types.Type, n int) []types.Value {
	values := make([]types.Value, n)
	for i := range values {
		values[i] = s.Value(r, t)
	}
	return values
}

// Encode returns values at their narrowest width or at 64 bits, and as codes if they are strings and dict is not nil.
func Encode(r *rand.Rand, t types.Type, values []types.Value, dict *vector.Dictionary) *vector.Vector {
	b := vector.NewBuilder(t)
	for _, v := range values {
		b.Append(v)
	}
	switch {
	case dict != nil && vector.EncodingOf(t) == vector.Extents:
		coded, _ := dict.Encode(b.View(), math.MaxInt32)
		return coded
	case r.IntN(4) == 0:
		return b.View().Retain()
	}
	return b.Finish()
}
