package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const twoTables = `CREATE TABLE t AS SELECT i AS k, 'secret' || i AS s FROM generate_series(1, 50) AS n(i);
	CREATE TABLE u AS SELECT i AS k FROM generate_series(1, 5) AS n(i);`

func TestTraceCommand(t *testing.T) {
	got := riffleCommand(t, "", "trace", "--out=-", "-c", twoTables+"SELECT /*+ Oops(t) */ s FROM t JOIN u USING (k); DROP TABLE t")
	assert.Zero(t, got.status)
	assert.Contains(t, got.errOut, "warning: hint Oops(t) is not met")
	assert.Contains(t, got.out, `"actual":5`)
	assert.NotContains(t, got.out, "secret")

	got = riffleCommand(t, "", "trace", "--out=-", "-c", twoTables+"SELECT 1 / (k - 1) FROM u")
	assert.Zero(t, got.status)
	assert.Contains(t, got.errOut, "no actual rows, because the query did not finish: division by zero")
	assert.NotContains(t, got.out, `"actual":`)

	assert.Contains(t, riffleCommand(t, "", "trace", "-c", "SET threads = 1").errOut, "there is no query")
}

func TestBundleCommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "q.bundle")
	got := riffleCommand(t, "", "bundle", "--out", path, "-c", twoTables+"SELECT s FROM t JOIN u USING (k)")
	assert.Zero(t, got.status)
	assert.Contains(t, got.errOut, "no values")
	assert.NotContains(t, got.errOut, "warning")

	got = riffleCommand(t, "", "bundle", "replay", path, "--trace", path+".html")
	assert.Zero(t, got.status)
	assert.Contains(t, got.out, "This is the recorded plan.")
	assert.FileExists(t, path+".html")

	got = riffleCommand(t, "", "bundle", "replay", path, "--set=random_plan=3", "--set=cost_model=cout")
	assert.Zero(t, got.status)
	assert.Contains(t, got.out, "The recorded plan was")

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	other := strings.NewReplacer(`"Output  (`, `"Other  (`, `"ImplementOutput"`, `"FromAPack"`).Replace(string(text))
	require.NoError(t, os.WriteFile(path, []byte(other), 0o600))
	got = riffleCommand(t, "", "bundle", "replay", path)
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.errOut, "rules that this program lacks: FromAPack")
}
