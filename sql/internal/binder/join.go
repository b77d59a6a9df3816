package binder

import (
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
)

// joining is a join while it is being bound.
type joining struct {
	*ast.Join
	left, right *operators.Node
	// The join's relations are block.relations[leftStart:rightStart] and those after them.
	leftStart, rightStart int
	// rightNumber is the number of the right side's first relation.
	rightNumber int
	lateral     bool
}

func (b *binder) join(written *ast.Join) rowset {
	here := b.block
	b.descend(written, 1)
	j := joining{Join: written, leftStart: len(here.relations)}
	leftNumber := here.nextRelation
	j.left = b.source(j.Left).node
	j.rightStart, j.rightNumber = len(here.relations), here.nextRelation
	firstReference := len(b.references)
	j.right = b.source(j.Right).node
	b.depth--
	if r := b.readsRelations(firstReference, leftNumber, j.rightNumber); r != nil {
		if j.lateral = true; j.Kind == "right" || j.Kind == "full" {
			panic(diagnose.At(r.pos, diagnose.InvalidColumnReference, "the right side of a %s JOIN cannot read its left side", strings.ToUpper(j.Kind)))
		}
	}
	var node *operators.Node
	if j.Natural || j.Using != nil {
		node = b.joinUsing(&j)
	} else {
		here.inside.relations = here.relations[j.leftStart:]
		firstReference = len(b.references)
		on := b.conjuncts(j.On, inOn)
		here.inside.relations, here.clause = nil, inFrom
		node = b.joinOn(&j, on, firstReference)
	}
	if j.Alias.Name.Text != "" {
		b.aliasJoin(&j)
	}
	return rowset{node: node}
}

// joinOn builds a join whose condition's references start at a position in the log.
func (b *binder) joinOn(j *joining, on []conjunct, firstReference int) *operators.Node {
	conds, rest := splitConjuncts(on)
	if j.Kind == "inner" || rest == nil {
		return filter(j.node(conds), rest)
	}
	if b.placeSteps(j, rest, firstReference) {
		for _, c := range rest {
			conds = conds.With(c.test)
		}
		return j.node(conds)
	}
	if j.Kind == "full" {
		panic(diagnose.Unsupported(rest[0].steps[0].pos, "a subquery or repeated volatile operand that depends on both sides of a FULL JOIN"))
	}
	// For each preserved row, the whole condition filters the other side.
	preserved, padded := j.left, j.right
	if j.Kind == "right" {
		preserved, padded = padded, preserved
	}
	return operators.NewNode(&operators.DependentJoin{Join: operators.JoinType{Kind: operators.Left}}, preserved, filter(padded, on))
}

// placeSteps puts each step of an outer join's condition on the one side that it reads. If some
// step reads both, it changes nothing and reports false.
func (b *binder) placeSteps(j *joining, conjuncts []conjunct, firstReference int) bool {
	var leftCols, rightCols operators.ColSet
	for _, r := range b.references[firstReference:] {
		switch {
		case r.block != b.block:
		case r.relation.number < j.rightNumber:
			leftCols = leftCols.Add(r.col)
		default:
			rightCols = rightCols.Add(r.col)
		}
	}
	var leftSteps, rightSteps []step
	for _, c := range conjuncts {
		for _, s := range c.steps {
			reads := s.correlated.Union(operators.UsageOf(s.op).Reads)
			switch onLeft, onRight := reads.Intersects(leftCols), reads.Intersects(rightCols); {
			case s.subquery == nil || onLeft && onRight:
				return false
			case onLeft || !onRight && !c.test.Cols().Intersects(rightCols):
				leftSteps, leftCols = append(leftSteps, s), leftCols.Union(s.defines)
			default:
				rightSteps, rightCols = append(rightSteps, s), rightCols.Union(s.defines)
			}
		}
	}
	j.left, j.right = applySteps(j.left, leftSteps), applySteps(j.right, rightSteps)
	return true
}

func (j *joining) node(on operators.Conds) *operators.Node {
	left, right, join := j.left, j.right, operators.JoinType{Kind: operators.Inner}
	switch j.Kind {
	case "left":
		join.Kind = operators.Left
	case "right":
		left, right, join.Kind = right, left, operators.Left
	case "full":
		join.Kind = operators.Full
	}
	if j.lateral {
		return operators.NewNode(&operators.DependentJoin{On: on, Join: join}, left, right)
	}
	return operators.NewNode(join.On(on), left, right)
}

// aliasJoin replaces a join's relations with one.
func (b *binder) aliasJoin(j *joining) {
	whole := &relation{}
	for _, r := range b.block.relations[j.leftStart:] {
		for i := range r.width() {
			if !r.merged[i] {
				whole.names, whole.cols = append(whole.names, r.columnName(i)), append(whole.cols, r.column(i))
			}
		}
	}
	b.block.relations = b.block.relations[:j.leftStart]
	b.addRelation(whole, j.Alias.Name, j.Alias)
}
