package equiv

import (
	"context"
	"slices"
	"strings"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// query is one of the two queries, bound to the tables that the search fills.
type query struct {
	Query
	q    *operators.Query
	uses []string
	// width counts the result's columns. The plans give the sort keys after those.
	width    int
	readsNow bool
	// written is the plan as it was bound, and joined the same with no needless cross product.
	written, joined *operators.Node
	// doubts is what the evaluation under way has found to be left open by SQL.
	doubts *doubts
}

func prepare(ctx context.Context, given Query, db *tiny.Database, now types.Value) (*query, error) {
	statement, err := sql.ParseOne(given.SQL)
	if err != nil {
		return nil, err
	}
	if !statement.IsQuery() {
		return nil, types.Errorf(types.SyntaxError, "the statement is not a query")
	}
	result, err := sql.BindContext(ctx, statement, db)
	if err != nil {
		return nil, err
	}
	bound := result.(*sql.Query)
	if len(bound.Params) > 0 {
		return nil, types.Errorf(types.FeatureNotSupported, "the query has parameters: write a constant in the place of each")
	}

	given.SQL = statement.Text()
	q := &query{Query: given, q: bound.Plan, uses: bound.Uses, doubts: &doubts{}}
	root := q.withClock(bound.Plan.Root, now)
	output := root.Op.(*operators.Output)
	q.width = len(output.Cols)
	withKeys := &operators.Output{Cols: slices.Concat(output.Cols, output.Ordering.Cols().List()), Ordering: output.Ordering}
	q.written = q.doubts.guard(q.q, operators.NewNode(withKeys, root.Inputs...))
	q.joined = pushDown(q.written, nil)
	return q, nil
}

// withClock stops the clock, so that both queries read one time.
func (q *query) withClock(plan *operators.Node, now types.Value) *operators.Node {
	var replace func(s *operators.Scalar) *operators.Scalar
	replace = func(s *operators.Scalar) *operators.Scalar {
		if !s.ReadsNow() {
			return s
		}
		if s.Op.Def() != operators.NowDef {
			return q.q.MapArgs(s, replace)
		}
		q.readsNow = true
		return q.q.Const(now, s.Type)
	}
	return plans.MapOperators(plan, func(op operators.Operator) operators.Operator {
		return op.Rewrite(&operators.Rewriter{Query: q.q, Scalar: replace})
	})
}

// evaluate runs one of the query's plans on the present rows. The answer is nil if even its size is open.
func (q *query) evaluate(ctx context.Context, evaluator *reference.Evaluator, plan *operators.Node) (*answer, error) {
	got, err := q.run(ctx, evaluator, plan, q.width)
	if err != nil || !got.open {
		return got, err
	}
	counted, err := q.run(ctx, evaluator, withoutColumns(plan), 0)
	if err != nil || counted.open {
		return nil, err
	}
	return got, nil
}

func (q *query) run(ctx context.Context, evaluator *reference.Evaluator, plan *operators.Node, width int) (*answer, error) {
	q.q.Root = plan
	q.doubts.orderMatters = false
	result, err := evaluator.Evaluate(ctx, q.q, nil)
	if err != nil {
		return nil, err
	}
	got := answerOf(result.Rows, width)
	got.open = result.Undetermined || q.doubts.orderMatters
	return got, nil
}

// withoutColumns returns a plan less the last operators, which change no number of rows.
func withoutColumns(node *operators.Node) *operators.Node {
	switch node.Op.(type) {
	case *operators.Output:
		return operators.NewNode(&operators.Output{}, withoutColumns(node.Inputs[0]))
	case *operators.Project, *operators.Trim, *operators.Window, *tap:
		return withoutColumns(node.Inputs[0])
	case *operators.CTEAnchor:
		return operators.NewNode(node.Op, withoutTaps(node.Inputs[0]), withoutColumns(node.Inputs[1]))
	case *operators.Limit:
		limit := *node.Op.(*operators.Limit)
		limit.Ordering = nil
		return operators.NewNode(&limit, withoutColumns(node.Inputs[0]))
	}
	return withoutTaps(node)
}

// statement returns the query as a script holds it.
func (q *query) statement() string {
	text := strings.TrimSpace(q.SQL)
	if sql.Incomplete(text + ";") {
		// It ends in a comment.
		text += "\n"
	}
	return text + ";\n"
}
