package memo

import "github.com/riffle/riffle/operators"

// Group is a set of expressions that give the same rows. It is what a rule calls a Rel.
// Once groups have merged, any of them stands for the merged group.
type Group struct {
	memo *Memo
	// mergedInto is the forwarding pointer of a group that has been merged into an older one.
	mergedInto *Group
	props      operators.Props
	estimate   operators.Estimate
	identity   identity
	// freeShared holds the ids of the CTEs that its members read, and that are defined above it.
	freeShared operators.ColSet

	// logical[0] is the normal form.
	logical  []*Expr
	physical []*Expr
	// parents are the logical expressions with this group as an input, once it is active.
	parents []*Expr
	// These spare the first entries of each list an allocation.
	logicalStorage, parentStorage [2]*Expr
	physicalStorage               [4]*Expr

	id, serial int32
	// changedAt is the time on the memo's clock at which its newest member joined.
	changedAt int32
	// visit is the number of the last walk that reached it.
	visit int32
	// active is set once the group takes part in the search. Normalization leaves behind others, the
	// forms that it has rewritten, which never merge.
	active    bool
	estimated bool
}

// Expr is an operator whose inputs are groups.
type Expr struct {
	Op     operators.Operator
	Inputs []*Group
	// Rule made the expression. It is nil for a part of the original query.
	Rule *Rule

	group *Group
	entry *entry
	// hash and next place it in the table of interned expressions.
	hash operators.Hash
	next *Expr
	// The times at which it joined its group, and was last explored and implemented.
	joinedAt, exploredAt, implementedAt int32
	state                               exprState
	// inputStorage spares up to two inputs an allocation.
	inputStorage [2]*Group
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

// InputCols returns the columns of one of the expression's inputs.
func (e *Expr) InputCols(input int) operators.ColSet { return e.Inputs[input].Cols() }

// find follows forwarding pointers to the group that stands for g.
func (g *Group) find() *Group {
	if g.mergedInto == nil {
		return g
	}
	root := g.mergedInto
	for root.mergedInto != nil {
		root = root.mergedInto
	}
	g.mergedInto = root
	return root
}

// ID numbers the group within its memo, from 0. Merged groups have one ID.
func (g *Group) ID() int {
	if g.id == unnumbered {
		g.id = g.memo.newID()
	}
	return int(g.find().id)
}

// Serial numbers the groups that take part in the search, in the order in which they joined it. Unlike
// ID, it does not depend on what the enumerator and the estimator looked at.
func (g *Group) Serial() int { return int(g.find().serial) }

// ChangedSince reports whether the group has gained a logical member since a time on the memo's Clock.
func (g *Group) ChangedSince(time int) bool { return int(g.find().changedAt) > time }

// Query returns the query that the group is a part of.
func (g *Group) Query() *operators.Query { return g.memo.query }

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

// Producer returns the group that computes one of the query's shared subplans.
func (g *Group) Producer(id operators.CTEID) *Group { return g.memo.producer(id) }

// Reachable returns the groups that some plan for g may use, starting with g and the nearest to it.
func (g *Group) Reachable() []*Group {
	m := g.memo
	m.walks++
	groups := make([]*Group, 0, min(len(m.activated), largestBlock))
	add := func(found *Group) {
		if found.visit != m.walks {
			found.visit = m.walks
			groups = append(groups, found)
		}
	}
	add(g.find())
	for i := 0; i < len(groups); i++ {
		for _, members := range [...][]*Expr{groups[i].logical, groups[i].physical} {
			for _, e := range members {
				for _, input := range e.Inputs {
					add(input.find())
				}
			}
		}
	}
	return groups
}
