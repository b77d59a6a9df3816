package riffle_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A window of one task computes its calls on several threads at once.
func TestConcurrentWindowCallsKeepTheirOwnFrames(t *testing.T) {
	db := open(t, numbers(5000)+"SET threads = 4")
	const query = `SELECT count(*) FROM (SELECT x,
			max(x) OVER (ORDER BY x ROWS CURRENT ROW) AS own, min(x) OVER (ORDER BY x ROWS 1 PRECEDING) AS before,
			count(*) OVER (ORDER BY x ROWS 2 PRECEDING) AS three FROM n) t
		WHERE own <> x OR before NOT IN (x, x - 1) OR three > 3`
	for range 200 {
		result, err := db.Query(t.Context(), query)
		require.NoError(t, err)
		require.Zero(t, result.Values()[0][0].Int())
	}
}
