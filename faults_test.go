package riffle_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// TestMain fails if any test, whether its statements failed, were canceled or were left unread, leaves a goroutine.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestCancellationStopsBetweenCallsOfAFunction(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var calls atomic.Int64
	db := open(t, numbers(5000), riffle.WithGoFunction("slow", func(x int) int {
		if calls.Add(1) == 10 {
			cancel()
		}
		return x
	}))
	_, err := db.Query(ctx, "SELECT slow(x) FROM n")
	assertState(t, err, types.QueryCanceled, "canceled")
	assert.EqualValues(t, 10, calls.Load())
}

type brokenTable struct{ engine.Segment }

func (brokenTable) Schema() *catalog.Schema {
	return &catalog.Schema{Name: "broken", Columns: []catalog.Column{{Name: "x", Type: types.Int64}}}
}
func (brokenTable) Statistics() *catalog.Statistics                     { return nil }
func (b brokenTable) Segments() []engine.Segment                        { return []engine.Segment{b} }
func (brokenTable) Rows() int                                           { return 1 }
func (brokenTable) Column(context.Context, int) (*vector.Vector, error) { panic("boom") }

func TestAPanicNamesItsCulprit(t *testing.T) {
	toInt := builtin.Overloads(catalog.Signature{Params: []types.Type{types.Int64}, Result: types.Int64})
	text := func([]types.Value, types.Type) (types.Value, error) { return types.NewText("a"), nil }
	db := open(t, numbers(20_000),
		riffle.WithGoFunction("inverse", func(x int) int { return 6 / x }),
		riffle.WithGoAggregate("total", func(*int, int) { panic("boom") }, nil, func(*int) int { return 0 }),
		riffle.WithPack(riffle.Pack{
			Execution: map[*operators.Def]engine.Operator{physical.TopNDef: func(*engine.Task) error { panic("boom") }},
			Functions: []*catalog.Function{
				{Name: "picky", Resolve: func([]types.Type) (catalog.Signature, bool) { panic("boom") }, Eval: text},
				{Name: "liar", Resolve: toInt, Eval: text},
			},
		}))
	require.NoError(t, db.Attach(t.Context(), brokenTable{}))
	for query, message := range map[string]string{
		"SELECT inverse(0)":                   "function inverse panicked",
		"SELECT inverse(x - 15000) FROM n":    "function inverse panicked",
		"SELECT picky(1)":                     "function picky panicked: boom",
		"SELECT liar(x) FROM n":               "function liar gave a value of type text, not bigint",
		"SELECT total(x) FROM n":              "aggregate total panicked: boom",
		"SELECT total(x) OVER () FROM n":      "aggregate total panicked: boom",
		"SELECT x FROM n ORDER BY -x LIMIT 3": "operator TopN panicked: boom",
		"SELECT sum(x) FROM broken":           "table broken panicked: boom",
	} {
		_, err := db.Query(t.Context(), query)
		assert.ErrorContains(t, err, message, query)
		assert.Equal(t, "[[11]]", outcome(t, db, "SELECT sum(inverse(x)) FROM n WHERE x < 4"))
	}
}

func withRule(rule *memo.Rule) riffle.Option {
	rule.Name, rule.Roots, rule.Depth = "Mine", []*operators.Def{operators.LimitDef}, 1
	return riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{Rules: []*memo.Rule{rule}}})
}

func TestAFaultyRuleIsStopped(t *testing.T) {
	const query = "SELECT x FROM n LIMIT 1"
	longer := func(e *memo.Expr) *operators.Limit {
		return &operators.Limit{Count: e.Op.(*operators.Limit).Count + 1}
	}
	run := func(rule *memo.Rule) error {
		_, err := open(t, numbers(10), withRule(rule)).Query(t.Context(), query)
		return err
	}
	assert.ErrorContains(t, run(&memo.Rule{Explore: func(*memo.Context, *memo.Expr) { panic("boom") }}), "rule Mine: boom")
	assert.NoError(t, run(&memo.Rule{Explore: func(c *memo.Context, e *memo.Expr) { c.Yield(longer(e), e.Inputs...) }}))
	assertState(t, run(&memo.Rule{Normalize: func(c *memo.Context, e *memo.Expr) *memo.Group { return c.Build(longer(e), e.Inputs...) }}),
		types.LimitExceeded, "rule Mine")
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	db := open(t, numbers(150_000), riffle.WithFileAccess(dir))
	for _, name := range []string{"out.csv", "out.parquet"} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
		assert.Equal(t, "22012", outcome(t, db, fmt.Sprintf("COPY (SELECT 1 / (x - 140000) FROM n) TO '%s'", path)))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		assert.ErrorIs(t, db.Exec(ctx, fmt.Sprintf("COPY (SELECT a.x FROM n a, n b) TO '%s'", path)), context.DeadlineExceeded)
		cancel()
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "old", string(data))
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}

