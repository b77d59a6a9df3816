package builtin

import (
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func periodFunctions() []*catalog.Function {
	at, length := types.Timestamp, types.Interval
	return []*catalog.Function{
		{Name: "overlaps", CalledOnNull: true, CanFail: true, Eval: overlaps, Resolve: overloads(
			returns(types.Bool, at, at, at, at), returns(types.Bool, at, length, at, length),
			returns(types.Bool, at, at, at, length), returns(types.Bool, at, length, at, at))},
		// No value here is infinite.
		total("isfinite", func([]types.Value) types.Value { return types.NewBool(true) }, returns(types.Bool, at), returns(types.Bool, length)),
		total("time_of_day", func(args []types.Value) types.Value {
			return types.NewText(time.UnixMicro(args[0].Int()).UTC().Format("15:04:05.999999"))
		}, returns(types.Text, at)),
	}
}

// overlaps takes each period to include its start and not its end. One bound that is known may be enough.
func overlaps(args []types.Value, _ types.Type) (types.Value, error) {
	var starts, ends [2]types.Value
	for i := range starts {
		start, end := args[2*i], args[2*i+1]
		if end.Kind() == types.KindInterval {
			var err error
			if end, err = types.Arith(types.Add, start, end, types.Timestamp); err != nil {
				return types.Null, err
			}
		}
		if start.IsNull() || !end.IsNull() && end.Int() < start.Int() {
			start, end = end, start
		}
		if starts[i], ends[i] = start, end; start.IsNull() {
			return types.Null, nil
		}
	}
	earlier, later := 0, 1
	if starts[1].Int() < starts[0].Int() {
		earlier, later = 1, 0
	}
	switch {
	case starts[0] != starts[1] && !ends[earlier].IsNull() && starts[later].Int() < ends[earlier].Int():
		return types.NewBool(true), nil
	case ends[0].IsNull() || ends[1].IsNull():
		return types.Null, nil
	}
	return types.NewBool(starts[0] == starts[1]), nil
}
