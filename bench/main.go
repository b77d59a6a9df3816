// Command bench runs Riffle and DuckDB in turn on the same in-memory data with the same number
// of threads, compares every result, and prints their times.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/pflag"
)

type config struct {
	workload         string
	scale            float64
	seeds            []uint
	queries          []string
	threads, repeats int
	settings         []string
	planOnly         bool
	explain          bool
	profile          string
	// data is a folder to run, and export one to write.
	data, export, schema string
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
	flags.StringVar(&c.workload, "workload", "tpch", "tpch or tpcds")
	flags.Float64Var(&c.scale, "sf", 1, "the scale factor")
	flags.UintSliceVar(&c.seeds, "seeds", []uint{0}, "seeds for TPC-H's parameters; 0 gives the validation ones")
	flags.StringSliceVar(&c.queries, "queries", nil, "run only these queries, such as 1,6,21")
	flags.IntVar(&c.threads, "threads", runtime.GOMAXPROCS(0), "threads for each engine")
	flags.IntVar(&c.repeats, "repeats", 5, "timed runs of each query, after one that is checked")
	flags.StringArrayVar(&c.settings, "set", nil, "change one of Riffle's settings, as `NAME=VALUE`")
	flags.BoolVar(&c.planOnly, "plan-only", false, "time EXPLAIN of each query")
	flags.BoolVar(&c.explain, "explain", false, "also print Riffle's EXPLAIN ANALYZE of each query")
	flags.StringVar(&c.profile, "cpuprofile", "", "after the timing, run Riffle alone again and write its CPU profile to `FILE`")
	flags.StringVar(&c.data, "data", "", "instead of a workload, run the Parquet tables in `DIR`/data and the files in DIR/queries")
	flags.StringVar(&c.export, "export", "", "write the workload's tables, schema.sql, queries and answers to `DIR`, and run nothing")
	flags.StringVar(&c.schema, "schema", "", "the `FILE` of tables and keys to export (default: the outside suites' schema)")
	switch err := flags.Parse(args); {
	case err != nil:
		return c, err
	case flags.NArg() > 0:
		return c, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case c.workload != "tpch" && c.workload != "tpcds":
		return c, fmt.Errorf("there is no workload %q: use tpch or tpcds", c.workload)
	case c.threads < 1 || c.repeats < 1 || c.scale <= 0:
		return c, errors.New("--threads, --repeats and --sf must be positive")
	}
	return c, nil
}

func run(ctx context.Context, args []string, out io.Writer) error {
	c, err := parseFlags(args)
	if err != nil {
		return err
	}
	var w workload = tpchWorkload{c.scale, c.seeds}
	switch {
	case c.export != "":
		return export(ctx, c, c.export)
	case c.data != "":
		w = folderWorkload{c.data}
	case c.workload == "tpcds":
		dir, err := os.MkdirTemp("", "riffle-tpcds")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if err := export(ctx, c, dir); err != nil {
			return err
		}
		w = folderWorkload{dir}
	}
	return race(ctx, c, w, out)
}

// selected reports whether --queries picks a query, whose name may end in a slash and its seed.
func (c config) selected(name string) bool {
	name, _, _ = strings.Cut(name, "/")
	for _, wanted := range c.queries {
		if strings.TrimLeft(wanted, "qQ0") == strings.TrimLeft(name, "qQ0") {
			return true
		}
	}
	return c.queries == nil
}
