package aggregate

import (
	"cmp"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// accumulators is the catalog.Groups of an aggregate that has no kernel.
type accumulators struct {
	function  *catalog.Aggregate
	signature catalog.Signature
	// states is nil for a group that has had no row.
	states []catalog.Accumulator
	row    []types.Value
	// grown is what the states that report a size have taken.
	grown int
	check func() error
}

// stoppable is a state whose result may take long.
type stoppable interface{ SetCheck(check func() error) }

// SizeOf returns about how many bytes an accumulator holds.
func SizeOf(state catalog.Accumulator) int { return accumulatorBytes + sizeOf(state) }

func sizeOf(state catalog.Accumulator) int {
	if sized, ok := state.(interface{ Size() int }); ok {
		return sized.Size()
	}
	return 0
}

// accumulatorBytes is a guess at the size of one.
const accumulatorBytes = 96

func (a *accumulators) Resize(n int) {
	a.states = vector.Extend(a.states, n)
	if n == 0 {
		a.grown = 0
	}
}

func (a *accumulators) Size() int { return accumulatorBytes*len(a.states) + a.grown }

func (a *accumulators) of(id int32) catalog.Accumulator {
	if a.states[id] == nil {
		a.states[id] = a.function.New(a.signature)
	}
	return a.states[id]
}

func (a *accumulators) Add(ids []int32, args []*vector.Vector) error {
	a.row = vector.Resize(a.row, len(args))
	for i, id := range ids {
		for k, arg := range args {
			a.row[k] = arg.Value(i)
		}
		state := a.of(id)
		a.grown -= sizeOf(state)
		if err := cmp.Or(state.Add(a.row), a.check()); err != nil {
			return err
		}
		a.grown += sizeOf(state)
	}
	return nil
}

func (a *accumulators) Merge(other catalog.Groups, from, to []int32) error {
	for i, id := range to {
		if part := other.(*accumulators).states[from[i]]; part != nil {
			state := a.of(id)
			a.grown -= sizeOf(state)
			if err := cmp.Or(state.Merge(part), a.check()); err != nil {
				return err
			}
			a.grown += sizeOf(state)
		}
	}
	return nil
}

func (a *accumulators) Result(_ *vector.Buffer, start, end int, _ []bool) (*vector.Vector, error) {
	return valuesOf(a.signature.Result, start, end, func(id int) (types.Value, error) {
		if a.states[id] == nil {
			return a.function.Empty, nil
		}
		if long, ok := a.states[id].(stoppable); ok {
			long.SetCheck(a.check)
		}
		value, err := a.states[id].Result()
		err = cmp.Or(err, a.check())
		if err != nil {
			return value, err
		}
		return blame.Result(value, a.signature.Result, "aggregate", a.function.Name)
	})
}
