package binder

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func (b *binder) setOp(op *ast.SetOp) rowset {
	construct, levels := strings.ToUpper(op.Op), 1
	if op.Op != "union" {
		levels = len(op.Inputs) // these become a chain of joins
	}
	b.descend(op, levels)
	inputs := make([]rowset, len(op.Inputs))
	defined := b.definedBy(op)
	for i, input := range op.Inputs {
		if defined != nil && i == len(inputs)-1 {
			defined.recursion = &recursion{union: op, terms: inputs[:i]}
		}
		inputs[i] = b.body(input)
		if len(inputs[i].outputs) != len(inputs[0].outputs) {
			panic(diagnose.At(input.Pos(), types.SyntaxError, "each %s query must have the same number of columns: this has %d, and the first has %d",
				construct, len(inputs[i].outputs), len(inputs[0].outputs)))
		}
	}
	b.depth -= levels

	if defined != nil && defined.recursion.consumer != nil {
		return b.recursiveUnion(defined, inputs[len(inputs)-1])
	}
	if defined != nil {
		defined.recursion = nil
	}
	return b.combine(op, inputs)
}

// combine applies a set operation to bound inputs.
func (b *binder) combine(op *ast.SetOp, inputs []rowset) rowset {
	b.matchTypes(strings.ToUpper(op.Op), inputs)
	rows := rowset{node: inputs[0].node, outputs: inputs[0].outputs}
	if op.Op == "union" {
		rows = b.unionAll(inputs)
	} else {
		for _, right := range inputs[1:] {
			rows.node = b.matchRows(rows, right, op)
		}
	}
	if !op.All {
		rows.node = b.distinct(rows.node, rows.cols())
	}
	return rows
}

// matchTypes converts each column of several rowsets to its common type.
func (b *binder) matchTypes(construct string, inputs []rowset) {
	common := make([]types.Type, len(inputs[0].outputs))
	isChar, column := make([]bool, len(common)), make([]operand, len(inputs))
	for j := range common {
		for i := range inputs {
			column[i] = b.operand(inputs[i].outputs[j])
		}
		common[j] = b.commonType(construct, column)
		isChar[j] = b.isChar(column[0])
	}
	for i := range inputs {
		inputs[i] = b.mapOutputs(inputs[i], func(j int, o operand) *operators.Scalar {
			if isChar[j] {
				o = b.unpadded(o)
			}
			return b.as(o, common[j])
		})
	}
}

// unionAll joins settled rowsets whose types match.
func (b *binder) unionAll(inputs []rowset) rowset {
	op := &operators.UnionAll{Sources: make(operators.ColLists, len(inputs))}
	rows := rowset{node: &operators.Node{Op: op, Inputs: make([]*operators.Node, len(inputs))}, outputs: slices.Clone(inputs[0].outputs)}
	for i := range inputs {
		op.Sources[i], rows.node.Inputs[i] = inputs[i].cols(), inputs[i].node
	}
	for j := range rows.outputs {
		out := &rows.outputs[j]
		out.col = b.newColumn(out.name, b.q.Col(out.col))
	}
	op.Cols = rows.cols()
	return rows
}

// matchRows keeps the left rows that INTERSECT or EXCEPT keeps, short of removing duplicates. Under
// ALL, the nth copy of a row matches only the nth copy on the other side.
func (b *binder) matchRows(left, right rowset, op *ast.SetOp) *operators.Node {
	on := b.sameValues(left.cols(), right.cols())
	if op.All {
		var leftCopy, rightCopy *operators.Scalar
		left.node, leftCopy = b.numberRows(left.node, operators.RowNumber, left.cols().Set(), nil)
		right.node, rightCopy = b.numberRows(right.node, operators.RowNumber, right.cols().Set(), nil)
		on = on.With(b.q.Compare(types.Equal, leftCopy, rightCopy))
	}
	join := operators.JoinType{Kind: operators.Anti}
	if op.Op == "intersect" {
		join.Kind = operators.Semi
	}
	return operators.NewNode(join.On(on), left.node, right.node)
}
