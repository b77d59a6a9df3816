package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Sum adds numbers or intervals. Integers and decimals are added exactly, and floats in double
// precision. The total is cast to whatever result type the signature has.
var Sum = newSum()

// Avg is the sum divided by the count: a numeric for exact numbers, double precision for floats, and an interval for intervals.
var Avg = &catalog.Aggregate{
	Name: "avg",
	Resolve: unary(types.Int32, func(arg types.Type) (catalog.Signature, bool) {
		sum, ok := sumSignature(arg)
		return returns(meanType(arg), sum.Params...), ok
	}),
	New:        newMean,
	OverFrames: movingSums(true),
	Split: func(signature catalog.Signature) catalog.Split {
		sum, _ := sumSignature(signature.Params[0])
		return catalog.Split{States: []catalog.State{{Func: Sum, Result: sum.Result}, {Func: Count, Result: types.Int64}}, Merge: AvgMerge, Finish: means}
	},
}

// AvgMerge finishes an Avg from partial sums and counts.
var AvgMerge = &catalog.Aggregate{
	Name: "avg_merge",
	Resolve: func(args []types.Type) (catalog.Signature, bool) {
		if len(args) != 2 {
			return catalog.Signature{}, false
		}
		_, ok := sumSignature(args[0])
		return returns(meanType(args[0]), args[0], types.Int64), ok
	},
	New:    newMean,
	Kernel: newMergedMeans,
}

func newSum() *catalog.Aggregate {
	sum := &catalog.Aggregate{
		Name:       "sum",
		Resolve:    unary(types.Int32, sumSignature),
		New:        func(signature catalog.Signature) catalog.Accumulator { return newAdder(signature) },
		Kernel:     sumKernel,
		OverFrames: movingSums(false),
	}
	sum.Split = func(signature catalog.Signature) catalog.Split {
		if signature.Result == types.Float32 {
			signature.Result = types.Float64 // so that the total is rounded only once
		}
		return splitInto(sum, sum)(signature)
	}
	return sum
}

func sumSignature(arg types.Type) (catalog.Signature, bool) {
	switch arg.Kind {
	case types.KindInt16, types.KindInt32:
		return returns(types.Int64, arg), true
	case types.KindInt64, types.KindDecimal:
		return returns(types.Decimal(types.MaxPrecision, int(arg.Scale)), arg), true
	case types.KindFloat32:
		return returns(arg, types.Float64), true
	}
	return returns(arg, arg), arg == types.Numeric || arg == types.Float64 || arg == types.Interval
}

func meanType(arg types.Type) types.Type {
	switch {
	case arg.IsExact():
		return types.Numeric
	case arg.IsFloat():
		return types.Float64
	}
	return arg
}

// mean divides a total by a count, which is not 0 unless the total is NULL.
func mean(total types.Value, rows int64, result types.Type) (types.Value, error) {
	if result == types.Numeric {
		return types.Arith(types.Divide, total, types.NewInt(rows), result)
	}
	return types.Arith(types.Divide, total, types.NewFloat64(float64(rows)), result)
}

// adder is the state of Sum, Avg and AvgMerge.
type adder struct {
	// total has the type wide, and is NULL before the first row.
	total        types.Value
	wide, result types.Type
	rows         int64
	mean         bool
}

func newAdder(signature catalog.Signature) *adder {
	wide := signature.Params[0]
	if wide.IsFloat() {
		wide = types.Float64
	} else if wide.IsExact() && wide != types.Numeric {
		wide = types.Decimal(types.MaxPrecision, int(wide.Scale))
	}
	return &adder{wide: wide, result: signature.Result}
}

func newMean(signature catalog.Signature) catalog.Accumulator {
	a := newAdder(signature)
	a.mean = true
	return a
}

func (a *adder) Add(args []types.Value) error {
	if len(args) == 2 {
		return a.take(args[0], args[1].Int())
	}
	return a.take(args[0], 1)
}

func (a *adder) Merge(other catalog.Accumulator) error {
	if part := other.(*adder); !part.total.IsNull() {
		return a.take(part.total, part.rows)
	}
	return nil
}

func (a *adder) take(v types.Value, rows int64) (err error) {
	a.rows += rows
	if a.total.IsNull() {
		a.total, err = types.Cast(v, a.wide)
	} else {
		a.total, err = types.Arith(types.Add, a.total, v, a.wide)
	}
	return err
}

func (a *adder) Result() (types.Value, error) {
	if a.mean {
		return mean(a.total, a.rows, a.result)
	}
	return types.Cast(a.total, a.result)
}
