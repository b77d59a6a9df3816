package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSQLNeedsConsentForProgramsAndPlanningWritesNothing(t *testing.T) {
	made := filepath.Join(t.TempDir(), "made")
	for _, command := range [][]string{{"rewrite", "--dialect=duckdb"}, {"trace", "--out=-"}, {"bundle", "--out=-"}} {
		assert.Contains(t, riffleCommand(t, "", append(command, "-c", "SET estimator = 'process:touch "+made+"'; SELECT 1")...).errOut, "--allow-programs")
		assert.Contains(t, riffleCommand(t, "", append(command, "-c", "COPY (SELECT 1) TO '"+made+"'; SELECT 1")...).errOut, "not permitted")
	}
	assert.NoFileExists(t, made)
	const start = "SET estimator = 'process:cat'"
	assert.Equal(t, 1, riffleCommand(t, "", "sql", "--set", "estimator=process:cat", "-c", start).status)
	assert.Zero(t, riffleCommand(t, "", "sql", "--allow-programs", "-c", start).status)
	assert.Zero(t, riffleCommand(t, "", "sql", "--set", "estimator=process:cat", "-c", "SHOW estimator").status)
}

func TestExportsArePrivate(t *testing.T) {
	text := "k,s\n"
	for _, letter := range "abcdefghijklmnopqrstuvwxyz" {
		text += "1,secret" + string(letter) + "\n"
	}
	data, path := folder(t, map[string]string{"t.csv": text}), filepath.Join(t.TempDir(), "out")
	export := func(args ...string) string {
		got := riffleCommand(t, "", append(args, "--data", data, "--out", path)...)
		require.Zero(t, got.status, got.errOut)
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		content, _ := os.ReadFile(path)
		return string(content)
	}
	assert.NotContains(t, export("bundle", "-c", "TABLE t"), "secret")
	assert.NotContains(t, export("bundle", "--samples", "-c", "SELECT k FROM t"), "secret")
	assert.Contains(t, export("bundle", "--samples", "-c", "TABLE t"), "secretm")
	assert.NotContains(t, export("statistics"), `"sample"`)
	assert.Contains(t, export("statistics", "--samples"), `"sample"`)
}

func TestFormulasAreGuardedInReportsAndOnRequest(t *testing.T) {
	const query = `SELECT '=1+1' AS "@a", -1 AS b`
	assert.Equal(t, "@a,b\n=1+1,-1\n", riffleCommand(t, "", "sql", "--format=csv", "-c", query).out)
	assert.Equal(t, "'@a,b\n'=1+1,-1\n", riffleCommand(t, "", "sql", "--format=csv", "--guard-formulas", "-c", query).out)
	path := filepath.Join(t.TempDir(), "t.csv")
	riffleCommand(t, "", "sql", "-c", "COPY ("+query+") TO '"+path+"' (GUARD_FORMULAS)")
	written, _ := os.ReadFile(path)
	assert.Equal(t, "'@a,b\n'=1+1,-1\n", string(written))
	dir := folder(t, map[string]string{"=cmd.sql": "SELECT 1", "t.csv": "a\n1\n"})
	assert.Contains(t, riffleCommand(t, "", "bench", "--data", dir, "--queries", dir, "--format=csv").out, "\n'=cmd,")
}
