//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asCommand = "RIFFLE_TEST_AS_COMMAND"

// TestMain lets tests run their own binary as the command.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// shell runs a line in which "$0" is the command.
func shell(dir, line string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command("sh", "-c", line, self)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asCommand+"=1")
	return cmd
}

func TestCopyToStandardOutputAppends(t *testing.T) {
	out, err := shell(t.TempDir(), `echo old > log; "$0" sql --format=csv -c "COPY (SELECT 1 AS a) TO '/dev/stdout'; SELECT 2 AS b" >> log; cat log`).CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, "old\na\n1\nb\n2\n", string(out))
}

func TestTerminationLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	cmd := shell(dir, `exec "$0" sql -c "COPY (SELECT * FROM generate_series(1, 100000) a, generate_series(1, 100000) b) TO 'o.parquet'"`)
	require.NoError(t, cmd.Start())
	assert.Eventually(t, func() bool { entries, _ := os.ReadDir(dir); return len(entries) > 0 }, time.Minute, time.Millisecond)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.Error(t, cmd.Wait())
	entries, _ := os.ReadDir(dir)
	assert.Empty(t, entries)
}

func TestMorePartsThanDescriptors(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "t")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for i := range 300 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("part-%d.csv", i)), []byte("a\n1\n"), 0o600))
	}
	out, _ := shell(dir, `ulimit -n 64; "$0" sql --data . --format=csv -c "SELECT sum(a) FROM t"`).CombinedOutput()
	assert.Equal(t, "sum\n300\n", string(out))
}
