package optimizer_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

var graphs = flag.Uint64("graphs", 250, "the number of random join graphs to try")

const graphTables, graphColumns = 10, 3

// outputRows prices a plan by the rows that its joins give, which the enumerator knows exactly.
type outputRows struct{}

func (outputRows) Begin(context.Context, *operators.Query, cost.Setup) cost.Prices {
	return outputRows{}
}
func (outputRows) Width(*memo.Group) float64 { return 0 }

func (outputRows) Cost(e *memo.Expr) operators.Cost {
	if _, ok := e.Op.(physical.Join); ok {
		return operators.Cost(e.Group().Estimate().Rows)
	}
	return 0
}

func (outputRows) Join(_ operators.JoinKind, _ bool, _, _ memo.Size, rows float64) operators.Cost {
	return operators.Cost(rows)
}

// inflated is a tiny table that claims to be large. With many rows for each value, no outer join is
// expected to pad, and so its estimate is the same in every order.
type inflated struct {
	engine.Table
	statistics catalog.Statistics
}

func (t *inflated) Statistics() *catalog.Statistics { return &t.statistics }

func tinyTables(t *testing.T, random *rand.Rand) (tables []catalog.Table) {
	for range graphTables {
		rows := make([]string, 2+random.IntN(3))
		for i := range rows {
			value := func() string { return pick(random, []string{"1", "1", "1", "2", "2", "NULL"}) }
			rows[i] = fmt.Sprintf("(%s, %s, %s)", value(), value(), value())
		}
		table, _ := open(t, "CREATE TABLE r (u int, v int, w int); INSERT INTO r VALUES "+strings.Join(rows, ", ")).Catalog().Table("r")
		statistics := catalog.Statistics{Rows: math.Pow(10, 6+2*random.Float64())}
		for range graphColumns {
			statistics.Columns = append(statistics.Columns, catalog.ColumnStatistics{Distinct: float64(2 + random.IntN(50))})
		}
		tables = append(tables, &inflated{table.(engine.Table), statistics})
	}
	return tables
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// randomTree joins relations by conditions that each link both inputs. If wild, a join may also
// have none, or one on a single input.
func randomTree(random *rand.Rand, relations []int, wild bool) *joinTree {
	if len(relations) == 1 {
		return leaf(relations[0])
	}
	split := 1 + random.IntN(len(relations)-1)
	j := join(operators.Inner, randomTree(random, relations[:split], wild), randomTree(random, relations[split:], wild))
	if random.IntN(3) > 0 {
		j.kind = pick(random, joinKinds)
	}
	column := func(side *joinTree) operand {
		if wild && random.IntN(8) == 0 {
			side = pick(random, []*joinTree{j.left, j.right})
		}
		return operand{pick(random, side.visible()), random.IntN(graphColumns), pick(random, []int8{0, 0, 0, 0, 1})}
	}
	conjuncts := pick(random, []int{1, 1, 1, 2})
	if wild && random.IntN(8) == 0 {
		conjuncts = 0
	}
	for range conjuncts {
		op := pick(random, []types.CompareOp{types.Equal, types.Equal, types.Equal, types.Equal, types.LessEqual, types.NotDistinct})
		j.on = append(j.on, comparison{op, column(j.left), column(j.right)})
	}
	return j
}

// graph is a random tree of joins, with its result.
type graph struct {
	*joinTree
	tables []catalog.Table
	want   [][]types.Value
	text   string
}

func eachGraph(t *testing.T, most int, wild bool, visit func(g *graph)) {
	var tables []catalog.Table
	for seed := range *graphs {
		if seed%25 == 0 {
			tables = tinyTables(t, rand.New(rand.NewPCG(seed, 1)))
		}
		random := rand.New(rand.NewPCG(seed, 0))
		g := &graph{joinTree: randomTree(random, random.Perm(graphTables)[:3+random.IntN(most-2)], wild), tables: tables}
		q := g.query(tables)
		g.text = fmt.Sprintf("seed %d:\n%s", seed, explain.Logical(q, q.Root))
		var err error
		g.want, err = reference.Run(t.Context(), q, nil)
		require.NoError(t, err, g.text)
		visit(g)
	}
}

// check returns the graph's plan, once it has given the right rows.
func (g *graph) check(t *testing.T, opt *optimizer.Optimizer, settings optimizer.Settings) *optimizer.Result {
	planned, err := opt.Optimize(t.Context(), g.query(g.tables), settings)
	require.NoError(t, err, g.text)
	got, err := fixture.Run(t.Context(), planned.Plan)
	if err == nil {
		err = reference.Compare(g.want, got)
	}
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, g.text, draw(planned))
	}
	return planned
}

func draw(planned *optimizer.Result) string { return explain.Describe(planned.Plan, nil).Text() }

func TestEnumeratorAndRulesReachTheSameCost(t *testing.T) {
	opt := newOptimizer(t)
	eachGraph(t, 7, false, func(g *graph) {
		for _, crossProducts := range []bool{false, true} {
			best := func(enumerator bool) *optimizer.Result {
				settings := reorderingOnly(opt, enumerator)
				settings.CostModel, settings.CrossProducts = outputRows{}, crossProducts
				return g.check(t, opt, settings)
			}
			enumerated, explored := best(true), best(false)
			assert.True(t, explored.Exhausted)
			if ratio := float64(enumerated.Plan.Root.Cost / explored.Plan.Root.Cost); math.Abs(ratio-1) > 1e-6 {
				t.Errorf("cross products %t, ratio %g, %senumerator:\n%srules:\n%s", crossProducts, ratio, g.text, draw(enumerated), draw(explored))
			}
		}
	})
}

func TestEveryOrderOfARandomGraphKeepsItsResult(t *testing.T) {
	opt := newOptimizer(t)
	eachGraph(t, 9, true, func(g *graph) {
		for _, crossProducts := range []bool{false, true} {
			// The least budget leaves the enumerator its heuristics alone.
			for _, budget := range []int{1, 2000} {
				settings := reorderingOnly(opt, true)
				settings.SearchBudget, settings.CrossProducts = budget, crossProducts
				g.check(t, opt, settings)
			}
			g.check(t, opt, optimizer.Settings{SearchBudget: 300, CrossProducts: crossProducts, RandomPlan: 1})
		}
	})
}
