package eval

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func reserveBools(buf *vector.Buffer, n int) []int8 {
	return vector.Reserve[int8](buf, types.Bool, vector.Int8, n)
}

func negation() shortcut {
	var out, wide vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		flags := reserveBools(&out, args[0].Len())
		for i, x := range wide.Ints(args[0]) {
			flags[i] = int8(x ^ 1)
		}
		return out.FinishInts(0, 1, args[0].Nulls())
	}
}

func nullness() shortcut {
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		flags := reserveBools(&out, args[0].Len())
		clear(flags)
		for i, null := range args[0].Nulls() {
			flags[i] = int8(vector.Count(null))
		}
		return out.FinishInts(0, 1, nil)
	}
}

// branch is a scalar that is computed on only some of a scope's rows.
type branch struct {
	scope  *scope
	kernel kernel
}

// branch compiles s. One that always gets every row shares the scope, so that later ones can reuse its parts.
func (sc *scope) branch(s *operators.Scalar, everyRow bool) branch {
	if everyRow {
		return branch{kernel: sc.compile(s)}
	}
	child := sc.child()
	return branch{scope: child, kernel: child.compile(s)}
}

func (sc *scope) branches(args []*operators.Scalar) []branch {
	sc.share(args)
	branches := make([]branch, len(args))
	for i, arg := range args {
		branches[i] = sc.branch(arg, i == 0)
	}
	return branches
}

func (b branch) eval(rows []int32) (*vector.Vector, error) {
	if b.scope != nil {
		b.scope.enter(rows)
	}
	return b.kernel()
}

// connective computes OR when decisive is true, and otherwise AND.
func (sc *scope) connective(args []*operators.Scalar, decisive bool) kernel {
	branches, final := sc.branches(args), int64(vector.Count(decisive))
	var out, wide vector.Buffer
	var open []int32
	return func() (*vector.Vector, error) {
		flags, nulls, anyNull := reserveBools(&out, sc.len()), out.Flags(sc.len()), false
		for i := range flags {
			flags[i], nulls[i] = int8(1-final), false
		}
		open = append(open[:0], sc.all()...)
		for i := 0; i < len(branches) && len(open) > 0; i++ {
			v, err := branches[i].eval(open)
			if err != nil {
				return nil, err
			}
			n := 0
			for j, x := range wide.Ints(v) {
				row := open[j]
				if v.IsNull(j) {
					x, nulls[row], anyNull = 1-final, true, true
				} else if anyNull && x == final {
					nulls[row] = false
				}
				flags[row], open[n] = int8(x), row
				n += vector.Count(x != final)
			}
			open = open[:n]
		}
		if !anyNull {
			nulls = nil
		}
		return out.FinishInts(0, 1, nulls), nil
	}
}

// assembly puts together a result of which each branch gives some rows.
type assembly struct {
	parts     *vector.Builder
	positions []int32
	out       vector.Buffer
	// background, if set, holds the value of the rows that no branch gives.
	background *vector.Vector
}

func (a *assembly) start(n int) {
	a.parts.Reset()
	a.positions = vector.Resize(a.positions, n)
	if a.background != nil {
		a.parts.AppendVector(a.background)
		clear(a.positions)
	}
}

// add takes v as the values of rows, in place of any that they had.
func (a *assembly) add(v *vector.Vector, rows []int32) {
	at := int32(a.parts.Len())
	for i, row := range rows {
		a.positions[row] = at + int32(i)
	}
	a.parts.AppendVector(v)
}

func (a *assembly) finish() *vector.Vector { return a.out.Gather(a.parts.View(), a.positions) }

func (sc *scope) choose(s *operators.Scalar) kernel {
	sc.share(s.Args)
	var conditions []selector
	var results []branch
	for args := s.Args; len(args) > 1; args = args[2:] {
		conditions = append(conditions, sc.selector(args[0], true, len(conditions) == 0))
		results = append(results, sc.branch(args[1], false))
	}
	whole := assembly{parts: vector.NewBuilder(s.Type)}
	otherwise := s.Args[len(s.Args)-1]
	if value, ok := sc.constantValue(otherwise); ok {
		whole.background = vector.Repeat(s.Type, value, 1)
	} else {
		conditions, results = append(conditions, selectAll), append(results, sc.branch(otherwise, false))
	}
	var rest []int32
	return func() (*vector.Vector, error) {
		whole.start(sc.len())
		rest = vector.Resize(rest, sc.len())
		for i, open := 0, sc.all(); i < len(conditions); i++ {
			rows, err := conditions[i](open)
			if err != nil {
				return nil, err
			} else if len(rows) == 0 {
				continue
			}
			v, err := results[i].eval(rows)
			if err != nil || len(rows) == sc.len() {
				return v, err
			}
			whole.add(v, rows)
			if len(rows) == len(open) || i == len(conditions)-1 {
				break
			}
			open = vector.Subtract(open, rows, rest)
		}
		return whole.finish(), nil
	}
}

func (sc *scope) coalesce(s *operators.Scalar) kernel {
	branches := sc.branches(s.Args)
	whole := assembly{parts: vector.NewBuilder(s.Type)}
	var rest []int32
	return func() (*vector.Vector, error) {
		whole.start(sc.len())
		rest = vector.Resize(rest, sc.len())
		for i, open := 0, sc.all(); i < len(branches) && len(open) > 0; i++ {
			v, err := branches[i].eval(open)
			if err != nil || v.Len() == sc.len() && v.Nulls() == nil {
				return v, err
			}
			whole.add(v, open)
			n := 0
			for j, null := range v.Nulls() {
				rest[n] = open[j]
				n += vector.Count(null)
			}
			open = rest[:n]
		}
		return whole.finish(), nil
	}
}
