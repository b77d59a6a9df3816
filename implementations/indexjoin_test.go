package implementations_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
	"github.com/riffle/riffle/workbench/fixture"
	"github.com/riffle/riffle/workbench/fixture/memsource"
)

// counted is a table that counts the rows which its indexes give.
type counted struct {
	*memsource.Ranged
	rows *atomic.Int64
}

func (c counted) ReadRanges(ctx context.Context, request *catalog.RangeRequest, emit func(*vector.Batch) error) error {
	return c.Ranged.ReadRanges(ctx, request, func(batch *vector.Batch) error {
		c.rows.Add(int64(batch.Len()))
		return emit(batch)
	})
}

// openShop has 3,000 orders of 600 users in 200 towns, each with indexes, and the users again as the connector crm.
func openShop(t *testing.T) (db *riffle.DB, read *atomic.Int64) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE t (id int PRIMARY KEY, name text);
		CREATE TABLE u (id int PRIMARY KEY, name text, town int);
		CREATE TABLE o (id int PRIMARY KEY, buyer int, created int, coupon int);
		INSERT INTO t SELECT i, 't' || i FROM generate_series(1, 200) g(i);
		INSERT INTO u SELECT i, 'u' || i, i % 200 + 1 FROM generate_series(1, 600) g(i);
		INSERT INTO o SELECT i, i * 31 % 600 + 1, i * 7919 % 3001, CASE WHEN i % 3 = 0 THEN i END FROM generate_series(1, 3000) g(i)`))
	stored := func(name string) engine.Table {
		table, _ := db.Catalog().Table(name)
		return table.(engine.Table)
	}
	read = new(atomic.Int64)
	byID := ascending("by_id", true, 0)
	require.NoError(t, db.Attach(t.Context(),
		counted{memsource.NewRanged("towns", stored("t"), nil, byID), read},
		counted{memsource.NewRanged("users", stored("u"), nil, byID, ascending("by_name", false, 1)), read},
		counted{memsource.NewRanged("orders", stored("o"), nil, byID,
			ascending("by_created", false, 2), ascending("by_buyer", false, 1, 2), ascending("by_coupon", false, 3)), read},
		memsource.New("crm", stored("u"), catalog.Access{Keys: [][]int{{0}}, Scan: catalog.SourceScan, Costs: catalog.SourceCosts{Key: 500, ScannedRow: 500}})))
	return db, read
}

// rowStore prices a scan as a system that decodes whole rows would.
func rowStore(t *testing.T) optimizer.Settings {
	profile, err := cost.NewProfile("", map[string]float64{"scan_row": 150, "index_entry": 100, "dense_build": 100, "dense_probe": 50})
	require.NoError(t, err)
	return optimizer.Settings{CostProfile: profile}
}

// TestRowStorePlans runs testdata/rowstore, where -rewrite updates the expected plans. Each plan also runs,
// and must give the reference evaluator's rows.
func TestRowStorePlans(t *testing.T) {
	db, read := openShop(t)
	datadriven.RunTest(t, "testdata/rowstore", func(t *testing.T, d *datadriven.TestData) string {
		settings := rowStore(t)
		settings.DisabledRules = []string{"runtimefilter"}
		read.Store(0)
		plan := checkWithParameters(t, db, db.Optimizer(), d.Input, settings)
		return withoutDetails(plan) + fmt.Sprintln("index entries read:", read.Load())
	})
}

func TestExportedStatisticsKeepIndexes(t *testing.T) {
	const query = "SELECT o.id, u.name FROM orders o JOIN users u ON u.id = o.buyer WHERE u.name <> 'x' ORDER BY o.created DESC LIMIT 10"
	db, _ := openShop(t)
	file, err := statistics.Describe(db.Catalog(), "orders", "users")
	require.NoError(t, err)
	var stored bytes.Buffer
	require.NoError(t, file.Write(&stored))
	file, err = statistics.Read(&stored)
	require.NoError(t, err)
	imported, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, imported.ImportStatistics(t.Context(), file))

	var shapes []string
	for _, tables := range []catalog.Catalog{db.Catalog(), file.Catalog(db.Catalog().Functions()), imported.Catalog()} {
		bound, err := sql.BindQuery(query, tables)
		require.NoError(t, err)
		planned, err := db.Optimizer().Optimize(t.Context(), bound.Plan, rowStore(t))
		require.NoError(t, err)
		shapes = append(shapes, withoutDetails(planned.Plan))
	}
	assert.Contains(t, shapes[0], "IndexJoin")
	assert.Equal(t, []string{shapes[0], shapes[0], shapes[0]}, shapes)
}

func TestRandomIndexJoinsKeepTheirRows(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	r, used := conjuncts{rand.New(rand.NewPCG(3, 4))}, map[string]int{}
	link := func() string {
		return r.of("r.k = a.k", "r.k = a.x", "r.k = a.x + 1", "r.k > a.x", "r.k <= a.y", "r.x < a.x", "r.x = a.y", "r.x >= a.k", "r.s = a.s",
			"r.k IN (a.x, a.y)", "(r.k = a.x OR r.k = 3)", "r.k BETWEEN a.x AND a.y", "r.k IS NOT DISTINCT FROM a.x", "a.y > 1", "r.y <> 2", "r.k = 2")
	}
	for seed := range uint64(600) {
		on := link() + " AND " + link() + r.of("", " AND "+link())
		first := " ORDER BY r.k" + r.of(", r.x DESC", " DESC, r.x") + r.of(" LIMIT 1", " LIMIT 2", " LIMIT 2 OFFSET 1")
		query := strings.NewReplacer("ON_", on, "FIRST_", first).Replace(r.of(
			"SELECT * FROM a JOIN ranged r ON ON_",
			"SELECT * FROM a LEFT JOIN ranged r ON ON_ ORDER BY a.k",
			"SELECT a.k FROM a LEFT JOIN ranged r ON ON_ ORDER BY a.k LIMIT 7",
			"SELECT * FROM a WHERE EXISTS (SELECT * FROM ranged r WHERE ON_)",
			"SELECT * FROM a WHERE NOT EXISTS (SELECT * FROM ranged r WHERE ON_) ORDER BY k",
			"SELECT k, a.y IN (SELECT y FROM ranged r WHERE ON_) FROM a",
			"SELECT k FROM a WHERE a.y NOT IN (SELECT y FROM ranged r WHERE ON_)",
			"SELECT a.k, t.* FROM a LEFT JOIN LATERAL (SELECT r.k, r.x FROM ranged r WHERE ON_ FIRST_) t ON t.x <> a.y",
			"SELECT a.k, t.* FROM a, LATERAL (SELECT r.k, r.x FROM ranged r WHERE ON_ FIRST_) t",
			"SELECT k, a.x IN (SELECT r.x FROM ranged r WHERE ON_ FIRST_) FROM a",
			"SELECT a.k FROM a LEFT JOIN remote r ON ON_ ORDER BY a.k LIMIT 20",
		))
		plan := checkWithParameters(t, db, db.Optimizer(), query, optimizer.Settings{RandomPlan: seed})
		shape := explain.Describe(plan, nil).Shape()
		for _, mark := range []string{"IndexJoin inner", "IndexJoin left", "IndexJoin semi", "IndexJoin anti", "IndexJoin mark", "limit:", "pruned by", "ordered:"} {
			if strings.Contains(shape, mark) {
				used[mark]++
			}
		}
	}
	assert.Len(t, used, 8, used)
}

func TestHostWithoutRangeLookups(t *testing.T) {
	db, _ := openShop(t)
	inner := []operators.JoinKind{operators.Inner}
	opt, err := optimizer.New(optimizer.Pack{Host: &physical.Host{
		Operators:   []*operators.Def{physical.ScanDef, physical.FilterDef, physical.IndexJoinDef},
		JoinMethods: map[*operators.Def]physical.JoinMethod{physical.IndexJoinDef: {Kinds: inner, EqualitiesOnly: true}},
	}})
	require.NoError(t, err)
	plan := checkWithParameters(t, db, opt, "SELECT o.id FROM u JOIN orders o ON o.buyer = u.id AND o.created > u.town WHERE u.id < 5", optimizer.Settings{})
	assert.Contains(t, withoutDetails(plan), "ranges: (id)")

	bound, err := sql.BindQuery("SELECT o.id FROM u JOIN orders o ON o.created > u.town", db.Catalog())
	require.NoError(t, err)
	_, err = opt.Optimize(t.Context(), bound.Plan, optimizer.Settings{})
	var refusal *types.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, types.FeatureNotSupported, refusal.State)
}
