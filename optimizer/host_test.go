package optimizer_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

// minimalHost has scan, filter, project, sort, aggregate and nested loops.
func minimalHost() *physical.Host {
	return &physical.Host{Operators: []*operators.Def{
		physical.ScanDef, physical.FilterDef, physical.ProjectDef, physical.SortDef, physical.HashAggregateDef, physical.NestedLoopJoinDef,
	}}
}

func hostWith(change func(h *physical.Host)) *physical.Host {
	h := minimalHost()
	change(h)
	return h
}

func without(def *operators.Def, instead ...*operators.Def) *physical.Host {
	return hostWith(func(h *physical.Host) {
		h.Operators = append(slices.DeleteFunc(h.Operators, func(other *operators.Def) bool { return other == def }), instead...)
	})
}

// onHost returns a case on the fixture's tables, in a database that plans for a host.
func onHost(t *testing.T, host *physical.Host, query string) *fixture.Case {
	c, err := fixture.Load(t.Context(), query)
	require.NoError(t, err)
	loaded := c.DB.Catalog()
	c.DB, err = riffle.Open(riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Host: host}}))
	require.NoError(t, err)
	for _, name := range loaded.Names() {
		if table, ok := loaded.Table(name); ok {
			require.NoError(t, c.DB.Attach(t.Context(), table))
		}
	}
	return c
}

func assertWithin(t *testing.T, host *physical.Host, node *explain.Node) {
	assert.True(t, node.Op == "Output" || slices.ContainsFunc(host.Operators, func(def *operators.Def) bool { return def.Name == node.Op }), node.Op)
	assert.True(t, host.RuntimeFilters || node.Details["filters"] == "", node.Shape())
	assert.True(t, host.FilteredScans || node.Op != "Scan" || node.Details["conds"] == "", node.Shape())
	for _, child := range node.Children {
		assertWithin(t, host, child)
	}
}

// checkOnHost returns the cheapest plan as text. Its rows, and those of random plans, must be right.
func checkOnHost(t *testing.T, host *physical.Host, c *fixture.Case) (shape string) {
	want, err := c.Expect(t.Context())
	require.NoError(t, err)
	for _, seed := range []uint64{2, 1, 0} {
		planned, err := c.Check(t.Context(), optimizer.Settings{RandomPlan: seed, SearchBudget: 300}, want)
		require.NoError(t, err, c.Query)
		root := explain.Describe(planned.Plan, nil)
		assertWithin(t, host, root)
		shape = root.Shape()
	}
	return shape
}

// The rules' examples set off every rewrite. One may fail only for an operator that it is written with.
func TestMinimalHostRunsTheRulesExamples(t *testing.T) {
	opt, err := optimizer.New()
	require.NoError(t, err)
	const needed = `needs [\w ]*(Values|Limit|Window|UnionAll|GroupingSets|SourceScan|Lookup|RecursiveUnion|CTEAnchor)[\w ]*, which the host has not declared`
	const written = `(?i)VALUES|generate_series|LIMIT|OFFSET|OVER|UNION|INTERSECT|EXCEPT|ROLLUP|GROUPING|CUBE|keyed|remote|^SELECT 1$`
	ran, c := 0, onHost(t, minimalHost(), "")
	for _, rule := range opt.Rules() {
		for _, example := range rule.Examples {
			c.Query = example
			if strings.Contains(example, ";") {
				continue
			}
			if _, err := c.Plan(t.Context(), optimizer.Settings{}); err != nil {
				assert.Regexp(t, needed, err, example)
				assert.Regexp(t, written, example, err)
				continue
			}
			checkOnHost(t, minimalHost(), c)
			ran++
		}
	}
	assert.Greater(t, ran, 100)
}

func TestRewritesBringInNothingThatTheHostLacks(t *testing.T) {
	for _, query := range []string{
		"SELECT * FROM a WHERE 1 = 2",
		"SELECT * FROM a JOIN b ON false",
		"SELECT * FROM a WHERE EXISTS (SELECT * FROM b WHERE x > 1)",
		"SELECT * FROM a JOIN b ON a.k = b.k OR a.x = b.x",
		"SELECT * FROM (SELECT k, sum(x) AS x FROM b GROUP BY k) p, (SELECT k, sum(x) AS x FROM b GROUP BY k) q WHERE p.k = q.x",
		"WITH w AS (SELECT k, sum(x) AS x FROM b GROUP BY k) SELECT * FROM w p, w q WHERE p.k = q.x ORDER BY 1, 3",
		"SELECT k FROM a WHERE x > (SELECT avg(x) FROM b WHERE b.k < a.k) OR y NOT IN (SELECT y FROM d)",
	} {
		checkOnHost(t, minimalHost(), onHost(t, minimalHost(), query))
	}
}

