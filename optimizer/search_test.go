package optimizer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

func smallTPCH(t *testing.T) (db *riffle.DB, queries []string) {
	const scale = 0.01
	db = open(t, "")
	require.NoError(t, db.Update(t.Context(), func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }))
	for number := 1; number <= tpch.Queries; number++ {
		query, err := tpch.Query(number, scale, 0)
		require.NoError(t, err)
		queries = append(queries, query)
	}
	return db, queries
}

// eachQuery visits the TPC-H queries and the rules' examples.
func eachQuery(t *testing.T, visit func(db *riffle.DB, query string)) {
	db, queries := smallTPCH(t)
	for _, query := range queries {
		visit(db, query)
	}
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	for _, rule := range db.Optimizer().Rules() {
		if example := rule.Examples[0]; !strings.Contains(example, ";") {
			visit(db, example)
		}
	}
}

func TestPruningNeverChangesTheBestCost(t *testing.T) {
	eachQuery(t, func(db *riffle.DB, query string) {
		for _, budget := range []int{0, 400} {
			pruned := plan(t, db.Optimizer(), db.Catalog(), query, optimizer.Settings{SearchBudget: budget})
			full := plan(t, db.Optimizer(), db.Catalog(), query, optimizer.Settings{SearchBudget: budget, NoPruning: true})
			assert.InDelta(t, float64(full.Plan.Root.Cost), float64(pruned.Plan.Root.Cost), 1e-8*float64(full.Plan.Root.Cost), "budget %d: %s", budget, query)
		}
	})
	opt := newOptimizer(t)
	eachGraph(t, 6, true, func(g *graph) {
		var costs [2]float64
		for i := range costs {
			planned, err := opt.Optimize(t.Context(), g.query(g.tables), optimizer.Settings{SearchBudget: 100, NoPruning: i == 1})
			require.NoError(t, err)
			costs[i] = float64(planned.Plan.Root.Cost)
		}
		assert.InDelta(t, costs[1], costs[0], 1e-8*costs[1], g.text)
	})
}

func TestTheSameInputGivesTheSamePlan(t *testing.T) {
	// Each round loads the tables again, and plans on several goroutines with one optimizer.
	first := map[string]string{}
	for range 2 {
		eachQuery(t, func(db *riffle.DB, query string) {
			var group sync.WaitGroup
			var plans [2]string
			for i := range plans {
				group.Go(func() {
					if planned, err := (&fixture.Case{DB: db, Query: query}).Plan(t.Context(), optimizer.Settings{}); assert.NoError(t, err) {
						plans[i] = fmt.Sprint(draw(planned), planned.Rules, planned.Groups, planned.Expressions)
					}
				})
			}
			group.Wait()
			if first[query] == "" {
				first[query] = plans[0]
			}
			for _, text := range plans {
				assert.Equal(t, first[query], text, query)
			}
		})
	}
}

func TestTheJoinRulesReachEveryGroupAndJoinOnce(t *testing.T) {
	opt, tables := newOptimizer(t), tinyTables(t, rand.New(rand.NewPCG(0, 0)))
	equal := func(a, b, column int) comparison {
		return comparison{types.Equal, operand{a, column, 0}, operand{b, 0, 0}}
	}
	for name, link := range map[string]func(i int) []comparison{
		"no predicate": func(int) []comparison { return nil },
		"chain":        func(i int) []comparison { return []comparison{equal(i-1, i, 1)} },
		"one class":    func(i int) []comparison { return []comparison{equal(0, i, 0)} },
	} {
		for n, tree := 2, leaf(0); n <= 6; n++ {
			tree = join(operators.Inner, tree, leaf(n-1), link(n-1)...)
			settings := reorderingOnly(opt, false)
			settings.CrossProducts = true
			planned, err := opt.Optimize(t.Context(), tree.query(tables), settings)
			require.NoError(t, err)
			require.True(t, planned.Exhausted)
			// The root's group and expression, and the scans' expressions, are no joins.
			assert.Equal(t, 1<<n-1, planned.Groups-1, "groups of %d tables, %s", n, name)
			assert.Equal(t, int(math.Pow(3, float64(n)))-1<<(n+1)+1, planned.Expressions-1-n, "joins of %d tables, %s", n, name)
		}
	}
}

