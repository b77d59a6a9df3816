package memo

import "github.com/riffle/riffle/operators"

// Group is a set of expressions that give the same rows. It is what a rule calls a Rel.
// Once groups have merged, any of them stands for the merged group.
type Group struct {
	memo     *Memo
	mergedTo *Group
	props    operators.Props
	estimate operators.Estimate
	identity identity
	// shared holds the ids of the shared subplans that every member reads from an anchor above.
	shared operators.ColSet
	// logical[0] is the normal form. Its inputs are older groups, so following it never loops.
	logical  []*Expr
	physical []*Expr
	// users are the logical expressions with this group as an input, once it is active.
	users   []*Expr
	winners []*Winner

	id int32
	// changed is the time at which the newest member joined.
	changed int32
	visited int32
	// active is set once the group takes part in the search. Normalizing leaves others behind.
	active, estimated bool
}

// Expr is an operator whose inputs are groups.
type Expr struct {
	Op     operators.Operator
	Inputs []*Group
	// Rule made the expression. It is nil for a part of the original query.
	Rule *Rule

	group *Group
	entry *entry
	hash  operators.Hash
	next  *Expr
	// The times at which it joined its group, and was last explored and implemented.
	joined, explored, implemented int32

	state exprState
	pair  [2]*Group
}

type exprState uint8

const (
	// normalizing: rules are being tried on it, and it has no group yet.
	normalizing exprState = iota
	member
	// replaced: a rule rewrote it, and its group is the result.
	replaced
	// duplicate: a merge made it the same as another member.
	duplicate
)

// Group returns the group that the expression belongs to.
func (e *Expr) Group() *Group { return e.group.find() }

func (g *Group) find() *Group {
	if g.mergedTo == nil {
		return g
	}
	root := g.mergedTo
	for root.mergedTo != nil {
		root = root.mergedTo
	}
	g.mergedTo = root
	return root
}

// ID numbers the group within its memo, from 0. Merged groups have one ID.
func (g *Group) ID() int { return int(g.find().id) }

// Props returns the logical properties, which the caller must not change.
func (g *Group) Props() *operators.Props { return &g.find().props }

// Cols returns the columns that the group gives.
func (g *Group) Cols() operators.ColSet { return g.props.Cols }

// Normal returns the member that normalization produced.
func (g *Group) Normal() *Expr { return g.find().logical[0] }

// Logical returns the logical members so far.
func (g *Group) Logical() []*Expr { return g.find().logical }

// Physical returns the physical members so far.
func (g *Group) Physical() []*Expr { return g.find().physical }

// Estimate returns the group's one estimate, computing it on first use.
func (g *Group) Estimate() operators.Estimate {
	if m := g.memo; m.config.Correct != nil && m.estimating == 0 {
		return m.config.Correct(g.find(), g.Uncorrected())
	}
	return g.Uncorrected()
}

// Rows returns the estimated number of rows, which is at least one unless the group is known to be empty.
func (g *Group) Rows() float64 {
	if g.props.MaxRows == 0 {
		return 0
	}
	return max(g.Estimate().Rows, 1)
}

// Memo returns the memo that holds the group.
func (g *Group) Memo() *Memo { return g.memo }

// Winner is what the search has found out about a group under some required properties, in one situation.
type Winner struct {
	Required  operators.Required
	Situation Situation
	// Expr is the cheapest plan's root, and Inputs are the plans below it. Expr is nil while no plan is known.
	Expr   *Expr
	Inputs []*Winner
	// Cost is the plan's. While there is none, no plan costs less than this.
	Cost operators.Cost
	// Searching is set while the search is at work on it.
	Searching bool
}

// Winner returns the group's record for some required properties in a situation, creating it on first use.
func (g *Group) Winner(required operators.Required, at Situation) *Winner {
	g = g.find()
	for _, w := range g.winners {
		if w.Situation == at && w.Required.Same(required) {
			return w
		}
	}
	w := g.memo.winnerArena.new()
	w.Required, w.Situation = required, at
	g.winners = append(g.winners, w)
	return w
}

// Winners returns the group's records so far.
func (g *Group) Winners() []*Winner { return g.find().winners }

// arena hands out values from blocks that grow, so that small queries stay small.
type arena[T any] struct {
	free []T
	size int
}

const firstBlock, largestBlock = 4, 128

func (a *arena[T]) new() *T {
	if len(a.free) == 0 {
		a.size = min(max(firstBlock, a.size*2), largestBlock)
		a.free = make([]T, a.size)
	}
	item := &a.free[0]
	a.free = a.free[1:]
	return item
}
