package cli

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/workbench/bundle"
)

type bundleFlags struct {
	queryFlags
	out    string
	extras bundle.Extras
}

func bundleCommand(options []riffle.Option) *cobra.Command {
	var flags bundleFlags
	cmd := &cobra.Command{
		Use:   "bundle [--data DIR] (-c SQL | -f FILE | --tpch N) [--out FILE]",
		Short: "Save a query with all that its plan depends on, to replay it without the data",
		Long: `Save a query with all that its plan depends on, to replay it without the data.

A bundle holds no value from the tables, and replays to the same plan by its recorded estimates.
--values and --samples add real values of the query's columns, with which it can be estimated again.`,
		Example: `  riffle bundle --data ./sales -f slow.sql --out slow.bundle
  riffle bundle replay slow.bundle`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runBundle(cmd, flags, options) },
	}
	flags.add(cmd)
	cmd.Flags().StringVarP(&flags.out, "out", "o", "query.bundle", "write the bundle to `FILE`, or - for standard output")
	cmd.Flags().BoolVar(&flags.extras.Values, "values", false, "add the bounds, common values and histograms of the query's columns")
	cmd.Flags().BoolVar(&flags.extras.Samples, "samples", false, "add those, and sampled rows of the query's columns")
	cmd.Flags().BoolVar(&flags.extras.EstimatorCommand, "estimator-command", false, "add the estimator's argument, such as a command line")
	cmd.Flags().Bool("no-samples", false, "leave out the sampled rows, as is the default")
	cmd.Flags().Bool("no-values", false, "leave out every value from the tables, as is the default")
	cmd.MarkFlagsMutuallyExclusive("samples", "no-samples")
	cmd.MarkFlagsMutuallyExclusive("samples", "no-values")
	cmd.MarkFlagsMutuallyExclusive("values", "no-values")
	cmd.AddCommand(replayCommand(options))
	return cmd
}

func runBundle(cmd *cobra.Command, flags bundleFlags, options []riffle.Option) error {
	db, statement, err := flags.open(cmd, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := statementContext(cmd, db)
	defer stop()
	b, err := bundle.MakeWith(ctx, db, statement.Text(), flags.extras)
	if err != nil {
		return err
	}
	b.Riffle = version()
	var text bytes.Buffer
	if err := b.Write(&text); err != nil {
		return err
	}
	if err := writeOutput(cmd, wholefile.WritePrivate, flags.out, text.Bytes(), fmt.Sprintf("%s, %d kB", count(len(b.Statistics.Tables), "table"), text.Len()/1024+1)); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "note: "+b.Notice)
	fresh, err := riffle.Open(options...)
	if err != nil {
		return err
	}
	if replayed, err := b.Replay(ctx, fresh); err != nil {
		printWarnings(cmd.ErrOrStderr(), []string{"the bundle does not replay by itself: " + err.Error()})
	} else if !b.Matches(replayed) {
		printWarnings(cmd.ErrOrStderr(), []string{"the bundle replays to another plan: planning depended on something that it cannot hold, such as the filters that an attached table accepts"})
	}
	return nil
}

type replayFlags struct {
	trace         string
	estimateAgain bool
	settings      []string
}

func replayCommand(options []riffle.Option) *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Plan a bundle's query again, and compare the plan with the recorded one",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return runReplay(cmd, args[0], flags, options) },
	}
	cmd.Flags().StringVar(&flags.trace, "trace", "", "also write the page of riffle trace to `FILE`")
	cmd.Flags().BoolVar(&flags.estimateAgain, "estimate-again", false, "estimate from the statistics, and ignore the recorded estimates")
	addSetFlag(cmd, &flags.settings)
	return cmd
}

func runReplay(cmd *cobra.Command, path string, flags replayFlags, options []riffle.Option) error {
	b, err := bundle.Load(path)
	if err != nil {
		return err
	}
	db, err := openFolder(cmd, "", flags.settings, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := statementContext(cmd, db)
	defer stop()
	if flags.estimateAgain {
		b.Estimates = nil
	}
	replay := b.Replay
	if flags.trace != "" {
		replay = b.Trace
	}
	planned, err := replay(ctx, db)
	if err != nil {
		return err
	}
	page, out := tracePage(planned, b.Query), cmd.OutOrStdout()
	printWarnings(cmd.ErrOrStderr(), page.Warnings)
	fmt.Fprint(out, explain.Describe(planned.Plan, nil).Text())
	if flags.trace != "" {
		if err := writeTrace(cmd, page, flags.trace); err != nil {
			return err
		}
	}
	if b.Matches(planned) {
		fmt.Fprintln(out, "This is the recorded plan.")
		return nil
	}
	fmt.Fprintf(out, "\nThe recorded plan was:\n%s\n", strings.Join(b.Plan, "\n"))
	if flags.estimateAgain || len(flags.settings) > 0 {
		return nil
	}
	return errors.New("the plan differs from the recorded one" + whyDifferent(b, db))
}

func whyDifferent(b *bundle.Bundle, db *riffle.DB) (hints string) {
	rules := db.Optimizer().Rules()
	missing := slices.DeleteFunc(slices.Clone(b.Fired), func(name string) bool {
		return slices.ContainsFunc(rules, func(rule *memo.Rule) bool { return rule.Name == name })
	})
	if len(missing) > 0 {
		hints += "\nhint: it was made with rules that this program lacks: " + strings.Join(missing, ", ")
	}
	if b.Riffle != "" && b.Riffle != version() {
		hints += fmt.Sprintf("\nhint: it was made by Riffle %s, and this is %s", b.Riffle, version())
	}
	return hints
}
