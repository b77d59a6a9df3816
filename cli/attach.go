package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/connectors/sqlsource"
)

const (
	// connectTimeout applies unless the URL has a connect_timeout.
	connectTimeout = 10 * time.Second
	// mostConnections bounds what all the operators of a query ask of one server at once.
	mostConnections = 8
)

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
	if err != nil {
		return fmt.Errorf("cannot attach %q: %w", name, err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	// Values that arrive as text are read in these styles, whatever the server's defaults.
	for setting, value := range map[string]string{"client_encoding": "UTF8", "DateStyle": "ISO", "IntervalStyle": "postgres"} {
		config.RuntimeParams[setting] = value
	}
	remote := stdlib.OpenDB(*config)
	remote.SetMaxOpenConns(mostConnections)
	remote.SetMaxIdleConns(mostConnections)
	context.AfterFunc(ctx, func() { _ = remote.Close() })

	ctx, stop := interruptible(ctx)
	defer stop()
	tables, err := sqlsource.Postgres(ctx, remote, name)
	if err != nil {
		return err
	}
	return db.Attach(ctx, tables...)
}
