// Command bench runs Riffle and DuckDB in turn on the same in-memory data with the same number
// of threads, compares every result, and prints their times.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
)

type config struct {
	workloads                            []string
	scale                                float64
	seeds                                []uint
	queries                              []string
	threads, repeats                     int
	settings, against                    []string
	planOnly, parquet, apart, alone, cpu bool
	explain, postgresPlanning            bool
	profile, chart                       string
	// data is a folder to run, and export one to write.
	data, export, schema string
	// rewrite names the systems that are to run Riffle's plans.
	rewrite       []string
	shape         rewrite.Shape
	limit, enough time.Duration
	sparkEnv      string
	fuzz          int
	// rehearse is the number of processors for which to predict times.
	rehearse int
}

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (config, error) {
	var c config
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.StringSliceVar(&c.workloads, "workload", []string{"tpch"}, "one or more of "+workloadNames())
	flags.Float64Var(&c.scale, "sf", 1, "the scale factor")
	flags.UintSliceVar(&c.seeds, "seeds", []uint{0}, "seeds for TPC-H's parameters; 0 gives the validation ones")
	flags.StringSliceVar(&c.queries, "queries", nil, "run only these queries, such as 1,6,21")
	flags.IntVar(&c.threads, "threads", runtime.GOMAXPROCS(0), "threads for each engine")
	flags.IntVar(&c.repeats, "repeats", 5, "timed runs of each query, after one that is checked")
	flags.StringArrayVar(&c.settings, "set", nil, "change one of Riffle's settings, as `NAME=VALUE`")
	flags.StringArrayVar(&c.against, "against", nil, "also time Riffle with this setting changed, as `NAME=VALUE`")
	flags.BoolVar(&c.parquet, "parquet", false, "load the TPC-H tables from Parquet that DuckDB wrote, as the TPC-DS ones always are")
	flags.BoolVar(&c.apart, "apart", false, "run DuckDB and then Riffle, so that only one holds the data at a time")
	flags.BoolVar(&c.alone, "alone", false, "leave out DuckDB, and so check no answers")
	flags.BoolVar(&c.cpu, "cpu", false, "time queries in processor time, which other load on the machine disturbs less")
	flags.StringVar(&c.chart, "chart", "", "draw the ratios in the SVG `FILE`")
	flags.BoolVar(&c.planOnly, "plan-only", false, "time EXPLAIN of each query")
	flags.BoolVar(&c.postgresPlanning, "postgres-planning", false, "compare the optimizer's time with PostgreSQL's, and run nothing")
	flags.IntVar(&c.rehearse, "rehearse", 0, "in place of a race, measure each query's serial share, and predict its time on `N` processors")
	flags.BoolVar(&c.explain, "explain", false, "also print Riffle's EXPLAIN ANALYZE of each query")
	flags.StringVar(&c.profile, "cpuprofile", "", "after the timing, run Riffle alone again and write its CPU profile to `FILE`")
	flags.StringVar(&c.data, "data", "", "take the tables from the Parquet files in `DIR`/data, and for tpch and tpcds the queries from DIR/queries")
	flags.StringVar(&c.export, "export", "", "write the workload's tables, schema.sql, queries and answers to `DIR`, and run nothing")
	flags.StringVar(&c.schema, "schema", "", "the `FILE` of tables and keys to export, in place of the benchmark's own")
	flags.StringSliceVar(&c.rewrite, "rewrite", nil, "run each query and Riffle's rewrite of it on one or more of duckdb, postgres and spark, and print Markdown")
	flags.DurationVar(&c.limit, "limit", 10*time.Second, "under --rewrite or --fuzz, stop a query after this long")
	flags.DurationVar(&c.enough, "enough", 500*time.Millisecond, "under --rewrite, repeat a query no more once its runs have taken this long")
	flags.TextVar(&c.shape, "shape", rewrite.Best, "under --rewrite, as for riffle rewrite: best, planned or own")
	flags.StringVar(&c.sparkEnv, "spark-env", "", "the conda environment `DIR` that has pyspark; micromamba creates it if absent (default: in the user's cache)")
	flags.IntVar(&c.fuzz, "fuzz", 0, "check `N` generated queries, from the first of --seeds, on PostgreSQL; or with --rewrite, their rewrites")
	switch err := flags.Parse(args); {
	case err != nil:
		return c, err
	case flags.NArg() > 0:
		return c, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case len(c.workloads) == 0 || len(c.workloads) > 1 && c.data+c.export+c.profile != "":
		return c, errors.New("--workload needs a name, and only one with --data, --export or --cpuprofile")
	case (c.alone || c.postgresPlanning || c.rehearse > 0) && c.chart != "":
		return c, errors.New("--chart draws ratios to DuckDB, which --alone, --rehearse and --postgres-planning leave out")
	case slices.ContainsFunc(c.rewrite, func(name string) bool { return !slices.Contains(sql.Dialects(), sql.Dialect(name)) }):
		return c, errors.New("--rewrite takes one or more of duckdb, postgres and spark")
	case c.limit < time.Millisecond || c.enough <= 0 || c.fuzz < 0 || c.rehearse < 0:
		return c, errors.New("--limit, --enough, --fuzz and --rehearse must be positive")
	case c.threads < 1 || c.repeats < 1 || c.scale <= 0:
		return c, errors.New("--threads, --repeats and --sf must be positive")
	}
	c.alone = c.alone || c.rehearse > 0
	for _, name := range c.workloads {
		if tablesOf[name] == "" && (scripts[name] == nil || c.data+c.export != "" || c.rewrite != nil || c.postgresPlanning) {
			return c, fmt.Errorf("there is no workload %q: use one of %s", name, workloadNames())
		}
	}
	return c, nil
}

