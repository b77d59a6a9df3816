package differential

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/sqlgen"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 30, "how many databases to generate")
	large     = flag.Bool("large", false, "generate large tables")
)

const queriesPerSeed = 25

// For a longer hunt: go test ./internal/differential -v -timeout 0 -first 1000 -seeds 2000
func TestEveryPlanAgreesWithTheReference(t *testing.T) {
	var report Report
	size := sqlgen.Small
	if *large {
		size = sqlgen.Large
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		known := len(report.Failures)
		require.NoError(t, report.Run(t.Context(), seed, size, queriesPerSeed))
		for _, failure := range report.Failures[known:] {
			t.Errorf("seed %d:\n%s", seed, failure)
		}
	}
	t.Logf("%d queries, %d compared, %d of them with rows", report.Queries, report.Compared, report.WithRows)
	assert.Greater(t, report.WithRows, report.Queries/2, "most queries should return rows")
}
