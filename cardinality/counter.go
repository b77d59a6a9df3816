package cardinality

import (
	"context"
	"math"
	"time"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Counter gives the rows of subplans, and leaves all else to the default estimator. One Counter
// serves many queries at once.
type Counter interface {
	// Count answers any of a batch of one query's subplans. An error ends the planning.
	Count(ctx context.Context, q *operators.Query, batch []*Subplan) error
}

// Subplan is a question to a Counter. It can be run alone: it reads no column from outside.
type Subplan struct {
	// Root is a logical plan with no Output, and Cols are the columns that it gives.
	Root *operators.Node
	Cols operators.ColSet
	// Guess is the default estimator's figure, which stands if there is no answer.
	Guess float64

	rows     float64
	answered bool
}

// Answer gives the subplan's rows. A negative or infinite number is no answer.
func (s *Subplan) Answer(rows float64) {
	s.rows, s.answered = rows, rows >= 0 && !math.IsInf(rows, 1)
}

// Counted is the Estimator that asks a Counter.
type Counted struct{ Counter Counter }

// Begin implements Estimator.
func (c Counted) Begin(ctx context.Context, q *operators.Query, added Operators) Estimates {
	return &counting{estimation: estimation{query: q, added: added}, ctx: ctx, counter: c.Counter}
}

type counting struct {
	estimation
	ctx     context.Context
	counter Counter
	report  Report
}

// Report implements Estimates.
func (c *counting) Report() Report { return c.report }

// Estimate implements Estimates.
func (c *counting) Estimate(e *memo.Expr) (operators.Estimate, error) {
	estimate, err := c.estimation.Estimate(e)
	if err != nil || len(e.Inputs) == 0 || !e.Group().Props().Outer.Empty() || e.Op.Def() == operators.OutputDef {
		return estimate, err
	}
	s := &Subplan{Root: planOf(e), Cols: e.Group().Cols(), Guess: estimate.Rows}
	began := time.Now()
	err = c.counter.Count(c.ctx, c.query, []*Subplan{s})
	c.report.Asked, c.report.Batches, c.report.Time = c.report.Asked+1, c.report.Batches+1, c.report.Time+time.Since(began)
	if s.answered {
		estimate.Rows = max(s.rows, fewestRows)
	} else {
		c.report.Fallbacks++
	}
	return estimate, err
}

func planOf(e *memo.Expr) *operators.Node {
	node := &operators.Node{Op: e.Op}
	for _, input := range e.Inputs {
		node.Inputs = append(node.Inputs, planOf(input.Normal()))
	}
	return node
}
