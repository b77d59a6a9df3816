package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/workbench/qerror"
)

// Other people's scripts read these, so no field of a version may go or change its type.
func TestKeptReportsReadBackWhole(t *testing.T) {
	t.Run("bench", readsBack[benchReport]("bench-v1.json"))
	t.Run("experiment", readsBack[experimentReport]("experiment-v1.json"))
	t.Run("estimates", readsBack[estimatesReport]("estimates-v1.json"))
	t.Run("training data", readsBack[qerror.Subplan]("training-v1.json"))
	t.Run("trace", readsBack[trace.Trace]("trace-v1.json"))
}

func readsBack[Report any](sample string) func(*testing.T) {
	return func(t *testing.T) {
		text, err := os.ReadFile(filepath.Join("testdata", sample))
		require.NoError(t, err)
		var report Report
		require.NoError(t, json.Unmarshal(text, &report))
		again, err := json.Marshal(report)
		require.NoError(t, err)
		assert.JSONEq(t, string(text), string(again))
	}
}

func TestAResultOverTheMemoryLimitIsPrintedAsItComes(t *testing.T) {
	const query = "SELECT repeat('x', 1000) || 1 / (%d - i) AS v FROM generate_series(1, 100000) AS n(i)"
	printed := func(format string, failing int) outcome {
		return riffleCommand(t, "", "sql", "--set", "memory_limit=8MB", "--format", format, "-c", fmt.Sprintf(query, failing))
	}
	for format, lines := range map[string]int{"csv": 100001, "table": 100003, "json": 1} {
		got := printed(format, 0)
		assert.Zero(t, got.status, got.errOut)
		assert.Equal(t, lines, strings.Count(got.out, "\n"), format)
	}
	failed := printed("json", 100000)
	var line struct {
		Rows  [][]string
		Error string
	}
	require.NoError(t, json.Unmarshal([]byte(failed.out), &line))
	assert.Equal(t, 1, failed.status)
	assert.Equal(t, "division by zero", line.Error)
	assert.NotEmpty(t, line.Rows)
}