func TestHostThatOnlySortsAndMerges(t *testing.T) {
	host := &physical.Host{Operators: []*operators.Def{physical.ScanDef, physical.SortDef, physical.MergeJoinDef, physical.StreamAggregateDef}}
	shape := checkOnHost(t, host, onHost(t, host, "SELECT d.y, count(*) FROM b JOIN d ON b.x = d.x GROUP BY d.y"))
	assert.Contains(t, shape, "MergeJoin")
	assert.Contains(t, shape, "StreamAggregate")
}

func TestOptionalFeaturesAreUsedOnceDeclared(t *testing.T) {
	const query = "SELECT * FROM b, d WHERE b.k = d.k AND d.x = 1"
	host := without(physical.NestedLoopJoinDef, physical.HashJoinDef)
	assert.NotContains(t, checkOnHost(t, host, onHost(t, host, query)), "filters")
	host.RuntimeFilters, host.FilteredScans = true, true
	shape := checkOnHost(t, host, onHost(t, host, query))
	assert.Contains(t, shape, "filters: rf0")
	assert.NotContains(t, shape, "Filter")
}

func TestEachMethodKeepsToItsKindsAndBuildSides(t *testing.T) {
	inner, left, semi := operators.Inner, operators.Left, operators.Semi
	host := hostWith(func(h *physical.Host) {
		h.Operators = append(h.Operators, physical.HashJoinDef)
		h.JoinMethods = map[*operators.Def]physical.JoinMethod{
			physical.HashJoinDef: {Kinds: []operators.JoinKind{inner, left}, BuildLeft: []operators.JoinKind{semi}},
		}
	})
	for query, want := range map[string]string{
		// The smaller input has to change places to be built on.
		"SELECT * FROM d JOIN b ON d.k = b.k":                          `(?s)HashJoin inner.*build: right.*Scan b.*Scan d`,
		"SELECT * FROM d LEFT JOIN b ON d.k = b.k":                     `(?s)HashJoin left.*build: right`,
		"SELECT * FROM b WHERE k IN (SELECT k FROM d WHERE d.x < b.x)": `(?s)HashJoin semi.*build: left`,
		"SELECT * FROM b FULL JOIN d ON d.k = b.k":                     `NestedLoopJoin full`,
	} {
		c := onHost(t, host, query)
		checkOnHost(t, host, c)
		planned, err := c.Plan(t.Context(), optimizer.Settings{DisabledRules: []string{"nestloop"}})
		require.NoError(t, err)
		assert.Regexp(t, want, explain.Describe(planned.Plan, nil).Shape(), query)
	}
}

func TestRewritesBringInNoScalarThatTheHostLacks(t *testing.T) {
	host := hostWith(func(h *physical.Host) {
		h.Operators = append(h.Operators, physical.HashJoinDef, physical.UnionAllDef)
		h.Scalars = func(s *operators.Scalar) bool {
			compare, compares := s.Op.(*operators.Compare)
			return compares && compare.Op != types.GreaterEqual || slices.Contains([]string{"And", "Or", "Not"}, s.Op.Def().Name)
		}
		h.Aggregates = func(f *catalog.Aggregate) bool { return f.Name == "count" || f.Name == "sum" }
	})
	for _, query := range []string{
		"SELECT * FROM a WHERE NOT (x < y) AND x < 1 + 2",
		"SELECT * FROM a JOIN b ON a.k = b.k OR a.x = b.x",
		"SELECT a.k, a.s, count(*), sum(b.y) FROM a, b WHERE a.k = b.k GROUP BY a.k, a.s",
	} {
		assert.NotRegexp(t, `>=|COALESCE|CASE|any_value|merge`, checkOnHost(t, host, onHost(t, host, query)), query)
	}
	for query, missing := range map[string]string{
		"SELECT * FROM a WHERE lower(s) = 'a'": "lower(text)",
		"SELECT x::text FROM a":                "a cast from integer to text",
		"SELECT max(x) FROM b":                 "the aggregate max",
	} {
		_, err := onHost(t, host, query).Plan(t.Context(), optimizer.Settings{})
		require.ErrorContains(t, err, missing, query)
	}
}

