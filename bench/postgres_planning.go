package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/workbench/measure"
)

// racePlanners compares the optimizer's time with the "Planning Time" that PostgreSQL reports.
// Neither includes parsing or binding.
func racePlanners(ctx context.Context, c config, w workload, out io.Writer) error {
	entries, err := c.entries(w)
	if err != nil {
		return err
	}
	db, err := riffle.Open()
	if err != nil {
		return err
	}
	defer db.Close()
	if err := w.loadRiffle(ctx, db); err != nil {
		return err
	}
	postgres, err := systems.StartPostgres(ctx, c.threads, systems.ByteOrder)
	if err != nil {
		return err
	}
	defer postgres.Close()
	if err := postgres.Load(ctx, db); err != nil {
		return err
	}
	const row = "%-10s %10.3f %14.3f %8.2f\n"
	fmt.Fprintf(out, "Planning %s, against %s\n%s\n%-10s %10s %14s %8s\n", w, postgres.Version(), measure.Machine(), "query", "Riffle ms", "PostgreSQL ms", "ratio")
	var ours, theirs []float64
	for _, e := range entries {
		other, err := medianOf(c.repeats, func() (time.Duration, error) { return planInPostgres(ctx, postgres, e.text) })
		if err != nil {
			fmt.Fprintf(out, "%-10s left out: %v\n", e.name, err)
			continue
		}
		own, err := medianOf(c.repeats, func() (time.Duration, error) { return planInRiffle(ctx, db, e.text) })
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		ours, theirs = append(ours, own), append(theirs, other)
		fmt.Fprintf(out, row, e.name, own, other, own/other)
	}
	own, other := measure.GeometricMean(ours), measure.GeometricMean(theirs)
	fmt.Fprintf(out, row, "geomean", own, other, own/other)
	return ctx.Err()
}

// medianOf returns the median of some runs in milliseconds, after one that warms the caches.
func medianOf(repeats int, run func() (time.Duration, error)) (ms float64, err error) {
	times := make([]time.Duration, repeats+1)
	for i := range times {
		times[i], err = run()
		if err != nil {
			return 0, err
		}
	}
	return measure.Median(times[1:]).Seconds() * 1000, nil
}

func planInRiffle(ctx context.Context, db *riffle.DB, text string) (time.Duration, error) {
	bound, err := sql.BindQuery(text, db.Catalog())
	if err != nil {
		return 0, err
	}
	start := time.Now()
	result, err := db.Optimizer().Optimize(ctx, bound.Plan, optimizer.Settings{})
	if err == nil {
		result.Release()
	}
	return time.Since(start), err
}

func planInPostgres(ctx context.Context, postgres *systems.Postgres, text string) (time.Duration, error) {
	results, err := postgres.Exec(ctx, "EXPLAIN (SUMMARY, FORMAT JSON) "+strings.TrimSpace(text))
	if err != nil {
		return 0, err
	}
	var report [1]struct {
		Milliseconds float64 `json:"Planning Time"`
	}
	err = json.Unmarshal(results[0].Rows[0][0], &report)
	return time.Duration(report[0].Milliseconds * float64(time.Millisecond)), err
}
