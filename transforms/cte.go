package transforms

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// reader is a place that reads a shared subplan, with the filter that is directly above it.
type reader struct {
	*operators.CTEConsumer
	conds operators.Conds
}

func consumerAt(r rel, id operators.CTEID) *operators.CTEConsumer {
	if consumer, ok := r.Normal().Op.(*operators.CTEConsumer); ok && consumer.ID == id {
		return consumer
	}
	return nil
}

func readers(r rel, id operators.CTEID) []reader {
	var found []reader
	plan.Walk(r, func(e *memo.Expr) bool {
		input, conds := e.Group(), operators.Conds(nil)
		if filter, ok := e.Op.(*operators.Filter); ok {
			input, conds = e.Inputs[0], filter.Conds
		}
		consumer := consumerAt(input, id)
		if consumer != nil {
			found = append(found, reader{consumer, conds})
		}
		return consumer == nil
	})
	return found
}

// wantedRows returns a predicate on a shared subplan's columns that every row which is read passes, or nil.
func wantedRows(c *memo.Context, body rel, id operators.CTEID) scalar {
	var wants []scalar
	for _, r := range readers(body, id) {
		conds, _ := movable(r.conds, r.Cols.Set())
		if conds.Empty() {
			return nil
		}
		wants = append(wants, c.Query.And(rename(c, conds, r.Cols, r.Sources)...))
	}
	if len(wants) == 0 {
		return nil
	}
	// What each reader asks of one column can go further down than the whole does.
	wanted := []scalar{c.Simplify(c.Query.Or(wants...))}
	for col := range wanted[0].Cols().All() {
		if implied := impliedFor(c, wants, operators.Cols(col)); implied != nil {
			wanted = append(wanted, implied)
		}
	}
	return c.Simplify(c.Query.And(wanted...))
}

func replaceConsumers(c *memo.Context, body rel, id operators.CTEID, with func(*operators.CTEConsumer) rel) rel {
	if consumer := consumerAt(body, id); consumer != nil {
		return with(consumer)
	}
	return plan.MapInputs(c, body, func(input rel) rel { return replaceConsumers(c, input, id, with) })
}

// redirected returns body reading another shared subplan with the same columns.
func redirected(c *memo.Context, body rel, from, to operators.CTEID) rel {
	return replaceConsumers(c, body, from, func(old *operators.CTEConsumer) rel {
		return c.Build(&operators.CTEConsumer{ID: to, Cols: old.Cols, Sources: old.Sources})
	})
}

// inlined returns body with a copy of a shared subplan in place of each of its consumers.
func inlined(c *memo.Context, body rel, id operators.CTEID, shared rel) rel {
	return replaceConsumers(c, body, id, func(consumer *operators.CTEConsumer) rel {
		twin, renamer := plan.Copy(c, shared)
		return plan.Project(c, twin, plan.Aliases(c.Query, consumer.Cols, consumer.Sources.Rewrite(renamer)))
	})
}

func betterRepeated(c *memo.Context, shared rel) bool {
	return isScan(shared) || !c.HostRuns(&operators.CTEAnchor{}) && plan.Deterministic(shared)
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

// mostInlined bounds the operators that inlining may copy, so that nested CTEs cannot multiply them.
const mostInlined = 400

// mayGainInlined reports whether inlining is worth costing: every copy gives the same rows, and
// either some reader filters them or keeping them is a large part of the work.
func mayGainInlined(body rel, id operators.CTEID, shared rel) bool {
	size, scanned := 0, 0.0
	plan.Walk(shared, func(e *memo.Expr) bool {
		size++
		if len(e.Inputs) == 0 {
			scanned += e.Group().Rows()
		}
		return true
	})
	const largeShare = 0.25
	all, gains := readers(body, id), shared.Rows() >= largeShare*scanned
	for _, r := range all {
		gains = gains || !r.conds.Empty()
	}
	return gains && size*len(all) <= mostInlined && plan.Deterministic(shared)
}

// replanned returns body with a shared subplan inlined, and normalized as a whole query would be.
func replanned(c *memo.Context, body rel, id operators.CTEID, shared rel, needed operators.ColSet) rel {
	return c.Replan(needed, func() rel { return inlined(c, body, id, shared) })
}
