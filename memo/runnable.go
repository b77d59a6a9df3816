package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// Lacks names what a host would need in order to run things. An optional normalization that would add
// to those names does not apply.
type Lacks interface {
	// Operator covers a logical operator and its scalars.
	Operator(op operators.Operator) []string
	// Scalar covers a scalar and its arguments.
	Scalar(s *operators.Scalar) []string
}

// HostRuns reports whether the plan's executor has some way to run a logical operator.
func (c *Context) HostRuns(op operators.Operator) bool {
	return c.memo.config.Lacks == nil || len(c.memo.config.Lacks.Operator(op)) == 0
}

// lacked lists what the host lacks for a group's normal form, and below it.
var lacked = NewProperty(func(e *Expr, inputs [][]string) []string {
	names := slices.Concat(e.group.memo.config.Lacks.Operator(e.Op), slices.Concat(inputs...))
	slices.Sort(names)
	return slices.Compact(names)
})

// addsUnrunnable reports whether a rewrite's result needs something that the host lacks, and that the
// expression it would replace did without.
func (m *Memo) addsUnrunnable(e *Expr, result *Group) bool {
	if m.config.Lacks == nil {
		return false
	}
	return slices.ContainsFunc(lacked.Of(result), func(name string) bool {
		wasBelow := slices.ContainsFunc(e.Inputs, func(input *Group) bool { return slices.Contains(lacked.Of(input), name) })
		return !wasBelow && !slices.Contains(m.config.Lacks.Operator(e.Op), name)
	})
}

// addsUncomputable is addsUnrunnable for the rewrite of a scalar.
func (m *Memo) addsUncomputable(s, result *operators.Scalar) bool {
	lacks := m.config.Lacks
	return lacks != nil && slices.ContainsFunc(lacks.Scalar(result), func(name string) bool { return !slices.Contains(lacks.Scalar(s), name) })
}
