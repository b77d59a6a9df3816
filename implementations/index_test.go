package implementations_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/fixture/memsource"
)

// byLength is a host's type in which shorter values come first.
func byLength() types.Type {
	return types.Type{Kind: types.KindOpaque, Opaque: &types.Opaque{Name: "version", Compare: func(a, b string) int {
		return 2*(len(a)-len(b)) + strings.Compare(a, b)
	}}}
}

func function(name string, param, result types.Type, eval func(types.Value) types.Value) *catalog.Function {
	return &catalog.Function{
		Name: name,
		Resolve: func([]types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: []types.Type{param}, Result: result}, true
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) { return eval(args[0]), nil },
	}
}

func ascending(name string, clustered bool, ordinals ...int) *catalog.Index {
	index := (&catalog.Partitioning{Columns: ordinals}).Order()
	index.Name, index.Clustered = name, clustered
	return index
}

// openMetrics has 20,000 rows as metrics, with indexes; as monthly, partitioned by ranges of ts; and
// as sharded, partitioned by a hash of host.
func openMetrics(t *testing.T) *riffle.DB {
	tens := func(v types.Value) types.Value { return types.NewInt(v.Int() / 10 * 10) }
	bucket := function("time_bucket", types.Int32, types.Int32, tens)
	bucket.PreservesOrderOf = 1
	version := function("version", types.Int32, byLength(), func(v types.Value) types.Value { return types.NewOpaque(v.String()) })
	db, err := riffle.Open(riffle.WithFunction(bucket), riffle.WithFunction(function("undeclared", types.Int32, types.Int32, tens)), riffle.WithFunction(version))
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `CREATE TABLE rows AS SELECT i % 20 AS host, i / 20 AS ts, i * 7919 % 20011 AS load,
		'n' || i % 997 AS name, version(i % 500) AS release FROM generate_series(0, 19999) g(i)`))
	stored, _ := db.Catalog().Table("rows")
	rows, byRelease := stored.(engine.Table), ascending("by_release", true, 4)
	byRelease.ForwardOnly = true
	months := &catalog.Partitioning{Columns: []int{1}, Bounds: []types.Value{types.NewInt(250), types.NewInt(500), types.NewInt(750)}}
	shards := &catalog.Partitioning{Columns: []int{0}, Count: 4, Locate: func(key []types.Value) int { return int(key[0].Int() & 3) }}
	require.NoError(t, db.Attach(t.Context(),
		memsource.NewRanged("metrics", rows, nil, ascending("by_host", true, 0, 1), ascending("by_name", false, 3), byRelease),
		memsource.NewRanged("monthly", rows, months), memsource.NewRanged("sharded", rows, shards, ascending("by_host", true, 0, 1))))
	return db
}

// TestAccessPaths runs testdata/index, where -rewrite updates the expected plans. Each plan also
// runs, with its parameters at 3, 7 and so on, and must give the reference evaluator's rows.
func TestAccessPaths(t *testing.T) {
	db := openMetrics(t)
	datadriven.RunTest(t, "testdata/index", func(t *testing.T, d *datadriven.TestData) string {
		plan := checkWithParameters(t, db, db.Optimizer(), d.Input, optimizer.Settings{}, types.NewInt(3), types.NewInt(7), types.NewInt(300))
		return withoutDetails(plan)
	})
}

// withoutDetails draws a plan without its output, its columns and its estimates.
func withoutDetails(plan *operators.Plan) string {
	var lines []string
	for line := range strings.Lines(explain.Describe(plan, nil).Children[0].Shape()) {
		if !strings.Contains(line, "cols:") && !strings.Contains(line, "entries:") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "")
}

func checkWithParameters(t *testing.T, db *riffle.DB, opt *optimizer.Optimizer, query string, settings optimizer.Settings, params ...types.Value) *operators.Plan {
	bound, err := sql.BindQuery(query, db.Catalog())
	require.NoError(t, err, query)
	want, err := reference.New().Evaluate(t.Context(), bound.Plan, params)
	require.NoError(t, err, query)
	planned, err := opt.Optimize(t.Context(), bound.Plan, settings)
	require.NoError(t, err, query)
	got, err := engine.Run(t.Context(), planned.Plan, engine.Options{Params: params})
	require.NoError(t, err, query)
	require.NoError(t, want.Check(got.Values()), "%s %v\n%s", query, params, explain.Describe(planned.Plan, nil).Shape())
	return planned.Plan
}

type conjuncts struct{ *rand.Rand }

