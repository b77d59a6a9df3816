package transforms_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/transforms"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

const (
	caseFolder  = "testdata/rules"
	enumerator  = "EnumerateJoinOrders"
	budget      = 2000
	randomPlans = 5
)

// TestRules runs the cases in testdata/rules, where -rewrite updates the expected plans. A case is
//
//	fires RULE... [without=(RULE, ...)]     or     does-not-fire RULE... [without=(RULE, ...)]
//	SQL on the fixture
//	----
//	the normalized plan, and the first alternative that each exploration rule named has added
//
// The enumerator and the exploration rules are off unless named, so that costs have no part in a
// plan. The query's result is also checked with every rule on, and under random plans.
func TestRules(t *testing.T) {
	datadriven.Walk(t, caseFolder, func(t *testing.T, path string) { datadriven.RunTest(t, path, runCase) })
}

func TestEachRuleHasACaseEitherWay(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(caseFolder, "*"))
	require.NoError(t, err)
	covered := map[[2]string]bool{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, directive := range regexp.MustCompile(`(?m)^(fires|does-not-fire)((?: [A-Z]\w*)+)`).FindAllStringSubmatch(string(text), -1) {
			for name := range strings.FieldsSeq(directive[2]) {
				covered[[2]string{directive[1], name}] = true
			}
		}
	}
	for _, rule := range logicalRules() {
		for _, command := range []string{"fires", "does-not-fire"} {
			if !covered[[2]string{command, rule.Name}] {
				t.Errorf("%s has no case \"%s %s\"", caseFolder, command, rule.Name)
			}
		}
	}
}

func runCase(t *testing.T, d *datadriven.TestData) string {
	require.Contains(t, []string{"fires", "does-not-fire"}, d.Cmd, d.Pos)
	var named, without []string
	for _, arg := range d.CmdArgs {
		if arg.Key == "without" {
			without = arg.Vals
		} else {
			named = append(named, arg.Key)
		}
	}
	isolated := optimizer.Settings{SearchBudget: budget, DisabledRules: without}
	known := 0
	for _, rule := range logicalRules() {
		if slices.Contains(named, rule.Name) {
			known++
		} else if !rule.Mandatory && (rule.Explore != nil || rule.Name == enumerator) {
			isolated.DisabledRules = append(isolated.DisabledRules, rule.Name)
		}
	}
	require.Len(t, named, known, "%s names an unknown rule", d.Pos)

	c, err := fixture.Load(t.Context(), d.Input)
	require.NoError(t, err, d.Pos)
	planned, err := c.Plan(t.Context(), isolated)
	require.NoError(t, err, d.Pos)
	text := draw(planned.Root.Normal())
	for _, name := range named {
		if fired := planned.Rules[name]; (fired > 0) != (d.Cmd == "fires") {
			t.Errorf("%s: %s fired %d times on %s", d.Pos, name, fired, d.Input)
		}
		if e := firstAlternative(planned.Root, name); e != nil {
			text += name + " adds:\n" + draw(e)
		}
	}
	return text + checkResults(t, d.Pos, c, isolated, planned.Plan)
}

// checkResults returns a line for a query that fails, which its plan then has to as well.
func checkResults(t *testing.T, pos string, c *fixture.Case, isolated optimizer.Settings, plan *operators.Plan) string {
	want, err := c.Expect(t.Context())
	if expected, ok := errors.AsType[*types.Error](err); ok {
		_, err = fixture.Run(t.Context(), plan)
		var got *types.Error
		require.ErrorAs(t, err, &got, pos)
		assert.Equal(t, expected.State, got.State, pos)
		return "fails with " + string(expected.State) + "\n"
	}
	require.NoError(t, err, pos)
	for seed := range uint64(randomPlans + 1) {
		for _, settings := range []optimizer.Settings{isolated, {SearchBudget: budget}} {
			settings.RandomPlan = seed
			if _, err := c.Check(t.Context(), settings, want); err != nil {
				t.Errorf("%s: %v", pos, err)
				return ""
			}
		}
	}
	return ""
}

func firstAlternative(root *memo.Group, rule string) *memo.Expr {
	for _, g := range root.Reachable() {
		for _, e := range g.Logical()[1:] {
			if e.Rule != nil && e.Rule.Name == rule && e.Rule.Explore != nil {
				return e
			}
		}
	}
	return nil
}

// draw shows an expression above the normal forms of its inputs.
func draw(e *memo.Expr) string { return explain.Logical(e.Group().Query(), tree(e)) }

func tree(e *memo.Expr) *operators.Node {
	node := operators.NewNode(e.Op)
	for _, input := range e.Inputs {
		node.Inputs = append(node.Inputs, tree(input.Normal()))
	}
	return node
}

// logicalRules returns the rules, and a stand-in for each phase.
func logicalRules() []*memo.Rule {
	rules := transforms.Rules()
	for _, phase := range optimizer.Builtins().Phases {
		rules = append(rules, &memo.Rule{Name: phase.Name, Mandatory: phase.Mandatory})
	}
	return rules
}
