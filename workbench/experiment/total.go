package experiment

import "math"

// Total sums up a configuration, over the queries that have a ratio.
type Total struct {
	Config string `json:"configuration"`
	// Ratio is the geometric mean. A query that was cut off counts for the time that it had taken.
	Ratio *Ratio `json:"ratio,omitempty"`
	// ExecRatio and PlanningRatio are the same for the two parts of the time.
	ExecRatio     *Ratio `json:"exec_ratio,omitempty"`
	PlanningRatio *Ratio `json:"planning_ratio,omitempty"`
	// PlanRatio is that of the sums of the planning times.
	PlanRatio float64 `json:"plan_ratio,omitempty"`
	// Best and Worst are the queries with the least and the greatest ratio.
	Best  Extreme `json:"best,omitzero"`
	Worst Extreme `json:"worst,omitzero"`

	PlansChanged int `json:"plans_changed"`
	Timeouts     int `json:"timeouts"`
	OutOfMemory  int `json:"out_of_memory"`
	Faults       int `json:"faults"`
}

// Extreme is a query with its ratio.
type Extreme struct {
	Query string `json:"query"`
	Ratio Ratio  `json:"ratio"`
}

func (c *Comparison) total(config, rounds int) Total {
	t := Total{Config: c.Configs[config].Name}
	var planned, basePlanned float64
	for _, q := range c.Queries {
		o := q.Outcomes[config]
		t.count(o)
		if o.Ratio == nil {
			continue
		}
		if t.Best.Query == "" || o.Ratio.Value < t.Best.Ratio.Value {
			t.Best = Extreme{q.Query, *o.Ratio}
		}
		if o.Ratio.Value > t.Worst.Ratio.Value {
			t.Worst = Extreme{q.Query, *o.Ratio}
		}
		if o.Status == OK {
			planned += o.PlanMillis
			basePlanned += q.Outcomes[0].PlanMillis
		}
	}
	t.Ratio = c.mean(config, rounds, whole)
	t.ExecRatio = c.mean(config, rounds, execution)
	t.PlanningRatio = c.mean(config, rounds, planning)
	if basePlanned > 0 {
		t.PlanRatio = planned / basePlanned
	}
	return t
}

// mean returns the geometric mean of one part's ratios, or nil if no query has one.
func (c *Comparison) mean(config, rounds int, p part) *Ratio {
	logs := make([]float64, rounds)
	counted, cutOff := 0.0, false
	for _, q := range c.Queries {
		o := q.Outcomes[config]
		ratio := *o.ratios()[p]
		if ratio == nil {
			continue
		}
		counted++
		cutOff = cutOff || ratio.AtLeast
		for round := range logs {
			if o.logs[p] == nil {
				logs[round] += math.Log(ratio.Value)
			} else {
				logs[round] += o.logs[p][round]
			}
		}
	}
	if counted == 0 {
		return nil
	}
	for round := range logs {
		logs[round] /= counted
	}
	mean := ratioOf(logs)
	mean.AtLeast = cutOff
	return mean
}

func (t *Total) count(o *Outcome) {
	if o.PlanChanged {
		t.PlansChanged++
	}
	switch {
	case o.Status == Timeout:
		t.Timeouts++
	case o.Status == NoMemory:
		t.OutOfMemory++
	case o.Status.IsFault():
		t.Faults++
	}
}
