package memo

import "github.com/riffle/riffle/operators"

// identity says what a group computes, whatever the order of its joins. It is a sum of 128-bit
// terms: one for each input that is not a join, for each conjunct applied, and for each join
// that is not inner. Sums are cheap to extend, and too wide to collide.
//
// Equalities between columns are left out, and the classes that hold on the output stand for
// them, so that a = b AND b = c is the same as a = c AND b = c.
type identity struct {
	parts, classes term
}

// Identity is equal for groups that join the same inputs under the same conditions, in any order.
type Identity struct{ whole term }

// Identity returns what the group computes.
func (g *Group) Identity() Identity { return Identity{g.find().identity.whole()} }

type term struct{ a, b uint64 }

func (t term) plus(other term) term { return term{t.a + other.a, t.b + other.b} }

func (t term) mix(v uint64) term {
	return term{scramble(t.a^v) + t.b, scramble(t.b+v*0xd1342543de82ef95+1) ^ t.a}
}

func (t term) mixTerm(other term) term { return t.mix(other.a).mix(other.b) }

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// The seeds keep the kinds of term apart.
const (
	leafSeed = iota + 1
	condSeed
	classSeed
	joinSeed
)

func newTerm(seed, v uint64) term { return term{seed * 0x9e3779b97f4a7c15, seed}.mix(v) }

func (id identity) whole() term { return id.parts.mixTerm(id.classes) }

func (m *Memo) identityOf(e *Expr, props *operators.Props) identity {
	parts, ok := joinParts(e, props)
	if !ok {
		// The id that its group is about to get makes it equal to nothing else.
		parts = newTerm(leafSeed, uint64(m.groupCount))
	}
	id := identity{parts: parts}
	for _, class := range props.Equal {
		var members term
		for col := range class.All() {
			members = members.plus(newTerm(classSeed, uint64(col)))
		}
		id.classes = id.classes.plus(members.mix(classSeed))
	}
	return id
}

// joinParts returns the sum for a join or a safe filter. It reports false for any other operator.
func joinParts(e *Expr, props *operators.Props) (term, bool) {
	if filter, ok := e.Op.(*operators.Filter); ok {
		return e.Inputs[0].identity.parts.plus(condTerms(filter.Conds, props.Cols)), filter.Conds.Safe()
	}
	join, ok := operators.JoinTypeOf(e.Op)
	if !ok {
		return term{}, false
	}
	left, right := e.Inputs[0].identity, e.Inputs[1].identity
	on := e.Op.(operators.JoinLike).JoinLikeFields()
	if join.Kind == operators.Inner {
		return left.parts.plus(right.parts).plus(condTerms(on, props.Cols)), true
	}
	own := newTerm(joinSeed, uint64(join.Kind)).mixTerm(condTerms(on, operators.ColSet{})).mix(uint64(join.Mark))
	if join.Test != nil {
		own = own.mix(uint64(join.Test.ID()))
	}
	if join.Kind == operators.Full {
		return own.mixTerm(left.whole().plus(right.whole())), true
	}
	// Such a join acts on each left row alone, so it commutes with whatever else the left side has.
	return left.parts.plus(own.mixTerm(right.whole())), true
}

// condTerms sums the conjuncts, but for equalities between columns in classed, which the output's classes stand for.
func condTerms(conds operators.Conds, classed operators.ColSet) (sum term) {
	for _, cond := range conds {
		if _, _, ok := cond.AsEquality(); !ok || !cond.Cols().SubsetOf(classed) {
			sum = sum.plus(newTerm(condSeed, uint64(cond.ID())))
		}
	}
	return sum
}
