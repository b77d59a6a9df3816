package trial

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/workbench/fixture"
)

func TestEachOrderOfTiesIsTried(t *testing.T) {
	const first = "(SELECT v FROM t ORDER BY k LIMIT 1)"
	for query, results := range map[string]int{
		"SELECT v FROM t LIMIT 3":                               24,
		"SELECT v FROM t ORDER BY k LIMIT 1":                    2,
		"SELECT v, row_number() OVER (PARTITION BY k) FROM t":   4,
		"WITH w AS " + first + " SELECT * FROM w p, w q":        2,
		"SELECT * FROM " + first + " p, " + first + " q":        4,
		"SELECT v FROM t WHERE k IS NULL ORDER BY k, v LIMIT 1": 1,
	} {
		c, err := fixture.Load(t.Context(), "CREATE TABLE t (k int, v int); INSERT INTO t VALUES (1, 1), (NULL, 2), (1, 3), (NULL, 4); "+query)
		require.NoError(t, err)
		q, err := c.Bind()
		require.NoError(t, err)
		assert.Len(t, newOracle(t.Context(), reference.New()).possible(q, q.Root), results, query)
	}
}
