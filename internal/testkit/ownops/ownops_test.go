package ownops

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/gen"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func open(t *testing.T, packs ...riffle.Pack) *riffle.DB {
	var options []riffle.Option
	for _, pack := range packs {
		options = append(options, riffle.WithPack(pack))
	}
	db, err := riffle.Open(options...)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, db.Exec(t.Context(), `SET threads = 2;
		CREATE TABLE big AS SELECT i AS k, nullif(i % 1000, 0) AS x, 'row ' || i AS unread FROM generate_series(1, 200000) g(i);
		CREATE TABLE small AS SELECT i / 2 AS j FROM generate_series(1, 20) g(i)`))
	return db
}

func rows(t *testing.T, db *riffle.DB, query string) string {
	result, err := db.Query(t.Context(), query)
	require.NoError(t, err, query)
	return fmt.Sprint(result.Values())
}

// scanned returns the columns and the number of rows that the scan of big gives.
func scanned(t *testing.T, plan *riffle.Plan) (columns int, rows int64) {
	result, err := plan.Analyze(t.Context())
	require.NoError(t, err)
	for node, given := range result.ActualRows {
		if scan, ok := node.Op.(*physical.Scan); ok && scan.Table.Table.Schema().Name == "big" {
			return node.Cols.Len(), given
		}
	}
	return 0, 0
}

func TestGeneratedCodeIsUpToDate(t *testing.T) {
	stale, err := gen.Stale(".")
	require.NoError(t, err)
	assert.Empty(t, stale)
}

func TestPassesGoThroughAnAddedOperator(t *testing.T) {
	db, plain := open(t, Pack()), open(t)
	const query = "SELECT count(*), sum(k) FROM (SELECT * FROM big LIMIT 777777) b JOIN small ON x = j"
	plan, err := db.Plan(t.Context(), query)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)TableJoin.*Holding.*Scan big`, plan.Explain())
	assert.Equal(t, rows(t, plain, query), rows(t, db, query))

	columns, given := scanned(t, plan)
	assert.Equal(t, 2, columns, "pruning")
	assert.Less(t, given, int64(4000), "the pack's runtime filter, through the pack's operator")

	text, err := sql.PostgreSQL.FormatPlan(plan.Search.Plan)
	require.NoError(t, err)
	assert.Equal(t, rows(t, plain, query), rows(t, plain, text), "plan-to-SQL")

	const correlated = "SELECT sum((SELECT count(*) FROM (SELECT * FROM big WHERE x < j LIMIT 777777) b)) FROM small"
	assert.Equal(t, rows(t, plain, correlated), rows(t, db, correlated), "unnesting")
}

func TestThePipelineAboveCollectedRowsIsParallel(t *testing.T) {
	// The first call waits for another, which only a second worker can make.
	var first sync.Once
	second, met := make(chan struct{}), false
	meet := &catalog.Function{
		Name: "meet", Volatile: true,
		Resolve: func(args []types.Type) (catalog.Signature, bool) {
			return catalog.Signature{Params: args, Result: args[0]}, true
		},
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			waits := false
			first.Do(func() { waits = true })
			if waits {
				select {
				case <-second:
					met = true
				case <-time.After(10 * time.Second):
				}
				return args[0], nil
			}
			select {
			case second <- struct{}{}:
			default:
			}
			return args[0], nil
		},
	}
	db := open(t, Pack(), riffle.Pack{Functions: []*catalog.Function{meet}})
	assert.Equal(t, "[[200000]]", rows(t, db, "SELECT max(meet(k)) FROM (SELECT * FROM big LIMIT 777777) b"))
	assert.True(t, met)
}
