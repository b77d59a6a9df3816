package gms

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	hosttypes "github.com/dolthub/go-mysql-server/sql/types"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// builder turns a physical plan into the host's nodes. It carries on after an error, and keeps the first.
type builder struct {
	*block
	err error
	// weights counts the columns of weights made so far.
	weights int
}

func (b *builder) fail(err error) { b.err = cmp.Or(b.err, err) }

// built is a node of the host, with the columns of its rows.
type built struct {
	sql.Node
	columns []*column
	// weights read further columns, whose product is how many rows a row stands for.
	weights []sql.Expression
}

// under returns a node that has the same columns.
func (n built) under(parent sql.Node) built { return built{parent, n.columns, n.weights} }

// hostPlan returns the nodes that take a block's place, and whether they give the consumer's order.
func (b *block) hostPlan(chosen *operators.Plan, above consumer) (_ sql.Node, ordered bool, err error) {
	// The consumer has its own limit, and its own sort unless the plan needs none.
	top := chosen.Root.Inputs[0]
	for top.Op.Def() == physical.LimitDef || top.Op.Def() == physical.SortDef {
		if top.Op.Def() == physical.SortDef {
			b.ordering = nil
		}
		top = top.Inputs[0]
	}
	if b.counting {
		top = belowAggregate(top)
	}
	maker := &builder{block: b}
	result := maker.node(top)
	node := result.Node
	if len(result.weights) > 0 {
		node = &repetition{UnaryNode: plan.UnaryNode{Child: node}, weights: result.weights}
	}
	if isJoin := len(b.inputs) > 1; isJoin && (b.isUpdate || !above.byID && !slices.Equal(result.columns, b.root.columns)) {
		node = b.inWrittenOrder(node)
	}
	return b.filtered(node, b.kept), b.ordering != nil, maker.err
}

// belowAggregate returns a plan less its last grouping, which the consumer does.
func belowAggregate(top *operators.PlanNode) *operators.PlanNode {
	for top.Op.Def() == physical.ProjectDef {
		top = top.Inputs[0]
	}
	if last, ok := top.Op.(*physical.HashAggregate); ok && len(last.Aggs) > 0 {
		return top.Inputs[0]
	}
	return top
}

// inWrittenOrder gives a node the schema of the block as it was written.
func (b *block) inWrittenOrder(n sql.Node) sql.Node {
	fields := make([]sql.Expression, len(b.root.columns))
	for i, c := range b.root.columns {
		fields[i] = c.fieldAs(b.schema[i])
	}
	return plan.NewProject(b.ctx, fields, n)
}

func (s *statement) filtered(n sql.Node, conds []sql.Expression) sql.Node {
	if len(conds) == 0 {
		return n
	}
	return plan.NewFilter(s.ctx, expression.JoinAnd(conds...), n)
}

func (b *builder) node(n *operators.PlanNode) built {
	switch op := n.Op.(type) {
	case *physical.Scan:
		return b.scan(op)
	case *physical.IndexScan:
		return b.indexScan(op)
	case *physical.IndexJoin:
		return b.indexJoin(n, op)
	case *physical.HashJoin:
		return b.hashJoin(n, op)
	case *physical.NestedLoopJoin:
		return b.nestedLoopJoin(n, op)
	case *physical.Filter:
		child := b.node(n.Inputs[0])
		return child.under(b.filtered(child.Node, b.conjuncts(op.Conds)))
	case *physical.Sort:
		return b.sorted(b.node(n.Inputs[0]), op.Ordering)
	case *physical.HashAggregate:
		return b.grouped(n, op.Keys, len(op.Aggs) > 0)
	case *physical.PartialAggregate:
		return b.grouped(n, op.Keys, len(op.Aggs) > 0)
	case *physical.Project:
		// It multiplies counts, which are the weights here.
		return b.node(n.Inputs[0])
	}
	b.fail(fmt.Errorf("the host has no node for %s", n.Op.Def().Name))
	return built{Node: plan.NewEmptyTableWithSchema(nil)}
}

func (b *builder) sorted(child built, ordering operators.Ordering) built {
	order := make(sql.SortConditions, len(ordering))
	for i, key := range ordering {
		order[i] = sql.SortCondition{Expr: b.columns[key.Col].field, Order: sql.Ascending}
		if key.Descending {
			order[i].Order = sql.Descending
		}
	}
	return child.under(plan.NewSort(order, child.Node))
}

// grouped returns a row for each combination of keys. With counted, it has the weight of all
// those rows. Without, it lets a semi join be an inner one.
func (b *builder) grouped(n *operators.PlanNode, keys operators.ColSet, counted bool) built {
	child := b.node(n.Inputs[0])
	// Any other grouping only saves work.
	optional := counted || n.Op.Def() == physical.PartialAggregateDef
	g, result := &grouping{}, built{}
	var parts, kept []sql.Expression
	for _, c := range child.columns {
		if keys.Contains(c.id) {
			if optional && !c.keyed() {
				return child
			}
			if !c.exact() {
				b.fail(fmt.Errorf("the rows cannot be grouped by %s", c.field))
			}
			parts = append(parts, c.field)
			g.key.add(encoderFor(b.ctx, c.field, c.field), true)
		}
		if keys.Contains(c.id) || n.Cols.Contains(c.id) {
			kept = append(kept, c.fieldAs(c.Column))
			result.columns = append(result.columns, c)
		}
	}
	if counted {
		b.weights++
		g.weight = expression.NewGetField(0, hosttypes.Int64, fmt.Sprint("weight#", b.weights), false)
		result.weights = []sql.Expression{g.weight}
	}
	g.Child, g.parts, g.kept, g.weights = child.Node, parts, kept, child.weights
	result.Node = g
	return result
}
