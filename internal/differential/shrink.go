package differential

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/internal/sqlgen"
	"github.com/riffle/riffle/types"
)

// shrink returns a small script that fails with the same SQLSTATE as cause.
func (l *lab) shrink(c *sqlgen.Case, settings string, cause error) Failure {
	fails := func(c *sqlgen.Case, settings string) bool {
		want, _ := l.expect(c)
		if want == nil {
			return false
		}
		err := l.check(c, settings, want)
		if err == nil || stateOf(err) != stateOf(cause) {
			return false
		}
		cause = err
		return true
	}
	// Each step of shrinking a timeout would take as long.
	if stateOf(cause) != types.QueryCanceled {
		for range 2 {
			c = c.Shrink(func(c *sqlgen.Case) bool { return fails(c, settings) })
			settings = shrinkSettings(settings, func(settings string) bool { return fails(c, settings) })
		}
	}
	return Failure{Script: c.Setup() + settings + c.Query() + ";\n", Cause: cause}
}

// shrinkSettings drops whole statements, and then single rules from the list of those that are off.
func shrinkSettings(settings string, fails func(string) bool) string {
	for statement := range strings.Lines(settings) {
		if fewer := strings.Replace(settings, statement, "", 1); fails(fewer) {
			settings = fewer
		}
	}
	parts := strings.Split(settings, "'")
	if len(parts) == 1 {
		return settings
	}
	rules := strings.Split(parts[1], ",")
	for i := len(rules) - 1; i >= 0; i-- {
		fewer := slices.Delete(slices.Clone(rules), i, i+1)
		if candidate := parts[0] + "'" + strings.Join(fewer, ",") + "'" + parts[2]; fails(candidate) {
			rules, settings = fewer, candidate
		}
	}
	return settings
}
