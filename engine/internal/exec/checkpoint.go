package exec

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// A run may change its plan one part at a time. A part is a tree of joins, with the filters and projections
// between them. Until its last probe side starts, such a tree has given no row, and all that it has done is to
// finish build sides. So it can be unwound, and its top run another plan into the same sink.

// Hold returns all the rows of a node that has finished. It charges the account for them.
type Hold func(*Account) ([]*vector.Batch, error)

// Replan returns the plan to take the place of a checkpoint's part, or nil. Held has an entry for each node that
// has finished, and the account lasts while the new plan runs.
type Replan func(at physical.Checkpoint, held map[*operators.PlanNode]Hold, account *Account) (*operators.Plan, error)

type part struct {
	top  *operators.PlanNode
	rows map[*operators.PlanNode]int
	held map[*operators.PlanNode]Hold
	// fixed is set once it has given a row, and from the start if it cannot be replaced.
	fixed       atomic.Bool
	account     *Account
	replacement *operators.Plan
}

// errReplaced unwinds a part to its top.
var errReplaced = errors.New("the plan is being replaced")

// inPart reports whether an operator can be within a part, and whether it is a join.
func inPart(op operators.Operator) (within, joins bool) {
	switch op.(type) {
	case *physical.HashJoin, *physical.MergeJoin, *physical.NestedLoopJoin, *physical.RangeJoin, *physical.GroupJoin:
		return true, true
	case *physical.Filter, *physical.Project, *physical.PartialAggregate, *physical.Limit, *physical.TopN:
		return true, false
	}
	return false, false
}

func hasJoin(node *operators.PlanNode) bool {
	within, joins := inPart(node.Op)
	return joins || within && hasJoin(node.Inputs[0])
}

// dispatch runs a node, and keeps track of the part that it is in or is an input of.
func (x *Context) dispatch(node *operators.PlanNode, out Sink) error {
	if x.Replan == nil {
		return x.Dispatch(x, node, out)
	}
	around, wasWithin := x.part, x.withinPart
	defer func() { x.part, x.withinPart = around, wasWithin }()
	if wasWithin {
		x.withinPart, _ = inPart(node.Op)
		return x.Dispatch(x, node, out)
	}
	x.part, x.withinPart = nil, hasJoin(node)
	if x.withinPart {
		return x.runPart(node, out)
	}
	return x.Dispatch(x, node, out)
}

func (x *Context) runPart(top *operators.PlanNode, out Sink) error {
	p := &part{top: top, account: x.NewAccount("the rows kept for a new plan")}
	defer p.account.Close()
	// A new plan would not apply the filters of the joins above, and a loop's body runs again.
	p.fixed.Store(x.loops > 0 || x.filteredByJoin(top))
	x.part = p
	err := x.Dispatch(x, top, func(worker int, seq int64, batch *vector.Batch) error {
		if !p.fixed.Load() {
			p.fixed.Store(true)
		}
		return out(worker, seq, batch)
	})
	if p.replacement == nil || !errors.Is(err, errReplaced) {
		return err
	}
	// The new plan has columns of its own, and numbers its filters from 0.
	query, filters := x.Query, x.Filters
	defer func() { x.Query, x.Filters = query, filters }()
	x.Query, x.Filters, x.withinPart = p.replacement.Query, nil, false
	p.held = nil
	return x.Run(p.replacement.Root, out)
}

// filteredByJoin is filteredFromAbove without the bounds of top-Ns. Those drop nothing until rows reach them.
func (x *Context) filteredByJoin(node *operators.PlanNode) bool {
	return slices.ContainsFunc(x.filtersBelow(node, nil), func(id int) bool {
		_, isBound := x.Filters[id].(Bound)
		return !isBound
	})
}

// MayReoptimize reports whether the running operator is in a part that may yet be replaced, or is an input of one.
func (x *Context) MayReoptimize() bool { return x.part != nil && !x.part.fixed.Load() }

// HoldBack is called by a join that has spilled, and so will give no row until its probe side has ended. A new plan
// could not take over its rows, and a loop's body that it is in no longer gives one iteration's rows before it reads the next.
func (x *Context) HoldBack() {
	if x.part != nil {
		x.part.fixed.Store(true)
	}
	for _, rows := range x.Shared {
		if rows.Refill != nil {
			rows.Refill = nil
		}
	}
}

// BuildFinished is the checkpoint of the running join's build side. The join must return its error.
func (x *Context) BuildFinished(build *operators.PlanNode, rows int, hold Hold) error {
	if !x.withinPart || !x.MayReoptimize() {
		return nil
	}
	return x.checkpoint(build, rows, hold)
}

// AggregateFinished is the checkpoint of the running aggregate, which must return its error. Give pushes its rows.
func (x *Context) AggregateFinished(node *operators.PlanNode, rows int, give func(Sink) error) error {
	if !x.MayReoptimize() {
		return nil
	}
	defer x.part.forget(node)
	return x.checkpoint(node, rows, func(account *Account) ([]*vector.Batch, error) {
		collector := x.NewCollector(account)
		err := give(collector.Add)
		return collector.Finish().Chunks, err
	})
}

func (x *Context) checkpoint(node *operators.PlanNode, rows int, hold Hold) (err error) {
	p := x.part
	if p.rows == nil {
		p.rows, p.held = map[*operators.PlanNode]int{}, map[*operators.PlanNode]Hold{}
	}
	p.forget(node)
	p.rows[node], p.held[node] = rows, hold
	filtered := x.filteredByJoin(node) || x.Watches[node] != nil
	p.replacement, err = x.Replan(physical.Checkpoint{Node: node, Filtered: filtered, Part: p.top, Finished: p.rows}, p.held, p.account)
	if err == nil && p.replacement != nil {
		return errReplaced
	}
	return err
}

// forget drops what is held at and below a node, whose operators have let go of it.
func (p *part) forget(node *operators.PlanNode) {
	delete(p.rows, node)
	delete(p.held, node)
	if within, _ := inPart(node.Op); within {
		for _, input := range node.Inputs {
			p.forget(input)
		}
	}
}
