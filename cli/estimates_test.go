package cli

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
)

// skewedFolders returns a table in which one key has half of the rows, and a join of it with itself.
func skewedFolders(t *testing.T) (data, queries string) {
	rows := "k,x\n"
	for i := range 200 {
		rows += fmt.Sprintf("%d,%d\n", i%2*i, i)
	}
	return folder(t, map[string]string{"t.csv": rows}), folder(t, map[string]string{"q.sql": "SELECT * FROM t a, t b WHERE a.k = b.k AND a.x < 100 LIMIT 1"})
}

func TestBenchEstimates(t *testing.T) {
	data, queries := skewedFolders(t)
	training, plot := filepath.Join(t.TempDir(), "train.jsonl"), filepath.Join(t.TempDir(), "errors.svg")
	measure := func(args ...string) (report estimatesReport) {
		got := riffleCommand(t, "", append([]string{"bench", "--estimates", "--data", data, "--queries", queries, "--format=json", "--timeout=5m"}, args...)...)
		require.Zero(t, got.status, got.errOut)
		require.NoError(t, json.Unmarshal([]byte(got.out), &report))
		require.Equal(t, "1", report.QErrors[1].Kind)
		return report
	}
	report := measure("--set", "estimator=textbook", "--training", training, "--plot", plot)
	assert.InEpsilon(t, 5050/(100*200/101.0), report.QErrors[1].Worst, 0.05)
	lines, err := os.ReadFile(training)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(lines), "\n"))
	assert.Contains(t, string(lines), `"true_rows":5050,`)
	drawn, err := os.ReadFile(plot)
	require.NoError(t, err)
	assert.Contains(t, string(drawn), "<svg")

	got := riffleCommand(t, "", "bench", "--estimates", "--data", data, "--queries", folder(t, map[string]string{"bad.sql": "SELECT y FROM t"}))
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.errOut, "1 of 1 failed\nbad: ")

	t.Run("the Python example learns from it", func(t *testing.T) {
		if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
			t.Skip("python3 is absent")
		}
		report := measure("--set", fmt.Sprintf("estimator=process:timeout=5min python3 ../estimators/example/learned.py %q", training))
		assert.InDelta(t, 1, report.QErrors[1].Worst, 1e-6)
		assert.Equal(t, 2, report.Asked)
		assert.Zero(t, report.Fallbacks)
	})
}

func TestStatisticsStandInForData(t *testing.T) {
	data, _ := skewedFolders(t)
	file := filepath.Join(t.TempDir(), "large.json.gz")
	require.Equal(t, outcome{}, riffleCommand(t, "", "statistics", "--data", data, "--scale", "1000", "-o", file))
	assert.Contains(t, riffleCommand(t, "", "sql", "--statistics", file, "-c", "EXPLAIN SELECT * FROM t").out, "rows=200000 ")
	assert.Contains(t, riffleCommand(t, "", "statistics", "--statistics", file, "--rows", "t=7", "--no-samples").out, `"rows":7,`)
	assert.Contains(t, riffleCommand(t, "", "sql", "--statistics", filepath.Join(data, "t.csv"), "-c", "SELECT 1").errOut, "t.csv: cannot read the statistics")
}
