package differential

import (
	"slices"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// shrink returns a small script in which judge finds a fault with the same SQLSTATE as cause.
func (f *Fuzzer) shrink(c *sqlgen.Case, config configuration, cause error, judge func(*sqlgen.Case, configuration) error) *Failure {
	fails := func(c *sqlgen.Case, config configuration) bool {
		fault := judge(c, config)
		if fault == nil || stateOf(fault) != stateOf(cause) {
			return false
		}
		cause = fault
		return true
	}
	// Each step of shrinking a timeout would take as long.
	if stateOf(cause) != types.QueryCanceled && !f.config.Unshrunk {
		for range 2 {
			config = config.shrink(func(config configuration) bool { return fails(c, config) })
			c = c.Shrink(func(c *sqlgen.Case) bool { return fails(c, config) })
		}
	}
	return &Failure{Script: script(c, config), Cause: cause}
}

// shrink resets whole settings, and then drops single rules from those that are off.
func (c configuration) shrink(fails func(configuration) bool) configuration {
	try := func(change func(*configuration)) {
		simpler := c
		change(&simpler)
		if fails(simpler) {
			c = simpler
		}
	}
	try(func(c *configuration) { c.spills = false })
	try(func(c *configuration) { c.disabled = nil })
	try(func(c *configuration) { c.randomPlan = 0 })
	try(func(c *configuration) { c.budget = 0 })
	try(func(c *configuration) { c.vectorSize = 0 })
	try(func(c *configuration) { c.threads = 0 })
	for i := len(c.disabled) - 1; i >= 0; i-- {
		try(func(c *configuration) { c.disabled = slices.Delete(slices.Clone(c.disabled), i, i+1) })
	}
	return c
}
