package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/internal/pool"
)

type sqlFlags struct {
	data, command, file, format string
	keepGoing, guardFormulas    bool
	settings                    []string
}

func sqlCommand(options []riffle.Option) *cobra.Command {
	var flags sqlFlags
	cmd := &cobra.Command{
		Use:   "sql [--data DIR] [-c SQL | -f FILE]",
		Short: "Run SQL, or start a shell",
		Example: `  riffle sql --data ./sales -c "SELECT region, sum(amount) FROM orders GROUP BY region"
  riffle sql --data ./sales -f report.sql --format csv > report.csv`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSQL(cmd, flags, options) },
	}
	cmd.Flags().StringVar(&flags.data, "data", "", dataUsage)
	addLoadFlag(cmd, false)
	cmd.Flags().StringVarP(&flags.command, "command", "c", "", "run the statements in `SQL`")
	cmd.Flags().StringVarP(&flags.file, "file", "f", "", "run the statements in `FILE`, or - for standard input")
	cmd.Flags().StringVar(&flags.format, "format", "table", "print results as table, csv or json")
	cmd.Flags().BoolVar(&flags.keepGoing, "keep-going", false, "go on after a statement fails")
	cmd.Flags().BoolVar(&flags.guardFormulas, "guard-formulas", false, "in CSV, put an apostrophe before text that a spreadsheet would run")
	addAttachFlag(cmd)
	addRowCountsFlags(cmd)
	addSetFlag(cmd, &flags.settings)
	cmd.MarkFlagsMutuallyExclusive("command", "file")
	return cmd
}

func runSQL(cmd *cobra.Command, flags sqlFlags, options []riffle.Option) error {
	if err := checkFormat(flags.format); err != nil {
		return err
	}
	c := &console{out: bufio.NewWriter(cmd.OutOrStdout()), errOut: cmd.ErrOrStderr(), format: flags.format, guardFormulas: flags.guardFormulas}
	script, err := flags.script(cmd.InOrStdin())
	if err == nil {
		c.db, err = openFolder(cmd, flags.data, flags.settings, options)
	}
	if err != nil {
		return errors.Join(c.printError(err), errReported)
	}
	defer c.db.Close()
	if cmd.Flags().Changed("command") || cmd.Flags().Changed("file") {
		err = c.run(pool.Final(cmd.Context()), script, flags.keepGoing)
	} else {
		err = runShell(cmd, c)
	}
	if err == nil && c.failed {
		return errReported
	}
	return err
}

func (f sqlFlags) script(in io.Reader) (string, error) {
	switch f.file {
	case "":
		return f.command, nil
	case "-":
		text, err := io.ReadAll(in)
		return strings.TrimPrefix(string(text), byteOrderMark), err
	}
	return files.ReadText(f.file)
}

const byteOrderMark = "\uFEFF"

// console runs statements and prints what they give.
type console struct {
	db     *riffle.DB
	out    *bufio.Writer
	errOut io.Writer
	format string
	// interactive consoles confirm statements that give no rows, and timing ones print how long each took.
	interactive, timing   bool
	guardFormulas, failed bool
}

// run runs a script until Ctrl-C. It returns an error only when printing fails.
func (c *console) run(ctx context.Context, script string, keepGoing bool) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	for cursor, failure := range c.db.StreamScript(ctx, script) {
		var err error
		if failure == nil {
			failure, err = c.print(ctx, newPrintout(cursor))
		} else {
			err = c.printError(failure)
		}
		if err != nil || failure != nil && !keepGoing {
			return err
		}
	}
	return nil
}

// print prints a statement's rows, and its failure if it has one. It returns an error when printing fails.
func (c *console) print(ctx context.Context, p *printout) (failure, err error) {
	if failure := p.Err(); failure != nil {
		return failure, c.printError(failure)
	}
	// A long result has no summary until it has been printed.
	early := p.Summary()
	if err := c.warn(early); err != nil {
		return nil, err
	}
	switch command := cmp.Or(early, &riffle.Result{Command: "SELECT"}); {
	case c.format == "json":
		err = writeJSON(ctx, c.out, p)
	case len(p.Columns) == 0 && command.Command != "SELECT":
		if c.interactive && command.Written > 0 {
			fmt.Fprintln(c.out, command.Command, command.Written)
		} else if c.interactive {
			fmt.Fprintln(c.out, command.Command)
		}
	case c.format == "csv":
		err = writeCSV(ctx, c.out, p, c.guardFormulas)
	case command.Command == "EXPLAIN":
		for line := range p.rows(ctx) {
			fmt.Fprintln(c.out, line[0])
		}
	default:
		err = writeRows(c.out, p.Columns, p.Types, p.rowsOf(ctx, slices.Values(p.held)), p.rows(ctx))
		if p.Summary() != nil && ctx.Err() == nil {
			fmt.Fprintf(c.out, "(%s)\n", count(p.printed, "row"))
		}
	}

	summary := p.Summary()
	switch {
	case ctx.Err() != nil:
		failure = errors.New("printing was interrupted")
		return failure, c.printError(failure)
	case p.Err() != nil && c.format == "json":
		c.failed = true
		return p.Err(), c.out.Flush()
	case p.Err() != nil:
		return p.Err(), c.printError(p.Err())
	case err != nil:
		return nil, err
	case c.timing && c.format == "table":
		fmt.Fprintf(c.out, "Time: %.3f ms planning, %.3f ms running\n", milliseconds(summary.PlanTime), milliseconds(summary.ExecTime))
	}
	if early == nil {
		err = c.warn(summary)
	}
	return nil, cmp.Or(c.out.Flush(), err)
}

func (c *console) warn(summary *riffle.Result) error {
	if summary == nil || len(summary.Warnings) == 0 || summary.Command == "EXPLAIN" {
		return nil
	}
	err := c.out.Flush()
	printWarnings(c.errOut, summary.Warnings)
	return err
}

func (c *console) printError(failure error) error {
	c.failed = true
	if c.format == "json" {
		fmt.Fprintf(c.out, "{\"error\": %s}\n", jsontext.AppendString(nil, failure.Error()))
		return c.out.Flush()
	}
	err := c.out.Flush()
	fmt.Fprintln(c.errOut, "error:", failure)
	return err
}
