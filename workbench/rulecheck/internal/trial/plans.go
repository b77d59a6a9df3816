package trial

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// treeOf returns an expression above the normal forms of its inputs.
func treeOf(e *memo.Expr) *operators.Node {
	node := operators.NewNode(e.Op)
	for _, input := range e.Inputs {
		node.Inputs = append(node.Inputs, treeOf(input.Normal()))
	}
	return node
}

// planThrough returns a plan for root that uses an expression, or nil if there is none.
func planThrough(root *memo.Group, goal *memo.Expr) *operators.Node {
	seen := map[int]bool{}
	var through func(g *memo.Group) *operators.Node
	through = func(g *memo.Group) *operators.Node {
		if g.ID() == goal.Group().ID() {
			return treeOf(goal)
		}
		if seen[g.ID()] {
			return nil
		}
		seen[g.ID()] = true
		for _, e := range g.Logical() {
			for i, input := range e.Inputs {
				if below := through(input); below != nil {
					node := treeOf(e)
					node.Inputs[i] = below
					return node
				}
			}
		}
		return nil
	}
	return through(root)
}

// shape is what tells one place at which a rule fires from another: the operators that its pattern
// may meet there, and the facts that guards most often ask about.
type shape struct {
	operators [4]*operators.Def
	facts     uint32
}

func (s *shape) note(facts ...bool) {
	for _, fact := range facts {
		s.facts <<= 1
		if fact {
			s.facts |= 1
		}
	}
}

func shapeOf(e *memo.Expr) shape {
	s := shape{operators: [4]*operators.Def{e.Op.Def()}}
	usage := operators.UsageOf(e.Op)
	s.note(usage.Volatile, usage.CanFail, usage.Reads.Empty(), usage.Reads.Len() > 2)
	if dependent, ok := e.Op.(*operators.DependentJoin); ok {
		s.operators[3] = dependent.Join.On(nil).Def()
	}
	for i, input := range e.Inputs[:min(2, len(e.Inputs))] {
		props := input.Props()
		s.operators[i+1] = input.Normal().Op.Def()
		s.note(props.Volatile, props.CanFail, props.Outer.Empty(), props.MaxRows <= 1, len(props.Keys) > 0, props.Cols.Intersects(usage.Reads))
	}
	return s
}

func shapeOfScalar(scalar *operators.Scalar) shape {
	s := shape{operators: [4]*operators.Def{scalar.Op.Def()}}
	s.note(scalar.Volatile(), scalar.CanFail())
	for i, arg := range scalar.Args[:min(3, len(scalar.Args))] {
		s.operators[i+1] = arg.Op.Def()
	}
	return s
}
