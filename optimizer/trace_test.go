package optimizer_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/workbench/fixture"
)

func tracedRule(t *trace.Trace, name string) trace.Rule {
	return t.Rules[slices.IndexFunc(t.Rules, func(r trace.Rule) bool { return r.Name == name })]
}

// On every rule's example, a trace changes nothing, and agrees with the plan and with the count of firings.
func TestTraceAgreesWithTheSearch(t *testing.T) {
	o, err := optimizer.New()
	require.NoError(t, err)
	for _, rule := range o.Rules() {
		c, err := fixture.Load(t.Context(), rule.Examples[0])
		require.NoError(t, err)
		plain, err := c.Plan(t.Context(), optimizer.Settings{})
		require.NoError(t, err)
		assert.Nil(t, plain.Trace)
		traced, err := c.Plan(t.Context(), optimizer.Settings{Trace: true, RecordEstimates: true})
		require.NoError(t, err, rule.Name)
		assert.Equal(t, explain.Describe(plain.Plan, nil).Text(), explain.Describe(traced.Plan, nil).Text(), rule.Name)
		assert.Equal(t, plain.Rules, traced.Rules, rule.Name)

		steps := map[string]int{}
		for _, step := range traced.Trace.Steps {
			steps[step.Rule]++
		}
		for _, r := range traced.Trace.Rules {
			if r.Kind == "normalize" {
				assert.Equal(t, plain.Rules[r.Name], steps[r.Name], "steps of %s on the example of %s", r.Name, rule.Name)
			}
		}
		cost, chosen := float64(plain.Plan.Root.Cost), 0
		for _, g := range traced.Trace.Groups {
			for _, goal := range g.Goals {
				for _, option := range goal.Options {
					assert.True(t, option.Unusable || option.PlanCost >= cost*(1-1e-6), "%s: %v beats the chosen plan", rule.Name, option)
					if option.Chosen {
						chosen++
						assert.InEpsilon(t, cost, option.PlanCost, 1e-6, rule.Name)
					}
				}
			}
		}
		assert.GreaterOrEqual(t, chosen, 2, rule.Name)
		_, err = json.Marshal(traced.Trace)
		assert.NoError(t, err)
	}
}

func TestOutcomes(t *testing.T) {
	const pair = "SELECT a.s, b.y FROM a JOIN b ON a.x = b.x"
	for _, test := range []struct {
		rule, query string
		settings    optimizer.Settings
		want        trace.Outcome
		reason      string
	}{
		{"CommuteJoin", pair, optimizer.Settings{DisabledRules: []string{"CommuteJoin"}}, trace.Disabled, "turned off"},
		{"AssociateFullJoins", pair, optimizer.Settings{}, trace.NoMatch, "met no FullJoin"},
		{"AssociateInnerJoins", pair, optimizer.Settings{}, trace.NoMatch, "the rest of the pattern did not fit"},
		{"AssociateLeftJoinDown", "SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.x > 0", optimizer.Settings{}, trace.NoMatch, "SimplifyLeftJoin"},
		{"ImplementNestedLoopJoin", pair, optimizer.Settings{}, trace.Refused, "hasKey"},
		{"AssociateInnerJoins", chainOfFour, optimizer.Settings{SearchBudget: 1}, trace.Lost, "It fired"},
		{"AssociateLeftJoinUp", "SELECT * FROM d LEFT JOIN a ON a.k = d.k LEFT JOIN b ON b.x = d.x JOIN c ON c.x = d.y",
			optimizer.Settings{SearchBudget: 1}, trace.OutOfBudget, "budget of 1 ran out"},
		{"FoldConstants", "SELECT x + (1 + 2) FROM a", optimizer.Settings{}, trace.Rewrote, "once"},
		{"ImplementHashJoin", "/*+ Leading((b a)) HashJoin(a b) */" + pair, optimizer.Settings{}, trace.Won, "HashJoin"},
		{"ImplementFilter", "SELECT * FROM a WHERE x > 1", optimizer.Settings{}, trace.Lost, "lost by"},
		{"ImplementHashJoin", "/*+ NestLoop(a b) */" + pair, optimizer.Settings{}, trace.Lost, "meets the hints"},
	} {
		test.settings.Trace = true
		got := tracedRule(steered(t, test.query, test.settings).Trace, test.rule)
		assert.Equal(t, test.want, got.Outcome, got.Text())
		assert.Contains(t, got.Reason, test.reason)
	}
}

// The loss that a trace gives for a rule is what forcing the rule's operator into the plan costs.
func TestLossIsTheCostOfForcingTheRule(t *testing.T) {
	const query = "SELECT a.s, c.x FROM a JOIN c ON a.k = c.a_k ORDER BY c.x"
	free := steered(t, query, optimizer.Settings{Trace: true})
	const loser = "ImplementMergeJoin"
	require.Equal(t, trace.Lost, tracedRule(free.Trace, loser).Outcome)
	forced := steered(t, "/*+ MergeJoin(a c) */"+query, optimizer.Settings{})
	assert.InEpsilon(t, float64(forced.Plan.Root.Cost-free.Plan.Root.Cost), tracedRule(free.Trace, loser).Loss, 1e-6)
}
