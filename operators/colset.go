package operators

import (
	"iter"
	"math"
	"math/bits"
	"strings"
)

// ColID identifies a column throughout a query. Ids count from 1, and 0 means no column.
type ColID int32

// Hash implements Field.
func (c ColID) Hash(h Hash) Hash { return h.Add(uint64(c)) }

// Equal implements Field.
func (c ColID) Equal(other ColID) bool { return c == other }

// Rewrite implements Field.
func (c ColID) Rewrite(r *Rewriter) ColID {
	if r.Column == nil || c == 0 {
		return c
	}
	return r.Column(c)
}

// Use implements Field.
func (c ColID) Use(u *Usage) {
	if c != 0 {
		u.Reads = u.Reads.Add(c)
	}
}

// Describe implements Field.
func (c ColID) Describe(q *Query) string {
	if c == 0 {
		return ""
	}
	return q.ColumnName(c)
}

const inlineCols = 128

// ColSet is an immutable set of columns. The zero value is empty, and sets compare with ==.
type ColSet struct {
	lo, hi uint64
	// rest holds the columns from inlineCols up.
	rest bitmap
}

// Cols returns the set of the given columns.
func Cols(ids ...ColID) ColSet {
	var s ColSet
	first, end := math.MaxInt, 0
	for _, id := range ids {
		if id < inlineCols {
			s = s.Add(id)
		} else {
			first, end = min(first, int(id/64)), max(end, int(id/64)+1)
		}
	}
	if first < end {
		words := append(make([]uint64, 0, stackWords), make([]uint64, end-first)...)
		for _, id := range ids {
			if id >= inlineCols {
				words[int(id/64)-first] |= 1 << (id % 64)
			}
		}
		s.rest = newBitmap(first, words)
	}
	return s
}

// Add returns s with id.
func (s ColSet) Add(id ColID) ColSet {
	switch {
	case id < 64:
		s.lo |= 1 << uint(id)
	case id < inlineCols:
		s.hi |= 1 << uint(id-64)
	case !s.Contains(id):
		return s.Union(Cols(id))
	}
	return s
}

// Remove returns s without id.
func (s ColSet) Remove(id ColID) ColSet { return s.Minus(Cols(id)) }

// Contains reports whether id is in s.
func (s ColSet) Contains(id ColID) bool {
	if id < 64 {
		return s.lo>>uint(id)&1 != 0
	}
	if id < inlineCols {
		return s.hi>>uint(id-64)&1 != 0
	}
	return s.rest.word(int(id/64))>>(id%64)&1 != 0
}

// Empty reports whether s has no column.
func (s ColSet) Empty() bool { return s.lo|s.hi == 0 && s.rest == "" }

// Len returns the number of columns.
func (s ColSet) Len() int {
	n := bits.OnesCount64(s.lo) + bits.OnesCount64(s.hi)
	for i, end := s.rest.span(); i < end; i++ {
		n += bits.OnesCount64(s.rest.word(i))
	}
	return n
}

// Union returns the columns in either set.
func (s ColSet) Union(other ColSet) ColSet {
	if other.rest != "" {
		s.rest = s.rest.union(other.rest)
	}
	return ColSet{s.lo | other.lo, s.hi | other.hi, s.rest}
}

// Intersect returns the columns in both sets.
func (s ColSet) Intersect(other ColSet) ColSet {
	if s.rest != "" {
		s.rest = s.rest.intersect(other.rest)
	}
	return ColSet{s.lo & other.lo, s.hi & other.hi, s.rest}
}

// Minus returns the columns of s that are not in other.
func (s ColSet) Minus(other ColSet) ColSet {
	if s.rest != "" {
		s.rest = s.rest.minus(other.rest)
	}
	return ColSet{s.lo &^ other.lo, s.hi &^ other.hi, s.rest}
}

// SubsetOf reports whether every column of s is in other.
func (s ColSet) SubsetOf(other ColSet) bool {
	return s.lo&^other.lo|s.hi&^other.hi == 0 && (s.rest == "" || s.rest.subsetOf(other.rest))
}

// Intersects reports whether the sets share a column.
func (s ColSet) Intersects(other ColSet) bool {
	return s.lo&other.lo|s.hi&other.hi != 0 || s.rest != "" && s.rest.intersects(other.rest)
}

// First returns the lowest column, or 0 when s is empty.
func (s ColSet) First() ColID { return s.next(0) }

// next returns the lowest column that is at least from, or 0.
func (s ColSet) next(from ColID) ColID {
	if word := s.lo >> uint(from); word != 0 {
		return from + ColID(bits.TrailingZeros64(word))
	}
	from = max(from, 64)
	if word := s.hi >> uint(from-64); word != 0 {
		return from + ColID(bits.TrailingZeros64(word))
	}
	first, end := s.rest.span()
	for from = max(from, ColID(first*64)); int(from/64) < end; from = from&^63 + 64 {
		if word := s.rest.word(int(from/64)) >> (from % 64); word != 0 {
			return from + ColID(bits.TrailingZeros64(word))
		}
	}
	return 0
}

// All yields the columns in ascending order.
func (s ColSet) All() iter.Seq[ColID] {
	return func(yield func(ColID) bool) {
		for id := s.next(0); id != 0; id = s.next(id + 1) {
			if !yield(id) {
				return
			}
		}
	}
}

// List returns the columns in ascending order.
func (s ColSet) List() ColList {
	list := make(ColList, 0, s.Len())
	for id := range s.All() {
		list = append(list, id)
	}
	return list
}

// Hash implements Field.
func (s ColSet) Hash(h Hash) Hash {
	if s.rest != "" {
		h = HashPlain(h, s.rest)
	}
	return h.Add(s.lo).Add(s.hi)
}

// Equal implements Field.
func (s ColSet) Equal(other ColSet) bool { return s == other }

// Rewrite implements Field.
func (s ColSet) Rewrite(r *Rewriter) ColSet {
	if r.Column == nil {
		return s
	}
	return s.List().Rewrite(r).Set()
}

// Use implements Field.
func (s ColSet) Use(u *Usage) { u.Reads = u.Reads.Union(s) }

// Describe implements Field.
func (s ColSet) Describe(q *Query) string {
	var names []string
	for id := range s.All() {
		names = append(names, q.ColumnName(id))
	}
	return strings.Join(names, ", ")
}
