// Package supply carries a join's keys to the sources that lie deeper within one of its inputs.
// Each such source is joined with the distinct keys of a copy of the other input, which drops only
// rows that would have found no match, and lets the source be looked up.
package supply

import (
	"slices"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// Missing returns g with keys supplied, wherever a join can, to the sources that cannot be scanned.
func Missing(c *memo.Context, g *memo.Group) *memo.Group {
	g = plan.MapInputs(c, g, func(input *memo.Group) *memo.Group { return Missing(c, input) })
	e := g.Normal()
	op, _ := e.Op.(operators.JoinLike)
	join, ok := operators.JoinTypeOf(e.Op)
	if !ok || join.Kind == operators.Full || len(access.FindUnkeyed(g, access.Unscannable)) == 0 {
		return g
	}
	left, right := e.Inputs[0], e.Inputs[1]
	_, on := access.Simplest(c.Query, op, left, right)
	if supplied := Keys(c, right, left, on, access.Unscannable); supplied != right {
		return c.Build(op, left, supplied)
	}
	if join.Kind != operators.Inner && join.Kind != operators.Semi {
		return g
	}
	if supplied := Keys(c, left, right, on, access.Unscannable); supplied != left {
		return c.Build(op, supplied, right)
	}
	return g
}

// Keys returns target less some rows that match no row of provider under on. It returns target
// itself unless that gives a key to one of the picked sources that had none.
func Keys(c *memo.Context, target, provider *memo.Group, on operators.Conds, pick func(*access.Source) bool) *memo.Group {
	unkeyed := access.FindUnkeyed(target, pick)
	if len(unkeyed) == 0 || !plan.Repeatable(provider) || len(access.FindUnkeyed(provider, access.Unscannable)) > 0 {
		return target
	}
	var links []link
	for _, cond := range on {
		if part, ok := access.PartOf(cond, target.Cols()); ok && part.Values[0].Cols().SubsetOf(provider.Cols()) {
			links = append(links, link{part.Col, part.Values[0]})
		}
	}
	s := &supplier{Context: c, provider: provider, unkeyed: unkeyed}
	return s.sink(target, links)
}

// link says that a row matters only if col equals value, on some row of the provider.
type link struct {
	col   operators.ColID
	value *operators.Scalar
}

type supplier struct {
	*memo.Context
	provider *memo.Group
	unkeyed  []access.Unkeyed
}

// sink takes links down through the operators that a filter on their columns could pass.
func (s *supplier) sink(g *memo.Group, links []link) *memo.Group {
	if len(links) == 0 {
		return g
	}
	if source := access.Of(g); source != nil {
		return s.join(g, source, links)
	}
	e := g.Normal()
	inputs := slices.Clone(e.Inputs)
	for i, input := range inputs {
		var below []link
		for _, l := range links {
			filter := operators.ColumnFilter{Cols: g.Props().Equal.Of(l.col), KeepsNulls: true}
			for col := range operators.PassFilter(e.Op, filter, i, input.Cols()).All() {
				if twin := (link{col, l.value}); !slices.Contains(below, twin) {
					below = append(below, twin)
				}
			}
		}
		inputs[i] = s.sink(input, below)
	}
	return plan.Rebuild(s.Context, g, e.Op, inputs...)
}

// join joins a source with the provider's distinct values, if those make up a key that it lacked.
func (s *supplier) join(g *memo.Group, source *access.Source, links []link) *memo.Group {
	bound := access.ColumnsOf(source.Parts(nil))
	for _, l := range links {
		bound = bound.Add(l.col)
	}
	if len(source.Keys(bound)) == 0 || !slices.ContainsFunc(s.unkeyed, func(u access.Unkeyed) bool { return u.Table == source.Table }) {
		return g
	}
	q := s.Query
	// The join and the copy made here would set the exploration rules off again, without end.
	written := source.Table
	for written.Original != nil {
		written = written.Original
	}
	if s.Exploring() && !s.Once(q.Col(written.Column(source.Access.Keys[0][0]))) {
		return g
	}
	twin, renamer := plan.Copy(s.Context, s.provider)
	var computed operators.Projections
	var keys operators.ColSet
	var on operators.Conds
	for _, l := range links {
		value := l.value.Rewrite(renamer)
		key := value.AsColumn()
		if key == 0 {
			key = q.NewColumn("key", value.Type)
			computed = append(computed, operators.Projection{Col: key, Expr: value})
		}
		keys = keys.Add(key)
		on = on.With(s.Simplify(q.Compare(types.Equal, q.Col(l.col), q.Col(key))))
	}
	distinct := s.Build(&operators.Aggregate{Keys: keys}, plan.Project(s.Context, twin, computed))
	return s.Build(&operators.InnerJoin{On: on}, distinct, g)
}
