package riffle_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/identity"
	"github.com/riffle/riffle/internal/testkit/joinsuite"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/tpch"
)

// withTPCH returns a database of TPC-H at a scale, and the queries by their names.
func withTPCH(t *testing.T, scale float64, packs ...optimizer.Pack) (*riffle.DB, map[string]string) {
	var options []riffle.Option
	for _, pack := range packs {
		options = append(options, riffle.WithPack(riffle.Pack{Optimizer: pack}))
	}
	db := open(t, "", options...)
	require.NoError(t, db.Update(t.Context(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }))
	queries := map[string]string{}
	for number := 1; number <= tpch.Queries; number++ {
		text, err := tpch.Query(number, scale, 0)
		require.NoError(t, err)
		queries[fmt.Sprint("Q", number)] = text
	}
	return db, queries
}

func planOf(t *testing.T, db *riffle.DB, query string, adjust ...func(*optimizer.Settings)) *riffle.Plan {
	plan, err := db.Plan(t.Context(), query, adjust...)
	require.NoError(t, err)
	return plan
}

func TestIdentityPlugInsOnTPCH(t *testing.T) {
	db, queries := withTPCH(t, 0.1)
	identity.Check(t, db.Catalog(), queries)
}

func TestIdentityPlugInsOnJOB(t *testing.T) {
	job, err := joinsuite.ReadJOB(suites.Path(t, "job"))
	require.NoError(t, err)
	queries := map[string]string{}
	for _, query := range job.Queries {
		queries[query.Name] = query.SQL
	}
	identity.Check(t, job, queries)
}

// constantRows is an estimator that gives every group the same rows, and no detail.
type constantRows float64

func (c constantRows) Begin(context.Context, *operators.Query, cardinality.Setup) cardinality.Estimates {
	return c
}

func (c constantRows) Estimate(*memo.Expr) (operators.Estimate, error) {
	return operators.Estimate{Rows: float64(c)}, nil
}

func (constantRows) Report() cardinality.Report { return cardinality.Report{} }

func TestTheBudgetIgnoresEstimatesAndCosts(t *testing.T) {
	db, queries := withTPCH(t, 0.01)
	for name, query := range queries {
		usual := planOf(t, db, query)
		want, err := usual.Run(t.Context())
		require.NoError(t, err)
		for _, adjust := range []func(*optimizer.Settings){
			func(s *optimizer.Settings) { s.Estimator = constantRows(1e9) },
			func(s *optimizer.Settings) { s.Estimator = constantRows(100) },
			func(s *optimizer.Settings) { s.CostModel = cost.COut{} },
		} {
			plan := planOf(t, db, query, adjust)
			assert.Equal(t, usual.Search.Budget, plan.Search.Budget, name)
			got, err := plan.Run(t.Context())
			require.NoError(t, err, name)
			assert.Equal(t, want.Len(), got.Len(), name)
		}
	}
}

func TestTheEnumeratorUsesAPacksJoinCosts(t *testing.T) {
	// Joining a to b is best by the built-in costs. The pack makes just that join very costly.
	avoiding := map[*operators.Def]cost.Func{}
	for _, def := range []*operators.Def{physical.HashJoinDef, physical.MergeJoinDef, physical.NestedLoopJoinDef} {
		builtin := cost.Operators()[def]
		avoiding[def] = func(e *memo.Expr) operators.Cost {
			cols := e.Group().Cols().Describe(e.Group().Query())
			if strings.Contains(cols, "ak") && !strings.Contains(cols, "ck") {
				return 1000 * builtin(e)
			}
			return builtin(e)
		}
	}
	const tables = `CREATE TABLE a AS SELECT i AS ak FROM generate_series(1, 10) g(i);
		CREATE TABLE b AS SELECT i AS bk, i % 100 AS bx FROM generate_series(1, 1000) g(i);
		CREATE TABLE c AS SELECT i % 100 AS ck FROM generate_series(1, 300) g(i);
		SET disabled_rules = 'AssociateInnerJoins'`
	lowestJoin := func(options ...riffle.Option) string {
		text := planOf(t, open(t, tables, options...), "SELECT * FROM a, b, c WHERE ak = bk AND bx = ck").Explain()
		return text[strings.LastIndex(text, "Join"):]
	}
	assert.Contains(t, lowestJoin(), "ak")
	assert.Contains(t, lowestJoin(riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Costs: avoiding}})), "ck")
}

func TestEveryRuleIsTriedOnTheFirstPlan(t *testing.T) {
	tried := map[int]bool{}
	db, queries := withTPCH(t, 0.01, optimizer.Pack{Rules: []*memo.Rule{{
		Name: "Last", Roots: []*operators.Def{operators.InnerJoinDef},
		Explore: func(_ *memo.Context, e *memo.Expr) { tried[e.Group().ID()] = true },
	}}})
	plan := planOf(t, db, queries["Q8"], func(s *optimizer.Settings) { s.SearchBudget = 1 })
	const joins = 7
	assert.GreaterOrEqual(t, len(tried), joins)
	assert.GreaterOrEqual(t, plan.Search.Rules["CommuteJoin"], joins)
	assert.Contains(t, plan.Explain(), "the budget of 1 ran out")
	assert.NotContains(t, planOf(t, db, queries["Q6"]).Explain(), "ran out")
}

func TestAPackAddsAPhaseAPropertyAndAStrategy(t *testing.T) {
	scans := memo.NewProperty(func(e *memo.Expr, inputs []int) (count int) {
		if e.Op.Def() == operators.ScanDef {
			return 1
		}
		for _, below := range inputs {
			count += below
		}
		return count
	})
	var steps []string
	phase := func(name string) optimizer.Phase {
		return optimizer.Phase{Name: name, Run: func(_ *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group {
			steps = append(steps, fmt.Sprint(name, " ", scans.Of(plan)))
			return plan
		}}
	}
	db, queries := withTPCH(t, 0.01, optimizer.Pack{
		Phases: []optimizer.Phase{phase("Late"), phase("Early")},
		Order:  [][]string{{"Early", "Late"}},
		Strategy: func(x *search.Exploration) {
			steps = append(steps, fmt.Sprint("strategy ", x.Best() != nil, " ", x.Remaining() > 0))
		},
	})
	planOf(t, db, queries["Q3"])
	assert.Equal(t, []string{"Early 3", "Late 3", "strategy true true"}, steps)

	steps = nil
	planOf(t, db, queries["Q3"], func(s *optimizer.Settings) { s.DisabledRules = []string{"Early"} })
	assert.False(t, slices.Contains(steps, "Early 3"))
}

func TestAPlanRunsAgainWithOtherArguments(t *testing.T) {
	db := open(t, "CREATE TABLE t AS SELECT i FROM generate_series(1, 5) g(i)")
	plan := planOf(t, db, "SELECT i AS n FROM t WHERE i > $1 ORDER BY i")
	for argument, want := range map[int]string{3: "[[4] [5]]", 4: "[[5]]"} {
		result, err := plan.Run(t.Context(), argument)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(result.Values()))
	}
	_, err := plan.Run(t.Context())
	require.Error(t, err)
	_, err = db.Plan(t.Context(), "DROP TABLE t")
	require.Error(t, err)
	assert.Equal(t, "[[5]]", outcome(t, db, "SELECT count(*) FROM t"))
}
