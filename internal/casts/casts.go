// Package casts converts vectors from one type to another, as types.Cast does values.
package casts

import (
	"errors"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Kernel returns a new kernel for a cast of its first argument in a zone, or nil if there is none.
func Kernel(from, to types.Type, zone *types.Zone) catalog.Kernel {
	if kernel := widening(from, to, zone); kernel != nil {
		return kernel
	}
	call := catalog.Call{Result: to}
	switch {
	case from.Opaque != nil || to.Opaque != nil || from == types.Unknown:
		return nil
	case to == types.Text:
		return printing(zone)
	case from == types.Text:
		return parsing(to, zone).Kernel(call)
	case from.HasDate():
		return lift.Loop1(retiming(from, to, zone)).Kernel(call)
	case from.IsInteger() && to == types.Bool:
		return lift.Total1(func(x int64) int64 { return int64(vector.Count(x != 0)) }).Kernel(call)
	case from.IsNumeric() && to == types.Float32:
		return toReals()
	case from.IsFloat() && to.IsExact():
		return fromFloats(from, to).Kernel(call)
	case from.IsExact() && to.IsExact():
		return rescaling(to)
	}
	return nil
}

// IsCheap reports whether a cast takes no longer than a sum.
func IsCheap(from, to types.Type) bool { return widening(from, to, types.UTC) != nil }

// TextCost is that of printing or parsing a value, in the unit of a function's cost.
const TextCost = 5

func isScaled(t types.Type) bool { return t.IsInteger() || t.Kind == types.KindDecimal }

// widening returns the kernel for a cast that drops no digits, or nil.
func widening(from, to types.Type, zone *types.Zone) catalog.Kernel {
	var out vector.Buffer
	switch added := int(to.Scale) - int(from.Scale); {
	case from.IsNumeric() && to == types.Float64:
		return func(args []*vector.Vector) *vector.Vector { return toDoubles(&out, args[0]) }
	case isScaled(from) && to == types.Numeric:
		return func(args []*vector.Vector) *vector.Vector { return out.AsNumeric(args[0]) }
	case (isScaled(from) || from == types.Bool) && isScaled(to) && added >= 0 && added <= types.WordDigits:
		return orElse(Scaling(to, types.Pow10(added).Int64()), func() catalog.Kernel { return rescaling(to) })
	case !zone.IsUTC():
	case from == types.Date && to.HasDate():
		return Scaling(to, types.MicrosPerDay)
	case from.HasDate() && to.HasDate() && to != types.Date:
		return Scaling(to, 1)
	}
	return nil
}

// orElse makes the second kernel only when the first gives nil.
func orElse(first catalog.Kernel, makeSecond func() catalog.Kernel) catalog.Kernel {
	var second catalog.Kernel
	return func(args []*vector.Vector) *vector.Vector {
		if v := first(args); v != nil {
			return v
		} else if second == nil {
			second = makeSecond()
		}
		return second(args)
	}
}

// digitRange returns the least and greatest digits of a type that fit a word.
func digitRange(t types.Type) (least, greatest int64) {
	switch {
	case t.Kind == types.KindDecimal && t.Precision <= types.WordDigits:
		greatest = types.Pow10(int(t.Precision)).Int64() - 1
		return -greatest, greatest
	case t == types.Date:
		return types.MinDate, types.MaxDate
	case t.HasDate():
		return types.MinDate * types.MicrosPerDay, (types.MaxDate+1)*types.MicrosPerDay - 1
	}
	return t.IntRange()
}

// errByRow leaves a batch to the row form, which words any error.
var errByRow = errors.New("a value does not fit")

func within(digits []int64, t types.Type) error {
	least, greatest := digitRange(t)
	if slices.Min(digits) < least || slices.Max(digits) > greatest {
		return errByRow
	}
	return nil
}

// retiming converts dates, timestamps or instants to another of those, or to times.
func retiming(from, to types.Type, zone *types.Zone) func(out, times []int64) error {
	return func(out, times []int64) error {
		copy(out, times)
		switch {
		case from == types.Date:
			for i := range out {
				out[i] *= types.MicrosPerDay
			}
		case from == types.TimestampTZ && !zone.IsUTC():
			for i, at := range out {
				out[i] = zone.Local(at)
			}
		}
		switch to {
		case types.Date:
			for i, local := range out {
				days, _ := types.SplitTimestamp(local)
				out[i] = int64(days)
			}
		case types.Time:
			for i, local := range out {
				_, out[i] = types.SplitTimestamp(local)
			}
		case types.TimestampTZ:
			for i, local := range out {
				out[i] = zone.Instant(local)
			}
		}
		if zone.IsUTC() {
			return nil
		}
		return within(out, to)
	}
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

// Scaling converts by multiplying, when the bounds show that every row fits.
func Scaling(to types.Type, factor int64) catalog.Kernel {
	least, greatest := digitRange(to)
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
