package main

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// row holds a value for each of the query's columns, by its id. Those that it lacks are NULL.
type row []types.Value

// placed is a relation: the rows on each node.
type placed [nodes][]row

// executor runs one plan, an operator and a node at a time.
type executor struct {
	query  *operators.Query
	params []types.Value
	// read counts index entries, and sent the rows that went from one node to another.
	read, sent int
	err        error
}

func (x *executor) newRow() row { return make(row, x.query.ColumnCount()+1) }

// check keeps the first failure, which execute returns.
func (x *executor) check(value types.Value, err error) types.Value {
	if x.err == nil {
		x.err = err
	}
	return value
}

func (x *executor) execute(plan *operators.Plan) (result [][]types.Value, err error) {
	x.query = plan.Query
	for _, r := range x.run(plan.Root.Inputs[0])[0] {
		var values []types.Value
		for _, col := range plan.Root.Op.(*physical.Output).Cols {
			values = append(values, r[col])
		}
		result = append(result, values)
	}
	return result, x.err
}

func (x *executor) run(plan *operators.PlanNode) (out placed) {
	var in [2]placed
	for i, input := range plan.Inputs {
		in[i] = x.run(input)
	}
	switch op := plan.Op.(type) {
	case *physical.IndexScan:
		return x.scan(op)
	case *Exchange:
		return x.exchange(in[0], op.To)
	}
	for node := range out {
		out[node] = x.local(plan, node, in[0][node], in[1][node])
	}
	return out
}

// local runs an operator on the rows that one node has.
func (x *executor) local(plan *operators.PlanNode, node int, rows, right []row) []row {
	switch op := plan.Op.(type) {
	case *physical.Filter:
		return slices.DeleteFunc(rows, func(r row) bool { return !x.passes(op.Conds, r) })
	case *physical.Project:
		for _, r := range rows {
			for _, item := range op.Items {
				r[item.Col] = x.value(item.Expr, r)
			}
		}
		return rows
	case *physical.Sort:
		return x.sorted(rows, op.Ordering)
	case *physical.Limit:
		return page(rows, op.Offset, op.Count)
	case *physical.HashAggregate, *physical.StreamAggregate:
		return x.aggregate(op, node, rows)
	case *BroadcastJoin:
		return x.join(plan, op.Join.Kind, op.On, rows, right)
	case *RepartitionJoin:
		return x.join(plan, op.Join.Kind, op.On, rows, right)
	}
	x.err = fmt.Errorf("the plan holds %s, which was not declared", plan.Op.Def().Name)
	return nil
}

func (x *executor) scan(op *physical.IndexScan) (out placed) {
	request, err := op.Request(x.query, func(s *operators.Scalar) (types.Value, error) { return x.value(s, nil), nil })
	if err != nil {
		x.err = err
		return out
	}
	cols := op.Cols.List()
	for _, node := range request.Partitions {
		op.Table.Table.(*table).read(node, request, func(stored []types.Value) bool {
			r := x.newRow()
			for i, ordinal := range request.Columns {
				r[cols[i]] = stored[ordinal]
			}
			x.read++
			if x.passes(op.Conds, r) {
				out[node] = append(out[node], r)
			}
			return op.Limit.Count == 0 || int64(len(out[node]))-op.Limit.Offset < op.Limit.Count
		})
	}
	if op.Limit.Count > 0 {
		out = x.exchange(out, Distribution{Spread: gathered})
		out[0] = page(x.sorted(out[0], op.Ordering()), op.Limit.Offset, op.Limit.Count)
	}
	return out
}

func (x *executor) exchange(in placed, to Distribution) (out placed) {
	for from, rows := range in {
		for _, r := range rows {
			for node := range out {
				if to.Spread == gathered && node != 0 || to.Spread == hashed && node != nodeOf(r[to.Col]) {
					continue
				}
				out[node] = append(out[node], r)
				if node != from {
					x.sent++
				}
			}
		}
	}
	return out
}

func (x *executor) sorted(rows []row, ordering operators.Ordering) []row {
	slices.SortStableFunc(rows, func(a, b row) int {
		for _, key := range ordering {
			p, q := a[key.Col], b[key.Col]
			switch {
			case p == q:
			case p.IsNull() && key.NullsFirst || q.IsNull() && !key.NullsFirst:
				return -1
			case p.IsNull() || q.IsNull():
				return 1
			case key.Descending:
				return x.query.Column(key.Col).Type.Compare(q, p)
			default:
				return x.query.Column(key.Col).Type.Compare(p, q)
			}
		}
		return 0
	})
	return rows
}

func page(rows []row, offset, count int64) []row {
	rows = rows[min(offset, int64(len(rows))):]
	if count == operators.NoLimit {
		return rows
	}
	return rows[:min(count, int64(len(rows)))]
}
