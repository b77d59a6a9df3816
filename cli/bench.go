package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/workbench/experiment"
	"github.com/riffle/riffle/workbench/measure"
)

type benchFlags struct {
	timingFlags
	data, queries, expect string
	// spelling is what --csv says, whose encoding is that of the queries too.
	spelling files.Options
}

func benchCommand(options []riffle.Option) *cobra.Command {
	var flags benchFlags
	cmd := &cobra.Command{
		Use:   "bench --data DIR --queries DIR",
		Short: "Time a folder of .sql files, compare configurations on them, or judge their plans",
		Args:  cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			flags.spelling, err = csvOptions(cmd)
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return runBench(cmd, flags, options) },
	}
	cmd.Flags().StringVar(&flags.data, "data", "", "load each Parquet, CSV, JSON Lines or .tbl file in `DIR` as a table")
	cmd.Flags().StringVar(&flags.queries, "queries", "", "run each NAME.sql in `DIR`")
	cmd.Flags().StringVar(&flags.expect, "expect", "", "check the answers against NAME.csv in `DIR`")
	flags.addTo(cmd)
	addEstimates(cmd, &flags, options)
	return cmd
}

func (f benchFlags) check() error {
	switch {
	case f.queries == "":
		return errors.New("--queries must name a folder of .sql files")
	case f.expect != "":
		if _, err := os.ReadDir(f.expect); err != nil {
			return err
		}
	}
	return checkFormat(f.format)
}

func runBench(cmd *cobra.Command, flags benchFlags, options []riffle.Option) error {
	if err := cmp.Or(flags.check(), flags.finish(cmd)); err != nil {
		return err
	}
	names, err := queryFiles(flags.queries)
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
		queries, err := flags.readQueries(names)
		if err != nil {
			return err
		}
		return runExperiment(ctx, cmd, db, queries, &flags.timingFlags, time.Since(start))
	}
	report := &benchReport{}
	if report.benchHeading, err = newBenchHeading(ctx, db, &flags.timingFlags, time.Since(start)); err != nil {
		return err
	}
	for _, name := range names {
		// A SET in one file does not reach the next.
		if report.add(benchFile(ctx, db.Session(), flags, name)); ctx.Err() != nil {
			break
		}
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	if err := errors.Join(report.write(out, flags.format), out.Flush()); err != nil || report.Failures == 0 {
		return err
	}
	return fmt.Errorf("%d of %d failed or gave a wrong answer", report.Failures, len(report.Queries))
}

func (f benchFlags) readQueries(files []string) (queries []experiment.Query, err error) {
	for _, file := range files {
		query := experiment.Query{Name: strings.TrimSuffix(file, filepath.Ext(file))}
		if query.Text, err = readQueryFile(filepath.Join(f.queries, file), f.spelling); err != nil {
			return nil, err
		}
		query.Check = func(results []*riffle.Result) error {
			_, difference := checkAnswers(f.expect, query.Name, results)
			return difference
		}
		queries = append(queries, query)
	}
	return queries, nil
}

// queryFiles lists a folder's .sql files, with 2.sql before 10.sql.
func queryFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".sql") && name != "schema.sql" && name[0] != '.' {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s holds no .sql file", dir)
	}
	slices.SortStableFunc(names, func(a, b string) int {
		aStem, aNumber := firstNumber(a)
		bStem, bNumber := firstNumber(b)
		return cmp.Or(cmp.Compare(aStem, bStem), cmp.Compare(len(aNumber), len(bNumber)), cmp.Compare(aNumber, bNumber))
	})
	return names, nil
}

func firstNumber(name string) (before, number string) {
	const digits = "0123456789"
	at := strings.IndexAny(name, digits)
	if at < 0 {
		return name, ""
	}
	return name[:at], strings.TrimLeft(name[at:len(name)-len(strings.TrimLeft(name[at:], digits))], "0")
}

func benchFile(ctx context.Context, db *riffle.DB, flags benchFlags, file string) benchLine {
	line := benchLine{Query: strings.TrimSuffix(file, filepath.Ext(file))}
	text, err := readQueryFile(filepath.Join(flags.queries, file), flags.spelling)
	if err != nil {
		return line.failed(err)
	}
	var planTimes, execTimes []time.Duration
	var answers []*riffle.Result
	for run := range flags.Warmup + flags.Repeats {
		var plan, exec time.Duration
		answers = nil
		for result, err := range db.Run(ctx, text) {
			if err != nil {
				return line.failed(err)
			}
			if plan, exec = plan+result.PlanTime, exec+result.ExecTime; result.Command == "SELECT" {
				answers = append(answers, result)
			}
		}
		if run >= flags.Warmup {
			planTimes, execTimes = append(planTimes, plan), append(execTimes, exec)
		}
	}
	line.PlanMillis, line.ExecMillis = new(milliseconds(measure.Median(planTimes))), new(milliseconds(measure.Median(execTimes)))
	for _, answer := range answers {
		line.Rows += answer.Len()
	}
	checked, difference := checkAnswers(flags.expect, line.Query, answers)
	if line.Status = strings.ToLower(verdict(checked, difference)); difference != nil {
		line.Error = difference.Error()
	}
	return line
}
