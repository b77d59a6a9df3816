package rulecheck_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/rulecheck"
	"github.com/riffle/riffle/workbench/rulecheck/internal/wrong"
)

func TestEveryBuiltInRulePasses(t *testing.T) {
	results, err := rulecheck.Check(t.Context(), rulecheck.Options{Variations: 50})
	require.NoError(t, err)
	require.NotEmpty(t, results)
	for _, result := range results {
		assert.True(t, result.Passed(), "%s", result)
	}
}

func checkOne(t *testing.T, pack riffle.Pack, name string) rulecheck.Result {
	results, err := rulecheck.Check(t.Context(), rulecheck.Options{Database: []riffle.Option{riffle.WithPack(pack)}, Rules: []string{name}})
	require.NoError(t, err)
	require.Len(t, results, 1)
	t.Log(results[0])
	return results[0]
}

// selects runs a script on the built-in rules alone, and returns its queries' rows.
func selects(t *testing.T, script string) (rows [][][]types.Value) {
	db, err := riffle.Open()
	require.NoError(t, err)
	for result, err := range db.Run(t.Context(), script) {
		require.NoError(t, err)
		if result.Command == "SELECT" {
			rows = append(rows, result.Values())
		}
	}
	return rows
}

func TestAWrongResultIsShrunkToAScriptThatShowsIt(t *testing.T) {
	for _, name := range []string{"FilterMakesInner", "NotInAsAntiJoin", "DistinctOnUnique", "LimitTooHigh", "CommuteLeftJoin", "FoldSelfComparison"} {
		t.Run(name, func(t *testing.T) {
			result := checkOne(t, wrong.Pack(name), name)
			require.Equal(t, "changes the result", result.Problem)
			statements, _, _ := strings.Cut(result.Script, "-- As written")
			assert.LessOrEqual(t, strings.Count(statements, "), (")+strings.Count(statements, "INSERT"), 2, "rows")
			assert.NotRegexp(t, `disabled_rules = '\w+,`, statements, "at most one rule stays off")
			rows := selects(t, result.Script)
			require.Len(t, rows, 2)
			assert.Error(t, reference.Compare(rows[0], rows[1]))
		})
	}
}

func TestEachKindOfFailure(t *testing.T) {
	for _, c := range []struct{ rule, problem, script string }{
		{"PushAnyFilter", "changes the result", "it fails: division by zero"},
		{"RepeatFilter", "changes the result", "random()"},
		{"UncheckAnySingleJoin", "changes the result", "the query fails: more than one row"},
		{"DivisionByZeroIsNull", "changes the result", "the query fails: division by zero"},
		{"OneRightRow", "changes the result", "The rules were given this plan"},
		{"TopNWithoutOffset", "changes the result", "The plan that the engine ran"},
		{"SwapFullJoin", "loops", "take part: SwapFullJoin"},
		{"DoubleNegation", "loops", "take part: CancelNegations, DoubleNegation"},
		{"RaiseLimit", "loops", "take part: RaiseLimit"},
		{"FirstConjunct", "fails while planning", "index out of range"},
		{"Unreachable", "never fired", "SELECT * FROM a WHERE x > 1"},
		{"MisspeltExample", "has a bad example", "nowhere"},
		{"ReadCopiesAsInner", "changes the result", "LEFT JOIN"},
		{"RepeatAcrossBatches", "changes the result", "VectorSize"},
		{"RepeatWhenFull", "changes the result", "is extra"},
		{"CompareTextPrefixes", "changes the result", "a text of some length"},
		{"CompareAsIntegers", "changes the result", "k text"},
		{"LimitDistinctConstant", "", ""},
		{"PairRightly", "", ""},
	} {
		t.Run(c.rule, func(t *testing.T) {
			result := checkOne(t, wrong.Pack(c.rule), c.rule)
			assert.Equal(t, c.problem, result.Problem)
			assert.Contains(t, result.Script, c.script)
		})
	}
}

// Here each copy has to be given a join first.
func TestAChangeIsMadeToBothCopiesOfAPlan(t *testing.T) {
	pack := wrong.Pack("ReadCopiesAsInner")
	pack.Optimizer.Rules[0].Examples = []string{"SELECT * FROM b p FULL JOIN b q ON p.k = q.k"}
	assert.Equal(t, "changes the result", checkOne(t, pack, "ReadCopiesAsInner").Problem)
}

