// Package identity checks that plans stay the same: under a plug-in that changes nothing, and through a pin.
package identity

import (
	"context"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/sql"
)

type plugIn struct {
	pack     optimizer.Pack
	settings optimizer.Settings
}

// plugIns has one for each extension point.
func plugIns() map[string]plugIn {
	builtin := optimizer.Builtins()
	return map[string]plugIn{
		"a wrapped cost model":      {settings: optimizer.Settings{CostModel: scaledCosts{factor: 1}}},
		"costs in another unit":     {settings: optimizer.Settings{CostModel: scaledCosts{factor: 1.0 / (1 << 20)}}},
		"an estimator of rows only": {settings: optimizer.Settings{Estimator: rowsOnly{}}},
		"a counter that echoes":     {settings: optimizer.Settings{Estimator: cardinality.Counted{Counter: echo{}}}},
		"everything replaced":       {pack: renamed(builtin)},
		"the operators' own entries": {pack: optimizer.Pack{
			Properties: builtin.Properties, Requirements: builtin.Requirements, Estimates: cardinality.Operators(), Costs: cost.Operators(),
		}},
		"an idle rule, phase and pass": {pack: optimizer.Pack{
			Rules:  []*memo.Rule{{Name: "IdleRule", Roots: []*operators.Def{operators.InnerJoinDef}, Explore: func(*memo.Context, *memo.Expr) {}}},
			Phases: []optimizer.Phase{{Name: "IdlePhase", Run: func(_ *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group { return plan }}},
			Passes: []optimizer.Pass{{Name: "IdlePass", Run: func(*operators.Plan) int { return 0 }}},
		}},
		"an enumerator and a strategy": {pack: optimizer.Pack{
			Enumerator: func(memo.JoinBlock) *joinorder.Plan { return nil },
			Strategy:   func(x *search.Exploration) { search.Rounds(x) },
		}},
	}
}

// Check plans each query, by its name, with and without each plug-in.
func Check(t *testing.T, tables catalog.Catalog, queries map[string]string) {
	require.NotEmpty(t, queries)
	want := plans(t, plugIn{}, tables, queries)
	for name, p := range plugIns() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for query, got := range plans(t, p, tables, queries) {
				assert.Equal(t, want[query], got, query)
			}
		})
	}
}

var shownCost = regexp.MustCompile(`cost=[^ )]+`)

func plans(t *testing.T, p plugIn, tables catalog.Catalog, queries map[string]string) map[string]string {
	opt, err := optimizer.New(p.pack)
	require.NoError(t, err)
	plans := map[string]string{}
	for name, text := range queries {
		bound, err := sql.BindQuery(text, tables)
		require.NoError(t, err, name)
		result, err := opt.Optimize(t.Context(), bound.Plan, p.settings)
		require.NoError(t, err, name)
		plans[name] = shownCost.ReplaceAllString(explain.Describe(result.Plan, nil).Text(), "")
	}
	return plans
}

// renamed returns a pack that replaces each rule, phase and pass of another by itself.
func renamed(original optimizer.Pack) optimizer.Pack {
	pack := optimizer.Pack{Replaces: map[string]string{}}
	rename := func(name string) string {
		pack.Replaces["My"+name] = name
		return "My" + name
	}
	for _, rule := range original.Rules {
		copied := *rule
		copied.Name = rename(rule.Name)
		pack.Rules = append(pack.Rules, &copied)
	}
	for _, phase := range original.Phases {
		phase.Name = rename(phase.Name)
		pack.Phases = append(pack.Phases, phase)
	}
	for _, pass := range original.Passes {
		// It does not say that it places filters: it takes that over with the place.
		pack.Passes = append(pack.Passes, optimizer.Pass{Name: rename(pass.Name), Run: pass.Run})
	}
	return pack
}

type scaledCosts struct {
	cost.Prices
	factor operators.Cost
}

func (s scaledCosts) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return scaledCosts{cost.Default{}.Begin(ctx, q, setup), s.factor}
}

func (s scaledCosts) Cost(e *memo.Expr) operators.Cost { return s.factor * s.Prices.Cost(e) }

func (s scaledCosts) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	return s.factor * s.Prices.Join(kind, keyed, left, right, rows)
}

type rowsOnly struct{ cardinality.Estimates }

func (rowsOnly) Begin(ctx context.Context, q *operators.Query, setup cardinality.Setup) cardinality.Estimates {
	return rowsOnly{cardinality.Default{}.Begin(ctx, q, setup)}
}

func (r rowsOnly) Estimate(e *memo.Expr) (operators.Estimate, error) {
	estimate, err := r.Estimates.Estimate(e)
	return operators.Estimate{Rows: estimate.Rows}, err
}

type echo struct{}

func (echo) Count(_ context.Context, _ *operators.Query, batch []*cardinality.Subplan) error {
	for _, subplan := range batch {
		subplan.Answer(subplan.Guess)
	}
	return nil
}
