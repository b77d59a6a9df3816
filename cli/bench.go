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
	data   string
	folder experiment.Folder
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
	cmd.Flags().StringVar(&flags.data, "data", "", "load each Parquet, CSV, JSON Lines or .tbl file in `DIR` as a table")
	cmd.Flags().StringVar(&flags.folder.Queries, "queries", "", "run each NAME.sql in `DIR`")
	cmd.Flags().StringVar(&flags.folder.Answers, "expect", "", "check the answers against NAME.csv in `DIR`")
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
	if flags.isExperiment() {
		queries, err := readQueries(flags.folder, names)
		if err != nil {
			return err
		}
		return runExperiment(ctx, cmd, db, queries, &flags.timingFlags, time.Since(start))
	}
	report := &benchReport{}
	report.benchHeading, err = newBenchHeading(ctx, db, &flags.timingFlags, time.Since(start))
	if err != nil {
		return err
	}
	for _, name := range names {
		report.add(benchFile(ctx, db, flags, name))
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

func readQueries(folder experiment.Folder, files []string) (queries []experiment.Query, err error) {
	for _, file := range files {
		query, err := folder.Read(file)
		if err != nil {
			return nil, err
		}
		queries = append(queries, query)
	}
	return queries, nil
}

func benchFile(ctx context.Context, db *riffle.DB, flags benchFlags, file string) benchLine {
	query, err := flags.folder.Read(file)
	line := benchLine{Query: query.Name}
	if err != nil {
		return line.failed(err)
	}
	timing, err := experiment.Time(ctx, db, query, flags.Options)
	if err != nil {
		return line.failed(err)
	}
	line.Rows, line.Status = timing.Rows, strings.ToLower(verdict(timing.Checked, timing.Difference))
	line.PlanMillis, line.ExecMillis = new(milliseconds(timing.Plan)), new(milliseconds(timing.Exec))
	if timing.Difference != nil {
		line.Error = timing.Difference.Error()
	}
	return line
}
