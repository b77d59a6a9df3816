package experiment

import (
	"context"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/measure"
)

// Timing is how a query went under one configuration.
type Timing struct {
	// Plan and Exec are medians, and Rows counts those of all the script's queries.
	Plan, Exec time.Duration
	Rows       int
	// Reoptimized gives the cause of each change of plan in the last run.
	Reoptimized []string
	// Checked and Difference are what the query's Check returned.
	Checked    bool
	Difference error
}

// Time runs a query in a session of its own, so that a SET in it reaches no other.
func Time(ctx context.Context, db *riffle.DB, query Query, options Options) (Timing, error) {
	session := db.Session()
	var planTimes, execTimes []time.Duration
	once := runScript
	if options.PlanOnly {
		once = planScript
	}
	var last scriptRun
	for round := range options.Warmup + options.Repeats {
		run, err := once(ctx, session, query)
		if err != nil {
			return Timing{}, err
		}
		last = run
		if round >= options.Warmup {
			planTimes = append(planTimes, run.plan)
			execTimes = append(execTimes, run.exec)
		}
	}
	timing := Timing{Plan: measure.Median(planTimes), Exec: measure.Median(execTimes), Reoptimized: last.reoptimized}
	for _, answer := range last.answers {
		timing.Rows += answer.Len()
	}
	if query.Check != nil && !options.PlanOnly {
		timing.Checked, timing.Difference = query.Check(last.answers)
	}
	return timing, nil
}
