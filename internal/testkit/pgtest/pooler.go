package pgtest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Pooler starts PgBouncer before the server, pooling by transaction, and returns its URL. Without the
// program the test is skipped, or fails under CI=true.
func (s *Server) Pooler(t testing.TB) string {
	t.Helper()
	const poolerPort = "6432"
	onPath, _ := exec.LookPath("pgbouncer")
	program := cmp.Or(onPath, "/usr/sbin/pgbouncer")
	if _, err := os.Stat(program); err != nil && os.Getenv("CI") != "true" {
		t.Skip("PgBouncer is not installed; on Debian, run: apt-get install pgbouncer")
	}
	path := filepath.Join(s.dir, "pgbouncer.ini")
	settings := fmt.Sprintf("[databases]\npostgres = host=%s port=%s user=postgres\n"+
		"[pgbouncer]\nunix_socket_dir = %[1]s\nlisten_port = %[3]s\nauth_type = any\npool_mode = transaction\n", s.dir, port, poolerPort)
	require.NoError(t, os.WriteFile(path, []byte(settings), 0o644))
	pooler := exec.Command(program, path)
	attributes, err := unprivileged(s.dir)
	require.NoError(t, err)
	pooler.SysProcAttr = attributes
	require.NoError(t, pooler.Start())
	t.Cleanup(func() { _, _ = pooler.Process.Kill(), pooler.Wait() })
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(s.dir, ".s.PGSQL."+poolerPort))
		return err == nil
	}, startTimeout, 10*time.Millisecond)
	return strings.Replace(s.URL, "port="+port, "port="+poolerPort, 1)
}
