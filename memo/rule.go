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
}

func (r *Rule) matches(def *operators.Def) bool {
	return slices.Contains(r.Roots, def) || r.Class != "" && slices.Contains(def.Classes, r.Class)
}

// Library is the rules and logical operators that a memo works with. It does not change, and
// serves any number of memos at once.
type Library struct {
	rules     []*Rule
	operators map[*operators.Def]*entry
	enforcers []slot
}

// slot is a rule with its position in the library, which indexes per-query state.
type slot struct {
	*Rule
	index int
}

// entry holds what the library has for one operator.
type entry struct {
	derive                      operators.PropsFunc
	rewrite, explore, implement []slot
}

// NewLibrary indexes rules by their root operators. Earlier rules are tried first. A logical
// operator can be used only if it has a derivation.
func NewLibrary(rules []*Rule, derivations map[*operators.Def]operators.PropsFunc) *Library {
	l := &Library{rules: rules, operators: map[*operators.Def]*entry{}}
	for _, rule := range rules {
		for _, def := range rule.Roots {
			l.operators[def] = &entry{}
		}
	}
	for def, derive := range derivations {
		l.operators[def] = &entry{derive: derive}
	}
	for i, rule := range rules {
		if rule.Enforce != nil {
			l.enforcers = append(l.enforcers, slot{rule, i})
		}
		for def, e := range l.operators {
			switch {
			case !rule.matches(def):
			case rule.Explore != nil:
				e.explore = append(e.explore, slot{rule, i})
			case rule.Implement != nil:
				e.implement = append(e.implement, slot{rule, i})
			default:
				e.rewrite = append(e.rewrite, slot{rule, i})
			}
		}
	}
	return l
}

// Rules returns the library's rules in order. The caller must not change the list.
func (l *Library) Rules() []*Rule { return l.rules }
