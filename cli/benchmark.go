package cli

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/experiment"
)

// benchmarkFlags are those that tpch and tpcds share.
type benchmarkFlags struct {
	timingFlags
	scale   float64
	numbers []int
	seed    uint64
}

const scaleUsage = "the scale factor: 1 is about a gigabyte of text"

func (f *benchmarkFlags) addTo(cmd *cobra.Command, seedUsage string) {
	cmd.Flags().Float64Var(&f.scale, "sf", 1, scaleUsage)
	cmd.Flags().IntSliceVar(&f.numbers, "query", nil, "run only query `N`, or several with commas")
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, seedUsage)
	f.timingFlags.addTo(cmd)
}

// finish checks the flags for a benchmark of that many queries, and fills in what follows from them.
func (f *benchmarkFlags) finish(cmd *cobra.Command, benchmark string, queries int) error {
	for _, number := range f.numbers {
		if number < 1 || number > queries {
			return fmt.Errorf("%s has queries 1 to %d, not %d", benchmark, queries, number)
		}
	}
	if f.numbers == nil {
		for number := range queries {
			f.numbers = append(f.numbers, number+1)
		}
	}
	return f.timingFlags.finish(cmd)
}

// benchmark is a loaded TPC workload, with a query for each of the flags' numbers.
type benchmark struct {
	*benchmarkFlags
	db      *riffle.DB
	queries []experiment.Query
	load    time.Duration
	// heading says what was loaded, and unchecked why there may be no answers.
	heading, unchecked string
}

func (b *benchmark) run(ctx context.Context, cmd *cobra.Command) error {
	if err := saveQueries(cmd, b.queries); err != nil {
		return err
	}
	if b.isExperiment() || slices.ContainsFunc([]string{"format", "warmup", "repeats"}, cmd.Flags().Changed) {
		return runExperiment(ctx, cmd, b.db, b.queries, &b.timingFlags, b.load)
	}
	c := &console{db: b.db, out: bufio.NewWriter(cmd.OutOrStdout()), errOut: cmd.ErrOrStderr(), format: "table"}
	fmt.Fprintf(c.out, "%s in %.2f s\n\n", b.heading, b.load.Seconds())

	var rows []row
	var total time.Duration
	failures, checked := 0, 0
	for i, query := range b.queries {
		number := strconv.Itoa(b.numbers[i])
		if b.explain {
			fmt.Fprintln(c.out, "Query", number)
			if err := c.run(ctx, "EXPLAIN ANALYZE "+query.Text, false); err != nil {
				return err
			}
			fmt.Fprintln(c.out)
		}
		timing, failure := experiment.Time(ctx, b.db, query, experiment.Options{Repeats: 1})
		if ctx.Err() != nil {
			return fmt.Errorf("query %s was interrupted", number)
		}
		line := texts(number, "", "", "", "FAILED")
		if failure == nil {
			total += timing.Plan + timing.Exec
			failure = timing.Difference
			line = texts(number, strconv.Itoa(timing.Rows), formatMillis(timing.Plan), formatMillis(timing.Exec), verdict(timing.Checked, failure))
		}
		rows = append(rows, line)
		if timing.Checked {
			checked++
		}
		if failure != nil {
			failures++
			if err := c.printError(fmt.Errorf("query %s: %w", number, failure)); err != nil {
				return err
			}
		}
	}

	writeTable(c.out, []string{"query", "rows", "plan ms", "exec ms", "answer"}, slices.Repeat([]types.Type{types.Int64}, 4), slices.Values(rows))
	fmt.Fprintf(c.out, "\nTotal %s ms. ", formatMillis(total))
	switch {
	case failures > 0:
		fmt.Fprintf(c.out, "%d of %d failed or gave a wrong answer.\n", failures, len(b.queries))
	case checked == len(b.queries):
		fmt.Fprintln(c.out, "Every answer equals the reference.")
	default:
		fmt.Fprintf(c.out, "The answers were not checked: %s.\n", b.unchecked)
	}
	if err := c.out.Flush(); err != nil || !c.failed {
		return err
	}
	return errReported
}

func loadedOrOpened(cmd *cobra.Command) string {
	if loadsFirst(cmd) {
		return "loaded"
	}
	return "opened in place"
}

func formatMillis(d time.Duration) string { return strconv.FormatFloat(milliseconds(d), 'f', 2, 64) }

func verdict(checked bool, difference error) string {
	switch {
	case difference != nil:
		return "WRONG"
	case checked:
		return "ok"
	}
	return "not checked"
}

// writeTables writes a benchmark's tables at a scale into a folder.
type writeTables func(ctx context.Context, dir string, scale float64, format files.Format, progress files.Progress) error

func genCommand(short string, write writeTables) *cobra.Command {
	var scale float64
	var format, dir string
	cmd := &cobra.Command{
		Use:   "gen --out DIR",
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if dir == "" {
				return fmt.Errorf("--out must name the folder to write to")
			}
			kind, err := files.ParseFormat(format)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return withProgress(cmd, "Writing", func(progress files.Progress) error { return write(ctx, dir, scale, kind, progress) })
		},
	}
	cmd.Flags().Float64Var(&scale, "sf", 1, scaleUsage)
	cmd.Flags().StringVar(&format, "format", "parquet", "parquet, csv or tbl")
	cmd.Flags().StringVarP(&dir, "out", "o", "", "the folder to write to")
	_ = cmd.MarkFlagDirname("out") // the flag exists
	return cmd
}
