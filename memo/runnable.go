package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// HostRuns reports whether the plan's executor has some way to run a logical operator.
func (c *Context) HostRuns(op operators.Operator) bool {
	return c.memo.config.Unrunnable == nil || !c.memo.config.Unrunnable(op)
}

// unrunnable lists the operators in a group's normal form, and below it, that the host cannot run.
var unrunnable = NewProperty(func(e *Expr, inputs [][]*operators.Def) (defs []*operators.Def) {
	if e.group.memo.config.Unrunnable(e.Op) {
		defs = append(defs, e.Op.Def())
	}
	for _, def := range slices.Concat(inputs...) {
		if !slices.Contains(defs, def) {
			defs = append(defs, def)
		}
	}
	return defs
})

// addsUnrunnable reports whether a rewrite's result needs an operator that the host cannot run, and
// that the expression it would replace did without.
func (m *Memo) addsUnrunnable(e *Expr, result *Group) bool {
	if m.config.Unrunnable == nil {
		return false
	}
	return slices.ContainsFunc(unrunnable.Of(result), func(def *operators.Def) bool {
		wasRoot := def == e.Op.Def() && m.config.Unrunnable(e.Op)
		wasBelow := slices.ContainsFunc(e.Inputs, func(input *Group) bool { return slices.Contains(unrunnable.Of(input), def) })
		return !wasRoot && !wasBelow
	})
}
