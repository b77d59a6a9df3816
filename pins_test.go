package riffle_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/testkit/identity"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/workbench/sqlgen"
)

const (
	pinTables = `CREATE TABLE a AS SELECT i AS k, i % 7 AS x FROM generate_series(1, 1000) g(i);
		CREATE TABLE b AS SELECT i * 37 % 1000 AS k, i % 5 AS y FROM generate_series(1, 3000) g(i)`
	pinQuery = "SELECT x, count(*) FROM a JOIN b USING (k) WHERE y < 3 GROUP BY x ORDER BY x"
)

type candidate struct {
	Pin  string
	Plan *explain.Node
}

func candidates(t *testing.T, db *riffle.DB, n int, query string) (list []candidate) {
	for line := range strings.Lines(explainText(t, db, fmt.Sprintf("CANDIDATES %d, FORMAT JSON", n), query)) {
		var c candidate
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		list = append(list, c)
	}
	return list
}

func pinned(pin, query string) string { return "/*+ Pin(" + pin + ") */ " + query }

func TestPinsOnTPCH(t *testing.T) {
	db, queries := withTPCH(t, 0.03)
	identity.CheckPins(t, db.Catalog(), queries)
}

func TestPinsOnGeneratedQueries(t *testing.T) {
	for seed := range uint64(6) {
		generator := sqlgen.New(seed, sqlgen.Small)
		db, queries := open(t, generator.Next().Setup()), map[string]string{}
		for range 20 {
			text := generator.Next().Query()
			queries[text] = text
		}
		identity.CheckPins(t, db.Catalog(), queries)
	}
}

func TestEachCandidateRunsByItsPin(t *testing.T) {
	db := open(t, pinTables)
	list := candidates(t, db, 3, pinQuery)
	require.Len(t, list, 3)
	// Another process, with other rows in another order, and the true estimator.
	other := open(t, pinTables+"; INSERT INTO a VALUES (0, 0); SET estimator = 'true'")
	for i, c := range list {
		assert.NotRegexp(t, `[\s()]`, c.Pin)
		assert.True(t, i == 0 || c.Plan.Cost > list[i-1].Plan.Cost)
		assert.Equal(t, c.Plan, candidates(t, db, 1, pinned(c.Pin, pinQuery))[0].Plan)
		assert.Equal(t, outcome(t, db, pinQuery), outcome(t, db, pinned(c.Pin, pinQuery)))
	}
	assert.Equal(t, outcome(t, other, pinQuery), outcome(t, other, pinned(list[0].Pin, pinQuery)))
}

func TestAPinThatDoesNotFitIsAnError(t *testing.T) {
	db := open(t, pinTables)
	pin := candidates(t, db, 1, pinQuery)[0].Pin
	for _, statement := range []string{
		pinned(pin, strings.Replace(pinQuery, "< 3", "< 4", 1)), pinned(pin[:len(pin)-2], pinQuery), pinned(pin+"A", pinQuery),
		pinned("v9"+pin[2:], pinQuery), pinned("", pinQuery), "/*+ Nonsense Pin(x */" + pinQuery,
	} {
		_, err := db.Query(t.Context(), statement)
		require.ErrorContains(t, err, "the pin does not fit", statement)
	}
	require.NoError(t, db.Exec(t.Context(), "ALTER TABLE a ADD PRIMARY KEY (k)"))
	assert.Equal(t, "22023", outcome(t, db, pinned(pin, pinQuery)))
}

func TestUseRunsALosingRule(t *testing.T) {
	db := open(t, pinTables)
	assert.NotContains(t, planOf(t, db, pinQuery).Explain(), "PartialAggregate")
	for hint, want := range map[string]string{
		"Use(ImplementPartialAggregate)": "PartialAggregate", "Use(implementfilter)": "Filter", "Use(FoldConstants)": "no plan that the rule had a part in",
		"Use(Nothing)": "no such rule", "Use(a b)": "one rule",
	} {
		query := "/*+ " + hint + " */ " + pinQuery
		assert.Contains(t, planOf(t, db, query).Explain(), want)
		assert.Equal(t, outcome(t, db, pinQuery), outcome(t, db, query))
	}
}

func TestAMethodThatIsOffIsUsedOnlyWhereNoOtherWillDo(t *testing.T) {
	for off, want := range map[string]string{
		"hashjoin": "MergeJoin", "hashjoin, mergejoin": "NestedLoopJoin", "hashagg": "StreamAggregate", "hashjoin, mergejoin, nestloop": "Join",
	} {
		db := open(t, pinTables)
		rows := outcome(t, db, pinQuery)
		require.NoError(t, db.Set("disabled_rules", off))
		assert.Contains(t, planOf(t, db, pinQuery).Explain(), want, off)
		assert.Equal(t, rows, outcome(t, db, pinQuery), off)
	}
	db := open(t, pinTables+"; SET disabled_rules = 'nestloop, hashjoin, hashagg'")
	text := planOf(t, db, "SELECT count(*) FROM a JOIN b USING (k) JOIN a c ON c.k + b.y > 9").Explain()
	assert.Regexp(t, `(?s)HashAggregate.*NestedLoopJoin`, text)
	assert.NotContains(t, text, "HashJoin")
}

func TestAProgramChoosesAndLearns(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	runs := filepath.Join(t.TempDir(), "runs.jsonl")
	db := open(t, pinTables, riffle.WithOwnEstimatorPrograms())
	want := outcome(t, db, pinQuery)
	bao := "process:candidates=6 python3 estimators/example/bao.py " + runs
	assert.Equal(t, "42501", outcome(t, db, "SET cost_model = '"+bao+"'"))
	for _, model := range []string{bao, bao + " --frozen"} {
		require.NoError(t, db.Set("cost_model", model))
		for range 10 {
			assert.Equal(t, want, outcome(t, db, pinQuery))
		}
	}
	learnt, err := os.ReadFile(runs)
	require.NoError(t, err)
	assert.Equal(t, 10, strings.Count(string(learnt), "\n"))

	answering := func(reply string) string {
		return `process:python3 -uc "import sys; [print(str(` + reply + `).replace(chr(39), chr(34))) for line in sys.stdin]"`
	}
	third := candidates(t, db, 3, pinQuery)[2]
	require.NoError(t, db.Set("cost_model", answering("dict(choice=2)")))
	assert.Equal(t, third.Plan, candidates(t, db, 1, pinQuery)[0].Plan)
	require.NoError(t, db.Set("cost_model", answering("dict(choice=99)")))
	_, err = db.Query(t.Context(), pinQuery)
	require.ErrorContains(t, err, `not {"choice": N}`)
}
