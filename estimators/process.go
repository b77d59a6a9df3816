package estimators

import (
	"context"
	"fmt"
	"time"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/internal/program"
	"github.com/riffle/riffle/operators"
)

// Process asks another program, in JSON lines over its standard streams. For each line
// {"version": 1, "query": …, "subplans": [Question, …]} it must print one line {"rows": [number or null, …]}.
// Requests take turns. While an answer is overdue, later subplans are left unanswered without being sent.
type Process struct{ *program.Program }

type request struct {
	program.Heading
	Subplans []Question `json:"subplans"`
}

// Start runs a program, without a shell. It waits for each reply for timeout, or 30 s if that is 0.
func Start(timeout time.Duration, command string, args ...string) (*Process, error) {
	started, err := program.Start("estimator", timeout, command, args...)
	if err != nil {
		return nil, err
	}
	return &Process{started}, nil
}

// Count implements cardinality.Counter.
func (p *Process) Count(ctx context.Context, q *operators.Query, batch []*cardinality.Subplan) error {
	asked := request{Heading: program.NewHeading(ctx, q.Text)}
	for _, s := range batch {
		asked.Subplans = append(asked.Subplans, Describe(q, s))
	}
	var reply struct{ Rows []*float64 }
	complete := func() bool { return len(reply.Rows) == len(batch) }
	_, err := program.Ask(ctx, p.Program, asked, &reply, complete, fmt.Sprintf(`{"rows": […]} with %d entries`, len(batch)))
	if err != nil {
		return err
	}
	for i, rows := range reply.Rows {
		if rows != nil {
			batch[i].Answer(*rows)
		}
	}
	return nil
}
