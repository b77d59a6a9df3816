package estimators_test

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/estimators"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

var act = flag.String("act", "", "act as an estimator process that behaves in this way")

func TestMain(m *testing.M) {
	flag.Parse()
	if *act == "" {
		os.Exit(m.Run())
	}
	for lines := bufio.NewReader(os.Stdin); ; {
		line, err := lines.ReadBytes('\n')
		var request struct{ Subplans []estimators.Question }
		if err != nil || json.Unmarshal(line, &request) != nil {
			return
		}
		rows := make([]*float64, len(request.Subplans))
		for i, s := range request.Subplans {
			if len(s.Joins) > 0 {
				rows[i] = new(777.0)
			}
		}
		switch *act {
		case "die":
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(3)
		case "chatter":
			fmt.Println("loading the model")
		case "complain":
			fmt.Println(`{"error": "no such table"}`)
		case "short":
			fmt.Println(`{"rows": []}`)
		case "answer":
			_ = json.NewEncoder(os.Stdout).Encode(map[string][]*float64{"rows": rows})
		}
	}
}

func acting(way string) string { return fmt.Sprintf("%q -act %s", os.Args[0], way) }

func open(t *testing.T, options ...riffle.Option) *riffle.DB {
	db, err := riffle.Open(options...)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE d (x int); INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
		CREATE TABLE t AS SELECT a.x * b.x AS k, a.x, b.x AS y, 'n' || a.x AS s FROM d a, d b`))
	return db
}

func plan(ctx context.Context, t *testing.T, db *riffle.DB, settings optimizer.Settings, query string) (*optimizer.Result, error) {
	bound, err := sql.BindQuery(query, db.Catalog())
	require.NoError(t, err)
	return db.Optimizer().Optimize(ctx, bound.Plan, settings)
}

const join = "SELECT * FROM t a, t b, d WHERE a.k = b.k AND b.y = d.x AND a.x > 6"

func TestTrueRowsAreExact(t *testing.T) {
	db := open(t)
	require.NoError(t, db.Exec(t.Context(), "SET estimator = 'true:5min'"))
	for _, query := range []string{
		join,
		"SELECT a.y, sum(b.x) FROM t a JOIN t b ON a.k = b.k + 1 GROUP BY a.y HAVING sum(b.x) > 60",
		"SELECT * FROM t a WHERE NOT EXISTS (SELECT * FROM t b WHERE b.k = a.k AND b.x < a.x)",
		"SELECT * FROM t a FULL JOIN d ON a.k = d.x + 40 WHERE coalesce(a.x, 0) < 7",
		`WITH u AS MATERIALIZED (SELECT k, count(*) AS n FROM t GROUP BY k), v AS MATERIALIZED (SELECT a.k FROM u a, u b WHERE a.n = b.k)
			SELECT * FROM v a, v b, u WHERE a.k = b.k + 1 AND u.k = a.k`,
	} {
		result, err := db.Query(t.Context(), query)
		require.NoError(t, err, query)
		assert.EqualValues(t, result.Len(), result.Plan.Root.Rows, query)
	}
}

func TestTrueLeavesWhatFailsToTheDefault(t *testing.T) {
	db := open(t)
	require.NoError(t, db.Set("estimator", "true:5min"))
	planned, err := plan(t.Context(), t, db, db.OptimizerSettings(), "SELECT * FROM t WHERE 10 / x > 2")
	require.NoError(t, err)
	assert.Equal(t, 1, planned.Estimator.Fallbacks)
	assert.ErrorContains(t, db.Set("estimator", "true:soon"), "time limit")
}

type counterFunc func(q *operators.Query, batch []*cardinality.Subplan)

func (f counterFunc) Count(_ context.Context, q *operators.Query, batch []*cardinality.Subplan) error {
	f(q, batch)
	return nil
}

func asking(f counterFunc) optimizer.Settings {
	return optimizer.Settings{Estimator: cardinality.Counted{Counter: f}}
}

func TestAnswersSteerTheEnumeratorInFewBatches(t *testing.T) {
	db := open(t)
	const chain = `SELECT a.s FROM t a, t b, t c, t e, t f, t g, t h, t i
		WHERE a.x = b.y AND b.x = c.y AND c.x = e.y AND e.x = f.y AND f.x = g.y AND g.x = h.y AND h.x = i.y`
	for _, cheap := range []string{"abcefgh", "bcefghi"} {
		asked := map[string]int{}
		planned, err := plan(t.Context(), t, db, asking(func(q *operators.Query, batch []*cardinality.Subplan) {
			for _, s := range batch {
				question, rows := estimators.Describe(q, s), 5.0
				for _, table := range question.Tables {
					if !strings.Contains(cheap, table.Alias) {
						rows = 1e7
					}
				}
				asked[question.SQL]++
				s.Answer(rows)
			}
		}), chain)
		require.NoError(t, err)
		// Only the last join is large.
		text := explain.Describe(planned.Plan, nil).Text()
		assert.Equal(t, 6, strings.Count(text, "(rows=5 "), text)
		assert.Equal(t, 8*7/2, planned.Estimator.Asked)
		assert.Len(t, asked, planned.Estimator.Asked)
		assert.LessOrEqual(t, planned.Estimator.Batches, 3)
	}
}

func TestQuestionHasSQLAndParts(t *testing.T) {
	db := open(t)
	var last estimators.Question
	ask := func(query string) {
		last = estimators.Question{}
		_, err := plan(t.Context(), t, db, asking(func(q *operators.Query, batch []*cardinality.Subplan) {
			for _, s := range batch {
				if question := estimators.Describe(q, s); len(question.SQL) > len(last.SQL) {
					last = question
				}
			}
		}), query)
		require.NoError(t, err)
	}
	ask("SELECT * FROM t a, d WHERE a.y = d.x AND a.k >= 6 AND a.s NOT LIKE '%3'")
	assert.True(t, last.Simple)
	assert.ElementsMatch(t, []estimators.Table{{Name: "t", Alias: "a"}, {Name: "d", Alias: "d"}}, last.Tables)
	require.Len(t, last.Joins, 1)
	assert.ElementsMatch(t, []estimators.Column{{Table: "a", Column: "y"}, {Table: "d", Column: "x"}}, []estimators.Column{last.Joins[0].Left, last.Joins[0].Right})
	filters, err := json.Marshal(last.Filters)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"text": "a.k >= 6", "table": "a", "column": "k", "op": ">=", "type": "integer", "values": ["6"]},
		{"text": "a.s NOT LIKE '%3'", "table": "a", "column": "s", "op": "not like", "type": "text", "values": ["%3"]}]`, string(filters))
	counted, err := db.Query(t.Context(), last.SQL)
	require.NoError(t, err)
	for row := range counted.Rows() {
		assert.EqualValues(t, 63, row[0].Int())
	}
	assert.InEpsilon(t, 63, last.Guess, 0.1)

	ask("SELECT * FROM t a LEFT JOIN d ON a.k = d.x")
	assert.False(t, last.Simple)
	assert.Equal(t, "left", last.Joins[0].Type)
}

