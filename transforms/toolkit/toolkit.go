// Package toolkit has helpers for rules that look at more of a plan than a pattern can.
package toolkit

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// Copy returns g with new ids for all its columns, for a rule that needs two rows of one input side by
// side. The rewriter renames g's columns to the copy's. G must be Repeatable.
func Copy(c *memo.Context, g *memo.Group) (*memo.Group, *operators.Rewriter) { return plan.Copy(c, g) }

// Match reports whether two subplans do the same work on the same tables, as the normal forms of two
// copies of one subquery do. The rewriter then renames from's columns to to's, so that a rule can
// compute both with one of them. That is valid only if they are Repeatable.
func Match(c *memo.Context, from, to *memo.Group) (*operators.Rewriter, bool) {
	return plan.Match(c, from, to)
}

// Repeatable reports whether g gives just the same rows each time, and so may be read twice.
func Repeatable(g *memo.Group) bool { return plan.Repeatable(g) }

// JoinGraph is a block of inner joins, without their order. Its rows are those of the relations'
// cross product in which the columns of each class are equal and the other conjuncts hold.
type JoinGraph struct {
	// Relations are the inputs that are not inner joins themselves, from left to right.
	Relations []*memo.Group
	// Classes holds the equalities between columns of two relations.
	Classes operators.Classes
	// Others holds every other conjunct. Unless they are Safe, they must see no rows that they do not see now.
	Others operators.Conds
}

// ReadJoins returns the block of inner joins that g's normal form begins.
func ReadJoins(g *memo.Group) *JoinGraph {
	graph := &JoinGraph{}
	graph.add(g)
	return graph
}

func (graph *JoinGraph) add(g *memo.Group) {
	e := g.Normal()
	join, ok := e.Op.(*operators.InnerJoin)
	if !ok {
		graph.Relations = append(graph.Relations, g)
		return
	}
	graph.add(e.Inputs[0])
	graph.add(e.Inputs[1])
	equalities, others := join.On.Split(func(cond *operators.Scalar) bool {
		_, _, ok := cond.AsEquality()
		return ok && plan.Links(cond, e.Inputs[0].Cols(), e.Inputs[1].Cols())
	})
	graph.Classes, graph.Others = graph.Classes.With(equalities, g.Cols()), graph.Others.And(others)
}

// Shared returns the classes that link two sets of columns.
func (graph *JoinGraph) Shared(left, right operators.ColSet) (shared operators.Classes) {
	for _, class := range graph.Classes {
		if class.Intersects(left) && class.Intersects(right) {
			shared = append(shared, class)
		}
	}
	return shared
}

// Equalities returns the condition under which a join of two inputs makes the classes that link them hold.
func (graph *JoinGraph) Equalities(left, right *memo.Group) operators.Conds {
	var conds []*operators.Scalar
	for _, class := range graph.Classes {
		conds = plan.Connect(left.Query(), conds, class, left.Props(), right.Props())
	}
	return operators.NewConds(conds...)
}
