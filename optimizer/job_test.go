package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/testkit/joinsuite"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/measure"
)

func newOptimizer(t testing.TB, packs ...optimizer.Pack) *optimizer.Optimizer {
	opt, err := optimizer.New(packs...)
	require.NoError(t, err)
	return opt
}

func plan(t testing.TB, opt *optimizer.Optimizer, cat catalog.Catalog, text string, settings optimizer.Settings) *optimizer.Result {
	bound, err := sql.BindQuery(text, cat)
	require.NoError(t, err, text)
	planned, err := opt.Optimize(t.Context(), bound.Plan, settings)
	require.NoError(t, err, text)
	return planned
}

// exploration returns the names of the exploration rules.
func exploration(opt *optimizer.Optimizer) (names []string) {
	for _, rule := range opt.Rules() {
		if rule.Explore != nil && !rule.Mandatory {
			names = append(names, rule.Name)
		}
	}
	return names
}

// count returns how many of a plan's operators are of one kind.
func count(node *operators.PlanNode, def *operators.Def) (n int) {
	if node.Op.Def() == def {
		n++
	}
	for _, input := range node.Inputs {
		n += count(input, def)
	}
	return n
}

func readJOB(t testing.TB) *joinsuite.JOB {
	job, err := joinsuite.ReadJOB(suites.Path(t, "job"))
	require.NoError(t, err)
	require.Len(t, job.Queries, 113)
	return job
}

func TestDefaultBudgetComesNearExactOrdersOnJOB(t *testing.T) {
	const enoughForExact = 1 << 30
	job, opt := readJOB(t), newOptimizer(t)
	// The rules that go beyond the order of joins are off on both sides.
	quick := optimizer.Settings{DisabledRules: []string{"eageragg"}}
	exact := optimizer.Settings{DisabledRules: exploration(opt), SearchBudget: enoughForExact}
	var ratios []float64
	worst := 0.0
	for _, query := range job.Queries {
		ratio := float64(plan(t, opt, job, query.SQL, quick).Plan.Root.Cost / plan(t, opt, job, query.SQL, exact).Plan.Root.Cost)
		assert.LessOrEqual(t, ratio, 1.1, query.Name)
		ratios, worst = append(ratios, ratio), max(worst, ratio)
	}
	t.Logf("cost over that of exact dynamic programming: geometric mean %.3f, worst %.3f", measure.GeometricMean(ratios), worst)
}

func TestLargeShapesPlanWithoutCrossProducts(t *testing.T) {
	for _, shape := range joinsuite.Shapes() {
		db := open(t, shape.Script)
		root := plan(t, db.Optimizer(), db.Catalog(), shape.SQL, optimizer.Settings{}).Plan.Root
		keyed := count(root, physical.HashJoinDef) + count(root, physical.MergeJoinDef)
		assert.Equal(t, len(db.Catalog().Names())-1, keyed, shape.Name)
	}
}

func open(t testing.TB, script string) *riffle.DB {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), script))
	return db
}

// BenchmarkPlanning runs from text to physical plan.
func BenchmarkPlanning(b *testing.B) {
	opt := newOptimizer(b)
	run := func(b *testing.B, cat catalog.Catalog, queries ...joinsuite.Query) {
		b.ReportAllocs()
		for b.Loop() {
			for _, query := range queries {
				plan(b, opt, cat, query.SQL, optimizer.Settings{})
			}
		}
	}
	b.Run("JOB from sizes", func(b *testing.B) {
		job := readJOB(b)
		run(b, job, job.Queries...)
	})
	b.Run("JOB with rows", func(b *testing.B) {
		job := readJOB(b)
		run(b, open(b, job.Script(0.001)).Catalog(), job.Queries...)
	})
	for _, shape := range joinsuite.Shapes() {
		b.Run(shape.Name, func(b *testing.B) { run(b, open(b, shape.Script).Catalog(), shape.Query) })
	}
}
