// Package estimators has the estimators that need more than statistics: one that runs each
// subplan, and one that asks another process. Each is a cardinality.Counter.
package estimators

import (
	"context"
	"errors"
	"time"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// True gives true cardinalities, by planning and running a count of each subplan. It leaves one
// unanswered if that fails or would pass a limit.
type True struct {
	Optimizer *optimizer.Optimizer
	// Engine's MemoryLimit is 2 GB unless set.
	Engine engine.Options
	// Limit is the most time for one subplan, 2 s unless set. A batch gets 30 times as much.
	Limit time.Duration
}

const (
	defaultLimit, limitsPerBatch = 2 * time.Second, 30
	defaultMemory                = 2 << 30
	// hopeless is how many times the limit a plan must be expected to take for it not to be tried.
	hopeless = 10
)

// Count implements cardinality.Counter.
func (t True) Count(ctx context.Context, q *operators.Query, batch []*cardinality.Subplan) error {
	if t.Limit <= 0 {
		t.Limit = defaultLimit
	}
	if t.Engine.MemoryLimit == 0 {
		t.Engine.MemoryLimit = defaultMemory
	}
	// A subplan's columns and scalars belong to q, so it is planned as q. What that adds must go
	// again, or q's later ids, and with them its ties, would depend on the estimator.
	defer q.Checkpoint()()
	q.Names, q.Hints = []string{"count"}, ""
	began := time.Now()
	for _, s := range batch {
		if time.Since(began)/limitsPerBatch > t.Limit {
			break
		}
		q.Root = counted(q, s)
		rows, err := t.run(ctx, q)
		if ctx.Err() != nil {
			return parallel.Canceled(ctx)
		}
		if err == nil {
			s.Answer(rows)
		}
	}
	return nil
}

func (t True) run(ctx context.Context, q *operators.Query) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	planned, err := t.Optimizer.Optimize(ctx, q, optimizer.Settings{})
	if err != nil {
		return 0, err
	}
	if float64(planned.Plan.Root.Cost) > hopeless*float64(t.Limit)*float64(parallel.Threads(t.Engine.Threads)) {
		return 0, errors.New("the count would take too long")
	}
	result, err := engine.Run(ctx, planned.Plan, t.Engine)
	if err != nil {
		return 0, err
	}
	return float64(result.Values()[0][0].Int()), nil
}

// counted returns the query that counts a subplan's rows.
func counted(q *operators.Query, s *cardinality.Subplan) *operators.Node {
	count := q.DerivedColumn("subplan_rows", q.Bool(true), types.Int64)
	aggregate := operators.NewNode(&operators.Aggregate{Aggs: operators.AggCalls{{Col: count, Func: builtin.Count}}}, s.Root)
	return operators.NewNode(&operators.Output{Cols: operators.ColList{count}}, aggregate)
}
