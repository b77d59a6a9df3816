package calibrate

import (
	"context"
	"time"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// HostRun is a plan without runtime filters, and the time that a host took to run it.
type HostRun struct {
	SQL     string
	Planned *optimizer.Result
	Time    time.Duration
}

// FitHost fits a profile to a host's runs. The coefficients of each group get one value, which suits
// a host that has one way of doing what the engine has several for. Those in no group are 0.
func FitHost(ctx context.Context, machine string, groups [][]string, runs []HostRun) (result *Result, err error) {
	if len(groups) == 0 || len(runs) < max(Folds, 2*len(groups)) {
		return nil, types.Errorf(types.InvalidParameter, "a fit needs a group of coefficients, two runs for each, and %d in all", Folds)
	}
	units := make([]*cost.Profile, len(groups))
	for j := range groups {
		units[j], err = profileOf("", groups[j:j+1], []float64{1})
		if err != nil {
			return nil, err
		}
	}
	observations := make([]observation, len(runs))
	for i, run := range runs {
		if run.Planned == nil || run.Time <= 0 {
			return nil, types.Errorf(types.InvalidParameter, "run %d needs a plan and a time", i+1)
		}
		observations[i] = observation{amountsOf(ctx, run.Planned, units, true), float64(run.Time)}
	}
	prior := make([]float64, len(groups))
	result = &Result{}
	for i, predicted := range heldOut(observations, prior) {
		builtIn := amountsOf(ctx, runs[i].Planned, []*cost.Profile{cost.DefaultProfile()}, true)[0]
		result.Trials = append(result.Trials, Trial{SQL: runs[i].SQL, Measured: observations[i].time, HeldOut: predicted, Default: builtIn})
	}
	result.Profile, err = profileOf(machine, groups, fit(observations, prior))
	return result, err
}