func TestProcess(t *testing.T) {
	db := open(t, riffle.WithEstimatorPrograms())
	run := func(ctx context.Context) (*optimizer.Result, error) {
		return plan(ctx, t, db, db.OptimizerSettings(), join)
	}
	byDefault, err := run(t.Context())
	require.NoError(t, err)

	require.NoError(t, db.Set("estimator", "process:timeout=5min "+acting("answer")))
	planned, err := run(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 777, planned.Plan.Root.Rows)
	assert.Equal(t, 1, planned.Estimator.Fallbacks, "the filter")
	assert.Positive(t, planned.Estimator.Time)

	require.NoError(t, db.Set("estimator", "process:timeout=50ms "+acting("mute")))
	planned, err = run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, planned.Estimator.Asked, planned.Estimator.Fallbacks)
	assert.Equal(t, byDefault.Plan.Root.Rows, planned.Plan.Root.Rows)

	require.NoError(t, db.Set("estimator", "process:timeout=5min "+acting("mute")))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = run(ctx)
	assert.ErrorContains(t, err, "canceled")

	for way, message := range map[string]string{
		"die": "has died (exit status 3): out of cheese", "chatter": `it printed "loading the model"`,
		"complain": "reported an error: no such table", "short": "entries",
	} {
		// Setting it again restarts it.
		for range 2 {
			require.NoError(t, db.Set("estimator", "process:timeout=5min "+acting(way)))
			_, err = run(t.Context())
			assert.ErrorContains(t, err, message)
		}
		_, err = run(t.Context())
		assert.ErrorContains(t, err, "the estimator process")
	}
	assert.ErrorContains(t, db.Set("estimator", "process:"+t.TempDir()+"/absent"), "cannot start")
	assert.ErrorContains(t, db.Set("estimator", "process"), "needs a command")
}

func TestProcessNeedsPermission(t *testing.T) {
	for _, options := range [][]riffle.Option{nil, {riffle.WithEstimatorPrograms(), riffle.WithoutFileAccess()}} {
		assert.ErrorContains(t, open(t, options...).Set("estimator", "process:"+acting("answer")), "not permitted")
	}
}
