package wrong

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/toolkit"
)

func areCopies(c *memo.Context, a, b *memo.Group) bool {
	_, same := toolkit.Match(c, a, b)
	return same
}

// asInner returns a plan with an inner join for each left join.
func asInner(c *memo.Context, g *memo.Group) *memo.Group {
	e := g.Normal()
	op := e.Op
	if join, ok := op.(*operators.LeftJoin); ok {
		op = &operators.InnerJoin{On: join.On}
	}
	var inputs []*memo.Group
	for _, input := range e.Inputs {
		inputs = append(inputs, asInner(c, input))
	}
	return c.Build(op, inputs...)
}
