package binder

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// values binds VALUES. into, if set, gives the columns that an INSERT stores the rows in.
func (b *binder) values(v *ast.Values, into []*catalog.Column) rowset {
	b.openBlock(v.Pos(), inValues)
	width := len(v.Rows[0])
	if width > limits.Columns {
		panic(diagnose.PastLimit(v.Pos(), limits.Columns, "columns"))
	}
	// columns holds the operands column by column, which is how their types are chosen.
	columns := make([]operand, width*len(v.Rows))
	steps := make([][]step, len(v.Rows))
	for i, row := range v.Rows {
		if len(row) != width {
			panic(diagnose.At(row[0].Pos(), types.SyntaxError, "the rows of VALUES must have one length: this has %d, and the first has %d", len(row), width))
		}
		for j, e := range row {
			if _, isDefault := e.(*ast.Default); !isDefault || into == nil {
				columns[j*len(v.Rows)+i] = b.expr(e)
			}
		}
		steps[i] = b.takeSteps(0)
	}
	cells := make([]*operators.Scalar, len(columns))
	outputs := make([]output, width)
	for j := range outputs {
		column := columns[j*len(v.Rows):][:len(v.Rows)]
		outputs[j] = output{name: "column" + strconv.Itoa(j+1), pos: v.Rows[0][j].Pos()}
		if into == nil {
			for i, s := range b.convertAll(column, b.exactCommonType("VALUES", column)) {
				cells[i*width+j] = s
			}
			continue
		}
		for i, o := range column {
			cells[i*width+j] = b.assign(o, into[j])
		}
	}
	rows := b.valuesPlan(cells, steps, outputs)
	rows.atMostOne = len(v.Rows) == 1
	b.closeBlock()
	return rows
}

// valuesPlan makes one Values of each run of plain rows, and a SELECT of each row with a subquery.
func (b *binder) valuesPlan(cells []*operators.Scalar, steps [][]step, outputs []output) rowset {
	var parts []rowset
	var run *operators.Values
	for i := range steps {
		row := cells[i*len(outputs) : (i+1)*len(outputs) : (i+1)*len(outputs)]
		if run != nil && steps[i] == nil {
			run.Rows = append(run.Rows, row)
			continue
		}
		part := rowset{outputs: slices.Clone(outputs)}
		for j, s := range row {
			part.outputs[j].col = b.newColumn(outputs[j].name, s)
		}
		run = nil
		if steps[i] == nil {
			run = &operators.Values{Cols: part.cols(), Rows: operators.Rows{row}}
			part.node = operators.NewNode(run)
		} else {
			var p projector
			for j, s := range row {
				p.items = append(p.items, operators.Projection{Col: part.outputs[j].col, Expr: s})
			}
			part.node = p.over(applySteps(oneRow(), steps[i]))
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return b.unionAll(parts)
}
