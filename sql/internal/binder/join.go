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
	// on is the bound condition, whose entries in the log of references start at firstReference.
	on             []conjunct
	firstReference int
}

func (b *binder) join(written *ast.Join) rowset {
	j := b.joinSides(written)
	var node *operators.Node
	if j.Natural || j.Using != nil {
		node = b.joinUsing(&j)
	} else {
		b.joinCondition(&j)
		node = b.joinOn(&j)
	}
	if j.Alias.Name.Text != "" {
		b.aliasJoin(&j)
	}
	return rowset{node: node}
}

func (b *binder) joinSides(written *ast.Join) joining {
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
		j.lateral = true
		if j.Kind == "right" || j.Kind == "full" {
			panic(diagnose.At(r.pos, diagnose.InvalidColumnReference, "the right side of a %s JOIN cannot read its left side", strings.ToUpper(j.Kind)))
		}
	}
	return j
}

func (b *binder) joinCondition(j *joining) {
	here := b.block
	here.inside.relations = here.relations[j.leftStart:]
	j.firstReference = len(b.references)
	j.on = b.conjuncts(j.On, inOn)
	here.inside.relations, here.clause = nil, inFrom
}

func (b *binder) joinOn(j *joining) *operators.Node {
	conds, rest := splitConjuncts(j.on)
	switch {
	case j.Kind == "inner" || rest == nil:
		return filter(j.node(conds), rest)
	case b.placeSteps(j, rest):
		for _, c := range rest {
			conds = conds.With(c.test)
		}
		return j.node(conds)
	case j.Kind == "full":
		return b.fullJoinByMatches(j)
	}
	// For each preserved row, the whole condition filters the other side.
	preserved, padded := j.left, j.right
	if j.Kind == "right" {
		preserved, padded = padded, preserved
	}
	return operators.NewNode(&operators.DependentJoin{Join: operators.JoinType{Kind: operators.Left}}, preserved, filter(padded, j.on))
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
