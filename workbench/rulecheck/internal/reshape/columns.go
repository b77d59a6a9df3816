package reshape

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// joinAt returns the type and the condition of a join, dependent or not.
func joinAt(n node) (join operators.JoinType, on operators.Conds, ok bool) {
	if dependent, ok := n.Op.(*operators.DependentJoin); ok {
		return dependent.Join, dependent.On, true
	}
	join, ok = operators.JoinTypeOf(n.Op)
	if ok {
		on = n.Op.(operators.JoinLike).JoinLikeFields()
	}
	return join, on, ok
}

// columnsOf returns the columns that a plan gives.
func columnsOf(n node) operators.ColSet {
	defined := operators.UsageOf(n.Op).Defines
	switch op := n.Op.(type) {
	case *operators.Trim:
		return op.Cols
	case *operators.Aggregate:
		return defined.Union(op.Keys)
	case *operators.GroupingSets, *operators.UnionAll:
		return defined
	case *operators.CTEAnchor:
		return columnsOf(n.Inputs[1])
	}
	if join, _, ok := joinAt(n); ok && !join.Kind.GivesRight() {
		return defined.Union(columnsOf(n.Inputs[0]))
	}
	return defined.Union(offered(n))
}

// offered returns the columns of all of an operator's inputs.
func offered(n node) (cols operators.ColSet) {
	for _, input := range n.Inputs {
		cols = cols.Union(columnsOf(input))
	}
	return cols
}

// unbound returns the columns that a plan reads of enclosing queries.
func unbound(n node) operators.ColSet {
	cols := operators.UsageOf(n.Op).Reads.Minus(offered(n))
	for i, input := range n.Inputs {
		cols = cols.Union(unbound(input).Minus(boundFor(n, i)))
	}
	return cols
}

// boundFor returns the columns that an operator lets one input read of another.
func boundFor(n node, input int) operators.ColSet {
	if input == 1 && n.Op.Def() == operators.DependentJoinDef {
		return columnsOf(n.Inputs[0])
	}
	return operators.ColSet{}
}

// valid reports whether all that the plan reads is there.
func (p *Plan) valid() bool { return unbound(p.root).Empty() && readsAnchored(p.root, nil) }

func readsAnchored(n node, anchors []node) bool {
	switch op := n.Op.(type) {
	case *operators.CTEConsumer:
		return slices.ContainsFunc(anchors, func(anchor node) bool {
			return anchor.Op.(*operators.CTEAnchor).ID == op.ID && op.Sources.Set().SubsetOf(columnsOf(anchor.Inputs[0]))
		})
	case *operators.CTEAnchor:
		anchors = append(slices.Clip(anchors), n)
	}
	return !slices.ContainsFunc(n.Inputs, func(input node) bool { return !readsAnchored(input, anchors) })
}
