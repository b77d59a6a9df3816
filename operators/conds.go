package operators

import (
	"cmp"
	"slices"
	"strings"

	"github.com/riffle/riffle/types"
)

// Conds is an immutable set of conjuncts. The safe ones come first, in a canonical order, and an
// engine may run them in any order. Those that can fail or are volatile come last, in written
// order, and each sees only the rows that passed all before it. Build one with NewConds.
type Conds []*Scalar

// NewConds returns the conjuncts of the given predicates, without duplicates or the constant true.
// A volatile conjunct is no duplicate of itself.
func NewConds(predicates ...*Scalar) Conds {
	conds := appendConjuncts(make(Conds, 0, len(predicates)), predicates)
	if len(conds) < 2 {
		return conds
	}
	slices.SortStableFunc(conds, func(a, b *Scalar) int { return cmp.Compare(rank(a), rank(b)) })
	kept := conds[:1]
	for _, cond := range conds[1:] {
		if cond.volatile || cond != kept[len(kept)-1] && (cond.Safe() || !slices.Contains(kept, cond)) {
			kept = append(kept, cond)
		}
	}
	return kept
}

func rank(s *Scalar) uint32 {
	if s.Safe() {
		return s.id
	}
	return ^uint32(0)
}

func appendConjuncts(conds Conds, predicates []*Scalar) Conds {
	for _, p := range predicates {
		if _, ok := p.Op.(*And); ok {
			conds = appendConjuncts(conds, p.Args)
		} else if !p.IsTrue() {
			conds = append(conds, p)
		}
	}
	return conds
}

// Empty reports whether there is no conjunct, so that every row passes.
func (c Conds) Empty() bool { return len(c) == 0 }

// Contains reports whether cond is one of the conjuncts.
func (c Conds) Contains(cond *Scalar) bool { return slices.Contains(c, cond) }

// And returns the conjuncts of both sets. Among those that can fail, c's run first.
func (c Conds) And(later Conds) Conds {
	switch {
	case len(later) == 0:
		return c
	case len(c) == 0:
		return later
	}
	return NewConds(slices.Concat(c, later)...)
}

// With returns c and then the conjuncts of one more predicate.
func (c Conds) With(predicate *Scalar) Conds { return c.And(NewConds(predicate)) }

// Without returns c less one conjunct.
func (c Conds) Without(cond *Scalar) Conds {
	_, rest := c.Split(func(s *Scalar) bool { return s == cond })
	return rest
}

// Split returns the conjuncts that pass a test, and the others.
func (c Conds) Split(test func(*Scalar) bool) (passed, others Conds) {
	// Most calls find that none passes, and those allocate nothing.
	first := slices.IndexFunc(c, test)
	if first < 0 {
		return nil, c
	}
	// Each list is a run of c until a conjunct breaks it.
	passed, others = c[first:first+1:first+1], c[:first:first]
	for i := first + 1; i < len(c); i++ {
		switch {
		case !test(c[i]):
			others = append(others, c[i])
		case len(others) == first:
			passed = c[first : i+1 : i+1]
		default:
			passed = append(passed, c[i])
		}
	}
	return passed, others
}

// Cols returns the columns that the conjuncts read.
func (c Conds) Cols() ColSet {
	var cols ColSet
	for _, cond := range c {
		cols = cols.Union(cond.cols)
	}
	return cols
}

// Safe reports whether no conjunct can fail or is volatile.
func (c Conds) Safe() bool { return len(c) == 0 || c[len(c)-1].Safe() }

// Volatile reports whether any conjunct is.
func (c Conds) Volatile() bool { return slices.ContainsFunc(c, (*Scalar).Volatile) }

// NotNullCols returns the columns that are not NULL in any row that passes.
func (c Conds) NotNullCols() ColSet {
	var cols ColSet
	for _, cond := range c {
		cols = cols.Union(cond.rejects)
	}
	return cols
}

// RejectsNull reports whether no row passes in which all of cols are NULL.
func (c Conds) RejectsNull(cols ColSet) bool {
	return slices.ContainsFunc(c, func(cond *Scalar) bool { return cond.RejectsNull(cols) })
}

// Hash implements Field.
func (c Conds) Hash(h Hash) Hash {
	for _, cond := range c {
		h = h.Add(uint64(cond.id))
	}
	return h
}

// Equal implements Field.
func (c Conds) Equal(other Conds) bool { return slices.Equal(c, other) }

// Rewrite implements Field.
func (c Conds) Rewrite(r *Rewriter) Conds { return NewConds(List[*Scalar](c).Rewrite(r)...) }

// Use implements Field.
func (c Conds) Use(u *Usage) {
	for _, cond := range c {
		cond.Use(u)
	}
}

// Describe implements Field.
func (c Conds) Describe(q *Query) string {
	parts := make([]string, len(c))
	for i, cond := range c {
		parts[i] = cond.Describe(q)
		if len(c) > 1 && cond.Op.Def() == OrDef {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, " AND ")
}

// Pinned returns those of cols that a conjunct equates with something that reads none of cols.
func (c Conds) Pinned(cols ColSet) ColSet {
	var pinned ColSet
	for _, cond := range c {
		compare, ok := cond.Op.(*Compare)
		if !ok || cond.volatile || compare.Op != types.Equal && compare.Op != types.NotDistinct {
			continue
		}
		for i, arg := range cond.Args {
			if id := arg.AsColumn(); id != 0 && cols.Contains(id) && !cond.Args[1-i].cols.Intersects(cols) {
				pinned = pinned.Add(id)
			}
		}
	}
	return pinned
}
