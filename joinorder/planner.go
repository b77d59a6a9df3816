package joinorder

import "slices"

// planner builds and prices the candidate joins of one search.
type planner struct {
	*Graph
	model  Model
	leaves []*Plan
	// edges are the predicates and joins that need more than one relation on a side.
	edges     []edge
	candidate Plan
	free      []Plan

	// limit is the cost of some whole plan. Dynamic programming drops the parts that cost more, and so
	// never sizes the sets of relations that only those lead to.
	limit float64
}

type edge struct {
	from, to Set
	keyed    bool
}

func newPlanner(g *Graph, model Model, crossProducts bool) *planner {
	p := &planner{Graph: g, model: model}
	for i := range g.size {
		leaf := p.keep(&Plan{Relations: Single(i), Relation: i})
		leaf.Rows, leaf.Width = model.Relation(i)
		p.leaves = append(p.leaves, leaf)
	}
	for _, r := range g.regions {
		for _, class := range r.classes {
			p.linkAll(class.relations, true)
		}
		if crossProducts {
			p.linkAll(r.members, false)
		}
	}
	for _, c := range g.conjuncts {
		if c.Equates == [2]int{} {
			p.linkAnySplit(c.needs, c.Keyed)
		}
	}
	for _, n := range g.joins {
		p.link(n.needsLeft, n.needsRight, false)
	}
	p.linkComponents(g.nodes[g.root])
	return p
}

func (p *planner) linkAll(relations Set, keyed bool) {
	for i := range relations.All() {
		leaf := p.leaves[i]
		leaf.neighbors = leaf.neighbors.Union(relations)
		if keyed {
			leaf.keyed = leaf.keyed.Union(relations)
		}
	}
}

func (p *planner) link(a, b Set, keyed bool) {
	if both := a.Union(b); both.Len() == 2 {
		p.linkAll(both, keyed)
	} else {
		p.edges = append(p.edges, edge{a, b, keyed}, edge{b, a, keyed})
	}
}

// mostSplit is the most relations of one conjunct for which every way to part them gets an edge.
const mostSplit = 4

// linkAnySplit adds the edges of a conjunct, which any join that brings its relations together can apply.
func (p *planner) linkAnySplit(needs Set, keyed bool) {
	relations := slices.Collect(needs.All())
	if len(relations) > mostSplit {
		for _, i := range relations {
			p.link(Single(i), needs.Minus(Single(i)), keyed)
		}
		return
	}
	for choice := 1; choice < 1<<(len(relations)-1); choice++ {
		var side Set
		for i, relation := range relations {
			if choice>>i&1 != 0 {
				side = side.Union(Single(relation))
			}
		}
		p.link(side, needs.Minus(side), keyed)
	}
}

// linkComponents adds the cross products that the block cannot do without, between the smallest
// relations of the parts that nothing links.
func (p *planner) linkComponents(root *node) {
	for {
		reached := p.leaves[0].Relations
		for before := (Set{}); reached != before; {
			before = reached
			for i := range reached.All() {
				reached = reached.Union(p.leaves[i].neighbors)
			}
			for _, e := range p.edges {
				if e.from.Intersects(reached) {
					reached = reached.Union(e.from).Union(e.to)
				}
			}
		}
		if reached == root.all {
			return
		}
		p.link(p.smallest(reached), p.smallest(root.all.Minus(reached)), false)
	}
}

func (p *planner) smallest(relations Set) Set {
	var least *Plan
	for i := range relations.All() {
		if least == nil || p.leaves[i].Rows < least.Rows {
			least = p.leaves[i]
		}
	}
	return least.Relations
}

// linked reports whether a predicate links two plans, and whether a hash key does.
func (p *planner) linked(a, b *Plan) (linked, keyed bool) {
	linked = a.neighbors.Intersects(b.Relations)
	keyed = a.keyed.Intersects(b.Relations)
	for i := 0; !keyed && i < len(p.edges); i++ {
		if e := &p.edges[i]; e.from.SubsetOf(a.Relations) && e.to.SubsetOf(b.Relations) {
			linked, keyed = true, e.keyed
		}
	}
	return linked, keyed
}

// join returns the join of two plans, or nil if that would change the result, or would be a cross
// product unless cross is set. Known is another plan for the same relations, or nil. The result
// is valid until the next call, unless it is kept.
func (p *planner) join(a, b, known *Plan, cross bool) *Plan {
	linked, keyed := p.linked(a, b)
	if !linked && !cross {
		return nil
	}
	n, in := p.joinOf(a.Relations, b.Relations)
	if n == nil && in == nil {
		return nil
	}
	return p.price(a, b, n, in, keyed, known)
}

func (p *planner) price(a, b *Plan, n *node, in *region, keyed bool, known *Plan) *Plan {
	// An inner join's smaller input goes on the right, where a hash join builds.
	if n == nil && a.Rows < b.Rows || n != nil && !n.needsLeft.SubsetOf(a.Relations) {
		a, b = b, a
	}
	c := &p.candidate
	c.Relations = a.Relations.Union(b.Relations)
	c.Left = a
	c.Right = b
	c.Join = nil
	c.region = in
	c.Keyed, c.Width = keyed, a.Width+b.Width
	if n != nil {
		c.Join, c.Keyed = n.Tree, n.Condition.Keyed
		if n.Kind == Probe {
			c.Width = a.Width
		}
	}
	if known != nil {
		c.Rows = known.Rows
	} else {
		c.Rows = p.model.Rows(c)
	}
	c.Cost = a.Cost + b.Cost + p.model.Cost(c)
	return c
}

func (p *planner) keep(candidate *Plan) *Plan {
	if len(p.free) == 0 {
		p.free = make([]Plan, 2*p.size)
	}
	kept := &p.free[0]
	p.free, *kept = p.free[1:], *candidate
	if kept.Left != nil {
		kept.neighbors, kept.keyed = kept.Left.neighbors.Union(kept.Right.neighbors), kept.Left.keyed.Union(kept.Right.keyed)
	}
	return kept
}

// improve returns the better of known, which may be nil and which it may overwrite, and the join of a and b.
func (p *planner) improve(known, a, b *Plan) *Plan {
	if a == nil || b == nil || a.Cost+b.Cost > p.limit || known != nil && a.Cost+b.Cost >= known.Cost {
		return known
	}
	switch c := p.join(a, b, known, false); {
	case c == nil || c.Cost > p.limit:
	case known == nil:
		return p.keep(c)
	case cheaper(known, c) == c:
		c.neighbors, c.keyed = known.neighbors, known.keyed
		*known = *c
	}
	return known
}

// asWritten returns the query's own order, which is always valid.
func (p *planner) asWritten(t *Tree) *Plan {
	if t.Left == nil {
		return p.leaves[t.Relation]
	}
	a, b := p.asWritten(t.Left), p.asWritten(t.Right)
	return p.keep(p.join(a, b, nil, true))
}
