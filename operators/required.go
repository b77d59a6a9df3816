package operators

import "slices"

// Property is a physical property that an operator can require of its input, such as an
// Ordering. A host adds its own, with an enforce rule that provides it.
type Property interface {
	// SameProperty reports whether other has the same type and value.
	SameProperty(other Property) bool
	Describe(q *Query) string
}

// Required is a set of physical properties, with at most one of each type. Nil requires nothing.
type Required []Property

// Same reports whether two sets hold the same properties.
func (r Required) Same(other Required) bool {
	return len(r) == len(other) && !slices.ContainsFunc(r, func(p Property) bool {
		return !slices.ContainsFunc(other, p.SameProperty)
	})
}

// Extract returns the required property of type P, or its zero value, and the other properties.
func Extract[P Property](required Required) (property P, rest Required) {
	for _, p := range required {
		if found, ok := p.(P); ok {
			property = found
		} else {
			rest = append(rest, p)
		}
	}
	return property, rest
}

// SameProperty implements Property.
func (o Ordering) SameProperty(other Property) bool {
	ordering, ok := other.(Ordering)
	return ok && o.Equal(ordering)
}

// Required returns the set that requires just this ordering.
func (o Ordering) Required() Required {
	if o.Empty() {
		return nil
	}
	return Required{o}
}

// Simplify drops the columns that cannot break a tie in a relation with these properties.
func (o Ordering) Simplify(p *Props) Ordering { return o.simplify(p, len(o)) }

// simplify stops once it has most keys.
func (o Ordering) simplify(p *Props, most int) Ordering {
	if p.MaxRows <= 1 {
		return nil
	}
	var kept Ordering
	var cols ColSet
	for _, key := range o {
		if len(kept) == most {
			break
		}
		if !p.Closure(cols).Contains(key.Col) {
			kept, cols = append(kept, key), cols.Add(key.Col)
		}
	}
	return kept
}

// Satisfies reports whether rows sorted by o, in a relation with these properties, are sorted by wanted.
func (o Ordering) Satisfies(wanted Ordering, p *Props) bool {
	if wanted.Empty() || o.Equal(wanted) {
		return true
	}
	have := o.simplify(p, len(wanted))
	want := wanted.simplify(p, len(have)+1)
	return len(have) >= len(want) && slices.EqualFunc(have[:len(want)], want, func(a, b SortKey) bool {
		return p.Equal.Of(a.Col).Contains(b.Col) && a.Descending == b.Descending &&
			(a.NullsFirst == b.NullsFirst || p.NotNull.Contains(a.Col))
	})
}

// Over restates the ordering in terms of cols, given which columns are equal.
func (o Ordering) Over(cols ColSet, equal Classes) (Ordering, bool) {
	if o.Cols().SubsetOf(cols) {
		return o, true
	}
	out := slices.Clone(o)
	for i, key := range out {
		if !cols.Contains(key.Col) {
			out[i].Col = equal.Of(key.Col).Intersect(cols).First()
			if out[i].Col == 0 {
				return nil, false
			}
		}
	}
	return out, true
}
