package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/fixture"
)

func textOf(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestTheRuleCatalogueIsUpToDate(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "rules.md")
	require.Equal(t, outcome{}, riffleCommand(t, "", "rules", "list", "--catalogue", fresh))
	assert.Contains(t, textOf(t, fresh), "| MergeFilters | simplify | Two filters are one.")
	assert.Equal(t, textOf(t, fresh), textOf(t, "../docs/rules.md"), "run: go generate .")
}

func TestTheReferenceShowsTheFixture(t *testing.T) {
	assert.Contains(t, textOf(t, "../docs/rule-language.md"), fixture.Schema)
}

func TestRulesListAndShow(t *testing.T) {
	listed := riffleCommand(t, "", "rules", "list", "OUTERJOIN", "ImplementScan").out
	assert.Regexp(t, `(?m)^ SimplifyLeftJoin +\| normalize +\| outerjoin +\| A filter that`, listed)
	assert.Regexp(t, `(?m)^ ImplementScan +\| implement +\| mandatory`, listed)
	assert.NotContains(t, listed, "CommuteJoin")

	shown := riffleCommand(t, "", "rules", "show", "mergefilters").out
	assert.Contains(t, shown, "normalize MergeFilters")
	assert.Contains(t, textOf(t, "../transforms/filter.rules"), shown)
	assert.Contains(t, riffleCommand(t, "", "rules", "show", "PlaceRuntimeFilters").out, "pass PlaceRuntimeFilters [runtimefilter]")

	for _, command := range []string{"list", "show", "check"} {
		unknown := riffleCommand(t, "", "rules", command, "MergeFilter")
		assert.Equal(t, 1, unknown.status)
		assert.Contains(t, unknown.errOut, "did you mean MergeFilters?")
	}
	assert.Equal(t, 1, riffleCommand(t, "", "rules", "lisst").status)
}

func TestRulesFmt(t *testing.T) {
	const untidy, tidy = "version 1 logical A( x  int )", "version 1\n\nlogical A(x int)\n"
	dir := folder(t, map[string]string{"a.rules": untidy, "b.rules": tidy, "c.txt": untidy})
	changed := filepath.Join(dir, "a.rules") + "\n"
	assert.Equal(t, outcome{status: 1, out: changed}, riffleCommand(t, "", "rules", "fmt", "--check", dir))
	assert.Equal(t, untidy, textOf(t, dir, "a.rules"))
	assert.Equal(t, outcome{out: changed}, riffleCommand(t, "", "rules", "fmt", dir))
	assert.Equal(t, tidy, textOf(t, dir, "a.rules"))
	assert.Equal(t, untidy, textOf(t, dir, "c.txt"))
	assert.Equal(t, outcome{}, riffleCommand(t, "", "rules", "fmt", "--check", dir))
	assert.Equal(t, outcome{out: tidy}, riffleCommand(t, untidy, "rules", "fmt", "-"))

	dir = folder(t, map[string]string{"a.rules": "version 1\nlogical A(", "b.rules": untidy})
	broken := riffleCommand(t, "", "rules", "fmt", dir)
	assert.Equal(t, 1, broken.status)
	assert.Contains(t, broken.errOut, "a.rules:2:11: expected a field's name")
	assert.Equal(t, "version 1\nlogical A(", textOf(t, dir, "a.rules"))
	assert.Equal(t, tidy, textOf(t, dir, "b.rules"))
	assert.Contains(t, riffleCommand(t, "", "rules", "fmt", t.TempDir()).errOut, "there is no .rules file")
	assert.Contains(t, riffleCommand(t, "", "rules", "fmt", filepath.Join(dir, "missing.rules")).errOut, "missing.rules")
}

func TestRulesCheckExitsWithZeroOnlyIfAllPass(t *testing.T) {
	passed := riffleCommand(t, "", "rules", "check", "MergeFilters", "--variations", "20")
	assert.Zero(t, passed.status)
	assert.Regexp(t, `^ok    MergeFilters fired on \d+ queries, compared on \d+ databases\n1 passed, 0 failed\n$`, passed.out)

	dropLimit := &memo.Rule{
		Name: "DropLimit", Roots: []*operators.Def{operators.LimitDef}, Examples: []string{"SELECT k FROM a ORDER BY k LIMIT 1"},
		Normalize: func(_ *memo.Context, e *memo.Expr) *memo.Group { return e.Inputs[0] },
	}
	var out, errOut strings.Builder
	status := Run(t.Context(), []string{"rules", "check", "DropLimit", "MergeFilters", "--variations", "20"}, nil, &out, &errOut,
		riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Rules: []*memo.Rule{dropLimit}}}))
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)FAIL  DropLimit changes the result.*CREATE TABLE a.*gives 1 row.*gives 2 rows.*1 passed, 1 failed`, out.String())
}
