package experiment

import "math"

// Total sums up a configuration, over the queries that have a ratio.
type Total struct {
	Config string `json:"configuration"`
	// Ratio is the geometric mean. A query that was cut off counts for the time that it had taken.
	Ratio *Ratio `json:"ratio,omitempty"`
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
	t, logs := Total{Config: c.Configs[config].Name}, make([]float64, rounds)
	var counted, planning, basePlanning float64
	for _, q := range c.Queries {
		o := q.Outcomes[config]
		t.count(o)
		if o.Ratio == nil {
			continue
		}
		counted++
		if counted == 1 || o.Ratio.Value < t.Best.Ratio.Value {
			t.Best = Extreme{q.Query, *o.Ratio}
		}
		if o.Ratio.Value > t.Worst.Ratio.Value {
			t.Worst = Extreme{q.Query, *o.Ratio}
		}
		if o.Status == OK {
			planning, basePlanning = planning+o.PlanMillis, basePlanning+q.Outcomes[0].PlanMillis
		}
		for round := range logs {
			if o.logs == nil {
				logs[round] += math.Log(o.Ratio.Value)
			} else {
				logs[round] += o.logs[round]
			}
		}
	}
	if counted > 0 {
		for round := range logs {
			logs[round] /= counted
		}
		t.Ratio = ratioOf(logs)
		t.Ratio.AtLeast = t.Timeouts+t.OutOfMemory > 0
	}
	if basePlanning > 0 {
		t.PlanRatio = planning / basePlanning
	}
	return t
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
