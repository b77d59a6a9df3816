package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Several is true of a group with more than one row. With SingleRow, it lets a plan check a scalar
// subquery apart from using its value. SQL cannot name either.
var Several = &catalog.Aggregate{
	Name:    "several",
	Resolve: takes(types.Bool),
	New:     func(catalog.Signature) catalog.Accumulator { return &several{} },
	Empty:   types.NewBool(false),
}

// SingleRow takes the result of Several. It is true, or else it fails as a scalar subquery with several rows does.
var SingleRow = &catalog.Function{
	Name:    "single_row",
	Resolve: takes(types.Bool, types.Bool),
	CanFail: true,
	Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
		if args[0].Bool() {
			return types.Null, types.Errorf(types.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		return types.NewBool(true), nil
	},
}

// RowCount checks the argument of a LIMIT or OFFSET that is known only when the query runs.
var RowCount = &catalog.Function{
	Name: "row_count", Resolve: takes(types.Int64, types.Int64), CanFail: true, Spell: spelled("{0}", "{0}", "{0}"),
	Eval: partial(func(args []types.Value) (types.Value, error) {
		if args[0].Int() < 0 {
			return types.Null, invalid("LIMIT and OFFSET must not be negative")
		}
		return args[0], nil
	}),
}

type several struct{ counter }

func (s *several) Merge(other catalog.Accumulator) error {
	return s.counter.Merge(&other.(*several).counter)
}

func (s *several) Result() (types.Value, error) { return types.NewBool(s.rows > 1), nil }
