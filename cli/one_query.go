package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/tpch"
)

// queryFlags choose one query and the database that it runs on.
type queryFlags struct {
	sqlFlags
	tpchQuery int
	scale     float64
}

func (f *queryFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.data, "data", "", dataUsage)
	addLoadFlag(cmd, false)
	cmd.Flags().StringVarP(&f.command, "command", "c", "", "the query, as `SQL`; other statements may come before it")
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "read that from `FILE`, or - for standard input")
	cmd.Flags().IntVar(&f.tpchQuery, "tpch", 0, "take TPC-H query `N`")
	cmd.Flags().Float64Var(&f.scale, "sf", 0, "make the TPC-H tables at this scale factor (default 0.1 with --tpch and no --data)")
	addSetFlag(cmd, &f.settings)
	cmd.MarkFlagsMutuallyExclusive("command", "file", "tpch")
	cmd.MarkFlagsMutuallyExclusive("data", "sf")
}

// open returns the database, after the statements that come before the script's last query, and that query.
func (f *queryFlags) open(cmd *cobra.Command, options []riffle.Option) (*riffle.DB, *sql.Statement, error) {
	const smallScale = 0.1
	given := cmd.Flags().Changed
	if !given("sf") {
		f.scale = smallScale
	}
	script, err := f.script(cmd.InOrStdin())
	if given("tpch") {
		script, err = tpch.Query(f.tpchQuery, f.scale, 0)
	}
	if err != nil {
		return nil, nil, err
	}
	statements, err := sql.Parse(script)
	if err != nil {
		return nil, nil, err
	}
	for len(statements) > 0 && !statements[len(statements)-1].IsQuery() {
		statements = statements[:len(statements)-1]
	}
	if len(statements) == 0 {
		return nil, nil, errors.New("there is no query: give a SELECT with -c or -f, or a TPC-H query's number with --tpch")
	}
	db, err := openFolder(cmd, f.data, f.settings, options)
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	if given("sf") || given("tpch") && len(db.Catalog().Names()) == 0 {
		err = withProgress(cmd, "Making", func(progress files.Progress) error {
			return db.Update(ctx, func(tx *storage.Tx) error { return tpch.Load(tx, f.scale, progress) })
		})
	}
	for _, statement := range statements[:len(statements)-1] {
		if err == nil {
			err = db.Exec(ctx, statement.Text())
		}
	}
	return db, statements[len(statements)-1], err
}

// statementContext returns a context that Ctrl-C or the database's statement_timeout ends.
func statementContext(cmd *cobra.Command, db *riffle.DB) (context.Context, context.CancelFunc) {
	ctx, stop := interruptible(cmd.Context())
	timeout := db.Settings().StatementTimeout
	if timeout == 0 {
		return ctx, stop
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("statement_timeout of %s passed", timeout))
	return ctx, func() { cancel(); stop() }
}

// writeOutput writes a file and says what it holds, or writes to standard output if the path is -.
func writeOutput(cmd *cobra.Command, save func(string, []byte) error, path string, content []byte, summary string) error {
	if path == "-" {
		_, err := cmd.OutOrStdout().Write(content)
		return err
	}
	if err := save(path, content); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s: %s\n", path, summary)
	return nil
}

func printWarnings(to io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(to, "warning:", warning)
	}
}
