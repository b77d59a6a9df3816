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
