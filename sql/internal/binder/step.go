package binder

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// step is something that must be added to a clause's input before the clause can read it: a
// subquery to join, or an operand to compute once.
type step struct {
	// op is a DependentJoin, whose right input is subquery, or a Project.
	op       operators.Operator
	subquery *operators.Node
	pos      int
	// correlated holds the block's columns that the subquery reads, and defines those that the step adds.
	correlated, defines operators.ColSet
}

func applySteps(input *operators.Node, steps []step) *operators.Node {
	for _, s := range steps {
		if s.subquery == nil {
			input = operators.NewNode(s.op, input)
		} else {
			input = operators.NewNode(s.op, input, s.subquery)
		}
	}
	return input
}

func (b *binder) addStep(s step) {
	b.block.stepCount++
	if b.block.stepCount > limits.JoinTables {
		panic(diagnose.PastLimit(s.pos, limits.JoinTables, "subqueries in one SELECT"))
	}
	b.block.steps = append(b.block.steps, s)
}

// guard is a condition that a row meets before the expression being bound is evaluated on it.
type guard struct {
	on   *operators.Scalar
	kind guardKind
}

type guardKind uint8

const (
	isTrue guardKind = iota
	isNotTrue
	isNotFalse
	isNull
)

func (b *binder) pushGuard(on *operators.Scalar, kind guardKind) {
	b.block.guards = append(b.block.guards, guard{on, kind})
}

// guardConds returns the current guards as conditions.
func (b *binder) guardConds() operators.Conds {
	conds := make([]*operators.Scalar, 0, len(b.block.guards))
	for _, g := range b.block.guards {
		switch {
		case g.on.Volatile():
			// Only AND and OR leave such a guard, and they promise no order of evaluation.
		case g.kind == isTrue:
			conds = append(conds, g.on)
		case g.kind == isNull:
			conds = append(conds, b.q.IsNull(g.on))
		default:
			conds = append(conds, b.q.Compare(types.Distinct, g.on, b.q.Bool(g.kind == isNotTrue)))
		}
	}
	return operators.NewConds(conds...)
}

// repeatable prepares an operand that will appear in an expression more than once.
func (b *binder) repeatable(o operand) operand {
	if o.scalar != nil && o.scalar.Size() > limits.RepeatedSize {
		panic(diagnose.PastLimit(o.pos, limits.RepeatedSize, "operators in an operand that is evaluated more than once"))
	}
	return b.stable(o)
}

// stable moves a volatile operand into a column, so that it is evaluated once for a row.
func (b *binder) stable(o operand) operand {
	if o.scalar == nil || !o.scalar.Volatile() {
		return o
	}
	expr := o.scalar
	if expr.CanFail() && len(b.block.guards) > 0 {
		expr = b.q.Scalar(&operators.Case{}, b.q.And(b.guardConds()...), expr, b.q.Const(types.Null, expr.Type))
	}
	col := b.newColumn("operand", expr)
	b.addStep(step{op: &operators.Project{Items: operators.Projections{{Col: col, Expr: expr}}}, pos: o.pos, defines: operators.Cols(col)})
	return computed(b.q.Col(col), o.pos)
}
