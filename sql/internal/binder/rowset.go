package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// rowset is a bound query.
type rowset struct {
	node    *operators.Node
	outputs []output
	// ordering is the order that the query's ORDER BY, or that of its one input, gives its rows.
	ordering  operators.Ordering
	atMostOne bool
}

// output is one column of a rowset. A literal or parameter gets no column until it is settled,
// because a UNION or an INSERT may still choose its type.
type output struct {
	name    string
	pos     int
	col     operators.ColID
	pending *operand
}

func (r *rowset) cols() operators.ColList {
	cols := make(operators.ColList, len(r.outputs))
	for i := range r.outputs {
		cols[i] = r.outputs[i].col
	}
	return cols
}

func (r *rowset) names() []string {
	names := make([]string, len(r.outputs))
	for i := range r.outputs {
		names[i] = r.outputs[i].name
	}
	return names
}

func (b *binder) operand(out output) operand {
	if out.pending != nil {
		return *out.pending
	}
	return computed(b.q.Col(out.col), out.pos)
}

func (b *binder) operands(rows rowset) []operand {
	operands := make([]operand, len(rows.outputs))
	for i, out := range rows.outputs {
		operands[i] = b.operand(out)
	}
	return operands
}

// settle gives every output a column.
func (b *binder) settle(rows rowset) rowset {
	if !slices.ContainsFunc(rows.outputs, func(out output) bool { return out.pending != nil }) {
		return rows
	}
	return b.mapOutputs(rows, func(_ int, o operand) *operators.Scalar { return b.scalar(o) })
}

// mapOutputs replaces each output with a scalar made from it.
func (b *binder) mapOutputs(rows rowset, scalar func(i int, o operand) *operators.Scalar) rowset {
	var p projector
	for i := range rows.outputs {
		out := &rows.outputs[i]
		if s := scalar(i, b.operand(*out)); out.col == 0 || s.AsColumn() != out.col {
			out.col, out.pending = b.compute(&p, s, out.name), nil
		}
	}
	rows.node = p.over(rows.node)
	return rows
}

// separate settles a rowset and gives each output a column of its own. Grouping sets, for one,
// treat two names for the same value as different keys.
func (b *binder) separate(rows rowset) rowset {
	rows = b.settle(rows)
	if rows.cols().Set().Len() == len(rows.outputs) {
		return rows
	}
	var p projector
	seen := map[operators.ColID]bool{}
	for i := range rows.outputs {
		out := &rows.outputs[i]
		if value := b.q.Col(out.col); seen[out.col] {
			out.col = b.newColumn(out.name, value)
			p.items = append(p.items, operators.Projection{Col: out.col, Expr: value})
		}
		seen[out.col] = true
	}
	rows.node = p.over(rows.node)
	return rows
}

func (b *binder) copyColumn(col operators.ColID) operators.ColID {
	return b.newColumn(b.q.Column(col).Name, b.q.Col(col))
}

// projector gathers the items of one Project.
type projector struct {
	items    operators.Projections
	byScalar map[*operators.Scalar]operators.ColID
}

// project returns a column of the current block that holds a scalar. An outer column is copied, so
// that it is NULL wherever this block's row is missing.
func (b *binder) project(p *projector, s *operators.Scalar, name string) operators.ColID {
	if col := s.AsColumn(); col != 0 && !b.block.outer.Contains(col) {
		return col
	}
	return b.compute(p, s, name)
}

func (b *binder) compute(p *projector, s *operators.Scalar, name string) operators.ColID {
	col, ok := p.byScalar[s]
	if !ok {
		if p.byScalar == nil {
			p.byScalar = map[*operators.Scalar]operators.ColID{}
		}
		if name == unnamedCol {
			name = "expr"
		}
		col = b.newColumn(name, s)
		p.items, p.byScalar[s] = append(p.items, operators.Projection{Col: col, Expr: s}), col
	}
	return col
}

func (p *projector) over(input *operators.Node) *operators.Node {
	if len(p.items) == 0 {
		return input
	}
	return operators.NewNode(&operators.Project{Items: p.items}, input)
}

// oneRow is the input of a SELECT without FROM.
func oneRow() *operators.Node {
	return operators.NewNode(&operators.Values{Rows: operators.Rows{nil}})
}

// distinct removes duplicates. Rows with no columns are all duplicates.
func (b *binder) distinct(input *operators.Node, cols operators.ColList) *operators.Node {
	if len(cols) == 0 {
		return operators.NewNode(&operators.Limit{Count: 1}, input)
	}
	return operators.NewNode(&operators.Aggregate{Keys: cols.Set()}, input)
}
