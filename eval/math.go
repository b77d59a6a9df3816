package eval

import (
	"math"
	"slices"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func minus(t types.Type) shortcut {
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := args[0]
		if t.IsFloat() {
			negated := vector.Reserve[float64](&out, t, vector.Float64, v.Len())
			for i, x := range vector.Data[float64](v) {
				negated[i] = -x
			}
			return out.Finish(v.Nulls())
		}
		lo, hi := v.Bounds()
		if least, _ := t.IntRange(); !v.Encoding().IsInt() || lo == least {
			return nil
		}
		negated := vector.Reserve[int64](&out, t, vector.Int64, v.Len())
		v.CopyInts(negated)
		for i, x := range negated {
			negated[i] = -x
		}
		return out.FinishInts(-hi, -lo, v.Nulls())
	}
}

func absolute(t types.Type) shortcut {
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := args[0]
		if t.IsFloat() {
			magnitudes := vector.Reserve[float64](&out, t, vector.Float64, v.Len())
			for i, x := range vector.Data[float64](v) {
				magnitudes[i] = math.Abs(x)
			}
			return out.Finish(v.Nulls())
		}
		lo, hi := v.Bounds()
		if least, _ := t.IntRange(); !v.Encoding().IsInt() || lo == least {
			return nil
		}
		magnitudes := vector.Reserve[int64](&out, t, vector.Int64, v.Len())
		v.CopyInts(magnitudes)
		for i, x := range magnitudes {
			magnitudes[i] = max(x, -x)
		}
		return out.FinishInts(max(lo, -hi, 0), max(hi, -lo), v.Nulls())
	}
}

func squareRoot() shortcut {
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		roots := vector.Reserve[float64](&out, types.Float64, vector.Float64, args[0].Len())
		for i, x := range vector.Data[float64](args[0]) {
			if roots[i] = math.Sqrt(x); x < 0 && !args[0].IsNull(i) {
				return nil
			}
		}
		return out.Finish(args[0].Nulls())
	}
}

// extremeOf computes greatest or least, of integers that have no NULL to skip.
func extremeOf(t types.Type, greatest bool) shortcut {
	var out, wide vector.Buffer
	flip := -int64(vector.Count(greatest))
	return func(args []*vector.Vector) *vector.Vector {
		if slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Nulls() != nil || !v.Encoding().IsInt() || v.Type() != t }) {
			return nil
		}
		best := vector.Reserve[int64](&out, t, vector.Int64, args[0].Len())
		args[0].CopyInts(best)
		for _, v := range args[1:] {
			for i, x := range wide.Ints(v) {
				best[i] = min(best[i]^flip, x^flip) ^ flip
			}
		}
		return out.Finish(nil)
	}
}
