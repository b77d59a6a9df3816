package qerror

import (
	"math"
	"slices"
	"strconv"

	"github.com/riffle/riffle/workbench/chart"
)

// Summary describes the q-errors of one kind of subplan.
type Summary struct {
	Kind     string  `json:"kind"`
	Subplans int     `json:"subplans"`
	Median   float64 `json:"median"`
	P95      float64 `json:"p95"`
	Worst    float64 `json:"worst"`
	// Under is the share of them that were estimated too low by half or more.
	Under float64 `json:"under"`
}

// manyJoins is the number of joins from which subplans are of one kind.
const manyJoins = 8

// kind is a name, and a test of whether a subplan is of it.
type kind struct {
	name  string
	holds func(*Subplan) bool
}

func kindsByJoins() (kinds []kind) {
	for joins := range manyJoins + 1 {
		name := strconv.Itoa(joins)
		if joins == manyJoins {
			name += "+"
		}
		kinds = append(kinds, kind{name, func(s *Subplan) bool { return !s.Grouping && min(s.JoinCount, manyJoins) == joins }})
	}
	return kinds
}

// The kinds of Summary besides those that are a number of joins.
const (
	AllJoins     = "all joins"
	LargestJoins = "largest joins"
	Groupings    = "groupings"
)

// Summaries returns one for each kind that has subplans.
func (m *Measurement) Summaries() (summaries []Summary) {
	for _, k := range append(kindsByJoins(),
		kind{AllJoins, func(s *Subplan) bool { return !s.Grouping && s.JoinCount > 0 }},
		kind{LargestJoins, func(s *Subplan) bool { return s.Largest }},
		kind{Groupings, func(s *Subplan) bool { return s.Grouping }},
	) {
		var errors []float64
		under := 0.0
		for _, s := range m.Subplans {
			if !k.holds(s) {
				continue
			}
			errors = append(errors, s.QError())
			if 2*max(s.Estimated, 1) <= s.True {
				under++
			}
		}
		slices.Sort(errors)
		if len(errors) > 0 {
			summaries = append(summaries, Summary{k.name, len(errors), quantile(errors, 0.5), quantile(errors, 0.95), quantile(errors, 1), under / float64(len(errors))})
		}
	}
	return summaries
}

// quantile goes by the nearest rank.
func quantile(sorted []float64, share float64) float64 {
	return sorted[int(math.Ceil(share*float64(len(sorted))))-1]
}

// Plot draws the errors by number of joins, and each estimate against its true rows.
func (m *Measurement) Plot(path, estimator string) error {
	boxes := chart.Boxes{Categories: chart.Categories{
		Title: "Errors of the " + estimator + " estimator", Label: "joins", Y: chart.Axis{Label: "estimated / true rows", Log: true}, Guides: []float64{1},
	}}
	var ratios [][]float64
	for _, k := range kindsByJoins() {
		var own []float64
		for _, s := range m.Subplans {
			if k.holds(s) {
				own = append(own, max(s.Estimated, 1)/max(s.True, 1))
			}
		}
		if own != nil {
			boxes.Names, ratios = append(boxes.Names, k.name), append(ratios, own)
		}
	}
	boxes.Series = []chart.Samples{{Values: ratios}}
	points := []chart.Points{{Name: "filters"}, {Name: "joins"}, {Name: "groupings"}}
	for _, s := range m.Subplans {
		series := min(s.JoinCount, 1)
		if s.Grouping {
			series = 2
		}
		points[series].Add(max(s.True, 1), max(s.Estimated, 1))
	}
	return chart.Save(path, boxes, chart.Scatter{
		X: chart.Axis{Label: "true rows", Log: true}, Y: chart.Axis{Label: "estimated rows", Log: true}, Diagonal: true,
		Series: slices.DeleteFunc(points, func(p chart.Points) bool { return p.X == nil }),
	})
}
