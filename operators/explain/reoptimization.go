package explain

import (
	"fmt"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Reoptimization is a change of plan as EXPLAIN ANALYZE shows it. It encodes as its JSON.
type Reoptimization struct {
	// After names the operator that finished with ActualRows, for an estimate of Rows.
	After      string  `json:"after"`
	Rows       float64 `json:"rows"`
	ActualRows int     `json:"actual_rows"`
	// Plan took the place of the operator that Replaces names, and took TimeMillis to find.
	Replaces   string  `json:"replaces"`
	TimeMillis float64 `json:"time_ms"`
	Plan       *Node   `json:"plan"`
}

// DescribeReoptimizations returns the steps of a run, with what is known of their nodes. Both maps may be nil.
func DescribeReoptimizations(
	steps []physical.Reoptimization, actual map[*operators.PlanNode]int64, measures map[*operators.PlanNode]physical.Measure,
) (described []Reoptimization) {
	for _, step := range steps {
		plan := Describe(step.Plan, actual)
		plan.AddMeasures(measures)
		described = append(described, Reoptimization{
			After: Lines(step.Plan.Query, step.Node.Op)[0], Rows: finite(step.Node.Rows), ActualRows: step.Rows,
			Replaces: Lines(step.Plan.Query, step.Part.Op)[0], TimeMillis: step.Time.Seconds() * 1000, Plan: plan,
		})
	}
	return described
}

// Cause says what finished, and how far off it was.
func (r Reoptimization) Cause() string {
	return fmt.Sprintf("%s gave %d rows for an estimate of %s", r.After, r.ActualRows, number(r.Rows))
}

// Text returns a heading, and the new plan.
func (r Reoptimization) Text() string {
	return fmt.Sprintf("Reoptimized in %.3f ms, when %s. In place of the %s above it:\n%s", r.TimeMillis, r.Cause(), r.Replaces, r.Plan.Text())
}
