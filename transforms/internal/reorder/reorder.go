// Package reorder hands each block of joins in a plan to the enumerator, and builds the order that it returns.
package reorder

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// All returns g with each of its blocks of joins in the best order found.
func All(c *memo.Context, g *memo.Group) *memo.Group {
	below := func(input *memo.Group) *memo.Group { return All(c, input) }
	if _, ok := reorderable(g); !ok {
		return plan.MapInputs(c, g, below)
	}
	b := &block{Context: c, detail: g.Estimate().Detail, joins: map[*joinorder.Tree]*memo.Expr{}}
	root := b.collect(g, joinorder.MaxRelations)
	slices.SortStableFunc(b.relations, compareRelations)
	for i, r := range b.relations {
		r.tree.Relation, r.group = i, below(r.group)
	}
	b.describe(root)
	b.graph = joinorder.NewGraph(root)
	b.findSources()
	if order := b.enumerated(); order != nil {
		return b.build(order)
	}
	return b.build(b.order())
}

// block is a tree of joins, and the relations at its leaves.
type block struct {
	*memo.Context
	detail    operators.EstimateDetail
	graph     *joinorder.Graph
	relations []*relation
	joins     map[*joinorder.Tree]*memo.Expr
	// conds and shares hold each conjunct of an inner join and its selectivity, by its ID.
	conds   []*operators.Scalar
	shares  []float64
	classes operators.Classes
	// sources has an entry for each relation, or is nil when none is a connector's table.
	sources []*source
}

type relation struct {
	tree  *joinorder.Tree
	group *memo.Group
	// cols includes the mark of the join that the relation is the right input of.
	cols operators.ColSet
	size memo.Size
	name string
}

func reorderable(g *memo.Group) (operators.JoinType, bool) {
	op := g.Normal().Op
	join, ok := operators.JoinTypeOf(op)
	return join, ok && !op.(operators.JoinLike).JoinLikeFields().Volatile() && (join.Test == nil || !join.Test.Volatile())
}

// collect turns g into a tree of at most room relations.
func (b *block) collect(g *memo.Group, room int) *joinorder.Tree {
	tree := &joinorder.Tree{}
	join, ok := reorderable(g)
	if !ok || room < 2 {
		size := memo.Size{Rows: g.Estimate().Rows, Width: b.Config().JoinCosts.Width(g)}
		b.relations = append(b.relations, &relation{tree: tree, group: g, cols: g.Cols(), size: size, name: b.nameOf(g)})
		return tree
	}
	e, before := g.Normal(), len(b.relations)
	b.joins[tree], tree.Left = e, b.collect(e.Inputs[0], room-1)
	room -= len(b.relations) - before
	switch join.Kind {
	case operators.Inner:
	case operators.Left:
		tree.Kind = joinorder.Left
	case operators.Full:
		tree.Kind = joinorder.Full
	default:
		// Nothing can enter or leave the right input of such a join, so it is a block of its own.
		tree.Kind, room = joinorder.Probe, 1
	}
	if tree.Right = b.collect(e.Inputs[1], room); join.Mark != 0 {
		last := b.relations[len(b.relations)-1]
		last.cols = last.cols.Add(join.Mark)
	}
	return tree
}

// nameOf names a relation by its first table.
func (b *block) nameOf(g *memo.Group) string {
	for col := range g.Cols().All() {
		if table := b.Query.Column(col).Table; table != nil {
			return table.Alias
		}
	}
	for len(g.Normal().Inputs) > 0 {
		g = g.Normal().Inputs[0]
	}
	if scan, ok := g.Normal().Op.(*operators.Scan); ok {
		return scan.Table.Alias
	}
	return ""
}

// compareRelations puts relations in an order that the FROM list has no part in, so that ties
// between plans are broken the same way however that is written.
func compareRelations(a, b *relation) int {
	return cmp.Or(cmp.Compare(float32(b.size.Rows), float32(a.size.Rows)), cmp.Compare(a.name, b.name))
}

// describe fills in the predicates of a tree whose relations have been numbered.
func (b *block) describe(tree *joinorder.Tree) {
	e := b.joins[tree]
	if e == nil {
		return
	}
	b.describe(tree.Left)
	b.describe(tree.Right)
	join, _ := operators.JoinTypeOf(e.Op)
	on, left, right := e.Op.(operators.JoinLike).JoinLikeFields(), e.Inputs[0].Cols(), e.Inputs[1].Cols()
	if join.Test != nil {
		on = on.With(join.Test)
	}
	for _, cond := range on {
		conjunct := &joinorder.Conjunct{
			ID: len(b.conds), Reads: b.holding(cond.Cols()), Keyed: plan.Links(cond, left, right), Pinned: !plan.Movable(cond, left, right),
		}
		if tree.Kind != joinorder.Inner {
			whole := &tree.Condition
			whole.Reads, whole.Keyed, whole.Pinned = whole.Reads.Union(conjunct.Reads), whole.Keyed || conjunct.Keyed, whole.Pinned || conjunct.Pinned
			continue
		}
		share := 1.0
		if x, y, ok := cond.AsEquality(); ok && conjunct.Keyed {
			if conjunct.Equates = [2]int{int(x), int(y)}; !b.relations[first(conjunct.Reads)].cols.Contains(x) {
				conjunct.Equates = [2]int{int(y), int(x)}
			}
		} else {
			share = b.shareOf(cond, on)
		}
		tree.Conjuncts, b.conds, b.shares = append(tree.Conjuncts, conjunct), append(b.conds, cond), append(b.shares, share)
	}
	if tree.Kind == joinorder.Inner {
		return
	}
	for i := range tree.Condition.Reads.All() {
		if on.RejectsNull(b.relations[i].cols) {
			tree.RejectsNull = tree.RejectsNull.Union(joinorder.Single(i))
		}
	}
	share := e.Group().Estimate().Rows / e.Inputs[0].Estimate().Rows
	if tree.Kind != joinorder.Probe {
		share = b.detail.Selectivity(on)
	}
	tree.Condition.ID, tree.Condition.Pinned = len(b.conds), tree.Condition.Pinned || join.Kind == operators.Single
	b.conds, b.shares = append(b.conds, nil), append(b.shares, share)
}

func first(relations joinorder.Set) int {
	for i := range relations.All() {
		return i
	}
	return -1
}

// holding returns the relations that have any of cols.
func (b *block) holding(cols operators.ColSet) (relations joinorder.Set) {
	for i, r := range b.relations {
		if r.cols.Intersects(cols) {
			relations = relations.Union(joinorder.Single(i))
		}
	}
	return relations
}

func (b *block) build(p *joinorder.Plan) *memo.Group {
	if p.Left == nil {
		return b.relations[p.Relation].group
	}
	left, right := b.build(p.Left), b.build(p.Right)
	if p.Join != nil {
		return b.Build(b.joins[p.Join].Op, left, right)
	}
	conjuncts, classes := b.graph.Applied(p)
	var on []*operators.Scalar
	for _, conjunct := range conjuncts {
		on = append(on, b.conds[conjunct.ID])
	}
	for _, class := range classes {
		on = plan.Connect(b.Query, on, columnsIn(class, p.Relations), left.Props(), right.Props())
	}
	return b.Build(&operators.InnerJoin{On: operators.NewConds(on...)}, left, right)
}

func columnsIn(class *joinorder.Class, relations joinorder.Set) (cols operators.ColSet) {
	for _, member := range class.Members {
		if relations.Contains(member.Relation) {
			cols = cols.Add(operators.ColID(member.Column))
		}
	}
	return cols
}
