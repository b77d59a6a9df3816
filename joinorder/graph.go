package joinorder

import "slices"

// Graph holds what decides whether two sets of a block's relations may be joined, and how.
type Graph struct {
	root      *Tree
	size      int
	nodes     map[*Tree]*node
	joins     []*node // those that are not inner
	regions   []*region
	conjuncts []conjunct
}

// node is a Tree with what conflict detection found.
type node struct {
	*Tree
	left, right *node
	all         Set
	reads       Set
	// needsLeft and needsRight are the relations that must be in each input of a join that is not inner.
	needsLeft, needsRight Set
	rules                 []rule
}

// rule says that a set with any relation of trigger must have all of needs.
type rule struct{ trigger, needs Set }

func satisfies(s Set, rules []rule) bool {
	for _, r := range rules {
		if r.trigger.Intersects(s) && !r.needs.SubsetOf(s) {
			return false
		}
	}
	return true
}

// region is a part of the block whose inner joins may be rearranged freely: it ends at the padded
// side of an outer join and at the right side of a probe. The relations beyond such a border can
// take part only once the join at the border has been done, which closures demands.
type region struct {
	members  Set
	closures []rule
	classes  []*Class
	joined   bool
}

type conjunct struct {
	*Conjunct
	needs  Set
	region *region
}

// NewGraph analyses a block whose relations are numbered from 0, below MaxRelations.
func NewGraph(root *Tree) *Graph {
	g := &Graph{root: root, nodes: map[*Tree]*node{}}
	g.enter(root)
	g.regions = slices.DeleteFunc(g.regions, func(r *region) bool { return !r.joined })
	return g
}

// enter analyses a subtree as a region of its own.
func (g *Graph) enter(t *Tree) *node {
	r := &region{}
	g.regions = append(g.regions, r)
	first := len(g.joins)
	n := g.analyse(t, r)
	r.members = n.all
	for _, join := range g.joins[first:] {
		beyond := join.right.all
		if join.Kind == Full {
			beyond = join.all
		}
		r.closures = append(r.closures, rule{beyond, join.needsLeft.Union(join.needsRight)})
	}
	return n
}

func (g *Graph) analyse(t *Tree, r *region) *node {
	n := &node{Tree: t}
	g.nodes[t] = n
	switch {
	case t.Left == nil:
		g.size++
		n.all = Single(t.Relation)
		return n
	case t.Kind == Inner:
		n.left, n.right = g.analyse(t.Left, r), g.analyse(t.Right, r)
	case t.Kind == Full:
		n.left, n.right = g.enter(t.Left), g.enter(t.Right)
	default:
		n.left, n.right = g.analyse(t.Left, r), g.enter(t.Right)
	}
	n.all = n.left.all.Union(n.right.all)
	if t.Kind != Inner {
		n.detectConflicts()
		g.joins = append(g.joins, n)
		return n
	}
	r.joined = true
	for _, c := range t.Conjuncts {
		needs := n.needs(c)
		n.reads = n.reads.Union(needs)
		g.conjuncts = append(g.conjuncts, conjunct{c, needs, r})
		if c.Equates != [2]int{} {
			r.equate(c)
		}
	}
	return n
}

// needs returns the relations that must be present where one of the join's predicates is applied.
func (n *node) needs(c *Conjunct) Set {
	if c.Pinned {
		return n.all
	}
	return c.Reads.within(n.left.all).Union(c.Reads.within(n.right.all))
}

func (r *region) equate(c *Conjunct) {
	merged := &Class{relations: c.Reads}
	for relation := range c.Reads.All() {
		merged.Members = append(merged.Members, Member{c.Equates[len(merged.Members)], relation})
	}
	pair := [2]Member(merged.Members)
	r.classes = slices.DeleteFunc(r.classes, func(class *Class) bool {
		if !slices.Contains(class.Members, pair[0]) && !slices.Contains(class.Members, pair[1]) {
			return false
		}
		merged.relations = merged.relations.Union(class.relations)
		for _, member := range class.Members {
			if member != pair[0] && member != pair[1] {
				merged.Members = append(merged.Members, member)
			}
		}
		return true
	})
	r.classes = append(r.classes, merged)
}

// Applied returns the conjuncts that an inner join of a plan applies, less those that its classes stand for.
func (g *Graph) Applied(join *Plan) (conjuncts []*Conjunct, classes []*Class) {
	if join.Join != nil {
		return conjuncts, classes
	}
	left, right := join.Left.Relations, join.Right.Relations
	for i := range g.conjuncts {
		if c := &g.conjuncts[i]; c.Equates == [2]int{} && firstCovered(c.needs, left, right) {
			conjuncts = append(conjuncts, c.Conjunct)
		}
	}
	for _, class := range join.region.classes {
		if class.relations.Intersects(left) && class.relations.Intersects(right) {
			classes = append(classes, class)
		}
	}
	return conjuncts, classes
}

// firstCovered reports whether needs is present in the join of two sets, and in neither alone.
func firstCovered(needs, left, right Set) bool {
	return needs.Intersects(left) && needs.Intersects(right) && needs.SubsetOf(left.Union(right))
}

// joinOf says how two sets may be joined: by one of the query's joins that is not inner, or else
// by an inner join in a region. Both are nil when they may not be.
func (g *Graph) joinOf(a, b Set) (join *node, in *region) {
	if len(g.joins) == 0 {
		return nil, g.regions[0]
	}
	for _, n := range g.joins {
		if !firstCovered(n.needsLeft.Union(n.needsRight), a, b) {
			continue
		}
		sided := n.needsLeft.SubsetOf(a) && n.needsRight.SubsetOf(b) || n.needsLeft.SubsetOf(b) && n.needsRight.SubsetOf(a)
		if join != nil || !sided || !satisfies(a.Union(b), n.rules) {
			return nil, nil
		}
		join = n
	}
	for i := 0; join == nil && in == nil && i < len(g.regions); i++ {
		if r := g.regions[i]; r.members.Intersects(a) && r.members.Intersects(b) && satisfies(a, r.closures) && satisfies(b, r.closures) {
			in = r
		}
	}
	// A conjunct is applied where its relations first meet, which has to be in its own region.
	for i := range g.conjuncts {
		if c := &g.conjuncts[i]; c.region != in && firstCovered(c.needs, a, b) {
			return nil, nil
		}
	}
	return join, in
}
