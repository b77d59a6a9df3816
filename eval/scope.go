package eval

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/internal/casts"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// kernel computes a scalar for every row of its scope.
type kernel func() (*vector.Vector, error)

// scope is a set of rows, with the scalars that are computed on all of them. What may see only some
// of the rows, such as a branch of a CASE, gets a child scope.
type scope struct {
	in      Input
	meter   *meter
	parent  *scope
	kernels map[*operators.Scalar]*remembered
	// constants is set in the outermost scope. It holds each constant, repeated for a batch.
	constants map[*operators.Scalar]*repeated
	// plain is set where the strings are a dictionary's entries, or are known not to be codes.
	plain bool

	batch *vector.Batch
	// rows are the parent's rows that a child has.
	rows   []int32
	picked vector.Batch
	// turn counts batches, to tell a stale result from a fresh one.
	turn uint64
}

func newScope(in Input) scope { return scope{in: in, meter: &meter{memory: in.Memory}} }

func (sc *scope) child() *scope {
	return &scope{in: sc.in, meter: sc.meter, parent: sc, plain: sc.plain}
}

func (sc *scope) start(batch *vector.Batch) {
	sc.batch = batch
	sc.turn++
}

// enter starts a child on some of its parent's rows, of which there is at least one.
func (sc *scope) enter(rows []int32) {
	sc.rows = rows
	if len(rows) == sc.parent.len() {
		sc.start(sc.parent.batch)
		return
	}
	sc.picked.Pick(sc.parent.batch, rows)
	sc.start(&sc.picked)
}

func (sc *scope) len() int { return sc.batch.Len() }

func (sc *scope) all() []int32 { return vector.Sequence(sc.len()) }

func (sc *scope) compileAll(scalars []*operators.Scalar) []kernel {
	kernels := make([]kernel, len(scalars))
	for i, s := range scalars {
		kernels[i] = sc.compile(s)
	}
	return kernels
}

func evalAll(kernels []kernel, out []*vector.Vector) (err error) {
	for i, k := range kernels {
		out[i], err = k()
		if err != nil {
			return err
		}
	}
	return nil
}

func (sc *scope) compile(s *operators.Scalar) kernel {
	if col := s.AsColumn(); col != 0 {
		return sc.column(col)
	}
	if at := slices.Index(sc.in.Computed, s); at >= 0 {
		return sc.slot(len(sc.in.Cols) + at)
	}
	if isConstant(s) {
		return sc.constant(s)
	}
	if known := sc.compiled(s); known != nil {
		return known.result
	}
	return sc.remember(s, sc.computing(s)).result
}

// computing returns the kernel that does the work of a scalar's own operator.
func (sc *scope) computing(s *operators.Scalar) kernel {
	if column := sc.entryColumn(s); column != nil {
		return sc.perEntry(s, column)
	}
	return sc.operator(s)
}

func (sc *scope) operator(s *operators.Scalar) kernel {
	if t, ok := sc.test(s, true); ok {
		return sc.testValue(t)
	}
	switch op := s.Op.(type) {
	case *operators.And:
		return sc.connective(s.Args, false)
	case *operators.Or:
		return sc.connective(s.Args, true)
	case *operators.Case:
		return sc.choose(s)
	case *operators.Coalesce:
		return sc.coalesce(s)
	case *operators.Not:
		return sc.vectorized(s, negation())
	case *operators.IsNull:
		return sc.vectorized(s, nullness())
	case *operators.Arith:
		return sc.vectorized(s, arithmetic(op.Op, s))
	case *operators.Like:
		return sc.vectorized(s, likeVarying(sc.in.Check))
	case *operators.Cast:
		return sc.vectorized(s, casts.Kernel(s.Args[0].Type, op.To, types.UTC))
	case *operators.Call:
		if k := sc.roundedQuotient(s, op); k != nil {
			return k
		}
		return sc.vectorized(s, sc.function(op, s.Args))
	}
	return sc.vectorized(s, nil)
}

// shortcut computes an operator from its arguments' vectors. It returns nil when it cannot be sure
// of the result, which is then computed row by row. That is where every error comes from.
type shortcut = catalog.Kernel

