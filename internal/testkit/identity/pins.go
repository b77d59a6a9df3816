package identity

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

var shownEstimates = regexp.MustCompile(`\(rows=[^)]+\)`)

// CheckPins checks that the pin of each candidate plan, found under one set of settings, gives that plan under another.
func CheckPins(t *testing.T, tables catalog.Catalog, queries map[string]string) {
	opt, err := optimizer.New()
	require.NoError(t, err)
	plan := func(text string, settings optimizer.Settings) (*optimizer.Result, error) {
		bound, err := sql.BindQuery(text, tables)
		require.NoError(t, err)
		return opt.Optimize(t.Context(), bound.Plan, settings)
	}
	shape := func(p *operators.Plan) string {
		return shownEstimates.ReplaceAllString(explain.Describe(p, nil).Text(), "")
	}
	settings := []optimizer.Settings{
		{},
		{Estimator: cardinality.Textbook{}, SearchBudget: 400},
		{Estimator: cardinality.Counted{Counter: echo{}}, CostModel: cost.COut{}, SearchBudget: 1},
		{DisabledRules: []string{"hashjoin", "eageragg"}},
		{RandomPlan: 7, SearchBudget: 100},
	}
	for name, text := range queries {
		for i, making := range settings {
			making.Pins, making.RunnersUp = true, 2
			made, err := plan(text, making)
			require.NoError(t, err, name)
			for j, want := range append([]*operators.Plan{made.Plan}, made.RunnersUp...) {
				got, err := plan("/*+ Pin("+made.Pins[j]+") */"+text, settings[(i+j+1)%len(settings)])
				require.NoError(t, err, "%s, settings %d, candidate %d", name, i, j)
				require.Equal(t, shape(want), shape(got.Plan), "%s, settings %d, candidate %d", name, i, j)
			}
		}
	}
}
