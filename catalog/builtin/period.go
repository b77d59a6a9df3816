package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func periodFunctions() []*catalog.Function {
	length := types.Interval
	var periods []catalog.Signature
	for _, at := range []types.Type{types.TimestampTZ, types.Timestamp, types.Time} {
		for _, ends := range [...][2]types.Type{{at, at}, {length, length}, {at, length}, {length, at}} {
			periods = append(periods, catalog.Signature{Params: []types.Type{at, ends[0], at, ends[1]}, Result: types.Bool, Zoned: at == types.TimestampTZ})
		}
	}
	return []*catalog.Function{
		{Name: "overlaps", Resolve: Overloads(periods...), Eval: overlaps, Kernel: overlapsKernel, CalledOnNull: true, CanFail: true},
		{
			Name: "isfinite", Resolve: Overloads(returns(types.Bool, types.Timestamp), returns(types.Bool, types.TimestampTZ), returns(types.Bool, length)),
			Cost: arithmeticCost, Spell: onlyPostgreSQL("isfinite"),
			// No value here is infinite.
			Eval: total(func([]types.Value) types.Value { return types.NewBool(true) }),
			Kernel: func(catalog.Call) catalog.Kernel {
				var part, out vector.Buffer
				all := vector.Repeat(types.Bool, types.NewBool(true), vector.BatchRows)
				return func(args []*vector.Vector) *vector.Vector {
					return out.Relabel(part.Slice(all, 0, args[0].Len()), types.Bool, args[0].Nulls())
				}
			},
		},
	}
}

// overlaps takes each period to include its start and not its end. One bound that is known may be enough.
func overlaps(args []types.Value, _ types.Type) (types.Value, error) {
	var zone *types.Zone
	if hasZone := len(args) > 4; hasZone {
		var err error
		zone, err = zoneOf(args)
		if err != nil {
			return types.Null, err
		}
	}
	var starts, ends [2]types.Value
	for i := range starts {
		start, end := args[2*i], args[2*i+1]
		if end.Kind() == types.KindInterval {
			var err error
			end, err = zone.Arith(types.Add, start, end, start.Type())
			if err != nil {
				return types.Null, err
			}
		}
		if start.IsNull() || !end.IsNull() && end.Int() < start.Int() {
			start, end = end, start
		}
		starts[i], ends[i] = start, end
		if start.IsNull() {
			return types.Null, nil
		}
	}
	earlier, later := 0, 1
	if starts[1].Int() < starts[0].Int() {
		earlier, later = 1, 0
	}
	switch {
	case starts[0].Int() != starts[1].Int() && !ends[earlier].IsNull() && starts[later].Int() < ends[earlier].Int():
		return types.NewBool(true), nil
	case ends[0].IsNull() || ends[1].IsNull():
		return types.Null, nil
	}
	return types.NewBool(starts[0].Int() == starts[1].Int()), nil
}

// overlapsKernel is for periods that are given by their ends. It leaves a batch with a NULL to the row form.
func overlapsKernel(c catalog.Call) catalog.Kernel {
	if slices.Contains(c.Params, types.Interval) {
		return nil
	}
	kernel := lift.PartialN(4, func(ends []int64) (int64, error) {
		first, second := min(ends[0], ends[1]), min(ends[2], ends[3])
		return int64(vector.Count(first == second || first < max(ends[2], ends[3]) && second < max(ends[0], ends[1]))), nil
	}).Kernel(c)
	return func(args []*vector.Vector) *vector.Vector {
		if slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Nulls() != nil }) {
			return nil
		}
		return kernel(args)
	}
}
