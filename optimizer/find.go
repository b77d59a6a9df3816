package optimizer

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/memo"
)

// Find returns those of Rules that have one of the names or tags, in any case, or all when none is
// given. One that no rule has is an error.
func (o *Optimizer) Find(names ...string) ([]*memo.Rule, error) {
	rules := o.Rules()
	for _, name := range names {
		if !slices.ContainsFunc(rules, func(rule *memo.Rule) bool { return answersTo(rule, name) }) {
			return nil, o.unknownRule(name)
		}
	}
	return slices.DeleteFunc(rules, func(rule *memo.Rule) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return answersTo(rule, name) })
	}), nil
}

func answersTo(rule *memo.Rule, name string) bool {
	is := func(other string) bool { return strings.EqualFold(name, other) }
	return is(rule.Name) || slices.ContainsFunc(rule.Tags, is)
}