// function returns the kernel of a call, or nil. It names the function in a panic, and checks the form of its results.
func (sc *scope) function(op *operators.Call, args []*operators.Scalar) shortcut {
	if op.Fn.Kernel == nil {
		return nil
	}
	call := op.On(args)
	call.Check, call.Rows = sc.in.Check, sc.len
	for i, arg := range args {
		call.Constants[i], _ = sc.constantValue(arg)
	}
	defer blame.Rethrow("function", op.Fn.Name)
	kernel := op.Fn.Kernel(call)
	if kernel == nil {
		return nil
	}
	return func(args []*vector.Vector) *vector.Vector {
		defer blame.Rethrow("function", op.Fn.Name)
		v := kernel(args)
		if v != nil && (v.Type() != op.Result || v.Len() != sc.len()) {
			panic(types.Errorf(types.ExternalRoutine, "function %s gave %d values of type %s, not %d of %s", op.Fn.Name, v.Len(), v.Type(), sc.len(), op.Result))
		}
		return v
	}
}

func (sc *scope) vectorized(s *operators.Scalar, fast shortcut) kernel {
	kernels, args := sc.compileAll(s.Args), make([]*vector.Vector, len(s.Args))
	var slow *rowwise
	var values []types.Value
	if makesText(s) {
		values = make([]types.Value, len(args))
	}
	return func() (*vector.Vector, error) {
		if err := evalAll(kernels, args); err != nil {
			return nil, err
		}
		if values != nil {
			if err := sc.spendOn(s, args, values); err != nil {
				return nil, err
			}
		}
		if fast != nil {
			if v := fast(args); v != nil {
				return v, nil
			}
		}
		if slow == nil {
			slow = &rowwise{s: s, results: vector.NewBuilder(s.Type), values: make([]types.Value, len(args))}
		}
		return slow.compute(args, sc.len(), sc.in.Check, sc.meter)
	}
}

func (sc *scope) column(col operators.ColID) kernel {
	slot := slices.Index(sc.in.Cols, col)
	if slot < 0 {
		return failure(types.Errorf(types.InternalError, "column %d is read where it does not exist", col))
	}
	return sc.slot(slot)
}

func (sc *scope) slot(slot int) kernel {
	return func() (*vector.Vector, error) { return sc.batch.Column(slot), nil }
}

// isGiven reports whether the batches hold a scalar's values.
func (sc *scope) isGiven(s *operators.Scalar) bool {
	return s.AsColumn() != 0 || slices.Contains(sc.in.Computed, s)
}

func failure(err error) kernel { return func() (*vector.Vector, error) { return nil, err } }

func isConstant(s *operators.Scalar) bool { return s.Cols().Empty() && !s.Volatile() }

// constantValue returns the value of a scalar that is the same in every row and does not fail.
func (sc *scope) constantValue(s *operators.Scalar) (types.Value, bool) {
	if !isConstant(s) {
		return types.Null, false
	}
	v, err := sc.in.value(s)
	return v, err == nil
}

func (sc *scope) constant(s *operators.Scalar) kernel {
	value, err := sc.in.value(s)
	if err != nil {
		return failure(err)
	}
	outermost := sc
	for outermost.parent != nil {
		outermost = outermost.parent
	}
	if outermost.constants[s] == nil {
		if outermost.constants == nil {
			outermost.constants = map[*operators.Scalar]*repeated{}
		}
		outermost.constants[s] = &repeated{}
	}
	all := outermost.constants[s]
	var buf vector.Buffer
	return func() (*vector.Vector, error) {
		if n := sc.len(); all.Vector == nil {
			all.Vector = vector.Repeat(s.Type, value, n)
		} else if all.Len() < n {
			all.Vector = vector.Repeat(s.Type, value, min(2*n, vector.BatchRows))
		}
		return buf.Slice(all.Vector, 0, sc.len()), nil
	}
}

// repeated is a constant's vector, which is made when it is first needed.
type repeated struct{ *vector.Vector }
