package transforms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

// The reference evaluator runs a subquery for each outer row, so it cannot judge this.
func TestAVolatileSubqueryRunsOnceUnlessItIsCorrelated(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	for subquery, draws := range map[string]int64{
		"SELECT max(random()) FROM c":                     1,
		"SELECT max(random() / k) FROM c":                 1,
		"SELECT max(random() / k) FROM c WHERE c.k > a.k": 10,
	} {
		result, err := db.Query(t.Context(), "SELECT count(DISTINCT ("+subquery+")) FROM a")
		require.NoError(t, err)
		assert.Equal(t, draws, result.Values()[0][0].Int(), subquery)
	}
}

// SQL has no way to write this join, but a host that builds its own plans has.
func TestAVolatileJoinConditionSeesEachRightRow(t *testing.T) {
	c, err := fixture.Load(t.Context(), "SELECT a.k FROM a JOIN b ON random() < 0.5")
	require.NoError(t, err)
	q, err := c.Bind()
	require.NoError(t, err)
	join := q.Root
	for len(join.Inputs) == 1 {
		join = join.Inputs[0]
	}
	join.Op = &operators.SemiJoin{On: join.Op.(*operators.InnerJoin).On}
	planned, err := c.DB.Optimizer().Optimize(t.Context(), q, optimizer.Settings{})
	require.NoError(t, err)
	assert.Zero(t, planned.Rules["LimitExistenceTest"])
}

func TestEqualVolatilePredicatesAreNotMerged(t *testing.T) {
	calls := 0
	tick := &catalog.Function{Name: "tick", Volatile: true, Resolve: builtin.Random.Resolve, Eval: func([]types.Value, types.Type) (types.Value, error) {
		calls++
		return types.NewFloat64(1), nil
	}}
	db, err := fixture.Open(t.Context(), riffle.WithFunction(tick))
	require.NoError(t, err)
	for _, query := range []string{
		"SELECT * FROM a WHERE tick() > 0 AND tick() > 0",
		"SELECT * FROM (SELECT * FROM a WHERE tick() > 0) t WHERE tick() > 0",
		"SELECT tick() > 0 AND tick() > 0 FROM a",
		"SELECT * FROM a WHERE tick() < 0 OR tick() < 0",
	} {
		calls = 0
		require.NoError(t, db.Exec(t.Context(), query))
		assert.Equal(t, 2*10, calls, query)
	}
}
