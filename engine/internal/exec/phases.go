package exec

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Phases lets an operator push rows in several parallel phases, each numbered from 0, so that they follow one another.
type Phases struct {
	out   Sink
	first int64
	last  Local[int64]
}

// NewPhases returns the phases of a sink.
func (x *Context) NewPhases(out Sink) *Phases {
	return &Phases{out: out, last: NewLocal[int64](x, nil)}
}

// Next returns the sink for a phase. Those before it must have ended.
func (p *Phases) Next() Sink {
	for _, seq := range p.last.All() {
		p.first = max(p.first, *seq+1)
	}
	return p.add
}

func (p *Phases) add(worker int, seq int64, batch *vector.Batch) error {
	last := p.last.Get(worker)
	*last = max(*last, p.first+seq)
	return p.out(worker, p.first+seq, batch)
}

// given is the operator of a node that is no part of the plan.
type given struct {
	operators.Operator
	give func(Sink) error
}

// NodeOf returns a node whose rows are about that many, and are what give pushes. An operator can be run on it.
func NodeOf(cols operators.ColSet, rows int, give func(Sink) error) *operators.PlanNode {
	return &operators.PlanNode{Op: &given{give: give}, Cols: cols, Rows: float64(rows)}
}

// Replay returns the node of some rows. Cols names their first slots, or has 0 for one that is not given.
func (x *Context) Replay(rows *Rows, cols operators.ColList) *operators.PlanNode {
	set := cols.Set().Remove(0)
	slots := Find(cols, set.List())
	return NodeOf(set, rows.Len, func(out Sink) error { return x.Give(rows, x.Rearrange(slots, out)) })
}

// WithOwnQuery lets an operator add columns and scalars to the query, which other runs may be reading, until it calls end.
func (x *Context) WithOwnQuery() (end func()) {
	shared := x.Query
	x.Query, _ = shared.Fork()
	return func() { x.Query = shared }
}
