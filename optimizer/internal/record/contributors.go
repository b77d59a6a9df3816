package record

import (
	"slices"

	"github.com/riffle/riffle/memo"
)

// Contributors returns the rule that made a physical expression, and those that led to what that rule matched.
func (r *Recorder) Contributors(made *memo.Expr) []string {
	rules := []string{made.Rule.Name}
	for _, e := range r.ancestry(made) {
		if rule := r.origins[e].rule; rule != nil {
			rules = append(rules, rule.Name)
		}
	}
	return rules
}

// ancestry returns an expression, the one that it was made from, and so on.
func (r *Recorder) ancestry(e *memo.Expr) (line []*memo.Expr) {
	// Merges can make expressions each other's origin.
	for e != nil && !slices.Contains(line, e) {
		line = append(line, e)
		e = r.origins[e].from
	}
	return line
}
