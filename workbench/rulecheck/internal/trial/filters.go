package trial

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// On a large table a scan may apply a runtime filter to some rows and not to others, and a top-N
// soon has a bound to tell its scans. Neither happens on a tiny one, unless the plan spells it out.

// physicalForms returns the ways in which to run the physical plan on the present rows, if there is one.
func (x *comparison) physicalForms() []*operators.Plan {
	switch {
	case x.physical == nil:
		return nil
	case !isPass(x.rule()):
		return []*operators.Plan{x.physical}
	}
	return []*operators.Plan{x.physical, {Query: x.q, Root: x.halfFiltered(x.physical.Root, nil)}}
}

// bounds holds a test of a scan's column for each top-N's filter, by id.
type bounds map[int]func(*operators.Scalar) *operators.Scalar

// halfFiltered returns a plan whose scans apply their runtime filters to the second half of their rows.
func (x *comparison) halfFiltered(node *operators.PlanNode, above bounds) *operators.PlanNode {
	changed := *node
	changed.Inputs, above = nil, x.withBound(node, above)
	for _, input := range node.Inputs {
		changed.Inputs = append(changed.Inputs, x.halfFiltered(input, above))
	}
	scan, ok := node.Op.(*physical.Scan)
	if !ok || len(scan.Filters) == 0 {
		return &changed
	}
	first, second := *scan, *scan
	first.Filters = nil
	for _, filter := range scan.Filters {
		if test := above[filter.ID]; test != nil {
			second.Conds = second.Conds.With(test(x.q.Col(filter.Col)))
		}
	}
	for i, op := range []*physical.Scan{&first, &second} {
		half, table := *node, *scan.Table
		half.Op, op.Table, table.Table = op, &table, scan.Table.Table.(*tiny.Table).Halves()[i]
		changed.Inputs = append(changed.Inputs, &half)
	}
	cols := node.Cols.List()
	changed.Op = &physical.UnionAll{Cols: cols, Sources: operators.ColLists{cols, cols}}
	return &changed
}

// withBound adds the test that a top-N ends up with: no worse than the last row that it gives.
func (x *comparison) withBound(node *operators.PlanNode, above bounds) bounds {
	top, ok := node.Op.(*physical.TopN)
	if !ok || len(top.Filters) == 0 || top.Count <= 0 {
		return above
	}
	key, alone, q := top.Ordering[0], *node, *x.q
	alone.Cols, q.Names = operators.Cols(key.Col), []string{"key"}
	output := &physical.Output{Cols: operators.ColList{key.Col}}
	kept := x.execute(&operators.Plan{Query: &q, Root: &operators.PlanNode{Op: output, Inputs: []*operators.PlanNode{&alone}, Cols: alone.Cols}})
	if kept.failed() || int64(len(kept.Rows)) < top.Count || slices.ContainsFunc(kept.Rows, func(row []types.Value) bool { return row[0].IsNull() }) {
		return above
	}
	worst, op := x.q.Const(kept.Rows[len(kept.Rows)-1][0], x.q.Column(key.Col).Type), types.LessEqual
	if key.Descending {
		op = types.GreaterEqual
	}
	all := bounds{top.Filters[0].ID: func(col *operators.Scalar) *operators.Scalar {
		return x.q.Or(x.q.IsNull(col), x.q.Compare(op, col, worst))
	}}
	maps.Copy(all, above)
	return all
}
