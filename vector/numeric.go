package vector

import (
	"slices"

	"github.com/riffle/riffle/types"
)

func fitsScaled(n types.Number) bool {
	return n.Digits.IsInt64() && n.Scale >= 0 && n.Scale <= types.MaxPrecision
}

// Number returns a row of integers, decimals or numerics.
func (v *Vector) Number(i int) types.Number {
	if v.enc == Numbers {
		return elements[types.Number](v)[i]
	}
	return types.Number{Digits: v.Digits(i), Scale: int32(v.typ.Scale + v.scale)}
}

func (v *Vector) copyNumbers(out []types.Number) {
	if v.enc == Numbers {
		copy(out, elements[types.Number](v))
		return
	}
	if v.enc == Int64 || v.enc == Scaled {
		scale := int32(v.typ.Scale + v.scale)
		for i, x := range elements[int64](v) {
			out[i] = types.Number{Digits: types.Int128From(x), Scale: scale}
		}
		return
	}
	for i := range v.n {
		out[i] = v.Number(i)
	}
}

// Numbers returns integers, decimals or numerics, converting them into the buffer if need be.
func (b *Buffer) Numbers(v *Vector) []types.Number {
	if v.enc == Numbers {
		return elements[types.Number](v)
	}
	out := Reserve[types.Number](b, types.Numeric, Numbers, v.n)
	v.copyNumbers(out)
	return out
}

// FinishNumbers is Finish for the Numbers encoding. It gives the Scaled one where the values allow.
func (b *Buffer) FinishNumbers(nulls []bool) *Vector {
	numbers := elements[types.Number](&b.v)
	first := 0
	if nulls != nil {
		first = slices.Index(nulls, false)
	}
	if first < 0 || len(numbers) == 0 {
		return b.Finish(nulls)
	}
	sample := numbers[first]
	for i, n := range numbers {
		if (n.Scale != sample.Scale || !fitsScaled(n)) && (nulls == nil || !nulls[i]) {
			return b.Finish(nulls)
		}
	}
	// The digits move to the front of the same memory, which they never overtake.
	b.v.enc, b.v.scale = Scaled, uint8(sample.Scale)
	digits := elements[int64](&b.v)
	for i := range numbers {
		digits[i] = numbers[i].Digits.Int64()
		if nulls != nil && nulls[i] {
			digits[i] = sample.Digits.Int64()
		}
	}
	return b.Finish(nulls)
}

// AsDecimal returns Scaled numerics as decimals of their scale, and any other vector as it is.
func (b *Buffer) AsDecimal(v *Vector) *Vector {
	if v.enc != Scaled {
		return v
	}
	b.Relabel(v, types.Decimal(types.MaxPrecision, int(v.scale)), v.nulls)
	b.v.enc, b.v.scale = Int64, 0
	return &b.v
}

// AsNumeric returns integers or decimals, which the buffer must not hold, as numerics.
func (b *Buffer) AsNumeric(v *Vector) *Vector {
	switch {
	case v.typ == types.Numeric:
		return v
	case v.enc == Int128:
		b.Numbers(v)
		return b.FinishNumbers(v.nulls)
	case v.enc == Int64:
		b.Relabel(v, types.Numeric, v.nulls)
	default:
		v.CopyInts(Reserve[int64](b, types.Numeric, Int64, v.n))
		b.FinishInts(v.lo, v.hi, v.nulls)
	}
	b.v.enc, b.v.scale = Scaled, v.typ.Scale
	return &b.v
}

// Floats returns numbers of any type as the nearest doubles, which it reserves in the buffer unless they are floats already.
func (b *Buffer) Floats(v *Vector) []float64 {
	// Up to these, digits and powers of ten are exact doubles, and so is their quotient's rounding.
	const exactInteger, exactPower = 1 << 53, 18
	if v.enc == Float64 {
		return elements[float64](v)
	}
	out, scale := Reserve[float64](b, types.Float64, Float64, v.n), int(v.typ.Scale+v.scale)
	if !v.enc.hasBounds() || scale > exactPower || scale > 0 && (v.lo < -exactInteger || v.hi > exactInteger) {
		for i := range out {
			out[i] = v.Number(i).Float64()
		}
		return out
	}
	switch unit := float64(types.Pow10(scale).Int64()); v.enc {
	case Int8:
		divide(out, elements[int8](v), unit)
	case Int16:
		divide(out, elements[int16](v), unit)
	case Int32:
		divide(out, elements[int32](v), unit)
	default:
		divide(out, elements[int64](v), unit)
	}
	return out
}

func divide[T Integer](out []float64, in []T, unit float64) {
	for i, x := range in[:len(out)] {
		out[i] = float64(x) / unit
	}
}
