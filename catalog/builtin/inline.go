package builtin

import (
	"unsafe"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// inlineState is an accumulator that can be held by value.
type inlineState[S any] interface {
	*S
	catalog.Accumulator
}

// inline is the Groups of such accumulators, side by side, for an aggregate that gives its own loop to add rows.
type inline[S any, P inlineState[S]] struct {
	interruptible
	result types.Type
	blank  S
	states []S
	// add also returns how many bytes the states have gained.
	add   func(states []S, ids []int32, args []*vector.Vector) (int, error)
	grown int
}

func (g *inline[S, P]) Resize(n int) {
	had := min(len(g.states), n)
	g.states = vector.Extend(g.states, n)
	for id := had; id < n; id++ {
		g.states[id] = g.blank
	}
	if n == 0 {
		clear(g.states[:cap(g.states)])
		g.grown = 0
	}
}

func (g *inline[S, P]) Size() int { return int(unsafe.Sizeof(g.blank))*cap(g.states) + g.grown }

func (g *inline[S, P]) Add(ids []int32, args []*vector.Vector) error {
	grown, err := g.add(g.states, ids, args)
	g.grown += grown
	return err
}

func heldBy(state catalog.Accumulator) int {
	if sized, ok := state.(interface{ Size() int }); ok {
		return sized.Size()
	}
	return 0
}

func (g *inline[S, P]) Merge(other catalog.Groups, from, to []int32) error {
	parts := other.(*inline[S, P]).states
	for i, id := range to {
		state := P(&g.states[id])
		g.grown -= heldBy(state)
		if err := state.Merge(P(&parts[from[i]])); err != nil {
			return err
		}
		g.grown += heldBy(state)
	}
	return nil
}

func (g *inline[S, P]) Result(_ *vector.Buffer, start, end int, _ []bool) (*vector.Vector, error) {
	results := vector.NewBuilder(g.result)
	for id := start; id < end; id++ {
		state := catalog.Accumulator(P(&g.states[id]))
		if long, ok := state.(interface{ SetCheck(func() error) }); ok {
			long.SetCheck(g.check)
			g.stopIfFailed()
		}
		value, err := state.Result()
		if err != nil {
			return nil, err
		}
		results.Append(value)
	}
	return results.View(), nil
}
