package transforms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/fixture"
)

// The reference evaluator runs a subquery for each outer row, so it cannot judge this.
func TestAVolatileSubqueryRunsOnceUnlessItIsCorrelated(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	for subquery, draws := range map[string]int64{
		"SELECT max(random()) FROM c":                     1,
		"SELECT max(random() / k) FROM c":                 1,
		"SELECT max(random() / k) FROM c WHERE c.k > a.k": 10,
	} {
		result, err := db.Query(t.Context(), "SELECT count(DISTINCT ("+subquery+")) FROM a")
		require.NoError(t, err)
		assert.Equal(t, draws, result.Values()[0][0].Int(), subquery)
	}
}
