package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
)

type outcome struct {
	status      int
	out, errOut string
}

func riffleCommand(t *testing.T, input string, args ...string) outcome {
	var out, errOut strings.Builder
	status := Run(t.Context(), args, strings.NewReader(input), &out, &errOut)
	return outcome{status, out.String(), errOut.String()}
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestTableAndCSV(t *testing.T) {
	const query = `SELECT * FROM (VALUES (1.5, 'a,"b"'), (-20, ''), (NULL, NULL)) AS v (price, note)`
	assert.Equal(t, outcome{out: ` price | note
-------+-------
   1.5 | a,"b"
   -20 |
  NULL | NULL
(3 rows)
`}, riffleCommand(t, "", "sql", "-c", query))
	assert.Equal(t, outcome{out: "price,note\n1.5,\"a,\"\"b\"\"\"\n-20,\"\"\n,\n"}, riffleCommand(t, "", "sql", "--format=csv", "-c", query))
}

func TestJSONHasALineForEveryStatement(t *testing.T) {
	const script = `CREATE TABLE t (x real); SELEC 1;
		SELECT 0.1::real AS r, 1.50 AS d, 'NaN'::float AS n, true AS b, NULL AS z, '"
é' AS s, TIMESTAMP '2020-01-31 12:00' AS ts, INTERVAL '1 day' AS i, '\x00ff'::bytea AS y`
	got := riffleCommand(t, script, "sql", "--format=json", "--keep-going", "-f", "-")
	lines := strings.Split(regexp.MustCompile(`_ms": [0-9.]+`).ReplaceAllString(got.out, `_ms": 0`), "\n")
	require.Len(t, lines, 4)
	assert.Equal(t, `{"columns": [], "rows": [], "plan_ms": 0, "exec_ms": 0}`, lines[0])
	assert.Regexp(t, `^{"error": ".*SELEC.*"}$`, lines[1])
	assert.Equal(t, `{"columns": ["r", "d", "n", "b", "z", "s", "ts", "i", "y"], `+
		`"rows": [[0.1, 1.50, "NaN", true, null, "\"\né", "2020-01-31 12:00:00", "1 day", "\\x00ff"]], "plan_ms": 0, "exec_ms": 0}`, lines[2])
	assert.Equal(t, 1, got.status)

	stopped := riffleCommand(t, "", "sql", "--format=json", "-c", script)
	assert.Equal(t, 2, strings.Count(stopped.out, "\n"))
}

func TestMistakesAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		`no format "xml"`:  {"sql", "--format=xml", "-c", ""},
		"absent.sql":       {"sql", "-f", "absent.sql"},
		"absent-folder":    {"sql", "--data", "absent-folder", "-c", ""},
		`mean "threads"`:   {"sql", "--set", "thread=1", "-c", ""},
		"line 2, column 1": {"sql", "-c", "SELECT\nx"},
		"23":               {"tpch", "--query=23"},
		"--out":            {"tpch", "gen"},
		"--queries":        {"bench"},
	} {
		got := riffleCommand(t, "", args...)
		assert.Equal(t, 1, got.status, args)
		assert.Contains(t, got.errOut, want)
		assert.Empty(t, got.out)
	}
}

func TestShell(t *testing.T) {
	dir := folder(t, map[string]string{"pet.csv": "id,name\n1,rex\n2,tom\n", "schema.sql": "CREATE TABLE pet (id integer PRIMARY KEY, name text)"})
	got := riffleCommand(t, "\\d\n\\d PET\n\\rules pushdown\n\\format csv\nSELECT nam FROM pet;\nSELECT ';\n' ||\n name AS x FROM pet WHERE id = 2;\nSELECT 42 AS last", "sql", "--data", dir)
	for _, want := range []string{" pet  | table |    2\n", "PRIMARY KEY (id)\n", "| pushdown", "x\n\";\ntom\"\nlast\n42\n"} {
		assert.Contains(t, got.out, want)
	}
	assert.Contains(t, got.errOut, `"name"`)
	assert.Equal(t, 1, got.status)
	assert.Equal(t, outcome{}, riffleCommand(t, "\\q\nSELECT 1;", "sql"))
}

func TestCompletion(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE selfie (seller text)"))
	head, words, tail := complete(db, "'é' sel, x", 7)
	assert.Equal(t, []string{"'é' ", ", x"}, []string{head, tail})
	assert.Equal(t, []string{"select", "selfie", "seller"}, words)
}

func TestTPCH(t *testing.T) {
	got := riffleCommand(t, "", "tpch", "--sf=0.01")
	assert.Zero(t, got.status, got.errOut)
	assert.Equal(t, 22, strings.Count(got.out, "| ok"))

	got = riffleCommand(t, "", "tpch", "--sf=0.01", "--seed=3", "--query=6", "--explain")
	assert.Zero(t, got.status, got.errOut)
	assert.Contains(t, got.out, "Scan lineitem")
	assert.Contains(t, got.out, "were not checked")

	for _, format := range []string{"parquet", "csv", "tbl"} {
		dir := filepath.Join(t.TempDir(), "data")
		require.Equal(t, outcome{}, riffleCommand(t, "", "tpch", "gen", "--sf=0.01", "--format", format, "--out", dir))
		assert.Equal(t, outcome{out: "count\n60175\n"}, riffleCommand(t, "", "sql", "--data", dir, "--format=csv", "-c", "SELECT count(*) FROM lineitem"))
	}
}

func TestBenchGoesOnAfterFailures(t *testing.T) {
	data := folder(t, map[string]string{"t.csv": "x,s\n1,a\n2,\n"})
	queries := folder(t, map[string]string{
		"q1.sql":  "CREATE VIEW v AS SELECT * FROM t; SELECT s FROM v ORDER BY x; DROP VIEW v; SELECT avg(x) / 7 FROM t",
		"q2.sql":  "SELECT y FROM t",
		"q3.sql":  "SELECT sum(x) FROM t",
		"q4.sql":  "SET statement_timeout = '1ns'; SELECT * FROM t",
		"q10.sql": "SELECT 1",
	})
	answers := folder(t, map[string]string{"q1.csv": "s\na\n\n", "q1.2.csv": "avg\n0.2142857142857\n", "q3.csv": "sum\n3.1\n"})
	args := []string{"bench", "--data", data, "--queries", queries, "--expect", answers, "--set", "threads=1"}
	got := riffleCommand(t, "", append(args, "--format=json")...)
	var report benchReport
	require.NoError(t, json.Unmarshal([]byte(got.out), &report), got.errOut)
	var statuses []string
	for _, line := range report.Queries {
		statuses = append(statuses, line.Query+" "+line.Status)
	}
	assert.Equal(t, []string{"q1 ok", "q2 failed", "q3 wrong", "q4 timeout", "q10 not checked"}, statuses)
	assert.Equal(t, "1", report.Settings["threads"])
	assert.Equal(t, 1, got.status)
	assert.Contains(t, riffleCommand(t, "", args...).out, "threads=1")
	assert.Contains(t, riffleCommand(t, "", append(args, "--format=csv")...).out, "\nq2,,,,failed,")
}
