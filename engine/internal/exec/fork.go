package exec

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// A small subplan cannot keep the workers busy. Several that are independent run at once, each on one worker.

// Small reports whether a subplan is better run beside others than on all the workers, and can be. It also returns the rows that it handles.
func (x *Context) Small(node *operators.PlanNode) (rows float64, small bool) {
	if x.Threads == 1 || x.loops > 0 {
		return 0, false
	}
	const morselsPerWorker = 2
	rows = x.handled(node)
	return rows, rows < float64(morselsPerWorker*x.Threads*minMorselRows/vector.BatchRows*x.BatchRows())
}

// handled returns the most rows that an operator of a subplan takes or gives, or infinity if one cannot run in a fork.
func (x *Context) handled(node *operators.PlanNode) float64 {
	rows := node.Rows
	switch op := node.Op.(type) {
	case *physical.Scan:
		if statistics := op.Table.Table.Statistics(); statistics != nil {
			rows = statistics.Rows
		}
	case *physical.Values, *physical.Series, *physical.Filter, *physical.Project, *physical.HashJoin, *physical.NestedLoopJoin,
		*physical.HashAggregate, *physical.StreamAggregate, *physical.PartialAggregate, *physical.GroupJoin, *physical.UnionAll,
		*physical.Sort, *physical.TopN, *physical.Limit, *physical.Window, *physical.CTEConsumer:
	default:
		return math.Inf(1)
	}
	for _, input := range node.Inputs {
		rows = max(rows, x.handled(input))
	}
	return rows
}

// WorthSharing reports whether small subplans of that many rows in all take longer than waking a worker.
func (x *Context) WorthSharing(rows float64) bool {
	return rows >= float64(minMorselRows/vector.BatchRows*x.BatchRows())
}

// Beside runs tasks in parallel, each with a Context of its own that has one worker.
func (x *Context) Beside(tasks int, run func(fork *Context, worker, task int) error) error {
	settings := x.Settings
	settings.Threads, settings.Leader = 1, nil
	forks := make([]*Context, tasks)
	err := x.Parallel(tasks, func(worker, task int) error {
		fork := newContext(x.Ctx, x.Query, settings, x.common)
		fork.Filters, fork.Watches, fork.Shared = maps.Clone(x.Filters), maps.Clone(x.Watches), x.Shared
		fork.Skipped, fork.SeqBits = x.Skipped, x.SeqBits
		forks[task] = fork
		defer x.charge(worker, x.charge(worker, nil))
		return run(fork, worker, task)
	})
	for _, fork := range forks {
		if fork != nil && x.Analyze {
			maps.Copy(x.Measures, fork.Measures)
			maps.Copy(x.ActualRows, fork.ActualRows)
		}
	}
	return err
}

// outcome is what a node gave before its turn. An error counts only if the node's turn comes.
type outcome struct {
	account *Account
	rows    *Relation
	err     error
}

// RunAhead runs those of some nodes that are small, at once. Run then gives their rows, until end is called.
// No runtime filter that is yet to be published may apply to them.
func (x *Context) RunAhead(nodes []*operators.PlanNode) (end func(), err error) {
	total, largest := 0.0, 0.0
	nodes = slices.DeleteFunc(nodes, func(node *operators.PlanNode) bool {
		rows, small := x.Small(node)
		if !small || x.ahead[node] != nil {
			return true
		}
		total, largest = total+rows, max(largest, rows)
		return false
	})
	if len(nodes) < 2 || !x.WorthSharing(total-largest) {
		return func() {}, nil
	}
	outcomes := make([]*outcome, len(nodes))
	err = x.Beside(len(nodes), func(fork *Context, _, i int) error {
		o := &outcome{account: fork.NewAccount("a join")}
		outcomes[i] = o
		// A wrong estimate must not cost much, so a node that proves large is left for its turn.
		store, rows := fork.NewStore(o.account), 0
		o.err = fork.Run(nodes[i], func(worker int, seq int64, batch *vector.Batch) error {
			rows += batch.Len()
			if rows > maxMorselRows*x.Threads {
				return ErrEnough
			}
			return store.Add(worker, seq, batch)
		})
		if o.err == nil {
			o.rows, o.err = store.relation(nodes[i])
		}
		return x.Check()
	})
	if x.ahead == nil {
		x.ahead = map[*operators.PlanNode]*outcome{}
	}
	for i, o := range outcomes {
		if o != nil && !errors.Is(o.err, ErrEnough) {
			x.ahead[nodes[i]] = o
		} else {
			x.forget(nodes[i])
		}
	}
	return func() {
		for i, o := range outcomes {
			if o != nil {
				o.account.Close()
				delete(x.ahead, nodes[i])
			}
		}
	}, err
}

// forget drops what was measured of a subplan that will run again.
func (x *Context) forget(node *operators.PlanNode) {
	delete(x.Measures, node)
	delete(x.ActualRows, node)
	for _, input := range node.Inputs {
		x.forget(input)
	}
}

func (x *Context) giveAhead(node *operators.PlanNode, o *outcome, out Sink) error {
	delete(x.ahead, node)
	defer o.account.Close()
	if o.err != nil {
		return o.err
	}
	return x.Emit(o.rows, out)
}
