package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// ampleBudget lets the exploration rules run on tables so small that the default budget would not.
const ampleBudget = 150

// configuration is the settings for one run of a query. The zero value is the default.
type configuration struct {
	randomPlan                  uint64
	threads, vectorSize, budget int
	disabled                    []string
	// noise, unless 0, is the seed of the noisy estimator. The plan then has every transfer, and changes at every checkpoint.
	noise uint64
	// spills sets a memory limit under which every operator spills.
	spills bool
}

// configurations draws the default plan, a random one, one with rules off, which may be random too, and at times a noisy one and one that spills.
func (f *Fuzzer) configurations(random *rand.Rand) []configuration {
	pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
	vectorSize := func() int { return pick(0, 1, 2, 3, 7) }
	if f.config.Size == sqlgen.Large {
		vectorSize = func() int { return pick(0, 0, 100, 1000) }
	}
	shuffled := configuration{randomPlan: 1 + random.Uint64N(1000), threads: pick(2, 3, 8), vectorSize: vectorSize(), budget: ampleBudget}
	reduced := configuration{randomPlan: uint64(pick(0, 1)) * random.Uint64N(1000), threads: pick(1, 1, 4), vectorSize: vectorSize()}
	percent := pick(5, 20, 50)
	for _, name := range f.optional {
		if random.IntN(100) < percent {
			reduced.disabled = append(reduced.disabled, name)
		}
	}
	if f.config.DefaultOnly {
		return []configuration{{}}
	}
	all := []configuration{{}, shuffled, reduced}
	if f.config.Peer == nil && random.IntN(2) == 0 {
		all = append(all, configuration{noise: 1 + random.Uint64N(1000), threads: pick(1, 3), vectorSize: vectorSize()})
	}
	if f.config.Peer == nil && random.IntN(3) == 0 {
		spilling := all[random.IntN(len(all))]
		spilling.spills = true
		all = append(all, spilling)
	}
	return all
}

// restless returns an optimizer that transfers and reoptimizes wherever it can, as it would not on small tables.
func restless(o *optimizer.Optimizer) (*optimizer.Optimizer, error) {
	pack := optimizer.Pack{Reoptimize: func(physical.Checkpoint) bool { return true }}
	const transfer = "TransferPredicates"
	if slices.ContainsFunc(o.Rules(), func(rule *memo.Rule) bool { return rule.Name == transfer }) {
		pack.Passes = []optimizer.Pass{{Name: transfer, Run: implementations.TransferEveryPredicate}}
		pack.Replaces = map[string]string{transfer: transfer}
	}
	return o.With(pack)
}

// settings returns the statements that give a session the configuration.
func (c configuration) settings() (text string) {
	for _, setting := range []struct {
		name  string
		value int
	}{{"random_plan", int(c.randomPlan)}, {"search_budget", c.budget}, {"threads", c.threads}, {"vector_size", c.vectorSize}} {
		if setting.value != 0 {
			text += fmt.Sprintf("SET %s = %d;\n", setting.name, setting.value)
		}
	}
	if c.noise != 0 {
		text += fmt.Sprintf("SET estimator = 'noisy:%d'; -- with a pack that always transfers and reoptimizes\n", c.noise)
	}
	if c.spills {
		text += "SET memory_limit = '1kB'; -- with a cursor, since no result fits\n"
	}
	if len(c.disabled) > 0 {
		text += "SET disabled_rules = '" + strings.Join(c.disabled, ",") + "';\n"
	}
	return text
}

// script returns statements that run a case under a configuration.
func script(c *sqlgen.Case, config configuration) string {
	text := c.Setup() + config.settings()
	if strings.Contains(c.Query(), "$1") {
		text += fmt.Sprintf("-- $1 is %d\n", sqlgen.ParameterValue)
	}
	return text + c.Query() + ";\n"
}
