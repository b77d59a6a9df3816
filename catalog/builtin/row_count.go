package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// RowCount checks the argument of a LIMIT or OFFSET that is known only when the query runs.
var RowCount = &catalog.Function{
	Name:    "row_count",
	Resolve: overloads(returns(types.Int64, types.Int64)),
	CanFail: true,
	Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
		if args[0].Int() < 0 {
			return types.Null, types.Errorf(types.InvalidParameter, "LIMIT and OFFSET must not be negative")
		}
		return args[0], nil
	},
}
