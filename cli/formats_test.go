package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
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
