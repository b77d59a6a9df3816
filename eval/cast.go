package eval

import (
	"math"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// int64Digits is the most decimal digits that always fit in an int64.
const int64Digits = 18

func conversion(from, to types.Type) shortcut {
	exact := func(t types.Type) bool { return t.IsInteger() || t.Kind == types.KindDecimal }
	switch added := int(to.Scale) - int(from.Scale); {
	case from.IsNumeric() && to == types.Float64:
		var out vector.Buffer
		return func(args []*vector.Vector) *vector.Vector {
			if args[0].Encoding() == vector.Float64 {
				return out.Relabel(args[0], to, args[0].Nulls())
			}
			asFloats(&out, args[0])
			return out.Finish(args[0].Nulls())
		}
	case (exact(from) || from == types.Bool) && exact(to) && added >= 0 && added <= int64Digits:
		return scaling(to, types.Pow10(added).Int64())
	case from.IsInteger() && to == types.Text:
		return printInts()
	case from == types.Date && to == types.Timestamp:
		return scaling(to, types.MicrosPerDay)
	}
	return nil
}

// scaling converts by multiplying, when the bounds show that every row fits.
func scaling(to types.Type, factor int64) shortcut {
	least, greatest := to.IntRange()
	switch {
	case to.Kind == types.KindDecimal && to.Precision <= int64Digits:
		greatest = types.Pow10(int(to.Precision)).Int64() - 1
		least = -greatest
	case to.Kind == types.KindTimestamp:
		least, greatest = types.MinDate*types.MicrosPerDay, types.MaxDate*types.MicrosPerDay
	}
	fits := func(v *vector.Vector) bool {
		lo, hi := v.Bounds()
		return lo >= least/factor && hi <= greatest/factor
	}
	var out, tight vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := args[0]
		if !v.Encoding().IsInt() {
			return nil
		}
		if !fits(v) {
			if v = tight.Tighten(v); !fits(v) {
				return nil
			}
		}
		if factor == 1 {
			return out.Relabel(v, to, v.Nulls())
		}
		scaled := vector.Reserve[int64](&out, to, vector.Int64, v.Len())
		v.CopyInts(scaled)
		for i := range scaled {
			scaled[i] *= factor
		}
		lo, hi := v.Bounds()
		return out.FinishInts(lo*factor, hi*factor, v.Nulls())
	}
}

// exactFloat is the magnitude up to which every integer is a double precision value.
const exactFloat = 1 << 53

// asFloats returns numbers as doubles, which it reserves in buf unless they are floats already.
func asFloats(buf *vector.Buffer, v *vector.Vector) []float64 {
	if v.Encoding() == vector.Float64 {
		return vector.Data[float64](v)
	}
	out, scale := vector.Reserve[float64](buf, types.Float64, vector.Float64, v.Len()), int(v.Type().Scale)
	lo, hi := v.Bounds()
	switch unit := math.Pow10(scale); {
	case v.Encoding() == vector.Int128 || scale > int64Digits || scale > 0 && (lo < -exactFloat || hi > exactFloat):
		for i := range out {
			out[i] = types.DecimalFloat(v.Digits(i), scale)
		}
	case v.Encoding() == vector.Int8:
		divide(out, vector.Data[int8](v), unit)
	case v.Encoding() == vector.Int16:
		divide(out, vector.Data[int16](v), unit)
	case v.Encoding() == vector.Int32:
		divide(out, vector.Data[int32](v), unit)
	default:
		divide(out, vector.Data[int64](v), unit)
	}
	return out
}

func divide[T vector.Integer](out []float64, in []T, unit float64) {
	for i, x := range in[:len(out)] {
		out[i] = float64(x) / unit
	}
}
