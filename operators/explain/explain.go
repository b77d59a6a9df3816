// Package explain renders plans for people and for programs.
package explain

import (
	"fmt"
	"math"
	"time"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Node is a physical operator as EXPLAIN shows it. It encodes as EXPLAIN's JSON.
type Node struct {
	Op       string `json:"op"`
	JoinType string `json:"join_type,omitempty"`
	Table    string `json:"table,omitempty"`
	// Details holds the operator's fields as text, by name.
	Details map[string]string `json:"details,omitempty"`
	Rows    float64           `json:"rows"`
	Cost    float64           `json:"cost"`
	// ActualRows is set when the plan has run.
	ActualRows *int64 `json:"actual_rows,omitempty"`
	// Measured is set by AddMeasures.
	*Measured
	// SourceCounts is set when the plan has run and the operator reads a connector.
	*physical.SourceCounts
	Children []*Node `json:"children"`

	from    *operators.PlanNode
	details []operators.Detail
}

// Describe returns a plan's root. Actual holds the rows that each node gave, or is nil.
func Describe(plan *operators.Plan, actual map[*operators.PlanNode]int64) *Node {
	return describe(plan.Query, plan.Root, actual)
}

func describe(q *operators.Query, from *operators.PlanNode, actual map[*operators.PlanNode]int64) *Node {
	node := &Node{
		Op: from.Op.Def().Name, Rows: finite(from.Rows), Cost: finite(float64(from.Cost)),
		Details: map[string]string{}, Children: []*Node{}, from: from, details: filledDetails(q, from.Op),
	}
	for _, detail := range node.details {
		node.Details[detail.Name] = detail.Text
	}
	if table := physical.TableOf(from.Op); table != nil {
		node.Table = table.Table.Schema().Name
	}
	if kind, _, ok := physical.JoinOf(from.Op); ok {
		node.JoinType = kind.String()
	}
	if actual != nil {
		node.ActualRows = new(actual[from])
	}
	for _, input := range from.Inputs {
		node.Children = append(node.Children, describe(q, input, actual))
	}
	return node
}

// Measured is what a run showed of an operator.
type Measured struct {
	// TimeMillis is its own processor time, on all threads.
	TimeMillis float64 `json:"time_ms"`
	// UnfilteredRows is what it gives when nothing above drops its rows early, which is what Rows
	// estimates. It is nil if that is unknown.
	UnfilteredRows *int64 `json:"unfiltered_rows"`
	// CutBy then says why: it names runtime filters, or is "limit", "reoptimization" or "not run".
	CutBy []string `json:"cut_by,omitempty"`
	// KeptAs names the table as which a later plan read its rows.
	KeptAs string `json:"kept_as,omitempty"`
	// SpilledBytes is what it wrote to temporary files.
	SpilledBytes int64 `json:"spilled_bytes,omitempty"`
}

// AddMeasures adds times and unfiltered rows to a tree that has its actual rows.
func (n *Node) AddMeasures(measures map[*operators.PlanNode]physical.Measure) {
	if n.ActualRows == nil {
		return
	}
	measure, ran := measures[n.from]
	n.Measured = &Measured{TimeMillis: float64(measure.Time) / float64(time.Millisecond), KeptAs: measure.KeptAs, SpilledBytes: measure.Spilled}
	for _, id := range measure.Filters {
		n.CutBy = append(n.CutBy, fmt.Sprint("rf", id))
	}
	switch {
	case !ran:
		n.CutBy = []string{"not run"}
	case measure.Replaced:
		n.CutBy = append(n.CutBy, "reoptimization")
	case measure.Stopped:
		n.CutBy = append(n.CutBy, "limit")
	case n.CutBy == nil:
		n.UnfilteredRows = n.ActualRows
	}
	for _, child := range n.Children {
		child.AddMeasures(measures)
	}
}

// AddFetched adds to the tree what its nodes asked of their sources in a run.
func (n *Node) AddFetched(fetched map[*operators.PlanNode]physical.SourceCounts) {
	if n.ActualRows != nil && physical.SourceOf(n.from.Op) != nil {
		n.SourceCounts = new(fetched[n.from])
	}
	for _, child := range n.Children {
		child.AddFetched(fetched)
	}
}

// finite keeps the estimate of an enormous cross product within what JSON can hold.
func finite(f float64) float64 {
	if math.IsNaN(f) {
		return math.MaxFloat64
	}
	return min(f, math.MaxFloat64)
}

func filledDetails(q *operators.Query, op operators.Operator) []operators.Detail {
	var details []operators.Detail
	for _, detail := range op.Describe(q) {
		if detail.Text != "" {
			details = append(details, detail)
		}
	}
	return details
}
