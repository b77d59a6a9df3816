package operators

import (
	"slices"

	"github.com/riffle/riffle/types"
)

// strictArgs returns the arguments of which any one being NULL makes s NULL.
func (s *Scalar) strictArgs() []*Scalar {
	switch op := s.Op.(type) {
	case *Not, *Arith, *Like, *Cast:
		return s.Args
	case *In:
		return s.Args[:1]
	case *Compare:
		if op.Op.Strict() {
			return s.Args
		}
	case *Call:
		if !op.Fn.CalledOnNull {
			return s.Args
		}
	}
	return nil
}

// testedNotNull returns x when s is x IS NOT NULL.
func (s *Scalar) testedNotNull() *Scalar {
	if s.Op.Def() == NotDef && s.Args[0].Op.Def() == IsNullDef {
		return s.Args[0].Args[0]
	}
	return nil
}

func (s *Scalar) deriveNulls() {
	for _, arg := range s.strictArgs() {
		s.strict = s.strict.Union(arg.strict)
	}
	switch s.Op.(type) {
	case *Column:
		s.strict = s.cols
	case *And:
		s.strict = commonCols(s.Args, (*Scalar).StrictCols)
		for _, arg := range s.Args {
			s.rejects = s.rejects.Union(arg.rejects)
		}
	case *Or:
		s.strict = commonCols(s.Args, (*Scalar).StrictCols)
		s.rejects = commonCols(s.Args, func(arg *Scalar) ColSet { return arg.rejects })
	case *Coalesce:
		s.strict = commonCols(s.Args, (*Scalar).StrictCols)
	}
	switch s.Op.(type) {
	case *Column, *Arith, *Compare, *Cast:
		s.nullByColumns = !slices.ContainsFunc(s.Args, func(arg *Scalar) bool { return !arg.nullByColumns })
	case *Const:
		s.nullByColumns = s.NeverNull(ColSet{})
	}
	if tested := s.testedNotNull(); tested != nil {
		s.rejects = tested.strict
	}
	s.rejects = s.rejects.Union(s.strict)
}

func commonCols(args []*Scalar, of func(*Scalar) ColSet) ColSet {
	var common ColSet
	for i, arg := range args {
		if i == 0 {
			common = of(arg)
		}
		common = common.Intersect(of(arg))
	}
	return common
}

// StrictCols returns the columns of which any one being NULL makes s NULL.
func (s *Scalar) StrictCols() ColSet { return s.strict }

// RejectsNull reports whether s cannot be true when all of cols are NULL.
func (s *Scalar) RejectsNull(cols ColSet) bool {
	if s.rejects.Intersects(cols) {
		return true
	}
	switch op := s.Op.(type) {
	case *Const:
		return !op.Value.Bool()
	case *And:
		return slices.ContainsFunc(s.Args, func(arg *Scalar) bool { return arg.RejectsNull(cols) })
	case *Or:
		return !slices.ContainsFunc(s.Args, func(arg *Scalar) bool { return !arg.RejectsNull(cols) })
	}
	return false
}

// NeverNull reports whether s cannot be NULL when the columns notNull are not.
func (s *Scalar) NeverNull(notNull ColSet) bool {
	// Parts may be shared, so a large scalar would take too long to walk as a tree.
	if s.size > largestWalk {
		return false
	}
	switch {
	case !s.strict.SubsetOf(notNull):
		return false
	case s.nullByColumns && s.cols.SubsetOf(notNull):
		return true
	}
	neverNull := func(arg *Scalar) bool { return arg.NeverNull(notNull) }
	switch op := s.Op.(type) {
	case *Column:
		return notNull.Contains(op.ID)
	case *Const:
		return !op.Value.IsNull()
	case *IsNull:
		return true
	case *Param, *Call:
		return false
	case *Coalesce:
		return slices.ContainsFunc(s.Args, neverNull)
	case *Compare:
		if op.Op == types.NotDistinct || op.Op == types.Distinct {
			return true
		}
	}
	for i, arg := range s.Args {
		isCondition := s.Op.Def() == CaseDef && i%2 == 0 && i != len(s.Args)-1
		if !isCondition && !neverNull(arg) {
			return false
		}
	}
	return true
}

const largestWalk = 10_000
