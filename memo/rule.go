package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// Rule is a compiled rule. The rule compiler writes these; exactly one of the functions is set.
type Rule struct {
	Name string
	// Doc is the rule's comment, and Source the rule as written.
	Doc, Source string
	Tags        []string
	// Mandatory rules cannot be turned off, since some queries have no usable plan without them.
	Mandatory bool
	// Examples are queries on which the rule fires.
	Examples []string
	// Guards holds the text of each guard. A guard's id is its index.
	Guards []string
	// GuardDocs holds the comments of each guard's helpers, for traces. It may be empty.
	GuardDocs []string

	// Pattern names an operator for each part of the pattern, outermost first. The checker builds queries from it.
	Pattern []string
	// The rule is tried on the operators in Roots, or else on the members of Class.
	Roots []*operators.Def
	Class string
	// Depth is the number of levels of operators in an exploration or implementation rule's
	// pattern. It may be left at 0 for one level.
	Depth int

	// Simplify returns the replacement of a scalar, or nil.
	Simplify func(c *Context, s *operators.Scalar) *operators.Scalar
	// Normalize returns the replacement of an expression that is in no group yet, or nil.
	Normalize func(c *Context, e *Expr) *Group
	// Explore yields logical alternatives to an expression, and Implement physical ones.
	Explore, Implement func(c *Context, e *Expr)
	// Enforce returns the operator that gives its one input a property, or nil.
	Enforce func(c *Context, input *Group, property operators.Property) operators.Operator
	// Phase is set for a step over the whole plan, which optimizer.Phase describes with the two flags.
	Phase               Phase
	Cleanup, OnSubplans bool
}

func (r *Rule) matches(def *operators.Def) bool {
	return slices.Contains(r.Roots, def) || r.Class != "" && slices.Contains(def.Classes, r.Class)
}
