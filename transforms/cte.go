package transforms

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// consumers returns the places in r that read a shared subplan.
func consumers(r rel, id operators.CTEID) []*operators.CTEConsumer {
	var found []*operators.CTEConsumer
	plan.Walk(r, func(e *memo.Expr) bool {
		if consumer, ok := e.Op.(*operators.CTEConsumer); ok && consumer.ID == id {
			found = append(found, consumer)
		}
		return true
	})
	return found
}

// isScan reports whether r is one table under filters and projections.
func isScan(r rel) bool {
	switch e := r.Normal(); e.Op.(type) {
	case *operators.Filter, *operators.Project:
		return isScan(e.Inputs[0])
	default:
		return e.Op.Def() == operators.ScanDef
	}
}

// inlined returns body with a copy of a shared subplan in place of each of its consumers.
func inlined(c *memo.Context, body rel, id operators.CTEID, shared rel) rel {
	if consumer, ok := body.Normal().Op.(*operators.CTEConsumer); ok && consumer.ID == id {
		twin, renamer := plan.Copy(c, shared)
		return plan.Project(c, twin, plan.Aliases(c.Query, consumer.Cols, consumer.Sources.Rewrite(renamer)))
	}
	return plan.MapInputs(c, body, func(input rel) rel { return inlined(c, input, id, shared) })
}
