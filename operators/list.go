package operators

import (
	"slices"
	"strings"
)

// List is a list of fields, and is a Field itself.
type List[T Field[T]] []T

// ColLists is a list of column lists.
type ColLists = List[ColList]

// Rows is a list of rows of scalars.
type Rows = List[List[*Scalar]]

// Hash implements Field.
func (l List[T]) Hash(h Hash) Hash {
	for _, item := range l {
		h = item.Hash(h)
	}
	return h.Add(uint64(len(l)))
}

// Equal implements Field.
func (l List[T]) Equal(other List[T]) bool { return slices.EqualFunc(l, other, T.Equal) }

// Rewrite implements Field.
func (l List[T]) Rewrite(r *Rewriter) List[T] {
	if len(l) == 0 {
		return nil
	}
	out := make(List[T], len(l))
	for i, item := range l {
		out[i] = item.Rewrite(r)
	}
	return out
}

// Use implements Field.
func (l List[T]) Use(u *Usage) {
	for _, item := range l {
		item.Use(u)
	}
}

// Describe implements Field.
func (l List[T]) Describe(q *Query) string {
	parts := make([]string, len(l))
	for i, item := range l {
		parts[i] = item.Describe(q)
		if _, nested := Field[T](item).(interface{ Empty() bool }); nested {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, ", ")
}

// Empty reports whether the list has no item.
func (l List[T]) Empty() bool { return len(l) == 0 }

// Usage returns what the items mention.
func (l List[T]) Usage() Usage {
	var u Usage
	l.Use(&u)
	return u
}

// ColList is a sequence of columns.
type ColList []ColID

// Set returns the columns as a set.
func (l ColList) Set() ColSet { return Cols(l...) }

// Empty reports whether the list has no column.
func (l ColList) Empty() bool { return len(l) == 0 }

// Hash implements Field.
func (l ColList) Hash(h Hash) Hash { return List[ColID](l).Hash(h) }

// Equal implements Field.
func (l ColList) Equal(other ColList) bool { return slices.Equal(l, other) }

// Rewrite implements Field.
func (l ColList) Rewrite(r *Rewriter) ColList { return ColList(List[ColID](l).Rewrite(r)) }

// Use implements Field.
func (l ColList) Use(u *Usage) { l.Set().Use(u) }

// Describe implements Field.
func (l ColList) Describe(q *Query) string { return List[ColID](l).Describe(q) }