func TestErrorNamesTheMissingOperator(t *testing.T) {
	innerOnly := hostWith(func(h *physical.Host) { h.JoinKinds = []operators.JoinKind{operators.Inner} })
	for _, c := range []struct {
		host           *physical.Host
		query, missing string
	}{
		{minimalHost(), "SELECT x FROM a WHERE y > 1 LIMIT 2", "Limit"},
		{minimalHost(), "SELECT x FROM a ORDER BY x LIMIT 2", "Limit or TopN"},
		{minimalHost(), "SELECT a.k, rank() OVER (ORDER BY b.x) FROM a JOIN b ON a.k = b.k", "Window"},
		{minimalHost(), "SELECT count(*) FROM (SELECT x FROM a UNION ALL SELECT x FROM b) t", "UnionAll"},
		{minimalHost(), "WITH w AS (SELECT random() AS r FROM a) SELECT * FROM w p, w q", "CTEAnchor"},
		{without(physical.SortDef), "SELECT * FROM b ORDER BY x", "Sort"},
		{without(physical.FilterDef), "SELECT * FROM b WHERE x > 1", "a Scan that filters or Filter"},
		{without(physical.NestedLoopJoinDef, physical.HashJoinDef), "SELECT * FROM a, b WHERE a.k < b.k", "NestedLoopJoin or RangeJoin"},
		{innerOnly, "SELECT * FROM a LEFT JOIN b ON a.k < b.k", "a NestedLoopJoin of kind left or RangeJoin"},
	} {
		_, err := onHost(t, c.host, c.query).Plan(t.Context(), optimizer.Settings{})
		require.EqualError(t, err, "the query needs "+c.missing+", which the host has not declared", c.query)
	}
	_, err := optimizer.New(optimizer.Pack{Host: &physical.Host{Operators: []*operators.Def{operators.ScanDef}}})
	require.ErrorContains(t, err, "not a physical one")
}

func TestOneOptimizerServesManyGoroutines(t *testing.T) {
	c := onHost(t, minimalHost(), "SELECT a.x, sum(b.y) FROM a, b, d WHERE a.k = b.k AND b.x = d.x GROUP BY a.x ORDER BY 1")
	shapes := make([]string, 8)
	var group sync.WaitGroup
	for i := range shapes {
		group.Go(func() {
			if planned, err := c.Plan(t.Context(), optimizer.Settings{}); assert.NoError(t, err) {
				shapes[i] = explain.Describe(planned.Plan, nil).Text()
			}
		})
	}
	group.Wait()
	assert.Len(t, slices.Compact(shapes), 1)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Plan(ctx, optimizer.Settings{})
	var failure *types.Error
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, types.QueryCanceled, failure.State)
}

// bareTables is a catalog without statistics.
type bareTables struct {
	catalog.Catalog
	schemas []*catalog.Schema
}

func (b bareTables) Table(name string) (catalog.Table, bool) {
	at := slices.IndexFunc(b.schemas, func(schema *catalog.Schema) bool { return schema.Name == name })
	if at < 0 {
		return nil, false
	}
	return &hostTable{*b.schemas[at]}, true
}

func TestMinimalHostPlansTPCHWithoutStatistics(t *testing.T) {
	host := hostWith(func(h *physical.Host) { h.Operators = append(h.Operators, physical.LimitDef) })
	db := onHost(t, host, "").DB
	schemas, err := tpch.Schemas(1)
	require.NoError(t, err)
	for number := 1; number <= tpch.Queries; number++ {
		text, err := tpch.Query(number, 1, 0)
		require.NoError(t, err)
		bound, err := sql.BindQuery(text, bareTables{db.Catalog(), schemas})
		require.NoError(t, err, number)
		planned, err := db.Optimizer().Optimize(t.Context(), bound.Plan, optimizer.Settings{})
		require.NoError(t, err, number)
		assertWithin(t, host, explain.Describe(planned.Plan, nil))
	}
}
