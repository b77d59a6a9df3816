package gms

import (
	"errors"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	hosttypes "github.com/dolthub/go-mysql-server/sql/types"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

var loopTypes = map[operators.JoinKind]plan.JoinType{
	operators.Inner:         plan.JoinTypeInner,
	operators.Left:          plan.JoinTypeLeftOuter,
	operators.Semi:          plan.JoinTypeSemi,
	operators.Anti:          plan.JoinTypeAntiIncludeNulls,
	operators.NullAwareAnti: plan.JoinTypeAnti,
}

// join returns the host's node for a physical join. The host runs the right input again for each left row.
func (b *builder) join(n *operators.PlanNode, op plan.JoinType, left, right built, conds []sql.Expression) built {
	on := expression.JoinAnd(conds...)
	if on == nil {
		on = domain{}.literalOf(types.NewBool(true))
	}
	join := plan.NewJoin(b.ctx, left.Node, right.Node, op, on)
	join.SetDescribeStats(sql.DescribeStats{HasStats: true, EstimatedRowCount: uint64(min(n.Rows, largestExact)), Cost: float64(n.Cost)})
	if op.IsPartial() {
		return left.under(join)
	}
	return built{join, slices.Concat(left.columns, right.columns), slices.Concat(left.weights, right.weights)}
}

func (b *builder) indexJoin(n *operators.PlanNode, op *physical.IndexJoin) built {
	right, unchecked := b.search(op.Scan())
	// A filter costs more for each search than a condition does, but only there does the host hash an IN list.
	lists, others := op.Conds.Split(func(cond *operators.Scalar) bool {
		return cond.Safe() && cond.Cols().SubsetOf(op.Cols) && hasList(b.ctx, b.expression(cond))
	})
	right.Node = b.filtered(right.Node, b.conjuncts(lists))
	conds := b.conjuncts(slices.Concat(unchecked, others, op.Residual))
	return b.join(n, loopTypes[op.Join.Kind].AsLookup(), b.node(n.Inputs[0]), right, conds)
}

func (b *builder) hashJoin(n *operators.PlanNode, op *physical.HashJoin) built {
	left, right := b.node(n.Inputs[0]), b.node(n.Inputs[1])
	probing := physical.Left
	if swaps(op.Join.Kind, op.Build, left, right) {
		left, right, probing = right, left, physical.Right
	}
	h := &hashJoin{exact: true}
	var conds []sql.Expression
	for _, key := range op.Keys {
		probe, build := b.expression(key.Of(probing)), b.expression(key.Of(1-probing))
		compare := types.Equal
		if key.Nulls == physical.NullsMatch {
			compare = types.NotDistinct
		}
		conds = append(conds, comparison(compare, probe, build))
		h.key.add(encoderFor(b.ctx, probe, build), key.Nulls == physical.NullsMatch)
		// The largest unsigned integers have the bytes of negative ones.
		isUnsigned := func(e sql.Expression) bool { return hosttypes.IsUnsigned(e.Type(b.ctx)) }
		h.exact = h.exact && key.Left.AsColumn() != 0 && key.Right.AsColumn() != 0 && isUnsigned(probe) == isUnsigned(build)
	}
	conds = append(conds, b.conjuncts(op.Residual)...)
	if op.Join.Kind == operators.NullAwareAnti && len(conds) > 1 {
		b.fail(errors.New("NOT IN has more than one condition"))
	}
	return h.around(b.join(n, loopTypes[op.Join.Kind].AsHash(), left, right, conds))
}

// swaps reports whether the left input is to be the one that is held. The working table of a
// recursive query never is, if that can be helped, so that the other is read once for all the steps.
func swaps(kind operators.JoinKind, build physical.Side, left, right built) bool {
	return kind == operators.Inner && (readsWorkingTable(right.Node) || build == physical.Left && !readsWorkingTable(left.Node))
}

// manyPairs is the size from which a nested loop is worth giving up the whole block to avoid.
const manyPairs = 100_000

func (b *builder) nestedLoopJoin(n *operators.PlanNode, op *physical.NestedLoopJoin) built {
	conds := b.conjuncts(op.On)
	if op.Join.Test != nil {
		conds = append(conds, b.expression(op.Join.Test))
	}
	left, right := b.node(n.Inputs[0]), b.node(n.Inputs[1])
	kind := op.Join.Kind
	// The host's second pass over the right input of a full join misplaces the columns of a join there.
	if swaps(kind, physical.Right, left, right) || kind == operators.Full && hasJoin(right.Node) {
		left, right = right, left
	}
	if kind == operators.Full {
		if hasJoin(right.Node) {
			b.fail(FullJoin)
		}
		return b.join(n, plan.JoinTypeFullOuter, left, right, conds)
	}
	leftRows, rightRows := n.Inputs[0].Rows, n.Inputs[1].Rows
	if leftRows*rightRows > manyPairs && min(leftRows, rightRows) > 1 && b.hostMayAvoid(op.On) {
		b.fail(Unkeyed)
	}
	return new(hashJoin).around(b.join(n, loopTypes[kind].AsHash(), left, right, conds))
}

// hostMayAvoid reports whether the host may have a better method than a nested loop for a
// condition: a lookup for each branch of an OR, or a sweep for a value between two bounds.
func (b *builder) hostMayAvoid(on operators.Conds) bool {
	bounds := 0
	for _, cond := range b.expressions(on) {
		if op, _, _, ok := comparisonOf(cond); ok && op != types.Equal {
			bounds++
		}
		branches := expression.SplitDisjunction(cond)
		if len(on) == 1 && len(branches) > 1 && !slices.ContainsFunc(branches, b.lacksEquality) {
			return true
		}
	}
	return bounds > 1
}

func (b *builder) lacksEquality(e sql.Expression) bool { return !hasEquality(b.ctx, e) }

func hasJoin(n sql.Node) bool {
	return isJoin(n) || !sql.IsOpaque(n) && slices.ContainsFunc(n.Children(), hasJoin)
}
