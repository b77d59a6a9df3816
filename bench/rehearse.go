package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/riffle/riffle/engine"
)

// rehearseAll prints how each query's execution would scale. Planning is on one thread, and is left out.
func (r *racers) rehearseAll(ctx context.Context, entries []*entry) error {
	const line = "%-24s %9.1f %7.1f%% %9.1f\n"
	fmt.Fprintf(r.out, "%-24s %9s %8s %9s\n", "query", "total ms", "serial", fmt.Sprint("gain on ", r.rehearse))
	var logs [3]float64
	for _, e := range entries {
		timed, err := r.rehearseOne(ctx, e.text)
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		total := float64(timed.Total)
		figures := [...]float64{total / float64(time.Millisecond), 100 * float64(timed.Serial) / total, total / float64(timed.Predicted)}
		fmt.Fprintf(r.out, line, e.name, figures[0], figures[1], figures[2])
		for i, figure := range figures {
			logs[i] += math.Log(figure) / float64(len(entries))
		}
	}
	fmt.Fprintf(r.out, line, "geomean", math.Exp(logs[0]), math.Exp(logs[1]), math.Exp(logs[2]))
	return nil
}

// rehearseOne returns the run with the median predicted time.
func (r *racers) rehearseOne(ctx context.Context, query string) (engine.Rehearsal, error) {
	plan, err := r.riffle.Plan(ctx, query)
	if err != nil {
		return engine.Rehearsal{}, err
	}
	options := r.riffle.EngineOptions()
	options.Threads, options.Rehearse = r.rehearse, true
	runs := make([]engine.Rehearsal, r.repeats)
	for i := range runs {
		result, err := engine.Run(ctx, plan.Search.Plan, options)
		if err != nil {
			return engine.Rehearsal{}, err
		}
		runs[i] = result.Rehearsal
	}
	slices.SortFunc(runs, func(a, b engine.Rehearsal) int { return cmp.Compare(a.Predicted, b.Predicted) })
	return runs[len(runs)/2], nil
}
