package operators

import "github.com/riffle/riffle/types"

// JoinKind says which rows a join gives. Each kind is described at its logical operator.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Full
	Semi
	Anti
	NullAwareAnti
	Mark
	Single
)

// String returns the kind as EXPLAIN prints it.
func (k JoinKind) String() string {
	return [...]string{"inner", "left", "full", "semi", "anti", "null-aware anti", "mark", "single"}[k]
}

// GivesRight reports whether the join's rows hold the right input's columns.
func (k JoinKind) GivesRight() bool { return k <= Full || k == Single }

// JoinType is a kind of join, with the fields that only some kinds have.
type JoinType struct {
	Kind JoinKind
	// Test is set for NullAwareAnti and Mark.
	Test *Scalar
	// Mark is set for Mark.
	Mark ColID
}

// JoinTypeOf returns the type of one of this package's JoinLike operators.
func JoinTypeOf(op Operator) (JoinType, bool) {
	switch op := op.(type) {
	case *InnerJoin:
		return JoinType{Kind: Inner}, true
	case *LeftJoin:
		return JoinType{Kind: Left}, true
	case *FullJoin:
		return JoinType{Kind: Full}, true
	case *SemiJoin:
		return JoinType{Kind: Semi}, true
	case *AntiJoin:
		return JoinType{Kind: Anti}, true
	case *NullAwareAntiJoin:
		return JoinType{Kind: NullAwareAnti, Test: op.Test}, true
	case *MarkJoin:
		return JoinType{Kind: Mark, Test: op.Test, Mark: op.Mark}, true
	case *SingleJoin:
		return JoinType{Kind: Single}, true
	}
	return JoinType{}, false
}

// On returns the logical operator of this type with the given condition.
func (t JoinType) On(on Conds) JoinLike {
	switch t.Kind {
	case Left:
		return &LeftJoin{On: on}
	case Full:
		return &FullJoin{On: on}
	case Semi:
		return &SemiJoin{On: on}
	case Anti:
		return &AntiJoin{On: on}
	case NullAwareAnti:
		return &NullAwareAntiJoin{On: on, Test: t.Test}
	case Mark:
		return &MarkJoin{On: on, Test: t.Test, Mark: t.Mark}
	case Single:
		return &SingleJoin{On: on}
	default:
		return &InnerJoin{On: on}
	}
}

// Hash implements Field.
func (t JoinType) Hash(h Hash) Hash { return t.Test.Hash(t.Mark.Hash(h.Add(uint64(t.Kind)))) }

// Equal implements Field.
func (t JoinType) Equal(other JoinType) bool { return t == other }

// Rewrite implements Field.
func (t JoinType) Rewrite(r *Rewriter) JoinType {
	return JoinType{Kind: t.Kind, Test: t.Test.Rewrite(r), Mark: t.Mark.Rewrite(r)}
}

// Use implements Field.
func (t JoinType) Use(u *Usage) {
	t.Test.Use(u)
	if t.Mark != 0 {
		u.Defines = u.Defines.Add(t.Mark)
	}
	u.CanFail = u.CanFail || t.Kind == Single
}

// Describe implements Field.
func (t JoinType) Describe(q *Query) string {
	text := t.Kind.String()
	if t.Mark != 0 {
		text += " " + t.Mark.Describe(q)
	}
	if t.Test != nil && !t.Test.IsTrue() {
		text += " (" + t.Test.Describe(q) + ")"
	}
	return text
}

// AsJoinKey returns the operands of an = or IS NOT DISTINCT FROM, if one reads only columns of
// left and the other only columns of right.
func (s *Scalar) AsJoinKey(left, right ColSet) (ofLeft, ofRight *Scalar, ok bool) {
	compare, is := s.Op.(*Compare)
	if !is || s.volatile || compare.Op != types.Equal && compare.Op != types.NotDistinct {
		return nil, nil, false
	}
	for i, a := range s.Args {
		if b := s.Args[1-i]; !a.cols.Empty() && !b.cols.Empty() && a.cols.SubsetOf(left) && b.cols.SubsetOf(right) {
			return a, b, true
		}
	}
	return nil, nil, false
}