func (r conjuncts) of(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r conjuncts) draw(depth int) string {
	column, value := r.of("k", "k", "x", "y"), func() string { return r.of("0", "1", "2", "3", "4", "5", "NULL", "$1", "$2", "5000000000") }
	switch r.IntN(9) {
	case 0:
		return fmt.Sprintf("%s IN (%s, %s, %s)", column, value(), value(), value())
	case 1:
		return r.of(column, "s") + r.of(" IS NULL", " IS NULL", " IS NOT NULL")
	case 2:
		return "s " + r.of("=", "<", ">=", "LIKE") + r.of(" 'a'", " 'a%'", " 'ab_'", " 'b'")
	case 3:
		column = r.of("k / 2", "k + 1", "3 - k", "k * 2")
	case 4, 5:
		if depth > 0 {
			return fmt.Sprintf("(%s AND %s OR %s)", r.draw(depth-1), r.draw(depth-1), r.draw(depth-1))
		}
	}
	op := r.of(" = ", " = ", " = ", " < ", " <= ", " > ", " >= ", " <> ")
	return r.of(column+op+value(), column+op+value(), value()+op+column)
}

func TestRandomConjunctsKeepTheirRows(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	// Without a filtering scan, most plans read an index or partitions.
	opt, err := optimizer.New(optimizer.Pack{Host: &physical.Host{Operators: []*operators.Def{
		physical.ScanDef, physical.IndexScanDef, physical.PartitionScanDef, physical.FilterDef, physical.SortDef, physical.LimitDef,
		physical.ProjectDef, physical.StreamAggregateDef,
	}}})
	require.NoError(t, err)
	r, used := conjuncts{rand.New(rand.NewPCG(1, 2))}, map[string]int{}
	params := []types.Value{types.NewInt(1), types.NewInt(2), types.NewInt(3), types.Null}
	for seed := range uint64(1500) {
		shape := r.of("* FROM %s", "* FROM %s ORDER BY k, x DESC", "* FROM %s ORDER BY x DESC", "* FROM %s ORDER BY s NULLS FIRST, y DESC NULLS LAST",
			"k, x FROM %s ORDER BY k DESC, x LIMIT 3 OFFSET 1", "k / 2 FROM %s ORDER BY 1 LIMIT 9", "k, x / 2, count(*) FROM %s GROUP BY 1, 2")
		query := "SELECT " + fmt.Sprintf(shape, fmt.Sprintf("%s WHERE coalesce($1::int, $2::int, 0) >= 0 AND %s AND %s",
			r.of("ranged", "ranged", "hashed"), r.draw(2), r.of("true", r.draw(1), "x = "+r.of("1", "$1"))))
		plan := checkWithParameters(t, db, opt, query, optimizer.Settings{RandomPlan: seed}, params[r.IntN(4)], params[r.IntN(4)])
		for _, mark := range []string{"ranges:", "reverse", "limit:", "PartitionScan", "pruned by"} {
			if strings.Contains(explain.Describe(plan, nil).Shape(), mark) {
				used[mark]++
			}
		}
	}
	assert.Len(t, used, 5, used)
}

func TestParametersPrunePartitionsInEachRun(t *testing.T) {
	plan := checkWithParameters(t, openMetrics(t), mustOptimizer(t), "SELECT load FROM monthly WHERE ts >= 250 AND ts < $1", optimizer.Settings{}, types.NewInt(260))
	scan := plan.Root.Inputs[0].Op.(*physical.PartitionScan)
	for end, wanted := range map[types.Value][]int{types.NewInt(500): {1}, types.NewInt(501): {1, 2}, types.NewInt(9): nil, types.Null: nil} {
		request, err := scan.Request(plan.Query, func(s *operators.Scalar) (types.Value, error) {
			if constant, ok := s.AsConst(); ok {
				return constant, nil
			}
			return end, nil
		})
		require.NoError(t, err)
		assert.Equal(t, wanted, request.Partitions, end)
	}
}

func mustOptimizer(t *testing.T) *optimizer.Optimizer {
	opt, err := optimizer.New()
	require.NoError(t, err)
	return opt
}

func TestMalformedLayoutIsAnError(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	b, _ := db.Catalog().Table("b")
	for message, table := range map[string]catalog.Table{
		`index "i" needs one or more ordinals below 4`: memsource.NewRanged("t", b.(engine.Table), nil, ascending("i", true, 4)),
		"either Bounds on one column":                  memsource.NewRanged("t", b.(engine.Table), &catalog.Partitioning{Columns: []int{0}, Count: 2}),
		"do not ascend at 1": memsource.NewRanged("t", b.(engine.Table),
			&catalog.Partitioning{Columns: []int{0}, Bounds: []types.Value{types.NewInt(2), types.NewInt(1)}}),
	} {
		require.ErrorContains(t, db.Attach(t.Context(), table), message)
	}
}
