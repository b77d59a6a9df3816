package joinorder

import "slices"

// Builder makes valid, sized and priced join orders, for an enumerator other than Graph.Order.
type Builder struct{ planner *planner }

// NewBuilder returns a Builder of orders for the graph.
func NewBuilder(g *Graph, model Model) Builder { return Builder{newPlanner(g, model, false)} }

// Relations returns a plan for each relation, by index.
func (b Builder) Relations() []*Plan { return slices.Clone(b.planner.leaves) }

// Linked reports whether a predicate links two plans, or the block needs their cross product.
func (b Builder) Linked(x, y *Plan) bool {
	linked, _ := b.planner.linked(x, y)
	return linked
}

// Join returns the join of two of the Builder's plans, which may be a cross product. It returns nil
// if either is nil, if they share a relation, or if joining them now would change the result.
func (b Builder) Join(x, y *Plan) *Plan {
	if x == nil || y == nil || x.Relations.Intersects(y.Relations) {
		return nil
	}
	if join := b.planner.join(x, y, nil, true); join != nil {
		return b.planner.keep(join)
	}
	return nil
}
