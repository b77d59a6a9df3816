package cli

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/connectors/sqlsource"
)

const (
	// connectTimeout applies unless the URL has a connect_timeout.
	connectTimeout = 10 * time.Second
	// cancelTimeout is how long a server may take to stop a statement.
	cancelTimeout = 2 * time.Second
)

var (
	hasPassword       = regexp.MustCompile(`(://[^:/@\s]*:)\S*(@)|(password=)[^&\s"]*`)
	misplacedPassword = regexp.MustCompile(`^\w+://[^:/@]*:[^@]*[/?#][^@=]*@`)
)

// hidePasswords is for errors that repeat an argument.
func hidePasswords(message string) string { return hasPassword.ReplaceAllString(message, "$1$3***$2") }

func addAttachFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray("attach", nil, "query a PostgreSQL database's tables as NAME.table, given `NAME=postgres://...`; may be repeated")
}

// attachAll attaches the databases that --attach names. Their connections close when the command ends.
func attachAll(cmd *cobra.Command, db *riffle.DB) error {
	given, _ := cmd.Flags().GetStringArray("attach") // a command without the flag attaches nothing
	for _, attachment := range given {
		// The argument may hold a password, so no message repeats it.
		name, url, _ := strings.Cut(attachment, "=")
		if name == "" || strings.ContainsAny(name, ".:/@") || !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
			return fmt.Errorf("--attach takes NAME=postgres://USER@HOST/DATABASE, with no dot in NAME")
		}
		if err := attach(cmd.Context(), db, strings.ToLower(name), url); err != nil {
			return err
		}
	}
	return nil
}

func attach(ctx context.Context, db *riffle.DB, name, url string) error {
	if name == "public" {
		return fmt.Errorf("cannot attach %q: that is the schema of Riffle's own tables", name)
	}
	config, err := pgx.ParseConfig(url)
	// The driver's errors quote parts of the URL, and a password with a bare / or ? lands in other parts than its own.
	if hidden := misplacedPassword.MatchString(url); hidden || err != nil && hasPassword.MatchString(url) {
		return fmt.Errorf("cannot attach %q: the URL is not valid\nhint: check its parameters, and percent-encode any of / ? # @ %% in the password", name)
	} else if err != nil {
		return fmt.Errorf("cannot attach %q: %w", name, err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	// A pooler may give each transaction another connection, where a prepared statement is unknown.
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler { return canceler{conn} }
	remote := stdlib.OpenDB(*config)
	context.AfterFunc(ctx, func() { _ = remote.Close() })

	ctx, stop := interruptible(ctx)
	defer stop()
	tables, err := sqlsource.Postgres(ctx, remote, name)
	if err != nil {
		return err
	}
	return db.Attach(ctx, tables...)
}

// canceler stops a statement on the server before it gives up the connection. The driver would do
// that in the background, which the end of the process cuts short.
type canceler struct{ conn *pgconn.PgConn }

func (c canceler) HandleCancel(canceled context.Context) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(canceled), cancelTimeout)
	defer stop()
	// Either fails only if the server is out of reach.
	_ = c.conn.CancelRequest(ctx)
	_ = c.conn.Conn().SetDeadline(time.Now())
}

func (c canceler) HandleUnwatchAfterCancel() { _ = c.conn.Conn().SetDeadline(time.Time{}) }
