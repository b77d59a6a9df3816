package sql

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// checkComparisons refuses a plan that compares, orders or groups values of a type which only an
// attached database can. Such values may be passed on, counted, tested for NULL and cast.
func checkComparisons(q *operators.Query) error {
	if !q.HasIncomparable() {
		return nil
	}
	c := &comparisons{q: q, seen: map[*operators.Scalar]bool{}}
	c.node(q.Root)
	if c.found == types.Unknown {
		return nil
	}
	refusal := types.Errorf(types.FeatureNotSupported, "values of type %s can be selected, but not compared, ordered or grouped", c.found)
	refusal.Hint = "do that in a view in the attached database, or cast to text to compare their bytes"
	return refusal
}

type comparisons struct {
	q     *operators.Query
	seen  map[*operators.Scalar]bool
	found types.Type
}

func (c *comparisons) node(node *operators.Node) {
	switch op := node.Op.(type) {
	case *operators.Aggregate:
		c.columns(op.Keys)
		c.calls(op.Aggs...)
	case *operators.GroupingSets:
		// Its keys are what it reads beside the arguments of its calls.
		c.columns(operators.UsageOf(&operators.GroupingSets{Grouping: op.Grouping}).Reads)
		c.calls(op.Aggs...)
	case *operators.Window:
		c.columns(op.Partition.Union(op.Ordering.Cols()))
		for _, call := range op.Calls {
			if call.Func == operators.WindowAggregate {
				c.calls(call.Call)
			}
		}
	case *operators.Limit:
		c.columns(op.Ordering.Cols())
	case *operators.Output:
		c.columns(op.Ordering.Cols())
	}
	node.Op.Rewrite(&operators.Rewriter{Query: c.q, Scalar: c.scalar})
	for _, input := range node.Inputs {
		c.node(input)
	}
}

func (c *comparisons) note(t types.Type) {
	if t.IsIncomparable() {
		c.found = t
	}
}

func (c *comparisons) columns(cols operators.ColSet) {
	for col := range cols.All() {
		c.note(c.q.Column(col).Type)
	}
}

func (c *comparisons) calls(calls ...operators.AggCall) {
	for _, call := range calls {
		for _, arg := range call.Args {
			if call.Distinct || call.Func.Name != "count" {
				c.note(arg.Type)
			}
		}
	}
}

func (c *comparisons) scalar(s *operators.Scalar) *operators.Scalar {
	if c.seen[s] {
		return s
	}
	c.seen[s] = true
	for _, arg := range s.Args {
		switch s.Op.(type) {
		case *operators.IsNull, *operators.Cast, *operators.Case, *operators.Coalesce:
		default:
			c.note(arg.Type)
		}
		c.scalar(arg)
	}
	return s
}
