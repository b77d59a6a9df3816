package reference_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func bind(t *testing.T, query string) *operators.Query {
	const tables = `WITH a (k, x) AS (VALUES (1, 10), (1, 20), (2, 30), (NULL, 40)), b (k, y) AS (VALUES (1, 0), (3, 5), (NULL, 6)) `
	bound, err := sql.BindQuery(tables+query, storage.NewStore(builtin.Functions()).Snapshot())
	require.NoError(t, err)
	return bound.Plan
}

func evaluate(t *testing.T, query string) *reference.Result {
	result, err := reference.New().Evaluate(t.Context(), bind(t, query), nil)
	require.NoError(t, err, query)
	return result
}

func TestOperators(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT x, y FROM a FULL JOIN b ON a.k = b.k ORDER BY 1, 2":                                        "[[10 0] [20 0] [30 NULL] [40 NULL] [NULL 5] [NULL 6]]",
		"SELECT k IN (SELECT k FROM b), k NOT IN (SELECT k FROM b WHERE y = 5) FROM a ORDER BY x":          "[[true true] [true true] [NULL true] [NULL NULL]]",
		"SELECT x FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k) ORDER BY x DESC":               "[[40] [30]]",
		"SELECT (SELECT count(*) FROM a WHERE a.k = b.k) FROM b ORDER BY y":                                "[[2] [0] [0]]",
		"SELECT CASE WHEN y <> 0 THEN (SELECT max(x / y) FROM a) END FROM b ORDER BY y":                    "[[NULL] [8] [6]]",
		"SELECT count(DISTINCT k), sum(x) FILTER (WHERE k = 1), avg(x) FROM a":                             "[[2 30 25.0000000000000000]]",
		"SELECT k, count(*) FROM a WHERE x < 0 GROUP BY ROLLUP (k)":                                        "[[NULL 0]]",
		"SELECT k FROM a EXCEPT ALL SELECT k FROM b ORDER BY 1":                                            "[[1] [2]]",
		"SELECT x FROM a ORDER BY x LIMIT 2 OFFSET 1":                                                      "[[20] [30]]",
		"SELECT rank() OVER (ORDER BY k), sum(x) OVER (ORDER BY k) FROM a ORDER BY x":                      "[[1 30] [1 30] [3 60] [4 100]]",
		"SELECT ntile(3) OVER (ORDER BY x), lag(x, 2, -1) OVER (ORDER BY x) FROM a ORDER BY x":             "[[1 -1] [1 -1] [2 10] [3 20]]",
		"SELECT sum(x) OVER (ORDER BY k DESC RANGE BETWEEN 1 PRECEDING AND 1 PRECEDING) FROM a ORDER BY x": "[[30] [30] [NULL] [40]]",
		"SELECT count(*) OVER (ORDER BY k GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM a ORDER BY x":   "[[2] [2] [1] [0]]",
	} {
		assert.Equal(t, want, fmt.Sprint(evaluate(t, query).Rows), query)
	}
}

func TestFailures(t *testing.T) {
	_, err := reference.Run(t.Context(), bind(t, "SELECT (SELECT x FROM a WHERE a.k = b.k) FROM b"), nil)
	assert.ErrorContains(t, err, "more than one row")

	long := bind(t, "SELECT count(*) FROM a, a a2, a a3, a a4, a a5, a a6")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = reference.Run(ctx, long, nil)
	assert.ErrorIs(t, err, context.Canceled)

	bounded := reference.New()
	bounded.MaxSteps = 1000
	_, err = bounded.Evaluate(t.Context(), long, nil)
	assert.ErrorContains(t, err, "1000 steps")
}

func TestAChoiceAmongTiesIsUndetermined(t *testing.T) {
	for query, want := range map[string]bool{
		"SELECT x FROM a ORDER BY k LIMIT 1":              true,
		"SELECT k FROM a ORDER BY k LIMIT 1":              false,
		"SELECT x FROM a ORDER BY k LIMIT 2":              false,
		"SELECT x, row_number() OVER (ORDER BY k) FROM a": true,
		"SELECT x, rank() OVER (ORDER BY k) FROM a":       false,
		"SELECT random()":                                 true,
	} {
		assert.Equal(t, want, evaluate(t, query).Undetermined, query)
	}
}

// twice is an operator of another module's, which repeats its input.
type twice struct{ operators.Filter }

var twiceDef = &operators.Def{Name: "Twice", Sort: operators.LogicalSort}

func (*twice) Def() *operators.Def { return twiceDef }

func TestAnotherModulesOperator(t *testing.T) {
	q := bind(t, "SELECT 7")
	q.Root.Inputs[0] = operators.NewNode(&twice{}, q.Root.Inputs[0])
	evaluator := reference.New()
	_, err := evaluator.Evaluate(t.Context(), q, nil)
	assert.ErrorContains(t, err, "Twice")

	evaluator.AddRelation(twiceDef, func(e *reference.Evaluation, node *operators.Node, outer *reference.Scope) ([]reference.Row, error) {
		rows, err := e.Rows(node.Inputs[0], outer)
		return append(rows, rows...), err
	})
	result, err := evaluator.Evaluate(t.Context(), q, nil)
	require.NoError(t, err)
	assert.Equal(t, [][]types.Value{{types.NewInt(7)}, {types.NewInt(7)}}, result.Rows)
}
