package yannakakis

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/toolkit"
)

// node is a relation in a join tree: whatever links its subtree to the rest, links it to its parent.
type node struct {
	relation *memo.Group
	children []*node
	// on joins it to its parent.
	on operators.Conds

	// reduced is the relation without the rows that lack a match in some child.
	reduced *memo.Group
	// kept is the share of the parent's rows that match reduced, and fanOut is how often each of those does.
	kept, fanOut float64
}

// isNormalForm picks one member of a group, since the rule would make the same of each.
func isNormalForm(join, left *memo.Group) bool {
	_, inner := join.Normal().Op.(*operators.InnerJoin)
	return inner && join.Normal().Inputs[0].ID() == left.ID()
}

func allRepeatable(graph *toolkit.JoinGraph) bool {
	return !slices.ContainsFunc(graph.Relations, func(g *memo.Group) bool { return !toolkit.Repeatable(g) })
}

// joinTree returns a join tree with the largest relation at its root, or nil if the graph is cyclic
// or not connected. A spanning tree that shares the most classes is a join tree if any is.
func joinTree(graph *toolkit.JoinGraph) *node {
	rest := slices.SortedStableFunc(slices.Values(graph.Relations), func(a, b *memo.Group) int { return cmp.Compare(b.Rows(), a.Rows()) })
	placed, cols := []*node{{relation: rest[0]}}, rest[0].Cols()
	for rest = rest[1:]; len(rest) > 0; {
		var parent *node
		next, most := 0, 0
		for _, candidate := range placed {
			for i, relation := range rest {
				if shared := len(graph.Shared(candidate.relation.Cols(), relation.Cols())); shared > most {
					parent, next, most = candidate, i, shared
				}
			}
		}
		if parent == nil || most < len(graph.Shared(cols, rest[next].Cols())) {
			return nil
		}
		child := &node{relation: rest[next], on: graph.Equalities(parent.relation, rest[next])}
		parent.children, placed = append(parent.children, child), append(placed, child)
		cols, rest = cols.Union(child.relation.Cols()), slices.Delete(rest, next, next+1)
	}
	return placed[0]
}

// Multiplying counts the joins below n in which a parent's row may have several matches.
func (n *node) Multiplying() (count int) {
	for _, child := range n.children {
		count += child.Multiplying()
		if !child.relation.Props().MatchesAtMostOne(child.on) {
			count++
		}
	}
	return count
}

// reduceAndExpand returns the join of a tree's relations.
func reduceAndExpand(c *memo.Context, root *node) *memo.Group {
	root.reduce(c)
	result := root.reduced
	// The joins that multiply least come first.
	for ready := slices.Clone(root.children); len(ready) > 0; {
		slices.SortStableFunc(ready, func(a, b *node) int { return cmp.Compare(a.fanOut, b.fanOut) })
		next := ready[0]
		result, ready = c.Build(&Expand{On: next.on, Factor: next.fanOut}, result, next.reduced), append(ready[1:], next.children...)
	}
	return result
}

// reduce fills in the subtree's reduced relations, and returns the share of n's rows that remain.
func (n *node) reduce(c *memo.Context) (share float64) {
	for _, child := range n.children {
		child.size(c, n, child.reduce(c))
	}
	slices.SortStableFunc(n.children, func(a, b *node) int { return cmp.Compare(a.kept, b.kept) })
	n.reduced, share = n.relation, 1
	for _, child := range n.children {
		// The child's group is used here and by its Expand. A semi join hides its columns, so it needs no copy.
		n.reduced, share = c.Build(&Reduce{On: child.on, Factor: child.kept}, n.reduced, child.reduced), share*child.kept
	}
	return share
}

// size asks the estimator about the two whole relations, and allows for the share of n that remains.
func (n *node) size(c *memo.Context, parent *node, share float64) {
	const tiny = 1e-12
	rows := func(join operators.Operator) float64 {
		return max(c.Build(join, parent.relation, n.relation).Rows(), 1)
	}
	keys := func(g *memo.Group) float64 {
		return max(g.Estimate().Detail.Distinct(n.on.Cols().Intersect(g.Cols())), 1)
	}
	// No more of the parent's keys can match than n has.
	matched := min(rows(&operators.SemiJoin{On: n.on}), max(parent.relation.Rows()*keys(n.relation)/keys(parent.relation), 1))
	matches := max(rows(&operators.InnerJoin{On: n.on})/matched, 1)
	anyRemains := max(1-math.Pow(1-share, matches), tiny)
	n.kept, n.fanOut = min(matched/max(parent.relation.Rows(), 1), 1)*anyRemains, max(matches*share/anyRemains, 1)
}
