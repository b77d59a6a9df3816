package sql_test

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// validator checks what the optimizer assumes of a bound plan.
type validator struct {
	q       *operators.Query
	defined operators.ColSet
	nodes   map[*operators.Node]bool
	scalars map[*operators.Scalar]bool
	ctes    map[operators.CTEID]operators.ColSet
	faults  []string
}

func planFaults(q *operators.Query) []string {
	v := validator{q: q, nodes: map[*operators.Node]bool{}, scalars: map[*operators.Scalar]bool{}, ctes: map[operators.CTEID]operators.ColSet{}}
	v.node(q.Root, operators.ColSet{})
	return v.faults
}

func (v *validator) check(ok bool, op operators.Operator, fault string) {
	if !ok {
		v.faults = append(v.faults, fmt.Sprint(op.Def().Name, op.Describe(v.q), ": ", fault))
	}
}

// node returns the columns that a node gives.
func (v *validator) node(node *operators.Node, outer operators.ColSet) operators.ColSet {
	v.check(!v.nodes[node], node.Op, "used twice")
	v.nodes[node] = true
	var inputs []operators.ColSet
	var below operators.ColSet
	for _, input := range node.Inputs {
		visible := outer
		if _, dependent := node.Op.(*operators.DependentJoin); dependent {
			visible = outer.Union(below)
		}
		inputs = append(inputs, v.node(input, visible))
		below = below.Union(inputs[len(inputs)-1])
	}
	usage := operators.UsageOf(node.Op)
	v.check(usage.Reads.SubsetOf(below.Union(outer)), node.Op, "reads a column that it is not given")
	v.check(!usage.Defines.Intersects(v.defined), node.Op, "defines a column again")
	v.defined = v.defined.Union(usage.Defines)
	node.Op.Rewrite(&operators.Rewriter{Query: v.q, Scalar: v.scalar})
	return v.outputs(node.Op, inputs, below).Union(usage.Defines)
}

// outputs returns the input columns that an operator passes on.
func (v *validator) outputs(op operators.Operator, inputs []operators.ColSet, below operators.ColSet) operators.ColSet {
	switch op := op.(type) {
	case *operators.Aggregate:
		v.check(op.Keys.SubsetOf(below), op, "groups by an outer column")
		return op.Keys
	case *operators.UnionAll:
		for i, sources := range op.Sources {
			v.check(sources.Set().SubsetOf(inputs[i]) && slices.EqualFunc(sources, op.Cols, v.sameType), op, "has wrong sources")
		}
		return operators.ColSet{}
	case *operators.RecursiveUnion:
		v.check(op.Step.Set().SubsetOf(inputs[1]) && slices.EqualFunc(op.Step, op.Cols, v.sameType), op, "has a wrong step")
		return operators.ColSet{}
	case *operators.WorkingTable:
		v.ctes[op.ID] = below
		return below
	case *operators.GroupingSets:
		return operators.ColSet{}
	case *operators.CTEProducer:
		v.ctes[op.ID] = below
		return operators.ColSet{}
	case *operators.CTEConsumer:
		v.check(op.Sources.Set().SubsetOf(v.ctes[op.ID]) && slices.EqualFunc(op.Sources, op.Cols, v.sameType), op, "has wrong sources")
	case *operators.Project:
		for _, item := range op.Items {
			v.check(v.q.Column(item.Col).Type == item.Expr.Type, op, "changes a type")
		}
	case *operators.SemiJoin, *operators.AntiJoin:
		return inputs[0]
	case *operators.DependentJoin:
		if !op.Join.Kind.GivesRight() {
			return inputs[0]
		}
	}
	return below
}

func (v *validator) sameType(a, b operators.ColID) bool {
	return v.q.Column(a).Type == v.q.Column(b).Type
}

func (v *validator) scalar(s *operators.Scalar) *operators.Scalar {
	if v.scalars[s] {
		return s
	}
	v.scalars[s] = true
	v.check(s.Type != types.Unknown, s.Op, "has no type")
	for i, arg := range s.Args {
		ok := true
		switch op := s.Op.(type) {
		case *operators.Compare, *operators.In:
			ok = arg.Type.ComparableWith(s.Args[0].Type)
		case *operators.Arith:
			_, ok = types.ArithType(op.Op, s.Args[0].Type, s.Args[1].Type)
		case *operators.And, *operators.Or, *operators.Not, *operators.Coalesce:
			ok = arg.Type == s.Type
		case *operators.Case:
			ok = arg.Type == s.Type || i%2 == 0 && arg.Type == types.Bool
		case *operators.Cast:
			ok = types.CanCast(arg.Type, op.To)
		}
		v.check(ok, s.Op, "has an argument of the wrong type")
		v.scalar(arg)
	}
	return s
}
