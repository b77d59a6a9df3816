package main

import (
	"encoding/xml"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/tpch"
)

func runBench(t *testing.T, args ...string) string {
	var out strings.Builder
	err := run(t.Context(), append(args, "--repeats=1"), &out)
	require.NoError(t, err, out.String())
	return out.String()
}

func TestTPCHAnswersEqualDuckDBsUnderFiveSeeds(t *testing.T) {
	out := runBench(t, "--sf=0.05", "--seeds=0,1,2,3,4,5")
	assert.Equal(t, 6*tpch.Queries, strings.Count(out, "equal, "), out)
}

func TestTPCDSAnswersEqualDuckDBs(t *testing.T) {
	out := runBench(t, "--workload=tpcds", "--sf=0.1")
	assert.Equal(t, 99, strings.Count(out, "equal, "), out)
}

func TestWorkloadsWithTheirOwnTablesRun(t *testing.T) {
	assert.Equal(t, 40, strings.Count(runBench(t, "--workload=events", "--sf=0.01"), "equal, "))
	assert.Equal(t, 2*len(keyKinds)*len(operatorQueries), strings.Count(runBench(t, "--workload=operators", "--sf=0.01"), "equal, "))
	assert.Contains(t, runBench(t, "--workload=files", "--sf=0.002"), "load-parquet")
	functions := runBench(t, "--workload=functions", "--sf=0.001", "--queries=/few_nulls")
	for _, name := range []string{"date_trunc(text,timestamp)", "cast(text,date)", "median-moving(float8)", "lag(text)", "+(date,int4)"} {
		assert.Contains(t, functions, name+"/few_nulls")
	}
}

func TestPlanningAloneOfChosenQueries(t *testing.T) {
	profile := t.TempDir() + "/cpu.pprof"
	out := runBench(t, "--sf=0.01", "--plan-only", "--queries=3,q05", "--cpuprofile", profile)
	assert.Equal(t, 2, strings.Count(out, "not compared"), out)
	assert.FileExists(t, profile)
}

func TestAnalyticAnswersEqualDuckDBsAndAreDrawn(t *testing.T) {
	chart := t.TempDir() + "/ratios.svg"
	out := runBench(t, "--workload=analytic,joins,lookup", "--sf=0.03", "--apart", "--chart", chart)
	assert.Equal(t, 45, strings.Count(out, "equal, "), out)
	svg, err := os.ReadFile(chart)
	require.NoError(t, err)
	var drawn struct {
		Bars []string `xml:"g>path>title"`
	}
	require.NoError(t, xml.Unmarshal(svg, &drawn))
	assert.Len(t, drawn.Bars, 45)
}

func TestAgainstOtherSettings(t *testing.T) {
	out := runBench(t, "--workload=eager", "--sf=0.01", "--against=disabled_rules=eageragg")
	assert.Equal(t, 2, strings.Count(out, "equal, "), out)
	assert.Contains(t, out, "the worst gain is")
	err := run(t.Context(), []string{"--sf=0.01", "--alone", "--against=nothing=1"}, io.Discard)
	assert.ErrorContains(t, err, "nothing")
}
