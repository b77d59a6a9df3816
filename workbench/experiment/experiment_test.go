package experiment

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

func open(t *testing.T, options ...riffle.Option) *riffle.DB {
	db, err := riffle.Open(options...)
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE f AS SELECT i % 300 AS a, i % 70 AS b, i AS v FROM generate_series(1, 5000) AS s (i);
		CREATE TABLE d AS SELECT i AS k, i % 10 AS u FROM generate_series(0, 299) AS s (i)`))
	return db
}

const starQuery = "SELECT x.u, sum(v) FROM f, d x, d y WHERE a = x.k AND b = y.k AND y.u = 1 GROUP BY x.u ORDER BY 1"

var quick = Options{Warmup: 1, Repeats: 3, Cutoff: 10}

func config(t *testing.T, text string) Config {
	c, err := ParseConfig(text)
	require.NoError(t, err)
	return c
}

func TestParseConfig(t *testing.T) {
	assert.Equal(t, Config{"small", []string{"search_budget=10", "disabled_rules=a,b"}}, config(t, "small: search_budget=10; disabled_rules=a,b;"))
	assert.Equal(t, Config{"estimator=true:1s", []string{"estimator=true:1s"}}, config(t, "estimator=true:1s"))
	for _, bad := range []string{"", "eageragg", "label:", ": threads=1", "threads=1; 2"} {
		_, err := ParseConfig(bad)
		assert.Error(t, err, bad)
	}
}

func TestStatistics(t *testing.T) {
	// The mean is 2, the standard error 1/√3, and Student's t for two degrees of freedom 4.303.
	r := ratioOf([]float64{1, 2, 3})
	assert.InDeltaSlice(t, []float64{2, 2 - 2.484, 2 + 2.484}, []float64{math.Log(r.Value), math.Log(r.Low), math.Log(r.High)}, 1e-3)
	assert.Equal(t, &Ratio{Value: 1}, ratioOf([]float64{0}))
	assert.InDelta(t, -1, rankCorrelation([]float64{1, 2, 30}, []float64{9, 5, 4}), 1e-9)

	regret := &Regret{Plans: []*Candidate{
		{Cost: 1, Millis: 1, Status: OK}, {Cost: 2, Millis: 9, Status: Timeout}, {Cost: 3, Millis: 8, Status: NoMemory}, {Millis: 5, Status: OK},
	}}
	regret.correlate()
	assert.InDelta(t, math.Sqrt(3)/2, *regret.Correlation, 1e-9, "plans that were cut off tie, and one with no cost is left out")
}

func TestCompareReportsPlansAndRatios(t *testing.T) {
	queries := []Query{{Name: "star", Text: starQuery}, {Name: "one", Text: "SELECT 1"}, {Name: "bad", Text: "SELECT z FROM f"}}
	c, err := Compare(t.Context(), open(t), queries, []Config{config(t, "disabled_rules=runtimefilter")}, Options{Repeats: 3}, false)
	require.NoError(t, err)
	star, one, bad := c.Queries[0].Outcomes, c.Queries[1].Outcomes, c.Queries[2].Outcomes
	assert.True(t, star[1].PlanChanged)
	assert.Contains(t, star[0].Plan, "rf0")
	assert.NotContains(t, star[1].Plan, "rf0")
	assert.Len(t, star[1].times, 3)
	assert.LessOrEqual(t, star[1].Ratio.Low, star[1].Ratio.Value)
	assert.False(t, one[1].PlanChanged)
	assert.Equal(t, Failed, bad[0].Status)
	assert.Nil(t, bad[1].Ratio)
	assert.InEpsilon(t, math.Sqrt(star[1].Ratio.Value*one[1].Ratio.Value), c.Totals[0].Ratio.Value, 1e-9)
	assert.Equal(t, []int{1, 1}, []int{c.Totals[0].PlansChanged, c.Totals[0].Faults})
}

// dropsFilters is a wrong pass, which makes a plan that has a Filter give other rows.
var dropsFilters = riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Passes: []optimizer.Pass{{
	Name: "DropFilters", Tags: []string{"broken"}, Run: func(plan *operators.Plan) (changes int) {
		for nodes := []*operators.PlanNode{plan.Root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Inputs...) {
			if _, ok := nodes[0].Op.(*physical.Filter); ok {
				nodes[0].Op, changes = &physical.Filter{Conds: operators.Conds{plan.Query.Bool(true)}}, changes+1
			}
		}
		return changes
	},
}}}})

func TestAblationFindsAWrongRuleOfAPack(t *testing.T) {
	db := open(t, dropsFilters)
	require.NoError(t, db.Set("disabled_rules", "cte"))
	rivals := Ablation(db)
	assert.Contains(t, rivals, Config{"no eageragg", []string{"disabled_rules=cte,eageragg"}})
	c, err := Compare(t.Context(), db, []Query{{Name: "q", Text: "SELECT b FROM f GROUP BY b HAVING min(v) > 50"}}, rivals, quick, true)
	require.NoError(t, err)
	for _, o := range c.Queries[0].Outcomes[1:] {
		assert.NotEqual(t, "no cte", o.Config)
		assert.Equal(t, o.Config == "no broken", o.Status == Wrong, o.Config)
		if o.Config == "no outerjoin" {
			assert.Equal(t, &Ratio{Value: 1}, o.Ratio)
		}
	}
}

func TestASlowRivalIsCutOffAndItsScriptCleanedUp(t *testing.T) {
	// Unless the filters are pushed down, this makes 10^11 rows.
	script := Query{Name: "q", Text: `CREATE VIEW w AS SELECT x.v AS p, y.v AS q, z.v AS r FROM f x, f y, f z;
		SELECT count(*) FROM w WHERE p = 1 AND q = 2 AND r = 3; DROP VIEW w`}
	rivals := []Config{config(t, "disabled_rules=pushdown"), config(t, "threads=1")}
	c, err := Compare(t.Context(), open(t), []Query{script}, rivals, Options{Repeats: 2, Cutoff: 10, ProcessorTime: true}, false)
	require.NoError(t, err)
	outcomes := c.Queries[0].Outcomes
	assert.Equal(t, []Status{OK, Timeout, OK}, []Status{outcomes[0].Status, outcomes[1].Status, outcomes[2].Status})
	assert.True(t, outcomes[1].Ratio.AtLeast && outcomes[1].PlanChanged && c.Totals[0].Ratio.AtLeast)
	assert.Equal(t, 1, c.Totals[0].Timeouts)
}

func TestCompareChecksAnswers(t *testing.T) {
	query := Query{Name: "q", Text: "SELECT 1", Check: func([]*riffle.Result) (bool, error) { return true, errors.New("should be 2") }}
	c, err := Compare(t.Context(), open(t), []Query{query}, nil, quick, false)
	require.NoError(t, err)
	assert.Equal(t, "should be 2", c.Queries[0].Outcomes[0].Error)
}

func TestRegretRunsDifferentPlans(t *testing.T) {
	queries := []Query{{Name: "q", Text: starQuery + "; SELECT 1"}}
	all, err := MeasureRegret(t.Context(), open(t), queries, []Config{config(t, "cost_model=cout")}, Options{Repeats: 1}, time.Minute)
	require.NoError(t, err)
	require.Len(t, all.Queries, 4)
	star, single := all.Queries[0], all.Queries[1]
	require.Equal(t, OK, star.Status, star.Error)
	assert.True(t, star.Counted)
	require.Len(t, star.Plans, MostPlans)
	assert.Equal(t, []Origin{Chosen, RunnerUp, Random}, []Origin{star.Plans[0].Origin, star.Plans[1].Origin, star.Plans[MostPlans-1].Origin})
	for i, c := range star.Plans {
		assert.False(t, slices.ContainsFunc(star.Plans[:i], func(other *Candidate) bool { return other.fingerprint == c.fingerprint }))
	}
	assert.GreaterOrEqual(t, star.Regret, 1.0)
	assert.NotNil(t, star.Correlation)
	assert.Equal(t, "q.2", single.Query)
	assert.Equal(t, 1.0, single.Regret)
	assert.Nil(t, single.Correlation)
	assert.InEpsilon(t, math.Sqrt(star.Regret), all.Totals[0].Mean, 1e-9)
}

func TestRegretFindsAPlanWithOtherRows(t *testing.T) {
	all, err := MeasureRegret(t.Context(), open(t, dropsFilters), []Query{{Name: "q", Text: "SELECT v FROM f WHERE v < 9"}}, nil, Options{Repeats: 1}, 0)
	require.NoError(t, err)
	assert.Equal(t, Wrong, all.Queries[0].Status)
	assert.Contains(t, all.Queries[0].Error, "differs from the chosen plan's")
}
