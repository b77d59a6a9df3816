package memo

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// JoinOrdering is what a phase that orders joins needs from the layers above.
type JoinOrdering struct {
	// Enumerator, if set, orders each block of joins in place of the built-in one.
	Enumerator Enumerator
	Costs      JoinCosts
	// Nanosecond returns what Costs charge for that much work. Connectors declare their costs in time.
	Nanosecond func() float64
	// Indexes is nil if no join may search an ordered index.
	Indexes func() IndexCosts
	// Reprice is set when packs price join operators. Given the physical members of a join, it returns
	// the factor by which those prices change the cost of the cheapest, and whether any applies.
	Reprice func(methods []*Expr) (factor float64, applies bool)
	// Batcher is set for an estimator that is best asked about many joins at once.
	Batcher Batcher
	// CrossProducts allows cross products that the query does not need.
	CrossProducts bool
	// Budget is the search's budget, if a setting fixes it, and otherwise 0.
	Budget int
}

// Enumerator returns an order for a block of joins, made with joinorder.NewBuilder, or nil to
// leave the block to the built-in enumerator. One Enumerator serves many queries at once.
type Enumerator func(block JoinBlock) *joinorder.Plan

// JoinBlock is a block of joins as an Enumerator is given it.
type JoinBlock struct {
	// Relations are the inputs of the joins, by their index in Graph.
	Relations []*Group
	Graph     *joinorder.Graph
	Model     joinorder.Model
	// Builtin returns the built-in enumerator's order.
	Builtin func() *joinorder.Plan
}

// JoinCosts prices a join from its sizes alone.
type JoinCosts interface {
	// Width returns the part that a group's rows add to the width of a join's.
	Width(g *Group) float64
	// Join returns the cost of the cheapest way to do one join, with or without a hash key.
	Join(kind operators.JoinKind, keyed bool, left, right Size, rows float64) operators.Cost
}

// IndexCosts prices the ways to read a table, whose rows are g, in nanoseconds.
type IndexCosts interface {
	Scan(op *physical.Scan, g *Group) float64
	// Search prices one request of an index.
	Search(op *physical.IndexScan, g *Group) float64
}

// Size is the number and the width of a relation's rows.
type Size struct{ Rows, Width float64 }

// Batcher is an estimator's state for one query, if each question to it is costly.
type Batcher interface {
	// Prepare announces groups that are about to be estimated, and reports whether any was new to it.
	Prepare(groups []*Group) (asked bool, err error)
	// Expect returns a group's rows as far as the answers so far tell. It asks nothing.
	Expect(g *Group) float64
}

// JoinOrdering returns the settings for ordering joins, which the caller must not change.
func (c *Context) JoinOrdering() *JoinOrdering { return &c.memo.config.Joins }

// unnumbered is the id of a sketch until something asks for it. Most are never asked.
const unnumbered = -1

// Sketch returns a group that has properties and an estimate, and is no part of the memo: no rule
// rewrites it, and no plan may use it. It costs far less than Build, so the enumerator estimates joins with it.
func (c *Context) Sketch(op operators.Operator, inputs ...*Group) *Group {
	m := c.memo
	e := m.newExpr(op, inputs)
	e.entry = m.entryOf(op)
	g := m.groups.new()
	g.memo, g.id = m, unnumbered
	g.props = m.derive(e)
	g.identity = m.identityOf(e, &g.props)
	e.state, e.group, e.joinedAt = member, g, m.clock
	g.logical = append(g.logicalStorage[:0], e)
	return g
}

// Methods returns the physical expressions that the implementation rules offer for a sketch.
func (c *Context) Methods(sketch *Group) []*Expr {
	m := c.memo
	// What the rules build on the sketch's inputs must stay out of the search, and out of its counts.
	running := m.rules.running
	exploring := m.exploring
	identities := m.identities
	work := m.work
	fired := m.fired
	m.exploring = false
	m.identities = nil
	m.fired = make([]int32, len(fired))
	m.Implement(sketch)
	m.rules.running = running
	m.exploring = exploring
	m.identities = identities
	m.work = work
	m.fired = fired
	return sketch.physical
}
