package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/fixture"
)

// ample is a budget in which the rules run out on a join of a few tables.
const ample = 10_000

func TestEachExampleFiresItsRuleAndKeepsItsResult(t *testing.T) {
	const randomPlans = 6
	opt, err := optimizer.New()
	require.NoError(t, err)
	for _, rule := range opt.Rules() {
		t.Run(rule.Name, func(t *testing.T) {
			assert.NotEmpty(t, rule.Doc, "a rule's comment says why it is valid")
			assert.True(t, rule.Mandatory || len(rule.Tags) > 0, "an optional rule needs a tag")
			require.NotEmpty(t, rule.Examples)
			for _, example := range rule.Examples {
				c, err := fixture.Load(t.Context(), example)
				require.NoError(t, err)
				want, err := c.Expect(t.Context())
				require.NoError(t, err)
				assert.False(t, want.Undetermined, "an example must have one right result: %s", example)
				fired := 0
				for seed := range uint64(randomPlans + 1) {
					on, err := c.Check(t.Context(), optimizer.Settings{SearchBudget: ample, RandomPlan: seed}, want)
					require.NoError(t, err)
					fired += min(on.Rules[rule.Name], 1)
					if !rule.Mandatory {
						off, err := c.Check(t.Context(), optimizer.Settings{RandomPlan: seed, DisabledRules: []string{rule.Name}}, want)
						require.NoError(t, err)
						require.Zero(t, off.Rules[rule.Name])
					}
				}
				// A pass sees only the chosen plan, which may have no place for it.
				isPass := rule.Roots == nil && rule.Class == "" && rule.Enforce == nil
				require.True(t, fired > randomPlans || isPass && fired > 0, "it does not fire on: %s", example)
				for _, tag := range opt.Tags() {
					_, err := c.Check(t.Context(), optimizer.Settings{DisabledRules: []string{tag}}, want)
					require.NoError(t, err)
				}
				_, err = c.Check(t.Context(), optimizer.Settings{DisabledRules: opt.Tags()}, want)
				require.NoError(t, err)
			}
		})
	}
}
