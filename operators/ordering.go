package operators

import "slices"

// NoLimit is the count of a Limit that only skips rows.
const NoLimit int64 = -1

// SortKey is one column of an ordering.
type SortKey struct {
	Col        ColID
	Descending bool
	NullsFirst bool
}

// Ordering is a sort order, most significant column first. An empty one allows any order.
type Ordering []SortKey

// Ascending returns the ordering by cols, each ascending with NULLs last.
func Ascending(cols ...ColID) Ordering {
	ordering := make(Ordering, len(cols))
	for i, col := range cols {
		ordering[i].Col = col
	}
	return ordering
}

// Empty reports whether the ordering allows any order.
func (o Ordering) Empty() bool { return len(o) == 0 }

// Cols returns the columns that it sorts by.
func (o Ordering) Cols() ColSet {
	cols := make(ColList, 0, 8)
	for _, key := range o {
		cols = append(cols, key.Col)
	}
	return cols.Set()
}

// Hash implements Field.
func (o Ordering) Hash(h Hash) Hash {
	for _, key := range o {
		h = key.Col.Hash(h)
	}
	return h
}

// Equal implements Field.
func (o Ordering) Equal(other Ordering) bool { return slices.Equal(o, other) }

// Rewrite implements Field.
func (o Ordering) Rewrite(r *Rewriter) Ordering {
	out := slices.Clone(o)
	for i := range out {
		out[i].Col = out[i].Col.Rewrite(r)
	}
	return out
}

// Use implements Field.
func (o Ordering) Use(u *Usage) { o.Cols().Use(u) }

// Describe implements Field.
func (o Ordering) Describe(q *Query) string {
	var text string
	for i, key := range o {
		if i > 0 {
			text += ", "
		}
		text += key.Col.Describe(q)
		if key.Descending {
			text += " DESC"
		}
		switch {
		case key.NullsFirst && !key.Descending:
			text += " NULLS FIRST"
		case !key.NullsFirst && key.Descending:
			text += " NULLS LAST"
		}
	}
	return text
}
