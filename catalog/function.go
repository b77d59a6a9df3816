package catalog

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Signature is one way to call a function. The caller casts each argument to its parameter's type.
type Signature struct {
	Params []types.Type
	Result types.Type
	// Zoned is set when the result depends on the session's time zone. The caller then adds its name
	// as a last argument, which types.LoadZone reads. So a plan means the same in any session.
	Zoned bool
}

// Resolver picks the signature for arguments of the given types, or reports that none fits.
// A bare NULL or a quoted literal has the type types.Unknown.
type Resolver func(args []types.Type) (Signature, bool)

// Call is what is known of a call before it runs.
type Call struct {
	Params []types.Type
	Result types.Type
	// Constants has the value of each argument that is a constant, and NULL for the others.
	Constants []types.Value
	// Rows, if set, returns how many rows a kernel is now given, for one that has no arguments to tell by.
	Rows func() int
	// Check, if set, fails once the statement must stop. A slow kernel calls it between rows, and then returns nil.
	Check func() error
}

// Kernel computes a call for many rows, on one goroutine, and may reuse the memory of its last result.
// It must give what Eval would, NULLs included. Where it cannot, as when a row fails, it returns nil,
// and those rows go through Eval.
type Kernel func(args []*vector.Vector) *vector.Vector

// ShortLength is the length up to which a Function's bound on its result may be rough.
const ShortLength = 64 << 10

// Function is a scalar function: all that Riffle knows of it. Functions are identified by their address.
// Only Name, Resolve and Eval are needed.
type Function struct {
	Name    string
	Resolve Resolver
	// Refine gives the type of a result that depends on constant arguments, as that of round(x, 2) does.
	Refine func(Call) (types.Type, error)
	// Eval computes one result. Unless CalledOnNull is set, no argument is NULL.
	Eval func(args []types.Value, result types.Type) (types.Value, error)
	// Kernel returns a new kernel for a call, or nil if it has none.
	Kernel func(Call) Kernel
	// Cost is the time that a row takes, as a multiple of that of a simple function such as upper. 0 means 1.
	Cost float64
	// Length bounds the bytes of a result that can be far longer than its arguments together, so that they are counted
	// before they are allocated. A bound up to ShortLength must hold for shorter or smaller
	// arguments too, and a greater one should be close. Its arguments are as for Eval.
	Length func(args []types.Value) int
	// Spell says how other systems compute a call, or leaves "" where one cannot. In a spelling {0} is the
	// first argument, {*} all of them, {type} the result's type, and {"text"} a literal, quoted as in Go.
	// {i0} and {i*} narrow a bigint to an integer, the latter unless the result is a bigint too.
	Spell func(Call) types.Spellings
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
	// not trusted of an interval, of an instant in a zone whose clocks change, or with CalledOnNull.
	PreservesOrderOf int
}

// String returns the function's name.
func (f *Function) String() string { return f.Name }

// Functions is a set of functions, and of a host's types, by name. The zero value is empty. It must not be changed while
// a statement uses it.
type Functions struct {
	scalars    map[string]*Function
	aggregates map[string]*Aggregate
	hostTypes  map[string]types.Type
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

// AddType lets SQL name an opaque or a collated type by its own name, which should be in lower case.
func (s *Functions) AddType(t types.Type) {
	if s.hostTypes == nil {
		s.hostTypes = map[string]types.Type{}
	}
	s.hostTypes[t.String()] = t
}

// Type returns the added type of that name.
func (s *Functions) Type(name string) (types.Type, bool) {
	t, ok := s.hostTypes[name]
	return t, ok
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
