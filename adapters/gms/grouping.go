package gms

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// grouping gives some columns of the first row with each key. Below a count, it adds a column with
// the weight of all those rows, so that the joins above handle them once. A repetition undoes that.
type grouping struct {
	plan.UnaryNode
	key key
	// These read the input.
	parts, kept, weights []sql.Expression
	// weight names the added column, or is nil.
	weight sql.Expression
}

// BuildRowIter implements sql.ExecBuilderNode.
func (g *grouping) BuildRowIter(ctx *sql.Context, b sql.NodeExecBuilder, parent sql.Row) (sql.RowIter, error) {
	rows, err := b.Build(ctx, g.Child, parent)
	if err != nil {
		return nil, err
	}
	var (
		numbers keyNumbers
		groups  []sql.Row
		totals  []int64
		buffer  []byte
		rowErr  error
	)
	add := func(row sql.Row) (err error) {
		buffer, _, err = g.key.of(ctx, g.parts, row, buffer)
		if err != nil {
			return err
		}
		number, isNew := numbers.add(buffer)
		if isNew {
			group := make(sql.Row, len(g.kept), len(g.kept)+1)
			for i, e := range g.kept {
				group[i], err = e.Eval(ctx, row)
				if err != nil {
					return err
				}
			}
			groups = append(groups, group)
			totals = append(totals, 0)
		}
		weight, err := weightOf(ctx, g.weights, row)
		totals[number] += weight
		return err
	}
	err = eachRow(ctx, rows, func(row sql.Row) bool {
		rowErr = add(row)
		return rowErr == nil
	})
	for i := 0; g.weight != nil && i < len(groups); i++ {
		groups[i] = append(groups[i], totals[i])
	}
	return sql.RowsToRowIter(groups...), cmp.Or(rowErr, err)
}

// weightOf returns how many rows a row stands for. The padding of an outer join counts as one.
func weightOf(ctx *sql.Context, weights []sql.Expression, row sql.Row) (int64, error) {
	product := int64(1)
	for _, e := range weights {
		v, err := e.Eval(ctx, row)
		if err != nil {
			return 0, err
		}
		if weight, ok := v.(int64); ok {
			product *= weight
		}
	}
	return product, nil
}

// ProjectedExprs implements sql.Projector, by which the host learns the ids of the columns.
func (g *grouping) ProjectedExprs() []sql.Expression {
	if g.weight == nil {
		return g.kept
	}
	return append(slices.Clip(g.kept), g.weight)
}

// Schema implements sql.Node.
func (g *grouping) Schema(ctx *sql.Context) (schema sql.Schema) {
	for _, e := range g.ProjectedExprs() {
		schema = append(schema, transform.ExpressionToColumn(ctx, e, e.String()))
	}
	return slices.Clip(schema)
}

// Expressions implements sql.Expressioner.
func (g *grouping) Expressions() []sql.Expression { return slices.Concat(g.parts, g.kept, g.weights) }

// WithExpressions implements sql.Expressioner.
func (g *grouping) WithExpressions(_ *sql.Context, exprs ...sql.Expression) (sql.Node, error) {
	parts, kept := len(g.parts), len(g.parts)+len(g.kept)
	if len(exprs) != kept+len(g.weights) {
		return nil, sql.ErrInvalidChildrenNumber.New(g, len(exprs), kept+len(g.weights))
	}
	copied := *g
	copied.parts, copied.kept, copied.weights = exprs[:parts], exprs[parts:kept], exprs[kept:]
	return &copied, nil
}

// WithChildren implements sql.Node.
func (g *grouping) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	if len(children) != 1 {
		return nil, sql.ErrInvalidChildrenNumber.New(g, len(children), 1)
	}
	copied := *g
	copied.Child = children[0]
	return &copied, nil
}

// IsReadOnly implements sql.Node.
func (g *grouping) IsReadOnly() bool { return g.Child.IsReadOnly() }

// String implements sql.Node.
func (g *grouping) String() string { return drawn(g.title(), g.Child.String()) }

// Describe implements sql.Describable.
func (g *grouping) Describe(ctx *sql.Context, options sql.DescribeOptions) string {
	return drawn(g.title(), sql.Describe(ctx, g.Child, options))
}

func (g *grouping) title() string {
	if g.weight == nil {
		return fmt.Sprint("DistinctOn", g.parts)
	}
	return fmt.Sprint("CountBy", g.parts, " as ", g.weight)
}

func drawn(title, child string) string {
	printer := sql.NewTreePrinter()
	_ = printer.WriteNode("%s", title)
	_ = printer.WriteChildren(child)
	return printer.String()
}

// repetition gives each row as often as its weight says, so that the host's own aggregate counts it rightly.
type repetition struct {
	plan.UnaryNode
	weights []sql.Expression
}

// BuildRowIter implements sql.ExecBuilderNode.
func (r *repetition) BuildRowIter(ctx *sql.Context, b sql.NodeExecBuilder, parent sql.Row) (sql.RowIter, error) {
	rows, err := b.Build(ctx, r.Child, parent)
	if err != nil {
		return nil, err
	}
	return &repetitionIter{RowIter: rows, weights: r.weights}, nil
}

type repetitionIter struct {
	sql.RowIter
	weights []sql.Expression
	row     sql.Row
	left    int64
}

// checkEvery is how many repeats may pass before a canceled statement stops.
const checkEvery = 1 << 16

// Next implements sql.RowIter.
func (r *repetitionIter) Next(ctx *sql.Context) (_ sql.Row, err error) {
	if r.left == 0 {
		r.row, err = r.RowIter.Next(ctx)
		if err != nil {
			return nil, err
		}
		r.left, err = weightOf(ctx, r.weights, r.row)
	} else if r.left%checkEvery == 0 {
		err = ctx.Err()
	}
	r.left--
	return r.row, err
}

// Expressions implements sql.Expressioner.
func (r *repetition) Expressions() []sql.Expression { return r.weights }

// WithExpressions implements sql.Expressioner.
func (r *repetition) WithExpressions(_ *sql.Context, weights ...sql.Expression) (sql.Node, error) {
	return &repetition{UnaryNode: r.UnaryNode, weights: weights}, nil
}

// WithChildren implements sql.Node.
func (r *repetition) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	if len(children) != 1 {
		return nil, sql.ErrInvalidChildrenNumber.New(r, len(children), 1)
	}
	return &repetition{UnaryNode: plan.UnaryNode{Child: children[0]}, weights: r.weights}, nil
}

// IsReadOnly implements sql.Node.
func (r *repetition) IsReadOnly() bool { return r.Child.IsReadOnly() }

// String implements sql.Node.
func (r *repetition) String() string { return drawn(fmt.Sprint("Repeat", r.weights), r.Child.String()) }

// Describe implements sql.Describable.
func (r *repetition) Describe(ctx *sql.Context, options sql.DescribeOptions) string {
	return drawn(fmt.Sprint("Repeat", r.weights), sql.Describe(ctx, r.Child, options))
}
