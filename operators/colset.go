package operators

import (
	"encoding/binary"
	"iter"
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
	// rest is a bitmap of the columns from inlineCols up, with no trailing zero byte. It is a
	// string so that sets stay comparable.
	rest string
}

// Cols returns the set of the given columns.
func Cols(ids ...ColID) ColSet {
	var s ColSet
	var rest []byte
	for _, id := range ids {
		if id < inlineCols {
			s = s.Add(id)
			continue
		}
		at := int(id-inlineCols) / 8
		if at >= len(rest) {
			rest = append(rest, make([]byte, at+1-len(rest))...)
		}
		rest[at] |= 1 << (id % 8)
	}
	s.rest = string(rest)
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
	at := int(id-inlineCols) / 8
	return at < len(s.rest) && s.rest[at]>>(id%8)&1 != 0
}

// Empty reports whether s has no column.
func (s ColSet) Empty() bool { return s.lo|s.hi == 0 && s.rest == "" }

// Len returns the number of columns.
func (s ColSet) Len() int {
	n := bits.OnesCount64(s.lo) + bits.OnesCount64(s.hi)
	for i := 0; i < len(s.rest); i += 8 {
		n += bits.OnesCount64(word(s.rest, i))
	}
	return n
}

// Union returns the columns in either set.
func (s ColSet) Union(other ColSet) ColSet {
	if other.rest != "" {
		s.rest = unionRest(s.rest, other.rest)
	}
	return ColSet{s.lo | other.lo, s.hi | other.hi, s.rest}
}

// Intersect returns the columns in both sets.
func (s ColSet) Intersect(other ColSet) ColSet {
	if s.rest != "" {
		s.rest = maskRest(s.rest[:min(len(s.rest), len(other.rest))], other.rest, 0)
	}
	return ColSet{s.lo & other.lo, s.hi & other.hi, s.rest}
}

// Minus returns the columns of s that are not in other.
func (s ColSet) Minus(other ColSet) ColSet {
	if s.rest != "" {
		s.rest = maskRest(s.rest, other.rest, ^uint64(0))
	}
	return ColSet{s.lo &^ other.lo, s.hi &^ other.hi, s.rest}
}

// SubsetOf reports whether every column of s is in other.
func (s ColSet) SubsetOf(other ColSet) bool {
	return s.lo&^other.lo|s.hi&^other.hi == 0 && (s.rest == "" || restSubset(s.rest, other.rest))
}

// Intersects reports whether the sets share a column.
func (s ColSet) Intersects(other ColSet) bool {
	return s.lo&other.lo|s.hi&other.hi != 0 || s.rest != "" && restsMeet(s.rest, other.rest)
}

// word returns the eight bytes of a bitmap from i on, with zeros past its end.
func word(rest string, i int) (w uint64) {
	if i+8 <= len(rest) {
		return binary.LittleEndian.Uint64([]byte(rest[i : i+8]))
	}
	for at := len(rest) - 1; at >= i; at-- {
		w = w<<8 | uint64(rest[at])
	}
	return w
}

func restSubset(a, b string) bool {
	if len(a) > len(b) {
		return false
	}
	// A small set's last byte is its likeliest to decide.
	for i := (len(a) - 1) &^ 7; i >= 0; i -= 8 {
		if w := word(a, i); w != 0 && w&^word(b, i) != 0 {
			return false
		}
	}
	return true
}

func restsMeet(a, b string) bool {
	for i := (min(len(a), len(b)) - 1) &^ 7; i >= 0; i -= 8 {
		if word(a, i)&word(b, i) != 0 {
			return true
		}
	}
	return false
}

func unionRest(a, b string) string {
	if len(a) < len(b) {
		a, b = b, a
	}
	if restSubset(b, a) {
		return a
	}
	out := make([]byte, 0, 128)
	for i := 0; i < len(b); i += 8 {
		out = binary.LittleEndian.AppendUint64(out, word(a, i)|word(b, i))
	}
	out = out[:len(b)]
	return string(out) + a[len(b):]
}

// maskRest returns a AND (b XOR flip).
func maskRest(a, b string, flip uint64) string {
	out := make([]byte, 0, 128)
	for i := 0; i < len(a); i += 8 {
		if w := word(a, i) & (word(b, i) ^ flip); w != 0 {
			out = binary.LittleEndian.AppendUint64(append(out, make([]byte, i-len(out))...), w)
		}
	}
	for len(out) > 0 && out[len(out)-1] == 0 {
		out = out[:len(out)-1]
	}
	if string(out) == a[:len(out)] {
		return a[:len(out)]
	}
	return string(out)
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
	for from = max(from, inlineCols); int(from-inlineCols)/8 < len(s.rest); from = from&^7 + 64 {
		if w := word(s.rest, int(from-inlineCols)/8) >> (from % 8); w != 0 {
			return from + ColID(bits.TrailingZeros64(w))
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
