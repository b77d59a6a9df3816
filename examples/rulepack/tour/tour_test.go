package tour_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/examples/rulepack/tour"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/workbench/rulecheck"
)

func TestRules(t *testing.T) { rulecheck.Test(t, tour.Pack()) }

func TestExtensions(t *testing.T) {
	db, err := riffle.Open(riffle.WithPack(tour.Pack()))
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `
		CREATE TABLE big AS SELECT i AS k, i % 3 AS x FROM generate_series(1, 1000) AS n(i);
		CREATE TABLE medium AS SELECT i AS k FROM generate_series(1, 100) AS n(i);
		CREATE TABLE small AS SELECT i AS k FROM generate_series(1, 4) AS n(i)`))
	for _, test := range []struct{ what, script, want string }{
		{"a function and an aggregate", "SELECT ones(7), multiply(k) FROM small", `\[\[3 24\]\]`},
		{"a cost model, and a property with its enforcer", "SET cost_model = nohash; EXPLAIN SELECT DISTINCT x FROM big", `SkipRepeats.*Cluster`},
		{"their execution", "SET cost_model = nohash; SELECT DISTINCT x FROM big ORDER BY x", `\[\[0\] \[1\] \[2\]\]`},
		{"an estimator", "SET estimator = gloomy; EXPLAIN SELECT * FROM big WHERE k < 5", `^\[\[Output  \(rows=1000 `},
		{"a replaced rule", "EXPLAIN SELECT * FROM big ORDER BY x LIMIT 101", `Limit.*Sort`},
		{"its replacement", "EXPLAIN SELECT * FROM big ORDER BY x LIMIT 10", `TopN`},
		{"a pass", "EXPLAIN SELECT * FROM small LEFT JOIN big USING (k)", `build: right`},
		{"an enumerator", `SET disabled_rules = 'CommuteJoin, AssociateInnerJoins';
			EXPLAIN SELECT * FROM big, medium, small WHERE big.x = small.k AND big.k = medium.k`, `Scan (small|big).*Scan (small|big).*Scan medium`},
	} {
		var last *riffle.Result
		for result, err := range db.Session().Run(t.Context(), test.script) {
			require.NoError(t, err, test.what)
			last = result
		}
		assert.Regexp(t, test.want, fmt.Sprint(last.Values()), test.what)
	}
	position := func(name string) int {
		return slices.IndexFunc(db.Optimizer().Rules(), func(rule *memo.Rule) bool { return rule.Name == name })
	}
	assert.Equal(t, -1, position("ImplementTopN"))
	assert.Less(t, position("ImplementSkipRepeats"), position("ImplementHashAggregate"))
}
