package implementations_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/fixture"
)

func nodesOf(node *operators.PlanNode, def *operators.Def) (found []*operators.PlanNode) {
	if node.Op.Def() == def {
		found = append(found, node)
	}
	for _, input := range node.Inputs {
		found = append(found, nodesOf(input, def)...)
	}
	return found
}

// checkFiring compares a query's plans with the reference evaluator, and says whether a rule should give any.
func checkFiring(t *testing.T, rule string, fires bool, query string) {
	t.Helper()
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	want, err := c.Expect(t.Context())
	require.NoError(t, err)
	require.False(t, want.Undetermined, query)
	for seed := range uint64(12) {
		planned, err := c.Check(t.Context(), optimizer.Settings{SearchBudget: 2000, RandomPlan: seed}, want)
		require.NoError(t, err)
		require.Equal(t, fires, planned.Rules[rule] > 0, query)
	}
}

func TestPartitionTopNTakesOnlyLowRanksOfRankings(t *testing.T) {
	const over = "OVER (PARTITION BY k ORDER BY x DESC)"
	for _, test := range []struct {
		fires       bool
		calls, cond string
	}{
		{true, "rank() " + over + " r", "r = 2"},
		{true, "dense_rank() " + over + " r", "r < 3 AND y > 0"},
		{true, "dense_rank() " + over + " r, rank() " + over + " q", "q IN (1, 3)"},
		{true, "rank() OVER (ORDER BY s NULLS FIRST) r", "20 >= r"},
		{false, "rank() " + over + " r", "r > 2"},
		{false, "rank() " + over + " r", "r <> 2"},
		{false, "rank() " + over + " r", "r <= 2 OR y = 1"},
		{false, "rank() " + over + " r", "r <= y"},
		{false, "rank() " + over + " r, cume_dist() " + over + " q", "r <= 2"},
	} {
		checkFiring(t, "ImplementPartitionTopN", test.fires, fmt.Sprintf("SELECT * FROM (SELECT k, x, y, %s FROM b) t WHERE %s", test.calls, test.cond))
	}
}

func TestGroupJoinNeedsGroupsThatAreRows(t *testing.T) {
	for query, fires := range map[string]bool{
		"SELECT a.k, count(*), count(b.x), max(b.s) FROM a LEFT JOIN b ON a.k = b.k AND a.x < b.x GROUP BY a.k": true,
		"SELECT b.k, avg(a.x + b.x), count(DISTINCT b.y) FROM a JOIN b ON a.k = b.k GROUP BY b.k":               true,
		"SELECT a.k, a.s, sum(a.y * b.y) FILTER (WHERE b.x > 1) FROM b JOIN a ON a.x = b.x GROUP BY a.k, a.s":   true,
		"SELECT a.y, count(DISTINCT a.x + b.y) FROM a JOIN b ON a.x = b.x GROUP BY a.y":                         false,
		"SELECT a.k, b.x, count(DISTINCT a.x + b.y) FROM a JOIN b ON a.k = b.k GROUP BY a.k, b.x":               false,
		"SELECT a.k, count(DISTINCT a.x + b.y) FROM b LEFT JOIN a ON a.k = b.k GROUP BY a.k":                    false,
		"SELECT c.u, count(DISTINCT c.x + b.y) FROM c JOIN b ON c.x = b.x GROUP BY c.u":                         false,
	} {
		checkFiring(t, "ImplementGroupJoin", fires, query)
	}
}

// openLarge has a fact table f of several morsels, and a dimension p.
func openLarge(t *testing.T) *riffle.DB {
	t.Helper()
	db, err := riffle.Open()
	require.NoError(t, err)
	digits := make([]string, 40)
	for i := range digits {
		digits[i] = fmt.Sprintf("(%d)", i)
	}
	require.NoError(t, db.Exec(t.Context(), `CREATE TABLE n (i int); INSERT INTO n VALUES `+strings.Join(digits, ",")+`;
		CREATE TABLE p (k int PRIMARY KEY, s text);
		INSERT INTO p SELECT a.i * 40 + b.i, 'p' || b.i FROM n a, n b;
		CREATE TABLE f AS SELECT id, nullif(id * 7919 % 1700, 5) k, nullif(id * 31 % 997, 3) x, nullif('some text ' || id * 13 % 501, 'some text 7') s, sqrt(id % 811) w
		FROM (SELECT a.i * 1600 + b.i * 40 + c.i id FROM n a, n b, n c) t`))
	require.NoError(t, db.Set("threads", "3"))
	return db
}

