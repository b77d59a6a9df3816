package cli

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/suites"
)

func TestStreams(t *testing.T) {
	got := riffleCommand(t, "", "tpch", "--sf=0.01", "--streams=3", "--repeats=2", "--format=json")
	var report experimentReport
	require.NoError(t, json.Unmarshal([]byte(got.out), &report), got.errOut)
	assert.Equal(t, 3*2*22, report.Throughput.Finished)
	assert.Empty(t, report.Throughput.Faults)
	assert.LessOrEqual(t, report.Throughput.Latency.P50Millis, report.Throughput.Latency.P95Millis)
	assert.Contains(t, riffleCommand(t, "", "tpch", "--streams=0").errOut, "--streams must be")
}

func TestCompareGivesExecutionAndPlanningApart(t *testing.T) {
	got := riffleCommand(t, "", "tpch", "--sf=0.01", "--query=3", "--repeats=3", "--compare=Use(ImplementFilter)", "--compare=Use(Nothing)", "--format=json")
	var report experimentReport
	require.NoError(t, json.Unmarshal([]byte(got.out), &report), got.errOut)
	forced := report.Comparison.Totals[0]
	assert.Equal(t, 1, forced.PlansChanged)
	assert.Less(t, forced.ExecRatio.Low, forced.ExecRatio.High)
	assert.Less(t, forced.PlanningRatio.Low, forced.PlanningRatio.High)
	assert.Len(t, report.Comparison.Queries[0].Outcomes[2].Warnings, 1)
}

func TestSkewedDataKeepsItsKeys(t *testing.T) {
	dir := t.TempDir()
	require.Empty(t, riffleCommand(t, "", "tpch", "gen", "--sf=0.03", "--skew=1", "--out", dir).errOut)
	// Loading checks the keys. One part has over a twentieth of the lines, and one segment most customers but few orders.
	got := riffleCommand(t, "", "sql", "--data", dir, "--format=csv", "-c", `SELECT
		(SELECT avg((l_partkey = 1)::int) FROM lineitem) > 0.05,
		(SELECT avg((c_mktsegment = 'MACHINERY')::int) FROM customer) > 2 * (SELECT avg((c_mktsegment = 'MACHINERY')::int) FROM customer JOIN orders ON o_custkey = c_custkey)`)
	assert.Contains(t, got.out, "true,true", got.errOut)
	assert.Contains(t, riffleCommand(t, "", "tpch", "--sf=0.01", "--skew=-1").errOut, "the skew is -1")
}

func TestBenchRedrawsAndSavesItsQueries(t *testing.T) {
	data := folder(t, map[string]string{"t.csv": "n\n1\n2\n3\n4\n"})
	queries, saved := folder(t, map[string]string{"q.sql": "SELECT * FROM t WHERE n = 2"}), t.TempDir()
	got := riffleCommand(t, "", "bench", "--data", data, "--queries", queries, "--seed=1", "--save-queries", saved)
	assert.Contains(t, got.errOut, "not the official")
	assert.Regexp(t, `n = [134]$`, textOf(t, saved, "q.sql"))
}

func TestPlanningFromRowCounts(t *testing.T) {
	job := suites.Path(t, "job")
	got := riffleCommand(t, "", "bench", "--schema", filepath.Join(job, "schema.sql"), "--row-counts", filepath.Join(job, "row-counts.tsv"),
		"--queries", filepath.Join(job, "queries"), "--warmup=0", "--repeats=1")
	assert.Contains(t, got.out, "of the 113 that ran", got.errOut)

	for counts, want := range map[string]string{
		"table,rows\r\nT,5000\r\n": "rows=5000", "t 1\nu 2": `line 2: the schema has no table "u"`, "t many": "line 1: expected", "": "no line for the table t",
	} {
		dir := folder(t, map[string]string{"s.sql": "CREATE TABLE t (x int)", "c.txt": counts})
		got := riffleCommand(t, "", "sql", "--schema", filepath.Join(dir, "s.sql"), "--row-counts", filepath.Join(dir, "c.txt"), "-c", "EXPLAIN TABLE t")
		assert.Contains(t, got.out+got.errOut, want)
	}
}

func TestAJSONLineHasItsWarnings(t *testing.T) {
	var line struct{ Warnings []string }
	require.NoError(t, json.Unmarshal([]byte(riffleCommand(t, "", "sql", "--format=json", "-c", "/*+ HashJoin(a b) */ SELECT 1").out), &line))
	assert.Len(t, line.Warnings, 1)
}

func TestAnEstimatorsRequestsNameTheirQuery(t *testing.T) {
	log := filepath.Join(t.TempDir(), "requests")
	dir := folder(t, map[string]string{"log.sh": `read -r line; printf %s "$line" > "$1"; echo '{"error": "enough"}'`})
	riffleCommand(t, "", "tpch", "--sf=0.01", "--query=3", "--set", "estimator=process:sh "+filepath.Join(dir, "log.sh")+" "+log)
	var request struct{ Query, Statement string }
	require.NoError(t, json.Unmarshal([]byte(textOf(t, log)), &request))
	assert.Equal(t, "q3", request.Query)
	assert.Contains(t, request.Statement, "l_orderkey")
}

func TestTPCDSWithoutGoNamesData(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData", "PATH"} {
		t.Setenv(variable, t.TempDir())
	}
	assert.Regexp(t, `(?s)needs Go and a C compiler.*--data`, riffleCommand(t, "", "tpcds").errOut)
}
