// Package aggregate has the operators that group rows.
//
// Calls are broken into measures, such as a sum or a count of rows, which they share. Each worker
// keeps the measures of its own groups in arrays, and the workers' groups are merged at the end.
package aggregate

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// plan says how to compute a list of calls.
type plan struct {
	x *exec.Context
	// layout names the slots of the input.
	layout   operators.ColList
	stages   []*stage
	measures []measure
	results  []result
	// distinct lists the feeds that take each combination of arguments once for each group.
	distinct []*feed
}

// stage is the feeds that share a FILTER, with all their arguments.
type stage struct {
	filter  *operators.Scalar
	scalars []*operators.Scalar
	feeds   []*feed
}

// feed is the measures that take the same rows: those in which none of some arguments is NULL.
type feed struct {
	args     []*operators.Scalar
	distinct bool
	// positions places args among the stage's scalars.
	positions []int
	measures  []int
	// skipped is the measure that counts the other rows, or none.
	skipped int
}

const none = -1

type measure struct {
	// function and result identify it within its feed.
	function *catalog.Aggregate
	result   types.Type
	newState func() catalog.Groups
	// nullable measures need to know which groups are empty. Lazy ones take no room until they get a row.
	nullable, lazy bool
}

// result makes a call's column from measures.
type result struct {
	call operators.AggCall
	to   types.Type
	// value is the measure to give. For a count, that of skipped is taken from it, unless that is none.
	value, skipped int
	// finish, if set, makes the column from states instead.
	finish func(*vector.Buffer, []*vector.Vector) (*vector.Vector, error)
	states []result
}

// newPlan leaves out the calls that are not in wanted.
func newPlan(x *exec.Context, input *operators.PlanNode, calls operators.AggCalls, wanted operators.ColSet) *plan {
	p := &plan{x: x, layout: input.Cols.List()}
	for _, call := range calls {
		if wanted.Contains(call.Col) {
			p.results = append(p.results, p.addCall(call))
		}
	}
	return p
}

// cols returns the columns of the results.
func (p *plan) cols() operators.ColList {
	cols := make(operators.ColList, len(p.results))
	for i, r := range p.results {
		cols[i] = r.call.Col
	}
	return cols
}

func (p *plan) addCall(call operators.AggCall) result {
	signature := call.Signature(p.x.Query)
	if call.Filter == nil && len(call.Args) == 1 && isNullUnless(call.Args[0]) {
		// Rows with a NULL argument are skipped, so the condition can pick the rows instead.
		call.Filter, call.Args = call.Args[0].Args[0], call.Args[0].Args[1:2]
	}
	return p.addResult(call, signature, p.feed(call.Filter, call.Args, call.Distinct && !call.Func.IgnoresDuplicates))
}

func (p *plan) addResult(call operators.AggCall, signature catalog.Signature, f *feed) result {
	r := result{call: call, to: signature.Result, skipped: none}
	fn := call.Func
	var split catalog.Split
	if fn.Split != nil {
		split = fn.Split(signature)
	}
	switch {
	case fn == builtin.Count:
		r.value, r.skipped = p.counter(call.Filter, f)
	case split.Finish != nil:
		r.finish = split.Finish
		for _, state := range split.States {
			call.Func, signature.Result = state.Func, state.Result
			r.states = append(r.states, p.addResult(call, signature, f))
		}
	default:
		r.value = p.measure(f, measure{function: fn, result: r.to, nullable: fn.Kernel != nil, newState: func() catalog.Groups { return p.newStates(fn, signature) }})
	}
	return r
}

func (p *plan) newStates(fn *catalog.Aggregate, signature catalog.Signature) catalog.Groups {
	defer blame.Rethrow("aggregate", fn.Name)
	if fn.Kernel != nil {
		if kernel := fn.Kernel(signature); kernel != nil {
			if long, ok := kernel.(stoppable); ok {
				long.SetCheck(p.x.Check)
			}
			return blamed{kernel, fn.Name}
		}
	}
	return blamed{&accumulators{function: fn, signature: signature, check: p.x.Check}, fn.Name}
}

// isNullUnless reports whether s is a CASE with one condition, and NULL otherwise.
func isNullUnless(s *operators.Scalar) bool {
	if s.Op.Def() != operators.CaseDef || len(s.Args) != 3 || s.Volatile() {
		return false
	}
	otherwise, constant := s.Args[2].AsConst()
	return constant && otherwise.IsNull()
}

func (p *plan) feed(filter *operators.Scalar, args []*operators.Scalar, distinct bool) *feed {
	at := slices.IndexFunc(p.stages, func(s *stage) bool { return s.filter == filter })
	if at < 0 {
		at, p.stages = len(p.stages), append(p.stages, &stage{filter: filter})
	}
	s := p.stages[at]
	for _, f := range s.feeds {
		if f.distinct == distinct && slices.Equal(f.args, args) {
			return f
		}
	}
	f := &feed{args: args, distinct: distinct, skipped: none}
	for _, arg := range args {
		f.positions = append(f.positions, len(s.scalars))
		s.scalars = append(s.scalars, arg)
	}
	s.feeds = append(s.feeds, f)
	if distinct {
		p.distinct = append(p.distinct, f)
	}
	return f
}

func (p *plan) measure(f *feed, m measure) int {
	for _, at := range f.measures {
		if p.measures[at].function == m.function && p.measures[at].result == m.result {
			return at
		}
	}
	f.measures = append(f.measures, len(p.measures))
	p.measures = append(p.measures, m)
	return len(p.measures) - 1
}

// counter counts a feed's rows as all the rows less those with a NULL, so that calls share the work.
func (p *plan) counter(filter *operators.Scalar, f *feed) (count, skipped int) {
	m := measure{function: builtin.Count, newState: func() catalog.Groups { return builtin.Count.Kernel(catalog.Signature{}) }}
	if f.distinct || len(f.args) == 0 {
		return p.measure(f, m), none
	}
	count = p.measure(p.feed(filter, nil, false), m)
	if f.skipped == none {
		m.lazy = true
		f.skipped, p.measures = len(p.measures), append(p.measures, m)
	}
	return count, f.skipped
}