func TestFusedOperatorsAndBoundsKeepResultsOnLargeTables(t *testing.T) {
	db := openLarge(t)
	queries := []string{
		"SELECT p.k, p.s, count(f.x), min(f.s), avg(w) FROM p LEFT JOIN f ON p.k = f.k AND f.x < p.k GROUP BY p.k, p.s ORDER BY 1",
		"SELECT f.k, sum(p.k * f.x), count(DISTINCT f.s) FROM p JOIN f ON p.k = f.k GROUP BY f.k ORDER BY 1",
		// Part of a group would divide by zero.
		"SELECT k, 100 / (count(*) / 37) FROM f GROUP BY k ORDER BY k DESC NULLS LAST LIMIT 3",
	}
	for _, key := range []string{"x", "x DESC", "s NULLS FIRST", "s DESC NULLS LAST", "w DESC"} {
		column, _, _ := strings.Cut(key, " ")
		queries = append(queries,
			"SELECT id FROM (SELECT id, dense_rank() OVER (PARTITION BY id % 7 ORDER BY "+key+") r FROM f) t WHERE r <= 2 ORDER BY id",
			"SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY "+key+", id) r FROM f) t WHERE r = 2 ORDER BY id",
			"SELECT id FROM (SELECT f.*, p.s ps FROM f LEFT JOIN p ON p.k = f.k) t ORDER BY "+key+", ps, id LIMIT 90",
			"SELECT "+column+", count(*), sum(id) FROM f GROUP BY 1 ORDER BY "+key+" LIMIT 7")
	}
	plain := db.Session()
	require.NoError(t, plain.Set("disabled_rules", "ImplementPartitionTopN,ImplementGroupJoin,runtimefilter"))
	for _, query := range queries {
		// Without its LIMIT a query has no bound at all.
		unlimited, _, limited := strings.Cut(query, " LIMIT")
		want, err := plain.Query(t.Context(), unlimited)
		require.NoError(t, err, query)
		got, err := db.Query(t.Context(), query)
		require.NoError(t, err, query)
		require.True(t, got.Len() == want.Len() || limited && got.Len() > 0, query)
		require.Equal(t, fmt.Sprintf("%.9v", want.Values()[:got.Len()]), fmt.Sprintf("%.9v", got.Values()), query)
	}
}

func TestFiltersPassAnAggregateOnItsKeysOnly(t *testing.T) {
	for _, def := range []*operators.Def{physical.PartialAggregateDef, physical.HashAggregateDef} {
		for _, onKey := range []bool{true, false} {
			c, err := fixture.Load(t.Context(), "SELECT k, sum(x) FROM b GROUP BY k")
			require.NoError(t, err)
			planned, err := c.Plan(t.Context(), optimizer.Settings{})
			require.NoError(t, err)
			scan, grouped := nodesOf(planned.Plan.Root, physical.ScanDef)[0], nodesOf(planned.Plan.Root, physical.HashAggregateDef)[0]
			op := grouped.Op.(*physical.HashAggregate)
			if def == physical.PartialAggregateDef {
				grouped.Op = &physical.PartialAggregate{Keys: op.Keys, Aggs: op.Aggs}
			}
			col := op.Aggs[0].Col
			if onKey {
				col = op.Keys.First()
			}
			key := planned.Plan.Query.Col(col)
			for _, source := range []operators.Operator{
				&physical.TopN{Ordering: operators.Ascending(col), Count: 1},
				&physical.HashJoin{Keys: physical.JoinKeys{{Left: key, Right: key}}, Build: physical.Right},
			} {
				scan.Op.(*physical.Scan).Filters = nil
				root := &operators.PlanNode{Op: source, Inputs: []*operators.PlanNode{grouped, {Op: &physical.Values{}}}}
				implementations.PlaceRuntimeFilters(&operators.Plan{Query: planned.Plan.Query, Root: root})
				assert.Equal(t, onKey, len(scan.Op.(*physical.Scan).Filters) == 1, "%s over %s", source.Def().Name, def.Name)
			}
		}
	}
}

func TestTopNBoundSavesScanning(t *testing.T) {
	result, err := openLarge(t).Query(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) SELECT id, p.s FROM f JOIN p ON p.k = f.k ORDER BY x, id LIMIT 5")
	require.NoError(t, err)
	type node struct {
		Table    string
		Rows     int `json:"actual_rows"`
		Children []node
	}
	var explained struct{ Plan node }
	require.NoError(t, json.Unmarshal([]byte(result.Values()[0][0].Text()), &explained))
	scanned := 0
	for open := []node{explained.Plan}; len(open) > 0; open = append(open[1:], open[0].Children...) {
		if open[0].Table == "f" {
			scanned = open[0].Rows
		}
	}
	assert.Positive(t, scanned)
	assert.Less(t, scanned, 64_000/4)
}

func TestLoopJoinTakesWhatCanFailLast(t *testing.T) {
	for query, fires := range map[string]bool{
		"SELECT a.k, c.k FROM a, c WHERE a.x / c.k > 0":                                   true,
		"SELECT a.k, c.k FROM a, c WHERE a.k > c.k AND 6 / (a.k - c.k) > 1":               true,
		"SELECT a.k, c.k FROM a LEFT JOIN c ON a.k > c.k WHERE 6 / a.k > c.x IS NOT TRUE": false,
		"SELECT a.k, c.k FROM a, c WHERE a.k = c.a_k AND a.x / c.k > 0":                   false,
	} {
		checkFiring(t, "ImplementFilteredLoopJoin", fires, query)
	}
}
