// Package calibrate times the engine's operators on made-up tables, and fits the coefficients of the
// default cost model to those times.
package calibrate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// The bounds and the default of Options.Rows. The default is far enough beyond the caches.
const (
	LeastRows   = 1 << 14
	DefaultRows = 1 << 21
	MostRows    = 1 << 24
)

// Options says how much to measure.
type Options struct {
	// Rows is the size of the largest tables, and Repeats the number of timed runs of each trial.
	Rows, Repeats int
	// Progress, if set, is told of each step.
	Progress func(family string, done, total int64)
}

// Result is a profile, and how well it fits.
type Result struct {
	Profile *cost.Profile
	Trials  []Trial
}

// Trial is a query that was timed. Its times are in nanoseconds of processor time.
type Trial struct {
	Family, SQL string
	Measured    float64
	// HeldOut is what a fit without this trial predicts, and Default what the built-in profile does.
	HeldOut, Default float64
}

// Run adds tables to an empty database, times queries on them under its settings, and fits a profile.
func Run(ctx context.Context, db *riffle.DB, options Options) (*Result, error) {
	if options.Rows < LeastRows || options.Rows > MostRows || options.Repeats < 1 {
		return nil, types.Errorf(types.InvalidParameter, "calibration needs from %d to %d rows, and at least 1 repeat", LeastRows, MostRows)
	}
	if err := makeTables(ctx, db, options.Rows); err != nil {
		return nil, err
	}
	builtIn := cost.DefaultProfile().Coefficients()
	names := slices.Sorted(maps.Keys(builtIn))
	plans, err := planAll(ctx, db, names)
	if err != nil {
		return nil, err
	}
	observations, err := observe(ctx, db, plans, options)
	if err != nil {
		return nil, err
	}
	prior := make([]float64, len(names))
	for j, name := range names {
		prior[j] = builtIn[name]
	}
	result := &Result{}
	for i, predicted := range heldOut(observations, prior) {
		t := Trial{Family: plans[i].family, SQL: plans[i].sql, Measured: observations[i].time, HeldOut: predicted}
		for j, amount := range observations[i].amounts {
			t.Default += amount * prior[j]
		}
		result.Trials = append(result.Trials, t)
	}
	result.Profile, err = profileOf(measure.Machine(), slices.Collect(slices.Chunk(names, 1)), fit(observations, prior))
	return result, err
}

// observe runs all the plans in turn, again and again, so that none finds its data in the caches
// and a disturbance does not fall on one alone. A disturbance only adds time, so the least counts.
func observe(ctx context.Context, db *riffle.DB, plans []*plannedTrial, options Options) ([]observation, error) {
	times := make([][]time.Duration, len(plans))
	for round := range options.Repeats {
		for i, p := range plans {
			if options.Progress != nil {
				options.Progress(p.family, int64(round*len(plans)+i), int64(options.Repeats*len(plans)))
			}
			var spent, runs time.Duration
			for start := measure.ProcessorTime(); spent < measure.ProcessorTick; spent, runs = measure.ProcessorTime()-start, runs+1 {
				if _, err := engine.Run(ctx, p.plan, db.EngineOptions()); err != nil {
					return nil, fmt.Errorf("%s: %w", p.sql, err)
				}
			}
			times[i] = append(times[i], spent/runs)
		}
	}
	observations := make([]observation, len(plans))
	for i, p := range plans {
		observations[i] = observation{p.amounts, float64(slices.Min(times[i]))}
	}
	return observations, nil
}
