package eval

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// remembered is a scope's one kernel for a scalar, which runs at most once for each batch.
type remembered struct {
	scope   *scope
	compute kernel
	// v and err are its result, if turn is the scope's.
	turn uint64
	v    *vector.Vector
	err  error
}

func (r *remembered) isFresh() bool { return r.turn == r.scope.turn }

// result is a kernel.
func (r *remembered) result() (*vector.Vector, error) {
	if !r.isFresh() {
		r.turn = r.scope.turn
		r.v, r.err = r.compute()
	}
	return r.v, r.err
}

func (sc *scope) remember(s *operators.Scalar, compute kernel) *remembered {
	if sc.kernels == nil {
		sc.kernels = map[*operators.Scalar]*remembered{}
	}
	sc.kernels[s] = &remembered{scope: sc, compute: compute}
	return sc.kernels[s]
}

// fewRows is the part of its parent's rows below which a scope would rather compute a scalar than have the parent do so for all.
const fewRows = 8

// compiled returns the kernel for a scalar that this scope or an enclosing one already has, or nil.
func (sc *scope) compiled(s *operators.Scalar) *remembered {
	if known := sc.kernels[s]; known != nil || sc.parent == nil {
		return known
	}
	outer := sc.parent.compiled(s)
	if outer == nil {
		return nil
	}
	var buf vector.Buffer
	var own kernel
	return sc.remember(s, func() (*vector.Vector, error) {
		if outer.isFresh() || fewRows*sc.len() >= sc.parent.len() || s.Volatile() {
			switch v, err := outer.result(); {
			case err == nil && v.Len() == sc.len():
				return v, nil
			case err == nil:
				return buf.Gather(v, sc.rows), nil
			case s.Volatile():
				return nil, err
			}
			// The row that overflowed may not be one of this scope's.
		}
		if own == nil {
			own = sc.computing(s)
		}
		return own()
	})
}

// share has the scope itself compile the safe scalars that occur in more than one of some parts, each of which will get
// a scope of its own. They are computed only if a part asks.
func (sc *scope) share(parts []*operators.Scalar) {
	var firstIn map[*operators.Scalar]int
	var visit func(s *operators.Scalar, part int)
	visit = func(s *operators.Scalar, part int) {
		if len(s.Args) == 0 || s.Cols().Empty() {
			return
		}
		first, seen := firstIn[s]
		switch {
		case seen && first == part:
			return
		// A test is quicker as a selection than as a value.
		case seen && s.Safe() && s.Type != types.Bool:
			sc.compile(s)
			return
		case firstIn == nil:
			firstIn = map[*operators.Scalar]int{}
		}
		firstIn[s] = part
		for _, arg := range s.Args {
			visit(arg, part)
		}
	}
	for i, s := range parts {
		// A comparison of columns and constants has nothing to share.
		if s.Type != types.Bool || s.Size() > len(s.Args)+1 {
			visit(s, i)
		}
	}
}
