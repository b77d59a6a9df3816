package toolkit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/transforms/toolkit"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

func TestReadJoins(t *testing.T) {
	c, err := fixture.Load(t.Context(), "SELECT * FROM a, b, (SELECT * FROM d LIMIT 3) d WHERE a.k = b.k AND b.k = d.k AND b.x = d.x AND a.y < b.y")
	require.NoError(t, err)
	planned, err := c.Plan(t.Context(), optimizer.Settings{DisabledRules: []string{"joinorder"}})
	require.NoError(t, err)
	graph, q := toolkit.ReadJoins(planned.Root.Normal().Inputs[0]), planned.Plan.Query
	require.Len(t, graph.Relations, 3)
	a, b, d := graph.Relations[0], graph.Relations[1], graph.Relations[2]
	assert.Equal(t, "y < y", graph.Others.Describe(q))
	assert.Len(t, graph.Shared(b.Cols(), d.Cols()), 2)
	assert.Len(t, graph.Equalities(a, d), 1, "an equality that follows from two others")
	assert.True(t, toolkit.Repeatable(a))
	assert.False(t, toolkit.Repeatable(d))
}

// Each row of an input is, NULLs counting as equal, one of the rows of its copy.
func TestCopy(t *testing.T) {
	rule := &memo.Rule{Name: "JoinWithCopy", Roots: []*operators.Def{operators.OutputDef}}
	rule.Normalize = func(c *memo.Context, e *memo.Expr) *memo.Group {
		if !c.Once(nil) {
			return nil
		}
		input := e.Inputs[0]
		twin, renamer := toolkit.Copy(c, input)
		assert.False(t, twin.Cols().Intersects(input.Cols()))
		var on operators.Conds
		for col := range input.Cols().All() {
			on = on.With(c.Query.Compare(types.NotDistinct, c.Query.Col(col), c.Query.Col(col.Rewrite(renamer))))
		}
		return c.Build(e.Op, c.Build(&operators.SemiJoin{On: on}, input, twin))
	}
	c, err := fixture.Load(t.Context(), "SELECT x, count(*) FROM b GROUP BY x", riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Rules: []*memo.Rule{rule}}}))
	require.NoError(t, err)
	want, err := c.Expect(t.Context())
	require.NoError(t, err)
	planned, err := c.Check(t.Context(), optimizer.Settings{}, want)
	require.NoError(t, err)
	assert.Equal(t, 1, planned.Rules[rule.Name])
}

func TestMatch(t *testing.T) {
	const grouped = "SELECT b.x, sum(d.y) FROM b JOIN d ON b.k = d.k WHERE b.y > %d GROUP BY b.x"
	for constant, want := range map[int]bool{1: true, 2: false} {
		var matched bool
		rule := &memo.Rule{Name: "CompareInputs", Roots: []*operators.Def{operators.UnionAllDef}}
		rule.Explore = func(c *memo.Context, e *memo.Expr) {
			var renamer *operators.Rewriter
			renamer, matched = toolkit.Match(c, e.Inputs[0], e.Inputs[1])
			if sources := e.Op.(*operators.UnionAll).Sources; matched {
				assert.Equal(t, sources[1], sources[0].Rewrite(renamer))
			}
		}
		query := fmt.Sprintf(grouped+" UNION ALL "+grouped, 1, constant)
		c, err := fixture.Load(t.Context(), query, riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Rules: []*memo.Rule{rule}}}))
		require.NoError(t, err)
		_, err = c.Plan(t.Context(), optimizer.Settings{DisabledRules: []string{"cte"}})
		require.NoError(t, err)
		assert.Equal(t, want, matched, query)
	}
}