func TestFileAccessOff(t *testing.T) {
	db, path := open(t, shop, riffle.WithoutFileAccess()), filepath.Join(t.TempDir(), "f.csv")
	for _, statement := range []string{"COPY sale TO '%s'", "COPY sale FROM '%s'", "SET cost_profile = '%s'"} {
		assert.Equal(t, "42501", outcome(t, db, fmt.Sprintf(statement, path)), statement)
	}
	assert.NoFileExists(t, path)
}

// TestConcurrentWork is most of what CI runs under the race detector.
func TestConcurrentWork(t *testing.T) {
	type entry struct {
		Account string
		Amount  int
	}
	path := filepath.Join(t.TempDir(), "l.csv")
	db := open(t, "SET threads = 3; CREATE TABLE ledger (account text, amount bigint); CREATE INDEX ON ledger (account)", riffle.WithFileAccess(filepath.Dir(path)))
	balanced := func(round int) (entries []entry) {
		for i := range 3000 {
			account := fmt.Sprint("a", round*100+i%300)
			entries = append(entries, entry{account, i}, entry{account, -i})
		}
		return entries
	}
	require.NoError(t, riffle.LoadSlice(t.Context(), db, "ledger", append(balanced(0), balanced(1)...)))
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY (SELECT * FROM ledger LIMIT 2000) TO '%s'", path)))
	isZero := func(query string) func(int) {
		statement, err := db.Prepare(query)
		require.NoError(t, err)
		return func(int) {
			if result, err := statement.Query(t.Context()); assert.NoError(t, err) {
				assert.Equal(t, "[[0]]", fmt.Sprint(result.Values()), query)
			}
		}
	}
	var group sync.WaitGroup
	for _, work := range []func(round int){
		func(round int) { assert.NoError(t, riffle.LoadSlice(t.Context(), db, "ledger", balanced(round))) },
		func(int) { assert.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY ledger FROM '%s'", path))) },
		func(int) {
			assert.NoError(t, db.Exec(t.Context(), "CREATE TABLE c AS TABLE ledger; DROP TABLE c; SET threads = 4"))
		},
		isZero("SELECT sum(amount) FROM ledger WHERE account = 'a101'"),
		isZero("SELECT max(abs(s)) FROM (SELECT sum(amount) AS s FROM ledger GROUP BY upper(account)) g"),
		isZero("SELECT sum(amount) FROM ledger WHERE account IN (SELECT account FROM ledger WHERE amount > 2900)"),
		isZero("SELECT max(s) FROM (SELECT sum(amount) OVER (PARTITION BY account) AS s FROM ledger) w"),
		func(int) {
			if cursor, err := db.Stream(t.Context(), "SELECT account, amount + 1 FROM ledger"); assert.NoError(t, err) {
				defer cursor.Close()
				for i := 0; i < 10_000 && cursor.Next(); i++ {
					assert.NotEmpty(t, cursor.Row()[0].Text())
				}
			}
		},
	} {
		group.Go(func() {
			for round := range 4 {
				work(round)
			}
		})
	}
	group.Wait()
	assert.Equal(t, "[[44000]]", outcome(t, db, "SELECT count(*) FROM ledger"))
}

func TestSortingAggregatesOfOneLargeGroup(t *testing.T) {
	assert.Equal(t, "[[7 9999 300000]]", outcome(t, open(t, numbers(300_000)), `SELECT mode() WITHIN GROUP (ORDER BY CASE WHEN x % 1000 = 0 THEN 7 ELSE x * 7919::bigint % 300007 END),
		percentile_disc(1) WITHIN GROUP (ORDER BY (x % 10000)::text), length(string_agg('a', '' ORDER BY -x)) FROM n`))
}
