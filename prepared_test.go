package riffle_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/types"
)

const people = `CREATE TABLE t AS SELECT i AS k, 'n' || i AS name, date '2020-01-01' + i AS day FROM generate_series(1, 1000) g(i);
	ALTER TABLE t ADD PRIMARY KEY (k)`

func TestParametersPlanAsLiteralsDo(t *testing.T) {
	db := open(t, people)
	assert.Equal(t, outcome(t, db, "EXPLAIN SELECT * FROM t WHERE k > 990::bigint AND day > '2020-02-01' ORDER BY name LIMIT 3 OFFSET 1"),
		outcome(t, db, "EXPLAIN SELECT * FROM t WHERE k > $1 AND day > $2 ORDER BY name LIMIT $3 OFFSET $4", 990, "2020-02-01", 3, 1))
	assert.Equal(t, "[[1] [2]]", outcome(t, db, "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r LIMIT $1", 2))
}

func TestAnyTakesASlice(t *testing.T) {
	db := open(t, people)
	for _, c := range []struct {
		predicate string
		list      any
		want      string
	}{
		{"k = ANY($1)", []int{3, 5, 5000}, "[[2]]"}, {"k <> ALL($1)", []int64{3, 5}, "[[998]]"}, {"k > ALL($1)", []float64{997.5, 3}, "[[3]]"},
		{"name = ANY($1)", []string{"n1", "it's"}, "[[1]]"}, {"day = ANY($1)", []string{"2020-01-02"}, "[[1]]"}, {"name LIKE ANY($1)", []string{"n99_", "n1"}, "[[11]]"},
		{"k = ANY($1)", []int{}, "[[0]]"}, {"k <> ALL($1)", []int{}, "[[1000]]"}, {"k <> ALL($1)", []any{1, nil}, "[[0]]"}, {"k <> ALL($1)", []int(nil), "[[0]]"},
		{"k = ANY($1)", "{1,2}", "[[2]]"}, {"k = ANY($1)", 1, "42804"}, {"k IN ($1)", []int{1}, "42804"}, {"k = ANY($1)", []string{"x"}, "22P02"},
	} {
		assert.Equal(t, c.want, outcome(t, db, "SELECT count(*) FROM t WHERE "+c.predicate, c.list), "%s %v", c.predicate, c.list)
	}
}

func TestPrepareDescribesItsStatement(t *testing.T) {
	db := open(t, people)
	s, err := db.Prepare("SELECT name AS who, k FROM t WHERE day > $1")
	require.NoError(t, err)
	assert.Equal(t, []string{"who", "k"}, s.Columns)
	assert.Equal(t, []types.Type{types.Text, types.Int32}, s.Types)
	assert.Equal(t, []types.Type{types.Date}, s.Params)
	for _, text := range []string{"SELECT title FROM t", "DELETE FROM u"} {
		_, err := db.Prepare(text)
		require.ErrorContains(t, err, "does not exist")
	}
	sum, err := db.Prepare("SELECT $1 + $2")
	require.NoError(t, err)
	result, err := sum.Query(t.Context(), 1, 2)
	require.NoError(t, err)
	assert.Equal(t, "[[3]]", fmt.Sprint(result.Values()))
}

func TestAStatementKeepsAPlanOnlyWhileItIsAsGood(t *testing.T) {
	db := open(t, people+"; CREATE VIEW v AS TABLE t")
	for text, keeps := range map[string]bool{
		"SELECT name FROM v WHERE k = $1": true, "SELECT k + $1 FROM t": true, "SELECT name FROM t WHERE k > $1": false, "TABLE t LIMIT $1": false,
	} {
		s, err := db.Prepare(text)
		require.NoError(t, err)
		first, err := s.Query(t.Context(), 1)
		require.NoError(t, err)
		second, err := s.Query(t.Context(), 2)
		require.NoError(t, err)
		assert.Equal(t, keeps, first.Plan == second.Plan, text)
		assert.Equal(t, outcome(t, db, text, 2), fmt.Sprint(second.Values()))
	}

	s, err := db.Prepare("SELECT name FROM v WHERE k = $1")
	require.NoError(t, err)
	for _, step := range [][2]string{
		{"SELECT 1", "[[n1]]"}, {"UPDATE t SET name = 'changed' WHERE k = 1", "[[changed]]"}, {"DELETE FROM t WHERE k = 1", "[]"},
		{"INSERT INTO t VALUES (1, 'back')", "[[back]]"}, {"CREATE OR REPLACE VIEW v AS SELECT k, upper(name) AS name, day FROM t", "[[BACK]]"},
		{"TRUNCATE t", "[]"},
	} {
		require.NoError(t, db.Exec(t.Context(), step[0]))
		result, err := s.Query(t.Context(), 1)
		require.NoError(t, err)
		assert.Equal(t, step[1], fmt.Sprint(result.Values()), step[0])
	}
}
