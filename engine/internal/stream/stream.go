// Package stream has the operators that pass rows along without keys: Values, Filter, Project,
// Limit, UnionAll and those of shared subplans.
package stream

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// Values implements physical.Values.
func Values(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, cols := node.Op.(*physical.Values), node.Cols.List()
	slots, columnTypes := x.Slots(op.Cols, cols), x.Types(cols)
	return x.EachBatch(len(op.Rows), func(worker int, seq int64, start, end int) error {
		columns := make([]*vector.Vector, len(cols))
		for i, slot := range slots {
			values := vector.NewBuilder(columnTypes[i])
			for _, row := range op.Rows[start:end] {
				v, err := x.Given.Value(row[slot])
				if err != nil {
					return err
				}
				values.Append(v)
			}
			columns[i] = values.View()
		}
		return out(worker, seq, vector.NewBatch(end-start, columns...))
	})
}

// Series implements physical.Series.
func Series(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	type counter struct {
		items vector.Buffer
		batch vector.Batch
	}
	op, counters := node.Op.(*physical.Series), exec.NewLocal[counter](x, nil)
	of := x.Query.Column(op.Cols[0]).Type
	return x.EachBatch(int(op.Count), func(worker int, seq int64, start, end int) error {
		c := counters.Get(worker)
		c.batch.Reset(end-start, node.Cols.Len())
		if !node.Cols.Empty() {
			items := vector.Reserve[int64](&c.items, of, vector.Int64, end-start)
			for i := range items {
				items[i] = op.Start + int64(start+i)*op.Step
			}
			first, last := items[0], items[len(items)-1]
			c.batch.Set(0, c.items.FinishInts(min(first, last), max(first, last), nil))
		}
		return out(worker, seq, &c.batch)
	})
}

// Filter implements physical.Filter.
func Filter(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	input := node.Inputs[0]
	return x.Run(input, Filtering(x, input.Cols.List(), node.Op.(*physical.Filter).Conds, node.Cols.List(), out))
}

// Filtering returns a sink for batches of the columns layout, which gives out some columns of the rows that pass.
func Filtering(x *exec.Context, layout operators.ColList, conds operators.Conds, given operators.ColList, out exec.Sink) exec.Sink {
	type filterer struct {
		filter *eval.Filter
		batch  vector.Batch
	}
	slots := x.Slots(layout, given)
	locals := exec.NewLocal(x, func() *filterer {
		return &filterer{filter: eval.NewFilter(x.Input(layout), conds)}
	})
	return func(worker int, seq int64, in *vector.Batch) error {
		f := locals.Get(worker)
		rows, err := f.filter.Select(in)
		if err != nil || len(rows) == 0 {
			return err
		}
		f.batch.Reset(len(rows), len(slots))
		if len(rows) == in.Len() {
			rows = nil
		}
		f.batch.Take(in, slots, rows)
		return out(worker, seq, &f.batch)
	}
}

// Project implements physical.Project.
func Project(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	layout, given := node.Inputs[0].Cols.List(), node.Cols.List()
	extended := slices.Clone(layout)
	var scalars []*operators.Scalar
	for _, item := range node.Op.(*physical.Project).Items {
		at := slices.Index(given, item.Col)
		if at < 0 {
			continue
		}
		if source := item.Expr.AsColumn(); source != 0 {
			given[at] = source
		} else {
			extended, scalars = append(extended, item.Col), append(scalars, item.Expr)
		}
	}
	return x.Run(node.Inputs[0], x.Extend(layout, scalars, x.Rearrange(x.Slots(extended, given), out)))
}

// sources returns, for each column that a node gives, the entry of from at its position in cols.
func sources(x *exec.Context, node *operators.PlanNode, cols, from operators.ColList) operators.ColList {
	list := node.Cols.List()
	for i, at := range x.Slots(cols, list) {
		list[i] = from[at]
	}
	return list
}

// Output implements physical.Output. Unlike other operators, it gives its own list of columns.
func Output(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	input := node.Inputs[0]
	return x.Run(input, x.Rearrange(x.Slots(input.Cols.List(), node.Op.(*physical.Output).Cols), out))
}
