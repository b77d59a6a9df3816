package main

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/workbench/rulecheck/internal/trial"
	"github.com/riffle/riffle/workbench/rulecheck/mutant"
)

func TestEachConditionAndEachAbsentJoinHasItsMutants(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"r.gen.go": `package p
func applyR(c *Context, e *Expr) {
	switch e.Op.(type) {
	case *operators.InnerJoin, *operators.LeftJoin, *operators.SemiJoin, *operators.AntiJoin, *operators.MarkJoin, *operators.SingleJoin:
	default:
		return
	}
	if !c.Guard(0, a && (b || helper(c, e))) {
		return
	}
}`,
		"r.go": "package p\nfunc helper() bool { if x { return true }; return y }\nfunc unused() bool { return z }",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	mutants, changed, err := instrument([]string{dir})
	require.NoError(t, err)
	assert.Equal(t, []string{
		"R: widen to FullJoin", "R: widen to NullAwareAntiJoin", "R: drop a", "R: negate a", "R: drop b", "R: negate b",
		"R: drop helper(e)", "R: negate helper(e)", "p.helper: drop x", "p.helper: negate x", "p.helper: drop y", "p.helper: negate y",
	}, mutants)
	assert.Contains(t, string(changed[filepath.Join(dir, "r.gen.go")]),
		"mutant.Condition(2, true, a) && (mutant.Condition(4, false, b) || mutant.Condition(6, false, helper(c, e)))")
}

func TestMutantsOfARealRuleAreBuiltAndCaught(t *testing.T) {
	t.Chdir("../../../..")
	mutants, changed, err := instrument([]string{"implementations"})
	require.NoError(t, err)
	program := sync.OnceValues(func() (string, error) { return build(t.TempDir(), changed) })
	want := map[string]bool{"ImplementGroupJoin: drop groupsAreRows(join, keys, build)": true, "ImplementTopN: drop !ordering.Empty()": false}
	jobs := []job{{mutant.None, []string{"ImplementTopN"}, 200, 0}}
	for id, name := range mutants {
		if _, ok := want[name]; ok {
			jobs = append(jobs, job{id, []string{strings.Split(name, ":")[0]}, 400, 0})
		}
	}
	caught := map[string]bool{}
	require.NoError(t, runJobs(program, 1, jobs, func(j job, a answer) error {
		if j.Mutant == mutant.None {
			assert.Nil(t, a.Failure)
		} else {
			caught[mutants[j.Mutant]] = a.Failure != nil
		}
		return nil
	}))
	assert.Equal(t, want, caught)
}

func TestASurvivorWithoutAReasonCountsAsMissed(t *testing.T) {
	reasons := parseReasons("It only saves work.\n\tR: drop a*\n\nMissed: It needs five tables.\n\tR: drop b\n")
	failures := map[string]*trial.Failure{"R: negate a": {Kind: trial.Wrong}, "R: negate b": {Kind: trial.Wrong}, "R: negate c": {Kind: trial.NeverFired}}
	page := report([]string{"R: drop a()", "R: drop b", "R: drop c", "R: negate a", "R: negate b", "R: negate c"}, 6, failures, reasons)
	assert.Contains(t, page, "catches 2 of the 4 mutants that change results, or 50.0%")
	assert.Contains(t, page, "| all | 6 | 2 | 0 | 1 | 1 | 2 |")
	assert.Contains(t, page, "It only saves work.\n\n```\nR: drop a()\n```")
}
