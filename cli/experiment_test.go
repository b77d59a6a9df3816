package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func benchOfJoin(t *testing.T) func(args ...string) outcome {
	data := folder(t, map[string]string{"t.csv": "x,y\n1,2\n2,3\n3,1\n"})
	queries := folder(t, map[string]string{"j.sql": "SELECT a.x FROM t a, t b WHERE a.y = b.x AND b.y > 1 ORDER BY 1"})
	return func(args ...string) outcome {
		return riffleCommand(t, "", slices.Concat([]string{"bench", "--data", data, "--queries", queries}, args)...)
	}
}

func TestExperimentsReportInEveryFormat(t *testing.T) {
	bench := benchOfJoin(t)
	for _, c := range []struct{ flag, table, csv string }{
		{"--compare=plain: disabled_rules=runtimefilter", "ratio (95% interval)", "\nj,plain,ok,"},
		{"--ablate", "no joinorder", "\nj,no pushdown,ok,"},
		{"--regret", "median correlation", "\nj,baseline,"},
		{"--cpu", "processor clock", "\nj,baseline,ok,"},
	} {
		plot := filepath.Join(t.TempDir(), "plot.svg")
		got := bench(c.flag, "--plot", plot, "--explain")
		require.Equal(t, 0, got.status, got.errOut)
		assert.Contains(t, got.out, c.table)
		picture, err := os.ReadFile(plot)
		require.NoError(t, err)
		assert.Contains(t, string(picture), "<svg")
		assert.Contains(t, bench(c.flag, "--format=csv").out, c.csv)
		var report experimentReport
		require.NoError(t, json.Unmarshal([]byte(bench(c.flag, "--format=json").out), &report))
		assert.Equal(t, c.flag == "--regret", report.Regret != nil)
		assert.Equal(t, c.flag != "--regret", report.Comparison != nil)
	}
}

func TestExperimentsRefuseBadInput(t *testing.T) {
	bench := benchOfJoin(t)
	for message, args := range map[string][]string{
		`not "eageragg"`:               {"--compare=eageragg"},
		`configuration thread=1: `:     {"--compare=thread=1"},
		`two configurations are named`: {"--compare=baseline: threads=1"},
		"--cutoff must be over 1":      {"--regret", "--cutoff=0.5"},
		"cannot write":                 {"--ablate", "--plot", filepath.Join(t.TempDir(), "absent", "plot.svg")},
		"j, baseline: wrong":           {"--ablate", "--expect", folder(t, map[string]string{"j.csv": "x\n7\n"})},
		"j, baseline: timeout":         {"--compare=threads=1", "--queries", folder(t, map[string]string{"j.sql": "SET statement_timeout = '1ns'; SELECT 1"})},
	} {
		got := bench(args...)
		assert.Equal(t, 1, got.status, args)
		assert.Contains(t, got.errOut, message)
	}
}

func TestTPCHTakesTheOptionsOfBench(t *testing.T) {
	got := riffleCommand(t, "", "tpch", "--sf=0.01", "--query=3", "--compare=disabled_rules=runtimefilter", "--repeats=2", "--cutoff=0")
	require.Equal(t, 0, got.status, got.errOut)
	assert.Regexp(t, `q3 .*\| +\* \d`, got.out)
}

func TestCalibrateWritesAProfileThatLoads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "profile.json")
	got := riffleCommand(t, "", "calibrate", "--rows=16384", "--repeats=1", "--out", path, "--plot", path+".svg")
	require.Equal(t, 0, got.status, got.errOut)
	assert.Contains(t, got.out, "held out")
	assert.FileExists(t, path+".svg")
	const query = "EXPLAIN SELECT i FROM generate_series(1, 1000) AS s (i) ORDER BY i % 7"
	calibrated := riffleCommand(t, "", "sql", "--cost-profile", path, "-c", query)
	require.Equal(t, 0, calibrated.status, calibrated.errOut)
	assert.NotEqual(t, riffleCommand(t, "", "sql", "-c", query).out, calibrated.out)
	assert.Contains(t, riffleCommand(t, "", "calibrate", "--rows=5", "--out", path).errOut, "from 16384")
}
