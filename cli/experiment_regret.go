package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/chart"
	"github.com/riffle/riffle/workbench/experiment"
)

type regretFindings struct{ *experiment.Regrets }

func correlationText(rho *float64) string {
	if rho == nil {
		return ""
	}
	return decimals(*rho, 2)
}

func regretRow(r *experiment.Regret) row {
	if r.Status != experiment.OK {
		return texts(r.Query, r.Config, string(r.Status), "", "", "", "", "", "")
	}
	return texts(r.Query, r.Config, string(r.Fastest), strconv.Itoa(len(r.Plans)), strconv.Itoa(r.CutOff()),
		decimals(r.ChosenMillis, 2), decimals(r.FastestMillis, 2), decimals(r.Regret, 2), correlationText(r.Correlation))
}

// shownRegret is the regret from which --explain prints both plans.
const shownRegret = 1.1

func (f regretFindings) writeTables(out io.Writer, plans bool) {
	var rows []row
	for _, r := range f.Queries {
		rows = append(rows, regretRow(r))
	}
	columns := []string{"query", "configuration", "fastest plan", "plans", "cut off", "chosen", "fastest", "regret", "correlation"}
	writeTable(out, columns, textThenNumbers(3, len(columns)), slices.Values(rows))
	rows = nil
	for _, t := range f.Totals {
		rows = append(rows, texts(t.Config, decimals(t.Mean, 3), decimals(t.Worst, 2)+" "+t.WorstQuery, correlationText(t.Correlation),
			strconv.Itoa(t.Plans), strconv.Itoa(t.CutOff), strconv.Itoa(t.TruePlans)))
	}
	fmt.Fprint(out, "\nRegret is the chosen plan's time over the fastest's, without planning. The correlation is Spearman's, of cost with time.\n\n")
	columns = []string{"configuration", "geometric mean", "worst", "median correlation", "plans", "cut off", "true plans"}
	writeTable(out, columns, textThenNumbers(1, len(columns)), slices.Values(rows))
	for _, r := range f.Queries {
		if plans && r.Regret >= shownRegret {
			fmt.Fprintf(out, "\n%s, %s, chosen, %.2f ms:\n%s", r.Query, r.Config, r.ChosenMillis, r.ChosenPlan)
			fmt.Fprintf(out, "\n%s, %s, %s, %.2f ms:\n%s", r.Query, r.Config, r.Fastest, r.FastestMillis, r.FastestPlan)
		}
	}
}

func (f regretFindings) csv() (columns []string, rows []row) {
	for _, r := range f.Queries {
		line := regretRow(r)
		for i := range line {
			if line[i].Text() == "" || i == 2 && r.Status != experiment.OK {
				line[i] = types.Null
			}
		}
		rows = append(rows, append(line, texts(string(r.Status), r.Error)...))
	}
	return strings.Fields("query configuration fastest plans cut_off chosen_ms fastest_ms regret correlation status error"), rows
}

func (f regretFindings) panels() []chart.Panel {
	var names []string
	for _, r := range f.Queries {
		if !slices.Contains(names, r.Query) {
			names = append(names, r.Query)
		}
	}
	regrets := chart.Dots{Categories: chart.Categories{Title: "Regret", Names: names, Y: chart.Axis{Label: "chosen plan's time over the fastest's", Log: true}, Guides: []float64{1}}}
	ranks := chart.Dots{Categories: chart.Categories{Title: "Rank correlation of cost with time", Names: names, Y: chart.Axis{Label: "Spearman's ρ"}, Guides: []float64{1}}}
	plans := chart.Scatter{Title: "The plans that finished", X: chart.Axis{Label: "cost", Log: true}, Y: chart.Axis{Label: "ms", Log: true}}
	for _, config := range f.Configs {
		none := slices.Repeat([]chart.Interval{{Value: math.NaN()}}, len(names))
		regret, rank := chart.Intervals{Name: config.Name, Values: none}, chart.Intervals{Name: config.Name, Values: slices.Clone(none)}
		points := chart.Points{Name: config.Name}
		for _, r := range f.Queries {
			if r.Config != config.Name || r.Status != experiment.OK {
				continue
			}
			at := slices.Index(names, r.Query)
			regret.Values[at].Value = r.Regret
			if r.Correlation != nil {
				rank.Values[at].Value = *r.Correlation
			}
			for _, plan := range r.Plans {
				if plan.Status == experiment.OK {
					points.Add(plan.Cost, plan.Millis)
				}
			}
		}
		regrets.Series, ranks.Series, plans.Series = append(regrets.Series, regret), append(ranks.Series, rank), append(plans.Series, points)
	}
	return []chart.Panel{regrets, ranks, plans}
}

func (f regretFindings) faults() (faults []string) {
	for _, r := range f.Queries {
		if r.Status != experiment.OK {
			faults = append(faults, fmt.Sprintf("%s, %s: %s: %s", r.Query, r.Config, r.Status, r.Error))
		}
	}
	return faults
}
