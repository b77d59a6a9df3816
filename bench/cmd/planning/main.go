// Planning times EXPLAIN in Riffle and in DuckDB, on the Join Order Benchmark and on large joins of
// regular shapes. Both have the same tables, with made-up rows. Run it from the bench folder:
//
//	go run ./cmd/planning [-repeats N] [-share FRACTION] [-each] [-only job|chain|star|clique]
//
// Riffle plans for longer when a query will take longer, so the benchmark's queries are also planned
// for their real tables' sizes, from statistics alone.
package main

import (
	"context"
	dbsql "database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/testkit/joinsuite"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/measure"
)

type race struct {
	repeats int
	share   float64
	each    bool
	only    string

	out    io.Writer
	riffle *riffle.DB
	duck   *dbsql.DB
}

func main() {
	log.SetFlags(0)
	r := &race{out: os.Stdout}
	flag.IntVar(&r.repeats, "repeats", 5, "runs of each query, of which the fastest counts")
	flag.Float64Var(&r.share, "share", 0.001, "the share of the benchmark's real rows that its tables get")
	flag.BoolVar(&r.each, "each", false, "print a line for each of the benchmark's queries")
	flag.StringVar(&r.only, "only", "", "run only job, chain, star or clique")
	flag.Parse()
	if err := r.run(context.Background()); err != nil {
		log.Fatal("error: ", err)
	}
}

func (r *race) run(ctx context.Context) (err error) {
	if r.repeats < 1 || r.share < 0 || r.share > 1 {
		return errors.New("-repeats must be at least 1, and -share from 0 to 1")
	}
	parts := map[string]func(context.Context) error{"job": r.job}
	order := []string{"job"}
	for _, shape := range joinsuite.Shapes() {
		name := strings.Fields(shape.Name)[0]
		order, parts[name] = append(order, name), func(ctx context.Context) error { return r.shape(ctx, shape) }
	}
	if parts[r.only] != nil {
		order = []string{r.only}
	} else if r.only != "" {
		return fmt.Errorf("there is no workload %q: use one of %s", r.only, strings.Join(order, ", "))
	}
	r.riffle, err = riffle.Open()
	if err != nil {
		return err
	}
	r.duck, err = dbsql.Open("duckdb", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.duck.Close()) }()
	fmt.Fprintf(r.out, "%s\n%-32s %10s %10s %7s\n", measure.Machine(), "fastest of "+fmt.Sprint(r.repeats), "Riffle ms", "DuckDB ms", "ratio")
	for _, name := range order {
		if err := parts[name](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (r *race) job(ctx context.Context) error {
	dir, err := suites.Find("job")
	if err != nil {
		return err
	}
	job, err := joinsuite.ReadJOB(dir)
	if err != nil {
		return err
	}
	if err := r.load(ctx, job.Script(r.share)); err != nil {
		return err
	}
	var loaded, duck, fullSize []float64
	for _, query := range job.Queries {
		// Some queries have the alias "at", which DuckDB reserves.
		text := strings.NewReplacer("AS at,", "AS att,", " at.", " att.", "(at.", "(att.").Replace(query.SQL)
		times, err := r.fastest(append(r.explains(ctx, text), func() error { return r.planFromSizes(ctx, job, text) }))
		if err != nil {
			return fmt.Errorf("%s: %w", query.Name, err)
		}
		loaded, duck, fullSize = append(loaded, times[0]), append(duck, times[1]), append(fullSize, times[2])
		if r.each {
			r.print(query.Name, times[0], times[1])
		}
	}
	r.print("JOB, geometric mean", measure.GeometricMean(loaded), measure.GeometricMean(duck))
	r.print("JOB, Riffle at the real sizes", measure.GeometricMean(fullSize), measure.GeometricMean(duck))
	return nil
}

func (r *race) shape(ctx context.Context, shape joinsuite.Shape) error {
	if err := r.load(ctx, shape.Script); err != nil {
		return err
	}
	times, err := r.fastest(r.explains(ctx, shape.SQL))
	if err == nil {
		r.print(shape.Name, times[0], times[1])
	}
	return err
}

func (r *race) load(ctx context.Context, script string) error {
	_, err := r.duck.ExecContext(ctx, script)
	return errors.Join(err, r.riffle.Exec(ctx, script))
}

// explains returns Riffle's and DuckDB's EXPLAIN of a query.
func (r *race) explains(ctx context.Context, text string) []func() error {
	return []func() error{
		func() error { return r.riffle.Exec(ctx, "EXPLAIN "+text) },
		func() error {
			_, err := r.duck.ExecContext(ctx, "EXPLAIN (FORMAT JSON) "+text) // quicker than drawing its boxes
			return err
		},
	}
}

func (r *race) planFromSizes(ctx context.Context, job *joinsuite.JOB, text string) error {
	bound, err := sql.BindQuery(text, job)
	if err != nil {
		return err
	}
	planned, err := r.riffle.Optimizer().Optimize(ctx, bound.Plan, optimizer.Settings{})
	if err == nil {
		explain.Describe(planned.Plan, nil).Text()
	}
	return err
}

// fastest runs the steps in turn, and returns each one's least time in milliseconds.
func (r *race) fastest(steps []func() error) ([]float64, error) {
	times := make([]float64, len(steps))
	for round := range r.repeats {
		for i, step := range steps {
			start := time.Now()
			if err := step(); err != nil {
				return nil, err
			}
			if ms := time.Since(start).Seconds() * 1000; round == 0 || ms < times[i] {
				times[i] = ms
			}
		}
	}
	return times, nil
}

func (r *race) print(name string, ours, theirs float64) {
	fmt.Fprintf(r.out, "%-32s %10.2f %10.2f %7.2f\n", name, ours, theirs, ours/theirs)
}
