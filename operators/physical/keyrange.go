package physical

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Evaluator returns the value in one run of a scalar, as eval.Value does. For an IndexJoin, the scalar
// may read the input row.
type Evaluator func(s *operators.Scalar) (types.Value, error)

// KeyRange picks entries of an index, by scalars that read none of its table's columns. The zero value picks all.
type KeyRange struct {
	// Prefix has what each of the index's first columns equals, or nil where it IS NULL.
	Prefix Scalars
	// Lower and Upper, where set, bound the next column's value.
	Lower, Upper                   *operators.Scalar
	LowerExclusive, UpperExclusive bool
	// NotNull leaves out the NULLs of that column, as a bound does. The scan's Conds drop them too.
	NotNull bool
}

// KeyRanges picks the entries that are in any of its ranges. With parameters, their order and their
// overlaps are unknown until Resolve.
type KeyRanges []KeyRange

// Bounded reports whether the range bounds a column after its prefix.
func (r KeyRange) Bounded() bool { return r.Lower != nil || r.Upper != nil }

// Resolve returns the ranges for one run. They ascend and do not overlap.
func (rs KeyRanges) Resolve(schema *catalog.Schema, index *catalog.Index, value Evaluator) ([]catalog.KeyRange, error) {
	resolved := make([]catalog.KeyRange, 0, len(rs))
	for _, r := range rs {
		values, possible := make([]types.Value, len(r.Prefix)+2), true
		for i, s := range r.scalars() {
			if s == nil {
				continue
			}
			var err error
			values[i], err = value(s)
			if err != nil {
				return nil, err
			}
			possible = possible && !values[i].IsNull()
		}
		if possible {
			resolved = append(resolved, r.with(index, values))
		}
	}
	return index.Union(schema, resolved), nil
}

func (r KeyRange) scalars() Scalars { return append(slices.Clip(r.Prefix), r.Lower, r.Upper) }

// with returns the range, given the values of its scalars.
func (r KeyRange) with(index *catalog.Index, values []types.Value) catalog.KeyRange {
	n := len(r.Prefix)
	open := catalog.Bound{Key: values[:n:n]}
	if !r.Bounded() && !r.NotNull {
		return catalog.KeyRange{Start: open, End: open}
	}
	column := index.Columns[n]
	start := catalog.Bound{Key: append(open.Key, values[n]), Exclusive: r.LowerExclusive || r.Lower == nil}
	end := catalog.Bound{Key: append(open.Key, values[n+1]), Exclusive: r.UpperExclusive || r.Upper == nil}
	if column.Descending {
		start, end = end, start
	}
	// A missing bound now stops short of the NULLs, which is needed only at the end where they are.
	if column.NullsFirst && end.Key[n].IsNull() {
		end = open
	} else if !column.NullsFirst && start.Key[n].IsNull() {
		start = open
	}
	return catalog.KeyRange{Start: start, End: end}
}

// Hash implements operators.Field.
func (rs KeyRanges) Hash(h operators.Hash) operators.Hash {
	for _, r := range rs {
		h = r.scalars().Hash(h)
	}
	return h
}

// Equal implements operators.Field.
func (rs KeyRanges) Equal(other KeyRanges) bool {
	return slices.EqualFunc(rs, other, func(a, b KeyRange) bool {
		return a.scalars().Equal(b.scalars()) && a.LowerExclusive == b.LowerExclusive && a.UpperExclusive == b.UpperExclusive && a.NotNull == b.NotNull
	})
}

// Rewrite implements operators.Field.
func (rs KeyRanges) Rewrite(rewriter *operators.Rewriter) KeyRanges {
	out := slices.Clone(rs)
	for i, r := range rs {
		out[i].Prefix, out[i].Lower, out[i].Upper = r.Prefix.Rewrite(rewriter), r.Lower.Rewrite(rewriter), r.Upper.Rewrite(rewriter)
	}
	return out
}

// Use implements operators.Field.
func (rs KeyRanges) Use(u *operators.Usage) {
	for _, r := range rs {
		r.scalars().Use(u)
	}
}

// Describe implements operators.Field. A range reads as (1, IS NULL, >= 5 < $1).
func (rs KeyRanges) Describe(q *operators.Query) string {
	var texts []string
	for _, r := range rs {
		var parts, bounds []string
		for _, s := range r.Prefix {
			if s == nil {
				parts = append(parts, "IS NULL")
			} else {
				parts = append(parts, s.Describe(q))
			}
		}
		bound := func(op string, s *operators.Scalar, exclusive bool) {
			if !exclusive {
				op += "="
			}
			if s != nil {
				bounds = append(bounds, op+" "+s.Describe(q))
			}
		}
		bound(">", r.Lower, r.LowerExclusive)
		bound("<", r.Upper, r.UpperExclusive)
		if r.Bounded() {
			parts = append(parts, strings.Join(bounds, " "))
		} else if r.NotNull {
			parts = append(parts, "IS NOT NULL")
		}
		if len(parts) > 0 {
			texts = append(texts, "("+strings.Join(parts, ", ")+")")
		}
	}
	return strings.Join(texts, ", ")
}

// conds returns conjuncts that hold of just the rows in the ranges.
func (rs KeyRanges) conds(q *operators.Query, table *operators.TableRef, index *catalog.Index) operators.Conds {
	var branches []*operators.Scalar
	for _, r := range rs {
		var parts []*operators.Scalar
		column := func(i int) *operators.Scalar { return q.Col(table.Column(index.Columns[i].Column)) }
		for i, value := range r.Prefix {
			if value == nil {
				parts = append(parts, q.IsNull(column(i)))
			} else {
				parts = append(parts, q.Compare(types.Equal, column(i), value))
			}
		}
		bound := func(value *operators.Scalar, exclusive bool, beyond, from types.CompareOp) {
			if exclusive {
				from = beyond
			}
			if value != nil {
				parts = append(parts, q.Compare(from, column(len(r.Prefix)), value))
			}
		}
		bound(r.Lower, r.LowerExclusive, types.Greater, types.GreaterEqual)
		bound(r.Upper, r.UpperExclusive, types.Less, types.LessEqual)
		branches = append(branches, q.And(parts...))
	}
	return operators.NewConds(q.Or(branches...))
}
