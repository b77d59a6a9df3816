// Package pgtest starts a PostgreSQL server of a test's own.
package pgtest

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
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

// Server is a running PostgreSQL with one empty database, in UTF-8. It sorts by bytes, and knows the letters of Unicode.
type Server struct {
	// URL reaches it as the superuser, through a socket in a private folder.
	URL string
	// DB is open on URL.
	DB *sql.DB

	dir     string
	process *os.Process
	ended   chan struct{}
}

// ErrNotInstalled says that the machine has no PostgreSQL server.
var ErrNotInstalled = errors.New("PostgreSQL is not installed; on Debian, run: apt-get install postgresql")

// Start starts a server that stops when the test ends. Without PostgreSQL on the machine the test
// is skipped, or fails under CI=true.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := Launch(t.Context())
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(s.Stop)
	return s
}

// Launch starts a server for the caller to Stop. Each setting is NAME=VALUE.
func Launch(ctx context.Context, settings ...string) (*Server, error) {
	bin := programs()
	if bin == "" {
		return nil, ErrNotInstalled
	}
	// The path of a test's own folder may be too long for a socket, and closed to the server's user.
	dir, err := os.MkdirTemp("", "pg")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, URL: "postgres://postgres@/postgres?" + url.Values{"host": {dir}, "port": {port}, "sslmode": {"disable"}}.Encode()}
	if err := s.start(ctx, bin, settings); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, bin string, settings []string) error {
	attributes, err := unprivileged(s.dir)
	if err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", filepath.Join(s.dir, "data"))...)
		cmd.Dir, cmd.SysProcAttr = s.dir, attributes
		return cmd
	}
	if output, err := command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, output)
	}
	args := []string{"-k", s.dir, "-p", port}
	for _, setting := range append([]string{"listen_addresses=", "fsync=off", "timezone=UTC"}, settings...) {
		args = append(args, "-c", setting)
	}
	var log bytes.Buffer
	server := command("postgres", args...)
	server.Stdout, server.Stderr = &log, &log
	if err := server.Start(); err != nil {
		return err
	}
	s.process, s.ended = server.Process, make(chan struct{})
	go func() {
		_ = server.Wait()
		close(s.ended)
	}()
	s.DB, err = sql.Open("pgx", s.URL)
	if err != nil {
		return err
	}
	for deadline := time.After(startTimeout); s.DB.PingContext(ctx) != nil; {
		select {
		case <-s.ended:
			return fmt.Errorf("PostgreSQL stopped: %s", &log)
		case <-deadline:
			return fmt.Errorf("PostgreSQL did not answer within %s", startTimeout)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Dir returns a folder that the server can read and write.
func (s *Server) Dir() string { return s.dir }

// Stop ends the server, and removes its files.
func (s *Server) Stop() {
	if s.DB != nil {
		_ = s.DB.Close()
	}
	if s.process != nil {
		_ = s.process.Signal(stopSignal)
		<-s.ended
	}
	_ = os.RemoveAll(s.dir)
}

// Exec runs a script, which must succeed.
func (s *Server) Exec(t testing.TB, script string) {
	t.Helper()
	_, err := s.DB.ExecContext(t.Context(), script)
	require.NoError(t, err)
}

// programs returns the folder of the server's programs, or "". Debian keeps them off the PATH.
// RIFFLE_POSTGRES names the folder of another version.
func programs() string {
	if folder := os.Getenv("RIFFLE_POSTGRES"); folder != "" {
		return folder
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return ""
}
