package reshape

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/internal/plans"
)

func bind(t *testing.T, query string) (*fixture.Case, *operators.Query) {
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	q, err := c.Bind()
	require.NoError(t, err)
	return c, q
}

func TestASweepGivesPlansThatTheOptimizerTakes(t *testing.T) {
	c, q := bind(t, "SELECT a.x, count(*) FROM a JOIN d ON a.k = d.k GROUP BY a.x")
	table, _ := c.DB.Catalog().Table("d")
	shaper := &Shaper{Random: rand.New(rand.NewPCG(1, 2)), Tables: []catalog.Table{table}}
	seen := map[*operators.Def]bool{}
	for _, plan := range shaper.Sweep(Of(q, q.Root.Inputs[0])) {
		plans.Walk(plan.root, func(n node) { seen[n.Op.Def()] = true })
		_, err := c.DB.Optimizer().Optimize(t.Context(), plan.On(c.DB.Catalog()), optimizer.Settings{SearchBudget: 1})
		require.NoError(t, err)
	}
	for kind := operators.Inner; kind <= operators.Single; kind++ {
		assert.True(t, seen[operators.JoinType{Kind: kind}.On(nil).Def()], kind)
	}
}

func TestAPartOfASubqueryGetsItsOuterRows(t *testing.T) {
	_, q := bind(t, "SELECT * FROM a WHERE EXISTS (SELECT * FROM b WHERE b.k = a.k)")
	var subquery node
	plans.Walk(q.Root, func(n node) {
		if n.Op.Def() == operators.DependentJoinDef {
			subquery = n.Inputs[1]
		}
	})
	require.False(t, unbound(subquery).Empty())
	plan := Of(q, subquery)
	assert.Equal(t, operators.DependentJoinDef, plan.root.Op.Def())
	assert.True(t, unbound(plan.root).Empty())
}
