// Package pgtest starts a PostgreSQL server of a test's own.
package pgtest

import (
	"bytes"
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver "pgx"
	"github.com/stretchr/testify/require"
)

const (
	// port only names the socket, since the server listens on no address.
	port         = "5432"
	startTimeout = time.Minute
)

// Server is a running PostgreSQL with one empty database, in UTF-8 and the C locale.
type Server struct {
	// URL reaches it as the superuser, through a socket in a private folder.
	URL string
	// DB is open on URL.
	DB *sql.DB
}

// Start starts a server that stops when the test ends. Without PostgreSQL on the machine the test
// is skipped, or fails under CI=true.
func Start(t testing.TB) *Server {
	t.Helper()
	bin := programs()
	if bin == "" {
		const message = "PostgreSQL is not installed; on Debian, run: apt-get install postgresql"
		if os.Getenv("CI") == "true" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
	// The path of t.TempDir may be too long for a socket, and closed to the server's user.
	dir, err := os.MkdirTemp("", "pg") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	attributes, err := unprivileged(dir)
	require.NoError(t, err)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", filepath.Join(dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr = dir, attributes
		return cmd
	}
	output, err := command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C").CombinedOutput()
	require.NoError(t, err, "initdb: %s", output)

	var log bytes.Buffer
	server := command("postgres", "-k", dir, "-p", port, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "timezone=UTC")
	server.Stdout, server.Stderr = &log, &log
	require.NoError(t, server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(stopSignal)
		<-ended
	})

	s := &Server{URL: "postgres://postgres@/postgres?" + url.Values{"host": {dir}, "port": {port}, "sslmode": {"disable"}}.Encode()}
	s.DB, err = sql.Open("pgx", s.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.DB.Close() })
	for deadline := time.After(startTimeout); s.DB.PingContext(t.Context()) != nil; {
		select {
		case <-ended:
			t.Fatalf("PostgreSQL stopped: %s", &log)
		case <-deadline:
			t.Fatalf("PostgreSQL did not answer within %s", startTimeout)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return s
}

// Exec runs a script, which must succeed.
func (s *Server) Exec(t testing.TB, script string) {
	t.Helper()
	_, err := s.DB.ExecContext(t.Context(), script)
	require.NoError(t, err)
}

// programs returns the folder of the server's programs, or "". Debian keeps them off the PATH.
func programs() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return ""
}
