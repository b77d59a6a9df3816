// Package reorder hands each block of joins in a plan to the enumerator, and builds the order that it returns.
package reorder

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// All returns g with each of its blocks of joins in the best order found. The enumerator's other good
// orders are suggested to the search.
func All(c *memo.Context, g *memo.Group) *memo.Group {
	if _, ok := reorderable(g); !ok {
		return plan.MapInputs(c, g, func(input *memo.Group) *memo.Group { return All(c, input) })
	}
	b := newBlock(c, g)
	order := b.enumerate()
	for _, other := range order.Alternatives {
		c.Suggest(func() { b.build(other) })
	}
	return b.build(order)
}

// block is a tree of joins, and the relations at its leaves.
type block struct {
	*memo.Context
	ordering  *memo.JoinOrdering
	graph     *joinorder.Graph
	relations []*relation
	tableRows float64
	joins     map[*joinorder.Tree]*memo.Expr
	// conds holds each conjunct of an inner join, by its ID.
	conds    []*operators.Scalar
	sketches map[joinorder.Set]*memo.Group
	// unpriced holds the hashes of the joins to which no pack's cost applies.
	unpriced map[operators.Hash]bool
	// sources has an entry for each relation, or is nil when none is searchable.
	sources []*searchable
	// nanosecond converts their costs to the cost model's unit.
	nanosecond float64
}

func newBlock(c *memo.Context, g *memo.Group) *block {
	b := &block{
		Context: c, ordering: c.JoinOrdering(), tableRows: access.TableRows(g),
		joins:    map[*joinorder.Tree]*memo.Expr{},
		sketches: map[joinorder.Set]*memo.Group{},
		unpriced: map[operators.Hash]bool{},
	}
	root := b.collect(g, joinorder.MaxRelations)
	slices.SortStableFunc(b.relations, compareRelations)
	for i, r := range b.relations {
		r.tree.Relation = i
	}
	b.describe(root)
	b.graph = joinorder.NewGraph(root)
	b.findSources()
	return b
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
		ordered := All(b.Context, g)
		size := memo.Size{Rows: ordered.Estimate().Rows, Width: b.ordering.Costs.Width(ordered)}
		b.relations = append(b.relations, &relation{tree: tree, group: ordered, cols: g.Cols(), size: size, name: b.nameOf(g)})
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
	tree.Right = b.collect(e.Inputs[1], room)
	if join.Mark != 0 {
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
	on := e.Op.(operators.JoinLike).JoinLikeFields()
	left := e.Inputs[0].Cols()
	right := e.Inputs[1].Cols()
	if join.Test != nil {
		on = on.With(join.Test)
	}
	// A search by two bounds costs about what one by a key does.
	var searched operators.Conds
	if bounds := physical.BoundsOf(on, right, left, nil); bounds.Len() > 1 && b.Host().Has(physical.RangeJoinDef) {
		searched, _ = bounds.Split(on)
	}
	for _, cond := range on {
		conjunct := &joinorder.Conjunct{
			ID: len(b.conds), Reads: b.holding(cond.Cols()), Keyed: plan.Links(cond, left, right), Pinned: !plan.Movable(cond, left, right),
		}
		if searched.Contains(cond) {
			conjunct.Keyed = true
		}
		if tree.Kind != joinorder.Inner {
			whole := &tree.Condition
			whole.Reads = whole.Reads.Union(conjunct.Reads)
			whole.Keyed = whole.Keyed || conjunct.Keyed
			whole.Pinned = whole.Pinned || conjunct.Pinned
			continue
		}
		if x, y, ok := cond.AsEquality(); ok && conjunct.Keyed {
			if !b.relations[first(conjunct.Reads)].cols.Contains(x) {
				x, y = y, x
			}
			conjunct.Equates = [2]int{int(x), int(y)}
		}
		tree.Conjuncts = append(tree.Conjuncts, conjunct)
		b.conds = append(b.conds, cond)
	}
	if tree.Kind == joinorder.Inner {
		return
	}

	for i := range tree.Condition.Reads.All() {
		if on.RejectsNull(b.relations[i].cols) {
			tree.RejectsNull = tree.RejectsNull.Union(joinorder.Single(i))
		}
	}
	tree.Condition.Pinned = tree.Condition.Pinned || join.Kind == operators.Single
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
	return b.Build(b.operator(p, left, right), left, right)
}

// operator returns the operator of a plan's last join, whose inputs are left and right.
func (b *block) operator(p *joinorder.Plan, left, right *memo.Group) operators.Operator {
	if p.Join != nil {
		return b.joins[p.Join].Op
	}
	conjuncts, classes := b.graph.Applied(p)
	var on []*operators.Scalar
	for _, conjunct := range conjuncts {
		on = append(on, b.conds[conjunct.ID])
	}
	for _, class := range classes {
		on = plan.Connect(b.Query, on, columnsIn(class, p.Relations), left.Props(), right.Props())
	}
	return &operators.InnerJoin{On: operators.NewConds(on...)}
}

func columnsIn(class *joinorder.Class, relations joinorder.Set) (cols operators.ColSet) {
	for _, member := range class.Members {
		if relations.Contains(member.Relation) {
			cols = cols.Add(operators.ColID(member.Column))
		}
	}
	return cols
}
