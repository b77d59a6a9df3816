package riffle_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/workbench/fixture"
)

func explainText(t *testing.T, db *riffle.DB, options, query string) string {
	result, err := db.Query(t.Context(), "EXPLAIN ("+options+") "+query)
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for row := range result.Rows() {
		text.WriteString(row[0].Text() + "\n")
	}
	return text.String()
}

func TestExplainShowsTheSearch(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	const query = "SELECT a.s FROM a, b, d WHERE a.x = b.x AND b.y = d.y AND a.y > 1 + 1"
	for options, want := range map[string]string{
		"MEMO":                        `(?s)FoldConstants\n +- 1 \+ 1\n +\+ 2\n.*G\d+ \(a b d\).*by CommuteJoin.*\* cost=\d+ +HashJoin.* ms  CommuteJoin`,
		"MEMO off":                    `expressions\n$`,
		"WHY implementnestedloopjoin": `ImplementNestedLoopJoin: The pattern matched, and this guard refused: .*\n  when .*refused \d+\n    refused InnerJoin`,
		"WHY joinorder":               `(?s)CommuteJoin: It fired.*AssociateFullJoins: The pattern never matched`,
		"WHY ComuteJoin":              `did you mean CommuteJoin`,
		"WHY":                         `WHY takes the name of a rule`,
		"MEMO, FORMAT DOT":            `draws the plan alone`,
	} {
		assert.Regexp(t, want, explainText(t, db, options, query), options)
	}

	var explained struct {
		Memo trace.Trace
		Why  []trace.Rule
	}
	// The rule matches no join of the first plan, so only the budget decides whether it is tried.
	const outer = "SELECT * FROM a JOIN b ON a.k = b.k LEFT JOIN d ON d.x = a.x"
	require.NoError(t, db.Set("search_budget", "1"))
	require.NoError(t, json.Unmarshal([]byte(explainText(t, db, "MEMO, WHY ExchangeLeft, FORMAT JSON", outer)), &explained))
	assert.Equal(t, 1, explained.Memo.Version)
	require.Len(t, explained.Why, 1)
	assert.Equal(t, trace.OutOfBudget, explained.Why[0].Outcome)
	assert.Regexp(t, `With search_budget = \d+: It fired`, explained.Why[0].Reason)
}

func TestExplainAsGraphviz(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	text := explainText(t, db, "ANALYZE, FORMAT DOT", `SELECT a.k FROM a JOIN b ON a.k = b.k WHERE a.s <> '"];\N&lt;'`)
	assert.Contains(t, text, `'\"];\\N&amp;lt;'`)
	assert.Equal(t, strings.Count(text, "cost: ")-1, strings.Count(text, " -> "))
	assert.Contains(t, text, "rows, actual ")
	if _, err := exec.LookPath("dot"); err == nil {
		dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
		dot.Stdin = strings.NewReader(text)
		svg, err := dot.Output()
		require.NoError(t, err)
		assert.Contains(t, string(svg), `&quot;];\N&amp;lt;`)
	}
}

func TestUnmetHintsAreWarnings(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	const query, warning = "SELECT /*+ HashJoin(a b) */ a.k FROM a JOIN b ON a.k < b.k", "hint HashJoin(a b) is not met: no valid plan has such a join"
	for _, statement := range []string{query, "CREATE TABLE t AS " + query, "INSERT INTO t " + query} {
		result, err := db.Query(t.Context(), statement)
		require.NoError(t, err)
		assert.Equal(t, []string{warning}, result.Warnings)
	}
	assert.Contains(t, explainText(t, db, "FORMAT TEXT", query), "Warning: "+warning)
	assert.Contains(t, explainText(t, db, "FORMAT JSON", query), `"unmet_hints":[{"hint":"HashJoin(a b)"`)
	for result, err := range db.Run(t.Context(), "SELECT '/*+ Oops */'; /* + Oops */ SELECT 1 -- /*+ Oops */\n; SELECT 2") {
		require.NoError(t, err)
		assert.Empty(t, result.Warnings)
	}
}

func TestAnalyzeGivesTimesAndUnfilteredRows(t *testing.T) {
	db := open(t, `CREATE TABLE big AS SELECT i AS k, i % 1000 AS x FROM generate_series(1, 300000) g(i);
		CREATE TABLE small AS SELECT i AS j FROM generate_series(1, 5) g(i)`)
	analyzed := func(query string) map[string]*explain.Node {
		var explained struct{ Plan *explain.Node }
		require.NoError(t, json.Unmarshal([]byte(explainText(t, db, "ANALYZE, FORMAT JSON", query)), &explained))
		nodes := map[string]*explain.Node{}
		for queue := []*explain.Node{explained.Plan}; len(queue) > 0; queue = append(queue[1:], queue[0].Children...) {
			nodes[queue[0].Op+queue[0].Table] = queue[0]
		}
		return nodes
	}

	nodes := analyzed("SELECT k FROM big JOIN small ON x = j")
	assert.Nil(t, nodes["Scanbig"].UnfilteredRows)
	assert.Equal(t, []string{"rf0"}, nodes["Scanbig"].CutBy)
	assert.Equal(t, new(int64(1500)), nodes["HashJoin"].UnfilteredRows)
	assert.Equal(t, new(int64(5)), nodes["Scansmall"].UnfilteredRows)
	for name, node := range nodes {
		assert.Positive(t, node.TimeMillis, name)
	}
	assert.Equal(t, []string{"limit"}, analyzed("SELECT k FROM big LIMIT 3")["Scanbig"].CutBy)
	assert.Equal(t, []string{"not run"}, analyzed("SELECT k FROM big JOIN small ON x = j WHERE j % 7 = 6")["Scanbig"].CutBy)
}
