package unparse

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// raise returns the logical plan that a physical one carries out. Sorts and runtime filters are left to the system.
func (p *printer) raise(node *operators.PlanNode) *operators.Node {
	inputs := make([]*operators.Node, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = p.raise(input)
	}
	form := p.logicalForm(node.Op, inputs)
	if !p.ordered {
		return form
	}
	switch op := node.Op.(type) {
	case interface{ BroadcastsRight() }:
		p.builds[form] = build{strategy: broadcast}
	case *physical.HashJoin:
		p.noteBuild(form, node, op)
	case *physical.GroupJoin:
		p.noteBuild(form.Inputs[0], node, op.HashJoin())
	}
	return form
}

func (p *printer) logicalForm(op operators.Operator, inputs []*operators.Node) *operators.Node {
	shorthand, ok := op.(operators.Shorthand)
	if !ok {
		panic(p.refuse("the operator %s", op.Def().Name))
	}
	return shorthand.LogicalForm(p.q, inputs)
}

// noteBuild records the build side of a raised hash join. An inner join is written with that side on the right.
func (p *printer) noteBuild(join *operators.Node, node *operators.PlanNode, op *physical.HashJoin) {
	chosen := p.buildOn(node, op.Build)
	if chosen.onLeft && op.Join.Kind == operators.Inner {
		slices.Reverse(join.Inputs)
		chosen.onLeft = false
	}
	p.builds[join] = chosen
}
