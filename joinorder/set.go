package joinorder

import (
	"iter"
	"math/bits"
)

// MaxRelations is the most relations that one block may have.
const MaxRelations = 256

// Set is a set of relations, by index. The zero value is empty, and sets compare with ==.
type Set struct{ a, b, c, d uint64 }

// Single returns the set of one relation.
func Single(relation int) Set {
	var words [4]uint64
	words[relation/64] = 1 << (relation % 64)
	return Set{words[0], words[1], words[2], words[3]}
}

// Union returns the relations in either set.
func (s Set) Union(t Set) Set { return Set{s.a | t.a, s.b | t.b, s.c | t.c, s.d | t.d} }

// Intersect returns the relations in both sets.
func (s Set) Intersect(t Set) Set { return Set{s.a & t.a, s.b & t.b, s.c & t.c, s.d & t.d} }

// Minus returns the relations of s that are not in t.
func (s Set) Minus(t Set) Set { return Set{s.a &^ t.a, s.b &^ t.b, s.c &^ t.c, s.d &^ t.d} }

// Intersects reports whether the sets share a relation.
func (s Set) Intersects(t Set) bool { return s.a&t.a|s.b&t.b|s.c&t.c|s.d&t.d != 0 }

// SubsetOf reports whether every relation of s is in t.
func (s Set) SubsetOf(t Set) bool { return s.a&^t.a|s.b&^t.b|s.c&^t.c|s.d&^t.d == 0 }

// Empty reports whether s has no relation.
func (s Set) Empty() bool { return s.a|s.b|s.c|s.d == 0 }

// Len returns the number of relations.
func (s Set) Len() int {
	return bits.OnesCount64(s.a) + bits.OnesCount64(s.b) + bits.OnesCount64(s.c) + bits.OnesCount64(s.d)
}

// All yields the relations in ascending order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range [...]uint64{s.a, s.b, s.c, s.d} {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// within returns the part of s in side, or all of side when there is none.
func (s Set) within(side Set) Set {
	if s.Intersects(side) {
		return s.Intersect(side)
	}
	return side
}

// Contains reports whether a relation is in s.
func (s Set) Contains(relation int) bool {
	return [...]uint64{s.a, s.b, s.c, s.d}[relation/64]>>(relation%64)&1 != 0
}
