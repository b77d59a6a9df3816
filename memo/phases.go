package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Phase rewrites a whole logical plan, which a pattern cannot. It returns plan itself if it changes
// nothing. The result must give the needed columns, and may drop the others.
type Phase func(c *Context, plan *Group, needed operators.ColSet) *Group

// Normalize adds a logical plan, and returns the group of its normal form. If its root is an Output,
// the phases run on all that is below that.
func (m *Memo) Normalize(node *operators.Node) *Group {
	// A source that the host lacks may have a form that it can run.
	if source, ok := node.Op.(operators.Shorthand); ok && len(node.Inputs) == 0 && !m.rules.HostRuns(node.Op) {
		return m.Normalize(source.LogicalForm(m.query, nil))
	}
	m.descend()
	inputs := make([]*Group, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = m.Normalize(input)
	}
	m.depth--
	if output, ok := node.Op.(*operators.Output); ok {
		inputs[0] = m.runPhases(inputs[0], operators.UsageOf(output).Reads, false)
	}
	return m.rules.Build(m.rules.SimplifyScalars(node.Op), inputs...)
}

// Replan is for an exploration rule that builds a new part of the query, and not another form of an
// existing one. It treats what build returns as it would a query, under the phases that are for subplans.
func (c *Context) Replan(needed operators.ColSet, build func() *Group) *Group {
	before := c.replanning
	c.replanning = true
	result := c.memo.runPhases(build(), needed, true)
	c.replanning = before
	return result
}

// Suggest is for a phase that has a second form of a part of the plan. Once the search begins, build
// is called, and its result joins the group that has the same identity. So it should build joins.
func (c *Context) Suggest(build func()) {
	c.memo.suggestions = append(c.memo.suggestions, suggestion{c.running.rule, build})
}

type suggestion struct {
	phase slot
	build func()
}

func (m *Memo) runPhases(plan *Group, needed operators.ColSet, subplan bool) *Group {
	var cleanups []slot
	for _, phase := range m.config.Library.phases {
		if m.config.Disabled[phase.index] || subplan && !phase.OnSubplans {
			continue
		}
		if phase.Cleanup {
			cleanups = append(cleanups, phase)
		} else if result := m.runPhase(phase, plan, needed); result != plan {
			plan = result
		} else {
			continue
		}
		plan = m.cleanUp(cleanups, plan, needed)
	}
	return plan
}

// cleanUp runs some phases until they change nothing, or come back to a plan that they made before.
func (m *Memo) cleanUp(phases []slot, plan *Group, needed operators.ColSet) *Group {
	for seen := []*Group(nil); !slices.Contains(seen, plan); {
		seen = append(seen, plan)
		for _, phase := range phases {
			plan = m.runPhase(phase, plan, needed)
		}
	}
	return plan
}

func (m *Memo) runPhase(phase slot, plan *Group, needed operators.ColSet) *Group {
	outer := m.rules.running.rule
	m.rules.running.rule = phase
	result := phase.Phase(&m.rules, plan, needed)
	if result == nil {
		panic(types.Errorf(types.InternalError, "it returned no plan"))
	}
	m.requireColumns(result, needed)
	if !phase.Mandatory && m.addsUnrunnable(plan.Normal(), result) {
		result = plan
	}
	if result != plan {
		m.fired[phase.index]++
	}
	m.rules.running.rule = outer
	return result
}

func (m *Memo) requireColumns(result *Group, needed operators.ColSet) {
	if missing := needed.Minus(result.Cols()); !missing.Empty() {
		panic(types.Errorf(types.InternalError, "its result lacks the columns %s", missing.Describe(m.query)))
	}
}
