package optimizer_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators/explain"
)

// analyzedJoins returns the joins that EXPLAIN ANALYZE shows, those below first.
func analyzedJoins(t *testing.T, db *riffle.DB, query string) (joins []*explain.Node) {
	result, err := db.Query(t.Context(), "EXPLAIN (ANALYZE, FORMAT JSON) "+query)
	require.NoError(t, err)
	var explained struct{ Plan *explain.Node }
	require.NoError(t, json.Unmarshal([]byte(result.Values()[0][0].Text()), &explained))
	var visit func(node *explain.Node)
	visit = func(node *explain.Node) {
		for _, child := range node.Children {
			visit(child)
		}
		if node.JoinType != "" {
			joins = append(joins, node)
		}
	}
	visit(explained.Plan)
	require.Len(t, joins, 2, query)
	return joins
}

func TestCostDecidesWhetherAnInnerJoinRunsBeforeAnOuterJoin(t *testing.T) {
	db := open(t, `
		CREATE TABLE kept (k int, j int, g int); CREATE TABLE padded (j int, v int);
		CREATE TABLE few (k int); CREATE TABLE many (k int);
		INSERT INTO kept SELECT i * 7919 % 5000, i, i % 10 FROM generate_series(0, 4999) s(i);
		INSERT INTO padded SELECT i * 7919 % 5000 * 2, i FROM generate_series(0, 4999) s(i);
		INSERT INTO few SELECT i * 500 FROM generate_series(0, 9) s(i);
		INSERT INTO many SELECT i % 10 FROM generate_series(0, 99) s(i)`)
	asWritten := db.Session()
	require.NoError(t, asWritten.Set("disabled_rules", "joinorder"))
	for _, shape := range []func(other, on string) string{
		func(other, on string) string { return other + " JOIN (kept LEFT JOIN padded USING (j)) ON " + on },
		func(other, on string) string { return other + " JOIN (padded RIGHT JOIN kept USING (j)) ON " + on },
		func(other, on string) string { return "(kept LEFT JOIN padded USING (j)) JOIN " + other + " ON " + on },
		func(other, on string) string { return "(padded RIGHT JOIN kept USING (j)) JOIN " + other + " ON " + on },
	} {
		selective := "SELECT kept.k, v FROM " + shape("few", "few.k = kept.k")
		assert.Equal(t, "left", analyzedJoins(t, asWritten, selective)[0].JoinType, selective)
		joins := analyzedJoins(t, db, selective)
		assert.Equal(t, []string{"inner", "left"}, []string{joins[0].JoinType, joins[1].JoinType}, selective)
		assert.Equal(t, []int64{10, 10}, []int64{*joins[0].ActualRows, *joins[1].ActualRows}, selective)

		want, err := asWritten.Query(t.Context(), selective)
		require.NoError(t, err)
		got, err := db.Query(t.Context(), selective)
		require.NoError(t, err)
		assert.NoError(t, reference.Compare(want.Values(), got.Values()))

		multiplying := "SELECT kept.k, v FROM " + shape("many", "many.k = kept.g")
		assert.Equal(t, "left", analyzedJoins(t, db, multiplying)[0].JoinType, multiplying)
	}
}
