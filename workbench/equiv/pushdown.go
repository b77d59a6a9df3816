package equiv

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// pushDown returns a plan filtered by safe conjuncts, with each such conjunct at the first inner join
// or input that has its columns. A list of tables then costs no cross product, and the search sees
// which of them stops a row. The optimizer's rules are not used, since they may be what is being checked.
func pushDown(node *operators.Node, conds operators.Conds) *operators.Node {
	switch op := node.Op.(type) {
	case *operators.Filter:
		safe, others := op.Conds.Split((*operators.Scalar).Safe)
		return filtered(pushDown(node.Inputs[0], conds.And(safe)), others)
	case *operators.InnerJoin:
		safe, others := op.On.Split((*operators.Scalar).Safe)
		graph := joinGraph{conds: conds.And(safe), defined: plans.Defined(node)}
		graph.add(node.Inputs[0])
		graph.add(node.Inputs[1])
		return filtered(graph.join(), others)
	}
	pushed := operators.NewNode(node.Op)
	for _, input := range node.Inputs {
		pushed.Inputs = append(pushed.Inputs, pushDown(input, nil))
	}
	return filtered(pushed, conds)
}

func filtered(node *operators.Node, conds operators.Conds) *operators.Node {
	if conds.Empty() {
		return node
	}
	return operators.NewNode(&operators.Filter{Conds: conds}, node)
}

// joinGraph holds the inputs and conjuncts of a tree of inner joins that are still to be placed.
type joinGraph struct {
	inputs []*operators.Node
	conds  operators.Conds
	// defined holds the inputs' columns. Any other is an enclosing query's.
	defined operators.ColSet
}

func (g *joinGraph) add(node *operators.Node) {
	join, ok := node.Op.(*operators.InnerJoin)
	if !ok || !join.On.Safe() {
		g.inputs = append(g.inputs, node)
		return
	}
	g.conds = g.conds.And(join.On)
	g.add(node.Inputs[0])
	g.add(node.Inputs[1])
}

// take removes and returns the conjuncts that some columns suffice for.
func (g *joinGraph) take(cols operators.ColSet) (taken operators.Conds) {
	taken, g.conds = g.conds.Split(func(cond *operators.Scalar) bool { return g.suffice(cols, cond) })
	return taken
}

func (g *joinGraph) suffice(cols operators.ColSet, cond *operators.Scalar) bool {
	return cond.Cols().Intersect(g.defined).SubsetOf(cols)
}

// join adds one input after another, each linked to those before it where one is.
func (g *joinGraph) join() *operators.Node {
	for i, input := range g.inputs {
		g.inputs[i] = pushDown(input, g.take(plans.Defined(input)))
	}
	joined, rest := g.inputs[0], g.inputs[1:]
	for len(rest) > 0 {
		cols := plans.Defined(joined)
		next := max(0, slices.IndexFunc(rest, func(input *operators.Node) bool {
			both := cols.Union(plans.Defined(input))
			return slices.ContainsFunc(g.conds, func(cond *operators.Scalar) bool { return g.suffice(both, cond) })
		}))
		on := g.take(cols.Union(plans.Defined(rest[next])))
		joined = operators.NewNode(&operators.InnerJoin{On: on}, joined, rest[next])
		rest = slices.Delete(rest, next, next+1)
	}
	return joined
}