func TestShrinkingDropsANeedlessRandom(t *testing.T) {
	result := checkOne(t, wrong.Pack("DropFilterOnLimit"), "DropFilterOnLimit")
	require.Equal(t, "changes the result", result.Problem)
	assert.NotContains(t, result.Script, "random")
}

func TestAPassIsComparedOnTheEngine(t *testing.T) {
	dropSort := optimizer.Pass{Name: "DropSort", Examples: []string{"SELECT x FROM b ORDER BY x"}, Run: func(plan *operators.Plan) int {
		if input := plan.Root.Inputs[0]; input.Op.Def() == physical.SortDef {
			plan.Root.Inputs = input.Inputs
			return 1
		}
		return 0
	}}
	result := checkOne(t, riffle.Pack{Optimizer: optimizer.Pack{Passes: []optimizer.Pass{dropSort}}}, "DropSort")
	assert.Equal(t, "changes the result", result.Problem)
}

// No top-N of a few rows has a bound before its scan ends, so the checker has to supply one.
func TestATopNsFilterIsApplied(t *testing.T) {
	misplace := optimizer.Pass{Name: "BoundOtherColumn", Examples: []string{"SELECT * FROM d ORDER BY k, x, y LIMIT 1"}, Run: func(plan *operators.Plan) int {
		node := plan.Root.Inputs[0]
		if top, ok := node.Op.(*physical.TopN); !ok || len(top.Filters) == 0 {
			return 0
		}
		scan, ok := node.Inputs[0].Op.(*physical.Scan)
		if !ok {
			return 0
		}
		other := scan.Cols.Remove(scan.Filters[0].Col).First()
		if other == 0 || plan.Query.Column(other).Type != plan.Query.Column(scan.Filters[0].Col).Type {
			return 0
		}
		scan.Filters[0].Col = other
		return 1
	}}
	result := checkOne(t, riffle.Pack{Optimizer: optimizer.Pack{Passes: []optimizer.Pass{misplace}}}, misplace.Name)
	assert.Equal(t, "changes the result", result.Problem)
}

func TestARightRuleIsNotBlamedForAWrongOne(t *testing.T) {
	for culprit, bystanders := range map[string][]string{
		"NotInAsAntiJoin":   {"MarkJoinToAntiJoin", "UnnestUncorrelated"},
		"CommuteLeftJoin":   {"AssociateLeftJoinDown"},
		"TopNWithoutOffset": {"ImplementOutput", "ImplementLimit"},
	} {
		results, err := rulecheck.Check(t.Context(), rulecheck.Options{
			Database: []riffle.Option{riffle.WithPack(wrong.Pack(culprit))}, Rules: append(bystanders, culprit), Variations: 300,
		})
		require.NoError(t, err)
		for _, result := range results {
			assert.Equal(t, result.Rule != culprit, result.Passed(), "%s", result)
		}
	}
}

func TestASeedGivesOneResult(t *testing.T) {
	check := func(seed uint64, threads int) []rulecheck.Result {
		results, err := rulecheck.Check(t.Context(), rulecheck.Options{Rules: []string{"outerjoin"}, Variations: 30, Seed: seed, Threads: threads})
		require.NoError(t, err)
		return results
	}
	first := check(1, 1)
	assert.Equal(t, first, check(1, 3))
	assert.NotEqual(t, first, check(2, 1))
}

type recorder struct {
	*testing.T
	errors []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestTestFailsForAWrongPackAlone(t *testing.T) {
	r := &recorder{T: t}
	rulecheck.Test(r, wrong.Pack("LimitDistinctConstant"))
	require.Empty(t, r.errors)
	rulecheck.Test(r, wrong.Pack("CommuteLeftJoin"))
	rulecheck.Test(r, riffle.Pack{})
	require.Len(t, r.errors, 2)
	assert.Contains(t, r.errors[0], "CREATE TABLE")
	assert.Contains(t, r.errors[1], "no rule")
}

func TestErrors(t *testing.T) {
	_, err := rulecheck.Check(t.Context(), rulecheck.Options{Rules: []string{"MergeFilter"}})
	assert.ErrorContains(t, err, "did you mean MergeFilters?")
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	_, err = rulecheck.Check(t.Context(), rulecheck.Options{Database: []riffle.Option{riffle.WithOptimizer(db.Optimizer())}})
	assert.ErrorContains(t, err, "WithPack")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = rulecheck.Check(ctx, rulecheck.Options{Variations: 10, Progress: func(int, int) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}
