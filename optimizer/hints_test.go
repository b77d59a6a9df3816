package optimizer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/fixture"
)

// steered plans a query, and checks its result against the reference evaluator's.
func steered(t *testing.T, query string, settings optimizer.Settings) *optimizer.Result {
	t.Helper()
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	want, err := c.Expect(t.Context())
	require.NoError(t, err)
	planned, err := c.Check(t.Context(), settings, want)
	require.NoError(t, err)
	return planned
}

// joinsOf writes a plan's joins as nested pairs, each after its method if methods is set.
func joinsOf(node *operators.PlanNode, methods bool) string {
	switch op := node.Op.(type) {
	case *physical.Scan:
		return op.Table.Alias
	case physical.Join:
		pair := "(" + joinsOf(node.Inputs[0], methods) + " " + joinsOf(node.Inputs[1], methods) + ")"
		if methods {
			return op.Def().Name + pair
		}
		return pair
	}
	return joinsOf(node.Inputs[0], methods)
}

const chainOfFour = "SELECT a.s, b.y, d.y, e.y FROM a JOIN b ON a.k = b.k JOIN d ON b.x = d.x JOIN d e ON d.y = e.k"

func TestEveryJoinTreeCanBeHinted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		parts := []string{"a", "b", "d", "e"}
		for len(parts) > 1 {
			random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
			parts = append(parts[2:], "("+parts[0]+" "+parts[1]+")")
		}
		planned := steered(t, "/*+ Leading("+parts[0]+") */ "+chainOfFour, optimizer.Settings{})
		assert.Empty(t, planned.Unmet)
		assert.Equal(t, parts[0], joinsOf(planned.Plan.Root, false))
	}
}

func TestHints(t *testing.T) {
	const pair = "SELECT a.s, b.y FROM a JOIN b ON a.k = b.k"
	const outer = "SELECT * FROM a LEFT JOIN b ON a.k = b.k JOIN d ON coalesce(b.x, 0) = d.x"
	for _, test := range []struct{ hints, query, plan, unmet string }{
		{"Leading(d e b)", chainOfFour, `\((d e|e d)\) b\)|\(b \w+\((d e|e d)\)`, ""},
		{"Leading((a b)) Rows(a #1) Rows(b #1)", pair, `^(Hash|Merge)Join\(a b\)`, ""},
		{"NestLoop(a b)", pair, `^NestedLoopJoin`, ""},
		{"mergejoin(B A)", pair, `^MergeJoin`, ""},
		{"NoHashJoin(a b)", pair, `^(Merge|NestedLoop)Join`, ""},
		{"Leading((a b)) NestLoop(a b)", pair, `^NestedLoopJoin\(a b\)`, ""},
		{"MergeJoin(b d) NestLoop(b d e)", chainOfFour, `NestedLoopJoin\((e )?MergeJoin`, ""},
		{"NestLoop(a b)", "SELECT * FROM a WHERE EXISTS (SELECT * FROM b WHERE b.k = a.k)", `^NestedLoopJoin`, ""},
		{"NestLoop(a b)", "SELECT a.x, count(*) FROM a JOIN b ON a.k = b.k GROUP BY a.x", `^NestedLoopJoin`, ""},
		{"NestLoop(b b_1)", "SELECT * FROM b WHERE k IN (SELECT x FROM b)", `^NestedLoopJoin`, ""},
		{"HashJoin(a b)", "SELECT k FROM b UNION ALL SELECT a.k FROM a JOIN b ON a.k = b.k", ``, "the next is b_1"},
		{"Leading(b d)", outer, ``, "no valid plan"},
		{"HashJoin(a b)", "SELECT * FROM a JOIN b ON a.k < b.k", `^NestedLoopJoin`, "no valid plan"},
		{"NestLoop(a b) NestLoop(b d)", chainOfFour, `NestedLoopJoin\((a b|b a)\)`, "along with the other hints"},
		{"HashJoin(a b) NestLoop(a b)", pair, `^NestedLoopJoin`, "replaces it"},
		{"HashJoin(a c)", "SELECT c.x FROM c JOIN a ON c.a_k = a.k", `^c$`, "a rule removed"},
		{"HashJoin(a z) NestLoop(a b)", pair, `^NestedLoopJoin`, `no table as "z"`},
		{"HashJoin(d a)", "SELECT * FROM a JOIN d e ON a.k = e.k", ``, "use its alias, e"},
		{"HashJoin(a a)", pair, ``, "twice"},
		{"Leeding(a b)", pair, ``, "did you mean Leading?"},
		{"Leading((a b", pair, ``, "a list in parentheses"},
		{"Leading(())", pair, ``, "Leading takes"},
		{"Rows(a b 5)", pair, ``, "Rows takes"},
		{"Rows(a b #NaN)", pair, ``, "Rows takes"},
	} {
		t.Run(test.hints, func(t *testing.T) {
			planned := steered(t, "/*+ "+test.hints+" */ "+test.query, optimizer.Settings{})
			assert.Regexp(t, test.plan, joinsOf(planned.Plan.Root, true))
			if test.unmet == "" {
				assert.Empty(t, planned.Unmet)
			} else if assert.Len(t, planned.Unmet, 1) {
				assert.Contains(t, planned.Unmet[0].Reason, test.unmet)
			}
		})
	}
}

func TestRowCounts(t *testing.T) {
	const order = "Leading((((a b) d) e)) "
	rows := func(hints string, counts ...optimizer.RowCount) (top, lowest float64) {
		planned := steered(t, "/*+ "+order+hints+" */ "+chainOfFour, optimizer.Settings{RowCounts: counts})
		assert.Empty(t, planned.Unmet, hints)
		node := planned.Plan.Root
		for ; len(node.Inputs) > 0; node = node.Inputs[0] {
			if len(node.Inputs) == 2 {
				lowest = node.Rows
			}
		}
		return planned.Plan.Root.Rows, lowest
	}
	plainTop, plain := rows("")
	for hint, want := range map[string]float64{"#500": 500, "*10": 10 * plain, "+7": plain + 7, "-7": plain - 7, "-1e9": 1} {
		top, lowest := rows("Rows(a b " + hint + ")")
		assert.InEpsilon(t, want, lowest, 1e-6, hint)
		assert.InEpsilon(t, max(plainTop*want/plain, 1), top, 1e-6, "larger sets follow %s", hint)
	}
	top, lowest := rows("Rows(a b #500)", optimizer.RowCount{Tables: []string{"e", "d", "b", "a"}, Rows: 3})
	assert.InEpsilon(t, 3, top, 1e-6)
	assert.InEpsilon(t, 500, lowest, 1e-6)
	top, lowest = rows("Rows(b d *10)")
	assert.InEpsilon(t, 10*plainTop, top, 1e-6, "a set that the plan never joins alone")
	assert.InEpsilon(t, plain, lowest, 1e-6)
}

func TestRowCountsChangeTheOrder(t *testing.T) {
	for _, cheap := range [][2]string{{"a", "b"}, {"b", "d"}, {"d", "e"}} {
		hints := fmt.Sprintf("Rows(a #1e6) Rows(b #1e6) Rows(d #1e6) Rows(e #1e6) Rows(%s %s #1)", cheap[0], cheap[1])
		planned := steered(t, "SELECT /*+ "+hints+" */"+strings.TrimPrefix(chainOfFour, "SELECT"), optimizer.Settings{})
		assert.Empty(t, planned.Unmet)
		assert.Regexp(t, fmt.Sprintf(`\(%s %s\)|\(%[2]s %[1]s\)`, cheap[0], cheap[1]), joinsOf(planned.Plan.Root, false))
	}
}