func run(ctx context.Context, args []string, out io.Writer) error {
	c, err := parseFlags(args)
	if err != nil {
		return err
	}
	if c.export != "" {
		return export(ctx, c, tablesOf[c.workloads[0]], c.export)
	}
	if c.fuzz > 0 || len(c.rewrite) > 0 || c.postgresPlanning {
		// An interrupted run still stops its servers and removes their files.
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
	}
	if c.fuzz > 0 {
		return fuzz(ctx, c, out)
	}
	if len(c.rewrite) > 0 {
		return rewriteAll(ctx, c, out)
	}
	// The collector is Riffle's too, so it gets no more processors than DuckDB.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(c.threads))
	var all []series
	for i, name := range c.workloads {
		if i > 0 {
			fmt.Fprintln(out)
		}
		entries, failed := runWorkload(ctx, c, name, out)
		all, err = append(all, series{name, entries}), errors.Join(err, failed)
	}
	if c.chart != "" {
		return errors.Join(err, writeChart(c.chart, all))
	}
	return err
}

// tablesOf has the benchmark whose tables each workload reads.
var tablesOf = map[string]string{
	"tpch": "tpch", "analytic": "tpch", "joins": "tpch", "lookup": "tpch", "sqlstorm-tpch": "tpch",
	"tpcds": "tpcds", "eager": "tpcds", "sqlstorm-tpcds": "tpcds",
}

func workloadNames() string {
	return strings.Join(slices.Sorted(maps.Keys(tablesOf)), ", ") + "; or, with tables of their own, " + strings.Join(slices.Sorted(maps.Keys(scripts)), ", ")
}

func runWorkload(ctx context.Context, c config, name string, out io.Writer) ([]*entry, error) {
	if scripts[name] != nil {
		return runScript(ctx, c, name, out)
	}
	w, remove, err := openWorkload(ctx, c, tablesOf[name])
	if err != nil {
		return nil, err
	}
	defer remove()
	w = queriesOn(w, name)
	if c.postgresPlanning {
		return nil, racePlanners(ctx, c, w, out)
	}
	return race(ctx, c, w, out)
}

func runScript(ctx context.Context, c config, name string, out io.Writer) (entries []*entry, err error) {
	dir, err := os.MkdirTemp("", "riffle-bench")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	w, err := scripts[name](ctx, c.scale, dir)
	if err != nil {
		return nil, err
	}
	return race(ctx, c, w, out)
}

// openWorkload returns a benchmark, and a function that removes any files made for it.
func openWorkload(ctx context.Context, c config, tables string) (w workload, remove func(), err error) {
	switch {
	case c.data != "":
		return folderWorkload{c.data, "The tables in " + c.data}, func() {}, nil
	case tables == "tpch" && !c.parquet:
		return tpchWorkload{c.scale, c.seeds}, func() {}, nil
	}
	dir, err := os.MkdirTemp("", "riffle-bench")
	if err != nil {
		return nil, nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }
	if err := export(ctx, c, tables, dir); err != nil {
		remove()
		return nil, nil, err
	}
	return folderWorkload{dir, fmt.Sprintf("TPC-%s at scale factor %g, from Parquet", strings.ToUpper(tables[len("tpc"):]), c.scale)}, remove, nil
}

// selected reports whether --queries picks a query. It can by the part of the name before a parenthesis or a slash, or
// by a slash and the last part.
func (c config) selected(name string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, "(", "/"), "/")
	for _, wanted := range c.queries {
		start, end, _ := strings.Cut(wanted, "/")
		if (start == "" || strings.TrimLeft(start, "aqQ0") == strings.TrimLeft(first, "aqQ0")) && (end == "" || strings.HasSuffix(name, "/"+end)) {
			return true
		}
	}
	return c.queries == nil
}
