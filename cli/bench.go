package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/experiment"
)

type benchFlags struct {
	timingFlags
	data     string
	seed     uint64
	planOnly bool
	folder   experiment.Folder
}

func benchCommand(options []riffle.Option) *cobra.Command {
	var flags benchFlags
	cmd := &cobra.Command{
		Use:   "bench --data DIR --queries DIR",
		Short: "Time a folder of .sql files, compare configurations on them, or judge their plans",
		Args:  cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			flags.folder.Spelling, err = csvOptions(cmd)
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return runBench(cmd, flags, options) },
	}
	cmd.Flags().StringVar(&flags.data, "data", "", dataUsage)
	addLoadFlag(cmd, true)
	cmd.Flags().StringVar(&flags.folder.Queries, "queries", "", "run each NAME.sql in `DIR`")
	cmd.Flags().StringVar(&flags.folder.Answers, "expect", "", "check the answers against NAME.csv in `DIR`")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 0, redrawUsage)
	cmd.Flags().BoolVar(&flags.planOnly, "plan-only", false, "plan the queries and run none, as --row-counts also does")
	addRowCountsFlags(cmd)
	flags.addTo(cmd)
	addEstimates(cmd, &flags, options)
	return cmd
}

func (f benchFlags) check() error {
	switch {
	case f.folder.Queries == "":
		return errors.New("--queries must name a folder of .sql files")
	case f.folder.Answers != "":
		if _, err := os.ReadDir(f.folder.Answers); err != nil {
			return err
		}
	}
	return checkFormat(f.format)
}

func runBench(cmd *cobra.Command, flags benchFlags, options []riffle.Option) error {
	if err := cmp.Or(flags.check(), flags.finish(cmd)); err != nil {
		return err
	}
	names, err := flags.folder.Files()
	if err != nil {
		return err
	}
	start := time.Now()
	db, err := openFolder(cmd, flags.data, flags.settings, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	load := time.Since(start)
	queries, unreadable, err := flags.readQueries(ctx, cmd, db, names)
	if err != nil {
		return err
	}
	flags.PlanOnly = flags.planOnly || cmd.Flags().Changed(rowCountsFlag)
	if flags.isExperiment() {
		if flags.PlanOnly {
			return errors.New("an experiment runs its queries, so it cannot go with --plan-only or --row-counts")
		}
		if err := errors.Join(unreadable...); err != nil {
			return err
		}
		return runExperiment(ctx, cmd, db, queries, &flags.timingFlags, load)
	}
	report := &benchReport{}
	report.benchHeading, err = newBenchHeading(ctx, db, &flags.timingFlags, load)
	if err != nil {
		return err
	}
	for i, query := range queries {
		report.add(benchQuery(ctx, db, flags.Options, query, unreadable[i]))
		if ctx.Err() != nil {
			break
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	if err := errors.Join(report.write(out, flags.format), out.Flush()); err != nil || report.Failures == 0 {
		return err
	}
	return fmt.Errorf("%d of %d failed or gave a wrong answer", report.Failures, len(report.Queries))
}

// readQueries returns the query in each file as it is to run, and for each any error in reading it.
func (f benchFlags) readQueries(ctx context.Context, cmd *cobra.Command, db *riffle.DB, files []string) (queries []experiment.Query, unreadable []error, err error) {
	for _, file := range files {
		query, err := f.folder.Read(file)
		queries = append(queries, query)
		unreadable = append(unreadable, err)
	}
	if err := redrawQueries(ctx, cmd, db, queries, f.seed); err != nil {
		return nil, nil, err
	}
	return queries, unreadable, saveQueries(cmd, queries)
}

func benchQuery(ctx context.Context, db *riffle.DB, options experiment.Options, query experiment.Query, unreadable error) benchLine {
	line := benchLine{Query: query.Name}
	if unreadable != nil {
		return line.failed(unreadable)
	}
	timing, err := experiment.Time(ctx, db, query, options)
	if err != nil {
		return line.failed(err)
	}
	line.Rows, line.Status = timing.Rows, strings.ToLower(verdict(timing.Checked, timing.Difference))
	line.PlanMillis, line.ExecMillis = new(milliseconds(timing.Plan)), new(milliseconds(timing.Exec))
	line.Reoptimized = timing.Reoptimized
	if timing.Difference != nil {
		line.Error = timing.Difference.Error()
	}
	return line
}
