package build

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Opaque returns the rows of a host's own operator, which has some columns and reads all those of its inputs.
func Opaque(step operators.Step, columns []catalog.Column, inputs ...Rel) Rel {
	return Rel{func(q *operators.Query) *scope {
		if step == nil {
			panic(types.Errorf(types.InvalidParameter, "Opaque: the step is nil"))
		}
		op := &operators.Opaque{Step: step}
		s := &scope{q: q, node: operators.NewNode(op)}
		for _, input := range inputs {
			below := input.in(q)
			op.Sources = append(op.Sources, below.ids())
			s.node.Inputs = append(s.node.Inputs, below.node)
		}
		for _, declared := range columns {
			s.columns = append(s.columns, column{step.String(), declared.Name, q.NewColumn(declared.Name, declared.Type)})
		}
		op.Cols = s.ids()
		return s
	}}
}
