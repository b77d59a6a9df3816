package casts

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// rescaling converts any exact numbers to integers or decimals.
func rescaling(to types.Type) catalog.Kernel {
	var view, wide, out vector.Buffer
	fewerPlaces := func(args []*vector.Vector) *vector.Vector {
		v := view.AsDecimal(args[0])
		dropped := int(v.Type().Scale) - int(to.Scale)
		if !v.Encoding().IsInt() || dropped < 0 || dropped > types.WordDigits {
			return nil
		}
		digits, unit := vector.Reserve[int64](&out, to, vector.Int64, v.Len()), types.Pow10(dropped).Int64()
		for i, x := range wide.Ints(v) {
			digits[i] = types.RoundedQuotient(x, unit, types.HalfAwayFromZero)
		}
		rounded := out.Finish(v.Nulls())
		least, greatest := digitRange(to)
		if lo, hi := rounded.Bounds(); lo < least || hi > greatest {
			return nil
		}
		return rounded
	}
	return orElse(fewerPlaces, func() catalog.Kernel {
		least, greatest := to.IntRange()
		return lift.Partial1(func(n types.Number) (types.Number, error) {
			digits, ok := types.Rescale(n.Digits, int(n.Scale), int(to.Scale))
			if to.IsInteger() {
				ok = ok && digits.IsInt64() && digits.Int64() >= least && digits.Int64() <= greatest
			} else {
				ok = ok && digits.FitsDigits(int(to.Precision))
			}
			if !ok {
				return n, errByRow
			}
			return types.Number{Digits: digits}, nil
		}).Kernel(catalog.Call{Result: to})
	})
}

// toReals gives nil where a number is beyond the normal reals, or where an exact one would be rounded twice.
func toReals() catalog.Kernel {
	const droppedBits, halfway = 1<<29 - 1, 1 << 28
	var wide, out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := args[0]
		lo, hi := v.Bounds()
		doubles, isRounded := wide.Floats(v), v.Type().IsExact() && (!v.Type().IsInteger() || lo < -1<<53 || hi > 1<<53)
		reals := vector.Reserve[float64](&out, types.Float32, vector.Float64, v.Len())
		for i, x := range doubles {
			reals[i] = float64(float32(x))
			size := math.Abs(x)
			if size >= 0x1p-125 && size < math.MaxFloat32 && (!isRounded || math.Float64bits(x)&droppedBits != halfway) || v.IsNull(i) {
				continue
			}
			exact, err := types.Cast(v.Value(i), types.Float32)
			if err != nil {
				return nil
			}
			reals[i] = exact.Float()
		}
		return out.Finish(v.Nulls())
	}
}

func fromFloats(from, to types.Type) lift.Form {
	general := lift.Partial1(func(x float64) (types.Number, error) {
		v, err := types.Cast(from.FromFloat(x), to)
		return v.Number(), err
	})
	switch {
	case to.IsInteger():
		return general.After(lift.Loop1(func(out []int64, floats []float64) error { return floatsToIntegers(out, floats, to) }).Kernel)
	case to == types.Numeric:
		return lift.Partial1(func(x float64) (types.Number, error) {
			n, ok := types.FaithfulDigits(x, from)
			if !ok {
				return n, errByRow
			}
			return n.Trim(), nil
		})
	case to.Scale > types.WordDigits:
		return general
	}
	return general.After(lift.Loop1(func(out []int64, floats []float64) error { return floatsToDigits(out, floats, from, to) }).Kernel)
}

func floatsToIntegers(out []int64, floats []float64, to types.Type) error {
	least, _ := to.IntRange()
	for i, x := range floats[:len(out)] {
		x = math.RoundToEven(x)
		if !(math.Abs(x) < -float64(least)) {
			return errByRow
		}
		out[i] = int64(x)
	}
	return nil
}

// floatsToDigits rounds once. The cast first rounds to the digits that a float holds faithfully, which matters only near a half.
func floatsToDigits(out []int64, floats []float64, from, to types.Type) error {
	unit, slack := math.Pow10(int(to.Scale)), 1e-14
	if from == types.Float32 {
		slack = 1e-5
	}
	for i, x := range floats[:len(out)] {
		scaled := x * unit
		nearest := math.RoundToEven(scaled)
		if 0.5-math.Abs(scaled-nearest) > math.Abs(scaled)*slack {
			out[i] = int64(nearest)
			continue
		}
		n, isFinite := types.FaithfulDigits(x, from)
		digits, fits := types.Rescale(n.Digits, int(n.Scale), int(to.Scale))
		if !isFinite || !fits || !digits.IsInt64() {
			return errByRow
		}
		out[i] = digits.Int64()
	}
	return within(out, to)
}
