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
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/tpch"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/experiment"
)

type tpchFlags struct {
	timingFlags
	scale   float64
	queries []int
	seed    uint64
}

func tpchCommand(options []riffle.Option) *cobra.Command {
	var flags tpchFlags
	cmd := &cobra.Command{
		Use:   "tpch",
		Short: "Make the TPC-H data, run its queries and check their answers",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return runTPCH(cmd, flags, options) },
	}
	cmd.Flags().Float64Var(&flags.scale, "sf", 1, "the scale factor: 1 is six million line items")
	cmd.Flags().IntSliceVar(&flags.queries, "query", nil, "run only query `N`, or several with commas")
	cmd.Flags().Uint64Var(&flags.seed, "seed", 0, "draw the queries' parameters from a seed; 0 gives the validation parameters")
	flags.addTo(cmd)
	cmd.AddCommand(tpchGenCommand())
	return cmd
}

func runTPCH(cmd *cobra.Command, flags tpchFlags, options []riffle.Option) error {
	if err := flags.finish(cmd); err != nil {
		return err
	}
	if flags.queries == nil {
		for number := 1; number <= tpch.Queries; number++ {
			flags.queries = append(flags.queries, number)
		}
	}
	queries := make([]string, len(flags.queries))
	for i, number := range flags.queries {
		var err error
		queries[i], err = tpch.Query(number, flags.scale, flags.seed)
		if err != nil {
			return err
		}
	}
	db, err := openFolder(cmd, "", flags.settings, options)
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	start := time.Now()
	err = withProgress(cmd, "Making", func(progress files.Progress) error {
		return db.Update(ctx, func(tx *storage.Tx) error { return tpch.Load(tx, flags.scale, progress) })
	})
	if err != nil {
		return err
	}
	if flags.isExperiment() || slices.ContainsFunc([]string{"format", "warmup", "repeats"}, cmd.Flags().Changed) {
		return runExperiment(ctx, cmd, db, flags.withAnswers(queries), &flags.timingFlags, time.Since(start))
	}
	c := &console{db: db, out: bufio.NewWriter(cmd.OutOrStdout()), errOut: cmd.ErrOrStderr(), format: "table"}
	fmt.Fprintf(c.out, "TPC-H at scale factor %g, made and loaded in %.2f s\n\n", flags.scale, time.Since(start).Seconds())
	return c.runTPCHQueries(ctx, flags, queries)
}

func (f tpchFlags) withAnswers(texts []string) (queries []experiment.Query) {
	for i, number := range f.queries {
		queries = append(queries, experiment.Query{Name: "q" + strconv.Itoa(number), Text: texts[i], Check: func(results []*riffle.Result) (bool, error) {
			return tpch.Check(number, f.scale, f.seed, results[0].Values())
		}})
	}
	return queries
}

func (c *console) runTPCHQueries(ctx context.Context, flags tpchFlags, queries []string) error {
	var rows []row
	var total time.Duration
	failures := 0
	for i, number := range flags.queries {
		if flags.explain {
			fmt.Fprintf(c.out, "Query %d\n", number)
			if err := c.run(ctx, "EXPLAIN ANALYZE "+queries[i], false); err != nil {
				return err
			}
			fmt.Fprintln(c.out)
		}
		line := texts(strconv.Itoa(number), "", "", "", "FAILED")
		result, failure := c.db.Query(ctx, queries[i])
		if ctx.Err() != nil {
			return fmt.Errorf("query %d was interrupted", number)
		}
		if failure == nil {
			total += result.PlanTime + result.ExecTime
			var checked bool
			checked, failure = tpch.Check(number, flags.scale, flags.seed, result.Values())
			line = texts(strconv.Itoa(number), strconv.Itoa(result.Len()), formatMillis(result.PlanTime), formatMillis(result.ExecTime), verdict(checked, failure))
		}
		rows = append(rows, line)
		if failure != nil {
			failures++
			if err := c.printError(fmt.Errorf("query %d: %w", number, failure)); err != nil {
				return err
			}
		}
	}
	writeTable(c.out, []string{"query", "rows", "plan ms", "exec ms", "answer"}, slices.Repeat([]types.Type{types.Int64}, 4), slices.Values(rows))
	fmt.Fprintf(c.out, "\nTotal %s ms. ", formatMillis(total))
	switch {
	case failures > 0:
		fmt.Fprintf(c.out, "%d of %d failed or gave a wrong answer.\n", failures, len(queries))
	case tpch.HasAnswers(flags.scale, flags.seed):
		fmt.Fprintln(c.out, "Every answer equals the reference.")
	default:
		fmt.Fprintln(c.out, "The answers were not checked: there are no reference answers for this scale and seed.")
	}
	if err := c.out.Flush(); err != nil || !c.failed {
		return err
	}
	return errReported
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

func tpchGenCommand() *cobra.Command {
	var scale float64
	var format, dir string
	cmd := &cobra.Command{
		Use:   "gen --out DIR",
		Short: "Write the TPC-H tables to files, with a schema.sql",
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
			return withProgress(cmd, "Writing", func(progress files.Progress) error {
				return tpch.Write(ctx, dir, scale, kind, 0, progress)
			})
		},
	}
	cmd.Flags().Float64Var(&scale, "sf", 1, "the scale factor: 1 is six million line items")
	cmd.Flags().StringVar(&format, "format", "parquet", "parquet, csv or tbl")
	cmd.Flags().StringVarP(&dir, "out", "o", "", "the folder to write to")
	_ = cmd.MarkFlagDirname("out") // the flag exists
	return cmd
}
