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

	members [fewGroups][]int32
	columns []*vector.Vector
	buffers []vector.Buffer
}

// With at most fewGroups, a batch of fewestGathered rows is divided among them, for a vectorAdder.
const fewGroups, fewestGathered = 64, 256

// vectorAdder is a built-in accumulator that also takes many rows at once.
type vectorAdder interface {
	AddVectors(args []*vector.Vector) error
}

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
	if _, ok := a.of(ids[0]).(vectorAdder); ok && len(a.states) <= fewGroups && len(ids) >= fewestGathered {
		return a.updateByGroup(ids, args)
	}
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

func (a *accumulators) updateByGroup(ids []int32, args []*vector.Vector) error {
	for row, id := range ids {
		a.members[id] = append(a.members[id], int32(row))
	}
	a.columns, a.buffers = vector.Resize(a.columns, len(args)), vector.Resize(a.buffers, len(args))
	for id, rows := range a.members[:len(a.states)] {
		a.members[id] = rows[:0]
		if len(rows) == 0 {
			continue
		}
		for k, arg := range args {
			a.columns[k] = a.buffers[k].Gather(arg, rows)
		}
		state := a.of(int32(id))
		a.grown -= sizeOf(state)
		if err := state.(vectorAdder).AddVectors(a.columns); err != nil {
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
		if long, ok := a.states[id].(interface{ SetCheck(func() error) }); ok {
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
