package eval

import (
	"bytes"
	"math"
	"strconv"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// int64Digits is the most decimal digits that always fit in an int64.
const int64Digits = 18

func conversion(from, to types.Type) shortcut {
	scaled := func(t types.Type) bool { return t.IsInteger() || t.Kind == types.KindDecimal }
	var out vector.Buffer
	switch added := int(to.Scale) - int(from.Scale); {
	case from.IsNumeric() && to == types.Float64:
		return func(args []*vector.Vector) *vector.Vector { return toDoubles(&out, args[0]) }
	case scaled(from) && to == types.Numeric:
		return func(args []*vector.Vector) *vector.Vector { return out.AsNumeric(args[0]) }
	case (scaled(from) || from == types.Bool) && scaled(to) && added >= 0 && added <= int64Digits:
		return scaling(to, types.Pow10(added).Int64())
	case from.IsInteger() && to == types.Text:
		return printInts()
	case from == types.Date && to.HasDate():
		return scaling(to, types.MicrosPerDay)
	case from.HasDate() && to.HasDate() && to != types.Date:
		return scaling(to, 1)
	}
	return nil
}

func toDoubles(out *vector.Buffer, v *vector.Vector) *vector.Vector {
	if v.Encoding() == vector.Float64 {
		return out.Relabel(v, types.Float64, v.Nulls())
	}
	doubles := out.Floats(v)
	if v.Encoding() == vector.Numbers {
		for i, x := range doubles {
			if math.IsInf(x, 0) || x == 0 && v.Number(i).Digits.Sign() != 0 {
				return nil
			}
		}
	}
	return out.Finish(v.Nulls())
}

// scaling converts by multiplying, when the bounds show that every row fits.
func scaling(to types.Type, factor int64) shortcut {
	least, greatest := to.IntRange()
	switch {
	case to.Kind == types.KindDecimal && to.Precision <= int64Digits:
		greatest = types.Pow10(int(to.Precision)).Int64() - 1
		least = -greatest
	case to.HasDate():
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
			v = tight.Tighten(v)
			if !fits(v) {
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

func printInts() shortcut {
	var out, wide vector.Buffer
	var text []byte
	return func(args []*vector.Vector) *vector.Vector {
		extents := vector.Reserve[vector.Extent](&out, types.Text, vector.Extents, args[0].Len())
		text = text[:0]
		for row, x := range wide.Ints(args[0]) {
			start := len(text)
			text = strconv.AppendInt(text, x, 10)
			extents[row] = vector.NewExtent(start, len(text)-start)
		}
		return out.FinishExtents(bytes.Clone(text), args[0].Nulls())
	}
}
