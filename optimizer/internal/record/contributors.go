package record

import (
	"slices"

	"github.com/riffle/riffle/memo"
)

// Contributors returns the rule that made a physical expression, and those that led to what that rule matched.
func (r *Recorder) Contributors(made *memo.Expr) []string {
	rules := []string{made.Rule.Name}
	// Merges can make expressions each other's origin.
	var seen []*memo.Expr
	for e := made; r.origins[e].rule != nil && !slices.Contains(seen, e); e = r.origins[e].from {
		rules = append(rules, r.origins[e].rule.Name)
		seen = append(seen, e)
	}
	return rules
}
