package operators

import (
	"math"
	"slices"
)

// Unbounded is the MaxRows of a relation that may have any number of rows.
const Unbounded = math.MaxInt64

// Props are a relation's logical properties: facts that hold on any data, unlike estimates. Those
// of a correlated relation hold for each one evaluation of it.
type Props struct {
	Cols    ColSet
	NotNull ColSet
	// Constant columns have one value, which may be NULL, in all rows.
	Constant ColSet
	// Padded columns are those that an outer join below may have filled with NULLs.
	Padded ColSet
	// Outer holds the columns of enclosing queries that the relation reads.
	Outer            ColSet
	MinRows, MaxRows int64
	// Keys are sets of columns on which no two rows agree, counting NULLs as equal. LaxKeys allow
	// it when one of the columns is NULL, as UNIQUE does.
	Keys, LaxKeys []ColSet
	Equal         Classes
	// Volatile and CanFail report whether anything that computes the relation is, or can.
	Volatile, CanFail bool

	deps *dependencies
}

// PropsFunc derives an operator's properties from its inputs'. The caller adds to Outer, Volatile
// and CanFail from the inputs and from what the operator mentions.
type PropsFunc func(op Operator, inputs []*Props, env PropsEnv) Props

// PropsEnv is what a PropsFunc may ask about the rest of the plan.
type PropsEnv interface {
	// ProducerProps returns the properties of a shared subplan.
	ProducerProps(id CTEID) *Props
}

// dependency says that rows which agree on from, counting NULLs as equal, agree on to.
type dependency struct{ from, to ColSet }

// dependencies is a tree, so that a join shares those of its inputs and does not copy them.
type dependencies struct {
	own         []dependency
	left, right *dependencies
}

func (d *dependencies) appendTo(list []dependency) []dependency {
	for ; d != nil; d = d.left {
		list = d.right.appendTo(append(list, d.own...))
	}
	return list
}

// determined adds to cols what each dependency in turn makes of them.
func (d *dependencies) determined(cols ColSet) ColSet {
	for ; d != nil; d = d.left {
		for i := range d.own {
			if dep := &d.own[i]; dep.from.SubsetOf(cols) {
				cols = cols.Union(dep.to)
			}
		}
		if d.right != nil {
			cols = d.right.determined(cols)
		}
	}
	return cols
}

// AddDependency records that rows which agree on from, counting NULLs as equal, agree on to.
func (p *Props) AddDependency(from, to ColSet) {
	if !to.SubsetOf(from) {
		p.deps = &dependencies{own: []dependency{{from, to}}, left: p.deps}
	}
}

// maxKeys bounds the keys that a relation keeps, since joins multiply them.
const maxKeys = 4

// AddKey records that no two rows agree on key, counting NULLs as equal.
func (p *Props) AddKey(key ColSet) {
	p.AddDependency(key, p.Cols)
	p.Keys = withKey(p.Keys, key)
}

func withKey(keys []ColSet, key ColSet) []ColSet {
	if len(keys) >= maxKeys || anyWithin(keys, key) {
		return keys
	}
	return append(slices.Clip(keys), key)
}

func anyWithin(keys []ColSet, cols ColSet) bool {
	for _, key := range keys {
		if key.SubsetOf(cols) {
			return true
		}
	}
	return false
}

// fixedBy returns cols with the constant columns and those equal to one of them.
func (p *Props) fixedBy(cols ColSet) ColSet { return p.Equal.Expand(cols.Union(p.Constant)) }

// Closure returns the columns that cols determine.
func (p *Props) Closure(cols ColSet) ColSet {
	for before := (ColSet{}); ; before = cols {
		cols = p.deps.determined(p.fixedBy(cols))
		if cols == before {
			if p.MaxRows <= 1 || anyWithin(p.Keys, cols) {
				return cols.Union(p.Cols)
			}
			return cols
		}
	}
}

// IsKey reports whether no two rows agree on cols, counting NULLs as equal.
func (p *Props) IsKey(cols ColSet) bool {
	return p.MaxRows <= 1 || len(p.Keys) > 0 && anyWithin(p.Keys, p.Closure(cols))
}

// Reduce returns a subset of cols that determines the rest, and is empty only if cols is. It
// drops the columns in prefer before any other.
func (p *Props) Reduce(cols, prefer ColSet) ColSet {
	for _, candidates := range [...]ColSet{cols.Intersect(prefer), cols.Minus(prefer)} {
		for col := range candidates.All() {
			if rest := cols.Remove(col); !rest.Empty() && p.Closure(rest).Contains(col) {
				cols = rest
			}
		}
	}
	return cols
}

// MatchesAtMostOne reports whether at most one row passes conds for given values of the columns
// that are not the relation's own.
func (p *Props) MatchesAtMostOne(conds Conds) bool {
	if p.MaxRows <= 1 || len(p.Keys)+len(p.LaxKeys) == 0 {
		return p.MaxRows <= 1
	}
	pinned := p.fixedBy(conds.Pinned(p.Cols))
	return anyWithin(p.Keys, pinned) ||
		len(p.LaxKeys) > 0 && anyWithin(p.LaxKeys, pinned.Intersect(p.NotNull.Union(conds.NotNullCols())))
}

// Classes are disjoint sets of columns. In every row the columns of a set are equal, and not NULL.
type Classes []ColSet

// Of returns the class of a column, which holds at least the column.
func (c Classes) Of(col ColID) ColSet {
	for _, class := range c {
		if class.Contains(col) {
			return class
		}
	}
	return Cols(col)
}

// Expand returns cols with every column that is equal to one of them.
func (c Classes) Expand(cols ColSet) ColSet {
	for _, class := range c {
		if class.Intersects(cols) {
			cols = cols.Union(class)
		}
	}
	return cols
}

// Within returns the classes restricted to cols.
func (c Classes) Within(cols ColSet) Classes {
	var out Classes
	for _, class := range c {
		class = class.Intersect(cols)
		if class.Len() > 1 {
			out = append(out, class)
		}
	}
	return out
}

const manyConds = 16

// With returns the classes that result from the equalities among cols that conds holds.
func (c Classes) With(conds Conds, cols ColSet) Classes {
	var classed ColSet
	owned := false
	for _, cond := range conds {
		if _, _, ok := cond.AsEquality(); !ok || !cond.cols.SubsetOf(cols) {
			continue
		}
		if !owned {
			c, owned = append(make(Classes, 0, len(c)+len(conds)), c...), true
		}
		// A join on thousands of columns would otherwise compare each with all before it.
		if len(conds) > manyConds {
			if classed.Empty() {
				for _, class := range c {
					classed = classed.Union(class)
				}
			}
			known := classed.Intersects(cond.cols)
			classed = classed.Union(cond.cols)
			if !known {
				c = append(c, cond.cols)
				continue
			}
		}
		merged, kept := cond.cols, c[:0]
		for _, class := range c {
			if class.Intersects(cond.cols) {
				merged = merged.Union(class)
			} else {
				kept = append(kept, class)
			}
		}
		c = append(kept, merged)
	}
	return c
}
