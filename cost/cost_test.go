package cost_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

// star has facts f that refer to a, b and c. All but c are large enough for runtime filters.
var star = sync.OnceValues(func() (*riffle.DB, error) {
	db, err := riffle.Open()
	if err != nil {
		return nil, err
	}
	script := `CREATE TABLE f (a int, b int, c int, v int);
		INSERT INTO f SELECT i * 7919 % 9973, i * 31 % 2999, i % 97, i * 13 % 1000 FROM generate_series(1, 100000) AS s (i);`
	for name, rows := range map[string]int{"a": 9973, "b": 2999, "c": 97} {
		script += fmt.Sprintf(`CREATE TABLE %[1]s (k int PRIMARY KEY, u int);
			INSERT INTO %[1]s SELECT i * 17 %% %[2]d, i %% 100 FROM generate_series(1, %[2]d) AS s (i);`, name, rows)
	}
	return db, db.Exec(context.Background(), script)
})

func plan(t *testing.T, query string, settings optimizer.Settings) *optimizer.Result {
	t.Helper()
	db, err := star()
	require.NoError(t, err)
	parsed, err := sql.ParseOne(query)
	require.NoError(t, err)
	bound, err := sql.Bind(parsed, db.Catalog())
	require.NoError(t, err, query)
	result, err := db.Optimizer().Optimize(t.Context(), bound.(*sql.Query).Plan, settings)
	require.NoError(t, err, query)
	return result
}

func off(names ...string) optimizer.Settings { return optimizer.Settings{DisabledRules: names} }

// find returns the first node of a plan whose operator is an Op that passes a test.
func find[Op operators.Operator](node *operators.PlanNode, test func(Op) bool) *operators.PlanNode {
	if op, ok := node.Op.(Op); ok && test(op) {
		return node
	}
	for _, input := range node.Inputs {
		if found := find(input, test); found != nil {
			return found
		}
	}
	return nil
}

func TestAFilterLowersTheCostOfWhatItPassesThrough(t *testing.T) {
	grouping := func(node *operators.PlanNode) operators.Cost {
		aggregate := find(node, func(op *physical.HashAggregate) bool { return !op.Keys.Empty() })
		return aggregate.Cost - aggregate.Inputs[0].Cost
	}
	const grouped = "SELECT a AS k, sum(v) AS total FROM f GROUP BY a"
	for source, passes := range map[string]bool{
		grouped: true,
		grouped + " UNION ALL SELECT b, v FROM f":                                      true,
		"SELECT k, sum(total) OVER (PARTITION BY k) AS total FROM (" + grouped + ") g": true,
		"SELECT k, sum(total) OVER () AS total FROM (" + grouped + ") g":               false,
		grouped + " ORDER BY 2 LIMIT 5000":                                             false,
		"SELECT sum(v) AS k, a AS total FROM f GROUP BY a":                             false,
	} {
		query := "SELECT sum(t.total) FROM (" + source + ") t, a WHERE t.k = a.k AND a.u = 1"
		with, without := plan(t, query, off("eageragg")).Plan.Root, plan(t, query, off("eageragg", "runtimefilter")).Plan.Root
		reached := find(with, func(op *physical.Scan) bool { return op.Table.Alias == "f" && len(op.Filters) > 0 }) != nil
		assert.Equal(t, passes, reached, source)
		if passes {
			assert.Less(t, grouping(with), grouping(without)/10, source)
		} else {
			assert.InEpsilon(t, float64(grouping(without)), float64(grouping(with)), 1e-9, source)
		}
	}
}

func TestFactsProbeSoThatFiltersReachThem(t *testing.T) {
	const query = "SELECT a.k, sum(f.v) FROM f, a, b WHERE f.a = a.k AND f.b = b.k AND a.u < 2 AND b.u < 50 GROUP BY a.k"
	root := plan(t, query, optimizer.Settings{SearchBudget: 5000}).Plan.Root
	facts := find(root, func(op *physical.Scan) bool { return op.Table.Alias == "f" })
	assert.Len(t, facts.Op.(*physical.Scan).Filters, 2)
}

func randomQuery(random *rand.Rand) string {
	from, where := []string{"f"}, []string{fmt.Sprint("f.v < ", 1+random.IntN(1000))}
	for i := range 2 + random.IntN(3) {
		table := string(rune('a' + random.IntN(3)))
		on := fmt.Sprintf("d%d.k = f.%s AND d%[1]d.u < %[3]d", i, table, 1<<random.IntN(8))
		switch random.IntN(6) {
		case 0:
			where = append(where, fmt.Sprintf("EXISTS (SELECT FROM %s d%d WHERE %s)", table, i, on))
		case 1:
			from = append(from, fmt.Sprintf("LEFT JOIN %s d%d ON %s", table, i, on))
			where = append(where, fmt.Sprintf("coalesce(d%d.u, 0) < 90", i))
		case 2:
			from = append(from, fmt.Sprintf("JOIN (SELECT %s AS k, max(v) AS u FROM f GROUP BY 1) d%d ON %s", table, i, on))
		default:
			from = append(from, fmt.Sprintf("JOIN %s d%d ON %s", table, i, on))
		}
	}
	return fmt.Sprintf("SELECT f.%c, sum(f.v) FROM %s WHERE %s GROUP BY 1 ORDER BY 1", 'a'+random.IntN(3), strings.Join(from, " "), strings.Join(where, " AND "))
}

func TestPruningNeverChangesTheBestCost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 60 {
		values := cost.DefaultProfile().Coefficients()
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] *= float64(random.IntN(4))
		}
		profile, err := cost.NewProfile("", values)
		require.NoError(t, err)
		query, settings := randomQuery(random), optimizer.Settings{SearchBudget: 290, CostProfile: profile}
		pruned := plan(t, query, settings).Plan.Root.Cost
		settings.NoPruning = true
		assert.InEpsilon(t, float64(plan(t, query, settings).Plan.Root.Cost), float64(pruned), 1e-8, query)
		settings.RandomPlan = random.Uint64()
		assert.GreaterOrEqual(t, plan(t, query, settings).Plan.Root.Cost, pruned*(1-1e-8), query)
	}
}

func TestRunnersUpAreTheNextCheapest(t *testing.T) {
	const query = "SELECT sum(f.v) FROM f, a, b WHERE f.a = a.k AND f.b = b.k AND a.u < 5"
	result := plan(t, query, optimizer.Settings{RunnersUp: 3})
	require.Len(t, result.RunnersUp, 3)
	last, shapes := result.Plan, map[string]bool{explain.Describe(result.Plan, nil).Shape(): true}
	for _, next := range result.RunnersUp {
		assert.Greater(t, next.Root.Cost, last.Root.Cost*1.01)
		last, shapes[explain.Describe(next, nil).Shape()] = next, true
	}
	assert.Len(t, shapes, 4)
	assert.Equal(t, plan(t, query, optimizer.Settings{}).Plan.Root.Cost, result.Plan.Root.Cost)
}

func TestCOutCountsTheRowsOfJoinsAndAggregates(t *testing.T) {
	root := plan(t, "SELECT f.c, count(*) FROM f, a WHERE f.a = a.k GROUP BY f.c", optimizer.Settings{CostModel: cost.COut{}, DisabledRules: []string{"eageragg"}}).Plan.Root
	join := find(root, func(physical.Join) bool { return true })
	assert.InDelta(t, join.Rows+root.Rows, float64(root.Cost), 0.01)
}
