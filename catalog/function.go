package catalog

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/types"
)

// Signature is one way to call a function. The caller casts each argument to its parameter's type.
type Signature struct {
	Params []types.Type
	Result types.Type
}

// Resolver picks the signature for arguments of the given types, or reports that none fits.
// A bare NULL or a quoted literal has the type types.Unknown.
type Resolver func(args []types.Type) (Signature, bool)

// Function is a scalar function. Functions are identified by their address.
type Function struct {
	Name    string
	Resolve Resolver
	// Eval computes one result. Unless CalledOnNull is set, no argument is NULL.
	Eval func(args []types.Value, result types.Type) (types.Value, error)
	// CalledOnNull is unset when any NULL argument makes the result NULL.
	CalledOnNull bool
	// Volatile functions may give another result on each call, so calls are not moved, copied or merged.
	Volatile bool
	// CanFail functions are never run on rows that the query as written would not give them.
	CanFail bool
	// SafeWith, if set, reports that a CanFail function cannot fail given these constant arguments.
	// An argument that is not a constant is passed as NULL.
	SafeWith func(constants []types.Value) bool
	// PreservesOrderOf, unless 0, is the position from 1 of an argument: while the others stay the
	// same, a greater value of it never gives a smaller result, and only a NULL gives NULL. It is
	// not trusted of an interval, or with CalledOnNull.
	PreservesOrderOf int
}

// String returns the function's name.
func (f *Function) String() string { return f.Name }

// Aggregate is an aggregate function. It skips rows in which any argument is NULL.
// Aggregates are identified by their address.
type Aggregate struct {
	Name    string
	Resolve Resolver
	// New returns the state of one empty group.
	New func(signature Signature) Accumulator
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

// Split computes an aggregate in two steps. Each of States runs over a part of a group, with the
// original arguments. Merge takes their results as its arguments and gives the original result type.
type Split struct {
	States []State
	Merge  *Aggregate
}

// State is one partial result of a Split.
type State struct {
	Func   *Aggregate
	Result types.Type
}

// Functions is a set of functions by name. The zero value is empty. It must not be changed while
// a statement uses it.
type Functions struct {
	scalars    map[string]*Function
	aggregates map[string]*Aggregate
}

// AddScalar registers f under a name, replacing any scalar function of that name.
func (s *Functions) AddScalar(name string, f *Function) {
	if s.scalars == nil {
		s.scalars = map[string]*Function{}
	}
	s.scalars[name] = f
}

// AddAggregate registers a under a name, replacing any aggregate of that name.
func (s *Functions) AddAggregate(name string, a *Aggregate) {
	if s.aggregates == nil {
		s.aggregates = map[string]*Aggregate{}
	}
	s.aggregates[name] = a
}

// Scalar returns the scalar function of that name, or nil.
func (s *Functions) Scalar(name string) *Function { return s.scalars[name] }

// Aggregate returns the aggregate of that name, or nil.
func (s *Functions) Aggregate(name string) *Aggregate { return s.aggregates[name] }

// Names lists all the functions in order.
func (s *Functions) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.scalars)), maps.Keys(s.aggregates))
	slices.Sort(names)
	return names
}
