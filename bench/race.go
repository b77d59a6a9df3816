package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/measure"
)

// racers are the engines. One that is not loaded is nil.
type racers struct {
	config
	// unvetted is set for queries that nobody has checked to be valid, or to have one right answer.
	unvetted bool
	script   scriptWorkload
	riffle   *riffle.DB
	// other is Riffle with the settings of --against, on otherThreads threads.
	other        *riffle.DB
	otherThreads int
	duck         *duckDB
	duckLoad     time.Duration
	out          io.Writer
}

func race(ctx context.Context, c config, w workload, out io.Writer) ([]*entry, error) {
	entries, err := c.entries(w)
	if err != nil {
		return nil, err
	}
	r := &racers{config: c, out: out}
	_, r.unvetted = w.(stormWorkload)
	r.script, _ = w.(scriptWorkload)
	defer r.closeDuckDB()
	fmt.Fprintf(out, "%s, %d threads\n%s\n", w, c.threads, measure.Machine())
	if !c.alone {
		if err := r.loadDuckDB(ctx, w); err != nil {
			return nil, err
		}
	}
	if c.apart {
		for _, e := range entries {
			r.measure(ctx, e)
		}
		r.closeDuckDB()
	}
	debug.FreeOSMemory()
	memory := watchMemory()
	defer memory.stop()
	var options []riffle.Option
	if r.script.dir != "" {
		options = append(options, riffle.WithFileAccess(r.script.dir))
	}
	r.riffle, err = riffle.Open(options...)
	if err != nil {
		return nil, err
	}
	defer r.riffle.Close()
	if err := r.loadRiffle(ctx, w); err != nil {
		return nil, err
	}
	if c.rehearse > 0 {
		return nil, r.rehearseAll(ctx, entries)
	}
	// A script has so many queries that they are listed afterwards, the worst first.
	sorted := r.script.title != "" && !c.alone
	if sorted {
		for _, e := range entries {
			r.measure(ctx, e)
		}
		slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(b.badness(), a.badness()) })
	}
	report := newReport(c, entries, out)
	for _, e := range entries {
		if !sorted {
			r.measure(ctx, e)
		}
		report.add(e)
		if c.explain {
			r.printPlan(ctx, e.query)
		}
	}
	err = report.finish()
	fmt.Fprintf(out, "Riffle's peak memory: %d MB\n", memory.peak()>>20)
	if c.profile != "" {
		err = errors.Join(err, r.writeProfile(ctx, entries))
	}
	return entries, err
}

func (c config) entries(w workload) ([]*entry, error) {
	queries, err := w.queries()
	if err != nil {
		return nil, err
	}
	queries = slices.DeleteFunc(queries, func(q query) bool { return !c.selected(q.name) })
	if len(queries) == 0 {
		return nil, errors.New("no query is selected")
	}
	entries := make([]*entry, len(queries))
	for i, q := range queries {
		if c.planOnly {
			q.text = "EXPLAIN " + q.text
		}
		entries[i] = &entry{query: q, verdict: "not compared"}
	}
	return entries, nil
}

func (r *racers) loadDuckDB(ctx context.Context, w workload) (err error) {
	r.duck, err = openDuckDB(ctx, r.threads)
	if err != nil {
		return err
	}
	version, err := r.duck.values(ctx, "SELECT version()")
	if err != nil {
		return err
	}
	start := time.Now()
	if err := w.loadDuckDB(ctx, r.duck); err != nil {
		return err
	}
	r.duckLoad = time.Since(start)
	fmt.Fprintf(r.out, "DuckDB %s loads in %.2f s\n", version[0][0], r.duckLoad.Seconds())
	return nil
}

func (r *racers) closeDuckDB() {
	if r.duck != nil {
		r.duck.close()
		r.duck = nil
	}
}

func apply(set func(name, value string) error, settings []string) error {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := set(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (r *racers) loadRiffle(ctx context.Context, w workload) error {
	settings := append([]string{fmt.Sprintf("threads=%d", r.threads)}, r.settings...)
	if err := apply(r.riffle.Set, settings); err != nil {
		return err
	}
	start := time.Now()
	if err := w.loadRiffle(ctx, r.riffle); err != nil {
		return err
	}
	elapsed := time.Since(start).Seconds()
	fmt.Fprintf(r.out, "Riffle loads in %.2f s", elapsed)
	if !r.alone {
		fmt.Fprintf(r.out, ", a ratio of %.2f", elapsed/r.duckLoad.Seconds())
	}
	fmt.Fprint(r.out, "\n\n")
	runtime.GC() // so that it does not run on into the first query's time
	if r.against == nil {
		return nil
	}
	r.other = r.riffle.Session()
	return apply(func(name, value string) error {
		if threads, err := strconv.Atoi(value); name == "threads" && err == nil {
			r.otherThreads = threads
		}
		return r.other.Set(name, value)
	}, append(settings, r.against...))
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

func (r *racers) writeProfile(ctx context.Context, entries []*entry) (err error) {
	file, err := os.Create(r.profile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for _, q := range entries {
		pprof.Do(ctx, pprof.Labels("query", q.name), func(ctx context.Context) {
			for range r.repeats {
				if _, err := r.riffle.Query(ctx, q.text); err != nil {
					return // reported already
				}
				_ = r.riffle.Exec(ctx, q.undo)
			}
		})
	}
	return nil
}