func TestASmallBudgetStopsTheSearchWithACompletePlan(t *testing.T) {
	db, queries := smallTPCH(t)
	small := plan(t, db.Optimizer(), db.Catalog(), queries[7], optimizer.Settings{SearchBudget: 1})
	large := plan(t, db.Optimizer(), db.Catalog(), queries[7], optimizer.Settings{SearchBudget: 2000})
	assert.False(t, small.Exhausted)
	assert.Less(t, small.Expressions, large.Expressions)
	assert.Equal(t, 8, count(small.Plan.Root, physical.ScanDef))
}

func TestAnOrderFromBelowChangesTheWinner(t *testing.T) {
	// Each pair of tables holds the same rows. Multiplying by 7919 shuffles the keys.
	db := open(t, `
		CREATE TABLE sorted (k bigint, v int); CREATE TABLE shuffled (k bigint, v int);
		INSERT INTO sorted SELECT i::bigint * 100003, i % 7 FROM generate_series(0, 99999) g(i);
		INSERT INTO shuffled SELECT i::bigint * 7919 % 100000 * 100003, i::bigint * 7919 % 100000 % 7 FROM generate_series(0, 99999) g(i)`)
	for _, c := range []struct {
		query            string
		sorted, shuffled *operators.Def
	}{
		{"SELECT k, sum(v) FROM @ GROUP BY k", physical.StreamAggregateDef, physical.HashAggregateDef},
		{"SELECT p.v, q.v FROM @ p JOIN @ q ON p.k = q.k", physical.MergeJoinDef, physical.HashJoinDef},
		{"SELECT * FROM @ ORDER BY k LIMIT 5", physical.LimitDef, physical.TopNDef},
		{"SELECT * FROM @ ORDER BY k", physical.ScanDef, physical.SortDef},
	} {
		sorted := plan(t, db.Optimizer(), db.Catalog(), strings.ReplaceAll(c.query, "@", "sorted"), optimizer.Settings{})
		shuffled := plan(t, db.Optimizer(), db.Catalog(), strings.ReplaceAll(c.query, "@", "shuffled"), optimizer.Settings{})
		assert.Equal(t, c.sorted, sorted.Plan.Root.Inputs[0].Op.Def(), draw(sorted))
		assert.Equal(t, c.shuffled, shuffled.Plan.Root.Inputs[0].Op.Def(), draw(shuffled))
		assert.Zero(t, count(sorted.Plan.Root, physical.SortDef), draw(sorted))
	}
}

// skeleton is a plan without its columns and conditions, whose numbers and order follow the text.
func skeleton(node *operators.PlanNode) string {
	text := node.Op.Def().Name
	switch op := node.Op.(type) {
	case *physical.Scan:
		return op.Table.Alias
	case *physical.HashJoin:
		text += fmt.Sprint(" ", op.Join.Kind, " ", op.Build)
	}
	var inputs []string
	for _, input := range node.Inputs {
		inputs = append(inputs, skeleton(input))
	}
	return text + "(" + strings.Join(inputs, ", ") + ")"
}

var fromList = regexp.MustCompile(`(?i)(FROM\s+)(\w+(?: (?:AS )?\w+)?(?:,\s+\w+(?: (?:AS )?\w+)?)+)(\s+WHERE)`)

func TestNoPlanDependsOnTheOrderOfTheFromList(t *testing.T) {
	db, queries := smallTPCH(t)
	random, shuffled := rand.New(rand.NewPCG(0, 0)), 0
	for i, query := range queries {
		if !fromList.MatchString(query) {
			continue
		}
		shuffled++
		want := plan(t, db.Optimizer(), db.Catalog(), query, optimizer.Settings{})
		for range 5 {
			text := fromList.ReplaceAllStringFunc(query, func(clause string) string {
				parts := fromList.FindStringSubmatch(clause)
				tables := strings.Split(parts[2], ",")
				random.Shuffle(len(tables), func(i, j int) { tables[i], tables[j] = tables[j], tables[i] })
				return parts[1] + strings.Join(tables, ", ") + parts[3]
			})
			got := plan(t, db.Optimizer(), db.Catalog(), text, optimizer.Settings{})
			if !assert.Equal(t, skeleton(want.Plan.Root), skeleton(got.Plan.Root), "query %d:\n%s", i+1, text) {
				break
			}
			assert.InEpsilon(t, float64(want.Plan.Root.Cost), float64(got.Plan.Root.Cost), 1e-6, "query %d", i+1)
		}
	}
	assert.Greater(t, shuffled, 12)
}
