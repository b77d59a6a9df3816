package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/measure"
)

// racers are the two engines, loaded.
type racers struct {
	config
	riffle *riffle.DB
	duck   *duckDB
	out    io.Writer
}

func race(ctx context.Context, c config, w workload, out io.Writer) error {
	queries, err := w.queries()
	if err != nil {
		return err
	}
	if queries = slices.DeleteFunc(queries, func(q query) bool { return !c.selected(q.name) }); len(queries) == 0 {
		return errors.New("no query is selected")
	}
	// The collector is Riffle's too, so it gets no more processors than DuckDB.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(c.threads))
	r := racers{config: c, out: out}
	if r.riffle, err = openRiffle(c); err != nil {
		return err
	}
	defer r.riffle.Close()
	if r.duck, err = openDuckDB(ctx, c.threads); err != nil {
		return err
	}
	defer r.duck.close()
	memory := watchMemory()
	defer memory.stop()
	if err := r.load(ctx, w); err != nil {
		return err
	}
	if c.planOnly {
		for i := range queries {
			queries[i].text = "EXPLAIN " + queries[i].text
		}
	}
	failed := r.runAll(ctx, queries)
	fmt.Fprintf(out, "Riffle's peak memory: %d MB\n", memory.peak()>>20)
	if c.profile != "" {
		return errors.Join(failed, r.writeProfile(ctx, queries))
	}
	return failed
}

func openRiffle(c config) (*riffle.DB, error) {
	db, err := riffle.Open()
	if err != nil {
		return nil, err
	}
	for _, setting := range append([]string{fmt.Sprintf("threads=%d", c.threads)}, c.settings...) {
		name, value, _ := strings.Cut(setting, "=")
		if err := db.Set(name, value); err != nil {
			return nil, err
		}
	}
	return db, nil
}

func (r *racers) load(ctx context.Context, w workload) error {
	version, err := r.duck.values(ctx, "SELECT version()")
	if err != nil {
		return err
	}
	fmt.Fprintf(r.out, "%s, %d threads, against DuckDB %s\n%s\n", w, r.threads, version[0][0], measure.Machine())
	start := time.Now()
	if err := w.loadRiffle(ctx, r.riffle); err != nil {
		return err
	}
	ours := time.Since(start)
	runtime.GC() // so that it does not run on into DuckDB's time
	start = time.Now()
	if err := w.loadDuckDB(ctx, r.duck); err != nil {
		return err
	}
	theirs := time.Since(start)
	fmt.Fprintf(r.out, "Load: Riffle %.2f s, DuckDB %.2f s, ratio %.2f\n\n", ours.Seconds(), theirs.Seconds(), ours.Seconds()/theirs.Seconds())
	return nil
}

// timing holds a query's median times in milliseconds. Riffle's includes its planning.
type timing struct{ riffle, planning, duck float64 }

func (r *racers) runAll(ctx context.Context, queries []query) error {
	const line = "%-9s %10.2f %9.2f %10.2f %7.2f  %s\n"
	fmt.Fprintf(r.out, "%-9s %10s %9s %10s %7s  %s\n", "query", "Riffle ms", "planning", "DuckDB ms", "ratio", "answer")
	var ours, planning, theirs []float64
	failures, worst, worstRatio := 0, "none", 0.0
	for _, q := range queries {
		verdict, err := r.check(ctx, q)
		var t timing
		if err == nil {
			t, err = r.time(ctx, q)
		}
		if err != nil {
			failures++
			fmt.Fprintf(r.out, "%-9s FAILED: %v\n", q.name, err)
		} else {
			fmt.Fprintf(r.out, line, q.name, t.riffle, t.planning, t.duck, t.riffle/t.duck, verdict)
			ours, planning, theirs = append(ours, t.riffle), append(planning, t.planning), append(theirs, t.duck)
			if t.riffle/t.duck > worstRatio {
				worst, worstRatio = q.name, t.riffle/t.duck
			}
		}
		if r.explain {
			r.printPlan(ctx, q)
		}
	}
	mean := timing{measure.GeometricMean(ours), measure.GeometricMean(planning), measure.GeometricMean(theirs)}
	fmt.Fprintf(r.out, line, "geomean", mean.riffle, mean.planning, mean.duck, mean.riffle/mean.duck,
		fmt.Sprintf("of %d; the worst is %s at %.2f", len(ours), worst, worstRatio))
	if failures > 0 {
		return fmt.Errorf("%d of %d queries failed or gave another answer", failures, len(queries))
	}
	return nil
}

// check runs a query once on each engine, which also warms them up.
func (r *racers) check(ctx context.Context, q query) (verdict string, err error) {
	want, err := r.duck.values(ctx, q.text)
	if err != nil {
		return "", err
	}
	got, err := r.riffle.Query(ctx, q.text)
	switch {
	case err != nil:
		return "", err
	case got.Command != "SELECT":
		return "not compared", nil
	}
	return fmt.Sprintf("equal, %d rows", got.Len()), reference.CompareAnswer(got.Plan.Query, want, got.Values())
}

// time alternates between the engines, so that both meet the same conditions.
func (r *racers) time(ctx context.Context, q query) (timing, error) {
	var ours, planning, theirs []time.Duration
	for range r.repeats {
		start := time.Now()
		result, err := r.riffle.Query(ctx, q.text)
		if err != nil {
			return timing{}, err
		}
		ours, planning = append(ours, time.Since(start)), append(planning, result.PlanTime)
		elapsed, err := r.duck.time(ctx, q.text)
		if err != nil {
			return timing{}, err
		}
		theirs = append(theirs, elapsed)
	}
	median := func(times []time.Duration) float64 { return measure.Median(times).Seconds() * 1000 }
	return timing{median(ours), median(planning), median(theirs)}, nil
}

func (r *racers) printPlan(ctx context.Context, q query) {
	if !r.planOnly {
		q.text = "EXPLAIN ANALYZE " + q.text
	}
	// A query that fails has been reported already.
	if result, err := r.riffle.Query(ctx, q.text); err == nil {
		for line := range result.Rows() {
			fmt.Fprintln(r.out, "   ", line[0])
		}
	}
}

func (r *racers) writeProfile(ctx context.Context, queries []query) (err error) {
	file, err := os.Create(r.profile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for _, q := range queries {
		pprof.Do(ctx, pprof.Labels("query", q.name), func(ctx context.Context) {
			for range r.repeats {
				if _, err := r.riffle.Query(ctx, q.text); err != nil {
					return // reported already
				}
			}
		})
	}
	return nil
}
