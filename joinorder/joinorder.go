// Package joinorder finds a cheap order for a block of joins of any kinds. It works on sets of
// relations alone, and leaves sizes and costs to its caller.
//
// Conflict detection (CD-C: Moerkotte, Fender and Eich, SIGMOD 2013) says which orders keep the
// result. Among those, DPhyp (Moerkotte and Neumann, SIGMOD 2008) finds the cheapest when the
// budget allows. Otherwise a greedy order is improved by dynamic programming over its intervals.
package joinorder

// Kind is how a join treats its inputs.
type Kind uint8

// The kinds of join.
const (
	Inner Kind = iota
	Left
	Full
	// Probe is any join that gives each left row at most once and cannot be entered from the right: semi, anti, mark.
	Probe
)

// Tree is the block as the query has it: a relation, or a join when Left and Right are set.
type Tree struct {
	Relation    int
	Left, Right *Tree
	Kind        Kind

	// Conjuncts is the condition of an inner join.
	Conjuncts []*Conjunct
	// Condition is that of any other.
	Condition Conjunct
	// RejectsNull holds each relation whose columns being NULL makes Condition fail.
	RejectsNull Set
}

// Conjunct is a predicate.
type Conjunct struct {
	// ID is the caller's.
	ID    int
	Reads Set
	// Keyed is set when it can be a hash key, or is one of the bounds of a band.
	Keyed bool
	// Pinned is set when it must not see rows that it does not see in the query, because it can fail.
	Pinned bool
	// Equates, unless it is zero, holds the caller's ids of two columns that the conjunct equates.
	// They are of the two relations in Reads, the lower-numbered relation's first. Such conjuncts are
	// merged into classes, which also link relations that no conjunct does.
	Equates [2]int
}

// Class is a set of columns that inner joins make equal.
type Class struct {
	Members   []Member
	relations Set
}

// Member is a column of a class.
type Member struct{ Column, Relation int }

// Plan is a join order: a relation, or a join when Left and Right are set.
type Plan struct {
	Relations   Set
	Relation    int
	Left, Right *Plan
	// Join is the query's join, unless this is an inner one.
	Join *Tree
	// Keyed is set when the join has a hash key.
	Keyed bool
	// Width adds up that of each relation whose columns the plan gives. Cost includes the inputs'.
	Rows, Width, Cost float64
	// Alternatives are other good orders of the same relations. Only a whole block's plan has any.
	Alternatives []*Plan

	region *region
	// neighbors are the relations that some predicate links to these, and keyed those that a hash key does.
	neighbors, keyed Set
}

// Model sizes and prices plans. It must not keep the plans that it is given.
type Model interface {
	// Relation returns a relation's size.
	Relation(index int) (rows, width float64)
	// Rows estimates a join's rows. They must depend on its set of relations alone.
	Rows(join *Plan) float64
	// Cost returns a join's own cost, without its inputs'.
	Cost(join *Plan) float64
	// Budget returns how many pairs of inputs may be considered.
	Budget() int
}

// maxLinearized is the most relations for which the cubic search over intervals pays.
const maxLinearized = 100

// Order returns the cheapest order that it finds for the graph, with some alternatives. With crossProducts
// it considers joins of unrelated inputs, and otherwise only where the block needs them.
func (g *Graph) Order(model Model, crossProducts bool) *Plan {
	p := newPlanner(g, model, crossProducts)
	greedy := p.greedy()
	if greedy == nil {
		greedy = p.asWritten(g.root)
	}
	p.limit = greedy.Cost * (1 + tie)

	found := []*Plan{p.exact(model.Budget()), greedy}
	if found[0] == nil && p.size <= maxLinearized {
		found = append(found, p.linearized(leafOrder(greedy, nil)))
		for _, order := range p.leftDeepOrders() {
			found = append(found, p.linearized(order))
		}
	}
	var best *Plan
	for _, plan := range found {
		best = cheaper(best, plan)
	}
	best.Alternatives = p.alternatives(best, found)
	return best
}

// tie is the relative difference in cost that rounding can cause.
const tie = 1e-9

// cheaper prefers a unless b is clearly better. Either may be nil.
func cheaper(a, b *Plan) *Plan {
	if a == nil || b != nil && b.Cost < a.Cost*(1-tie) {
		return b
	}
	return a
}
