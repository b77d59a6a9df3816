package catalog

import (
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Aggregate is an aggregate function. It skips rows in which any argument is NULL.
// Aggregates are identified by their address. Only Name, Resolve and New are needed.
type Aggregate struct {
	Name    string
	Resolve Resolver
	// New returns the state of one empty group.
	New func(signature Signature) Accumulator
	// Kernel returns the states of any number of groups, which then stand in for New's, or nil if it has none.
	Kernel func(signature Signature) Groups
	// OverFrames computes the aggregate as a window function, for each frame. If it is nil, or gives nil and no error, New's states serve.
	OverFrames func(Frames) (*vector.Vector, error)
	// Cost is the time that a row takes, as a multiple of that of sum. 0 means 1.
	Cost float64
	// Spellings names the aggregate that gives the same in each other system, or leaves "" where there is none.
	Spellings types.Spellings
	// Empty is the result for no rows.
	Empty types.Value
	// IgnoresDuplicates is set when repeating a row never changes the result, as for min.
	IgnoresDuplicates bool
	// Split, if set, says how to compute the aggregate in two steps.
	Split func(signature Signature) Split
}

// String returns the aggregate's name.
func (a *Aggregate) String() string { return a.Name }

// Accumulator is an aggregate's state for one group. One that grows with its rows should also have
// a method Size() int that gives its bytes, which then count towards the memory limit.
type Accumulator interface {
	// Add takes one row's arguments, none of them NULL. It must not keep the slice.
	Add(args []types.Value) error
	// Merge takes in another state of the same aggregate.
	Merge(other Accumulator) error
	// Result returns the aggregate of the rows so far, and leaves the state usable.
	Result() (types.Value, error)
}

// Groups is an aggregate's state for each of the groups numbered from 0, updated a vector at a time.
// One whose Result may take long should also have a method SetCheck(func() error), as may an Accumulator:
// it is given a function that fails once the statement must stop.
type Groups interface {
	// Resize adds empty groups up to n, or with 0 drops them all.
	Resize(n int)
	// Add gives row i of the arguments, in which none is NULL, to group ids[i].
	Add(ids []int32, args []*vector.Vector) error
	// Merge takes group from[i] of other, which is of the same aggregate, into group to[i].
	Merge(other Groups, from, to []int32) error
	// Result returns the groups from start up to end, at most a batch, and may be called concurrently.
	// It may build them in buf. Empty, unless nil, flags those that have had no row, which must be NULL.
	Result(buf *vector.Buffer, start, end int, empty []bool) (*vector.Vector, error)
	// Size returns the bytes held.
	Size() int
}

// Frames is the rows of some partitions of a window, and the frame of each result.
type Frames struct {
	Signature
	// Args has the rows that count, in order. None is NULL.
	Args []*vector.Vector
	// Frame i is the rows from Starts[i] up to Ends[i], and may be empty. Neither list ever descends.
	Starts, Ends []int32
	// Check fails once the statement must stop.
	Check func() error
}

// Split computes an aggregate in two steps. Each of States runs over a part of a group, with the
// original arguments. Merge takes their results as its arguments and gives the original result type.
type Split struct {
	States []State
	Merge  *Aggregate
	// Finish, if set, gives the results from the States of whole groups, and may build them in buf.
	// The engine then computes just those states, which other calls can share.
	Finish func(buf *vector.Buffer, states []*vector.Vector) (*vector.Vector, error)
}

// State is one partial result of a Split.
type State struct {
	Func   *Aggregate
	Result types.Type
}
