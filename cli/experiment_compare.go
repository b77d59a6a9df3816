package cli

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/chart"
	"github.com/riffle/riffle/workbench/experiment"
)

type comparisonFindings struct{ *experiment.Comparison }

func decimals(f float64, digits int) string { return strconv.FormatFloat(f, 'f', digits, 64) }

// ratioText gives a ratio, and its interval if that is wanted and known.
func ratioText(r *experiment.Ratio, interval bool) string {
	if r == nil {
		return ""
	}
	text := decimals(r.Value, 2)
	if r.AtLeast {
		text = ">" + text
	}
	if interval && r.Low < r.High {
		text += fmt.Sprintf(" (%.2f to %.2f)", r.Low, r.High)
	}
	return text
}

// mostSideBySide is the most rivals whose times and intervals fit across a terminal.
const mostSideBySide = 3

func (c comparisonFindings) writeTables(out io.Writer, plans bool) {
	detailed := len(c.Totals) <= mostSideBySide
	columns := []string{"query", experiment.Baseline}
	for _, total := range c.Totals {
		columns = append(columns, total.Config)
		if detailed {
			columns = append(columns, "ratio (95% interval)", "execution", "planning")
		}
	}
	var rows []row
	for _, q := range c.Queries {
		line := texts(q.Query)
		for i, o := range q.Outcomes {
			took, ratio := decimals(o.Millis, 2), ratioText(o.Ratio, detailed)
			if o.Status != experiment.OK {
				took = string(o.Status)
			}
			if !detailed && o.Status != experiment.OK {
				ratio = took
			}
			if o.PlanChanged {
				ratio = "* " + ratio
			}
			if i == 0 || detailed {
				line = append(line, types.NewText(took))
			}
			if i > 0 {
				line = append(line, types.NewText(ratio))
			}
			if i > 0 && detailed {
				line = append(line, texts(ratioText(o.ExecRatio, true), ratioText(o.PlanningRatio, true))...)
			}
		}
		rows = append(rows, line)
	}
	writeTable(out, columns, textThenNumbers(1, len(columns)), slices.Values(rows))
	if len(c.Totals) > 0 {
		fmt.Fprint(out, "\nTimes include planning. A ratio is to the baseline's, and is also given for execution and for planning alone.\n* marks a changed plan, and > a run that was cut off.\n\n")
		c.writeTotals(out)
	}
	c.writeWarnings(out)
	c.writeReoptimized(out)
	if plans {
		c.writePlans(out)
	}
}

// textThenNumbers returns the types that align a table's first columns left, and the rest right.
func textThenNumbers(text, all int) []types.Type {
	return append(slices.Repeat([]types.Type{types.Text}, text), slices.Repeat([]types.Type{types.Float64}, all-text)...)
}

func (c comparisonFindings) writeTotals(out io.Writer) {
	extreme := func(e experiment.Extreme) string {
		if e.Query == "" {
			return ""
		}
		return ratioText(&e.Ratio, false) + " " + e.Query
	}
	var rows []row
	for _, t := range c.Totals {
		rows = append(rows, texts(t.Config, ratioText(t.Ratio, true), extreme(t.Best), extreme(t.Worst),
			ratioText(t.ExecRatio, true), ratioText(t.PlanningRatio, true),
			strconv.Itoa(t.PlansChanged), strconv.Itoa(t.Timeouts), strconv.Itoa(t.OutOfMemory)))
	}
	columns := []string{"configuration", "geometric mean", "least", "greatest", "execution", "planning", "plans changed", "timeouts", "out of memory"}
	writeTable(out, columns, textThenNumbers(1, len(columns)), slices.Values(rows))
	if c.faults() == nil {
		fmt.Fprintln(out, "\nEvery run that finished gave the baseline's result.")
	}
}

// writeWarnings gives each warning once, with the queries that had it.
func (c comparisonFindings) writeWarnings(out io.Writer) {
	queries := map[string][]string{}
	for _, q := range c.Queries {
		for _, o := range q.Outcomes {
			for _, warning := range o.Warnings {
				text := o.Config + ": " + warning
				queries[text] = append(queries[text], q.Query)
			}
		}
	}
	for _, text := range slices.Sorted(maps.Keys(queries)) {
		fmt.Fprintf(out, "\nWarning under %s (%s)\n", text, strings.Join(queries[text], " "))
	}
}

// writeReoptimized names the queries whose plans changed as they ran.
func (c comparisonFindings) writeReoptimized(out io.Writer) {
	for i, config := range c.Configs {
		var names []string
		for _, q := range c.Queries {
			if q.Outcomes[i].Reoptimized != nil {
				names = append(names, q.Query)
			}
		}
		if names != nil {
			fmt.Fprintf(out, "\nReoptimized under %s: %s\n", config.Name, strings.Join(names, " "))
		}
	}
}

func (c comparisonFindings) writePlans(out io.Writer) {
	for _, q := range c.Queries {
		for _, o := range q.Outcomes {
			if o.Plan != "" {
				fmt.Fprintf(out, "\n%s, %s:\n%s", q.Query, o.Config, o.Plan)
			}
		}
	}
}

func (c comparisonFindings) csv() (columns []string, rows []row) {
	for _, q := range c.Queries {
		for _, o := range q.Outcomes {
			line := append(texts(q.Query, o.Config, string(o.Status)), positive(o.Millis), positive(o.PlanMillis))
			line = append(line, ratioCells(o.Ratio)...)
			line = append(line, types.NewBool(o.PlanChanged), types.NewText(o.Error))
			rows = append(rows, slices.Concat(line, ratioCells(o.ExecRatio), ratioCells(o.PlanningRatio)))
		}
	}
	return strings.Fields("query configuration status ms plan_ms ratio low high plan_changed error " +
		"exec_ratio exec_low exec_high planning_ratio planning_low planning_high"), rows
}

func ratioCells(r *experiment.Ratio) row {
	if r == nil {
		r = &experiment.Ratio{}
	}
	return row{positive(r.Value), positive(r.Low), positive(r.High)}
}

// positive returns a figure as a cell, which is NULL for 0.
func positive(f float64) types.Value {
	if f == 0 {
		return types.Null
	}
	return types.NewText(decimals(f, 3))
}

func interval(r *experiment.Ratio) chart.Interval {
	if r == nil {
		return chart.Interval{Value: math.NaN()}
	}
	return chart.Interval{Value: r.Value, Low: r.Low, High: r.High}
}

func (c comparisonFindings) panels() []chart.Panel {
	var queries, configs []string
	for _, q := range c.Queries {
		queries = append(queries, q.Query)
	}
	var means, times chart.Intervals
	var spread chart.Samples
	series := make([]chart.Intervals, len(c.Totals))
	for i, t := range c.Totals {
		configs, means.Values, series[i].Name = append(configs, t.Config), append(means.Values, interval(t.Ratio)), t.Config
		var ratios []float64
		for _, q := range c.Queries {
			ratio := interval(q.Outcomes[i+1].Ratio)
			series[i].Values, ratios = append(series[i].Values, ratio), append(ratios, ratio.Value)
		}
		spread.Values = append(spread.Values, ratios)
	}
	frame := func(title string, names []string) chart.Categories {
		return chart.Categories{Title: title, Names: names, Y: chart.Axis{Label: "time over the baseline's", Log: true}, Guides: []float64{1}}
	}
	switch {
	case len(c.Totals) == 0:
		for _, q := range c.Queries {
			times.Values = append(times.Values, chart.Interval{Value: q.Outcomes[0].Millis})
		}
		return []chart.Panel{chart.Dots{Categories: chart.Categories{Title: "Times", Names: queries, Y: chart.Axis{Label: "ms", Log: true}}, Series: []chart.Intervals{times}}}
	case len(c.Totals) <= mostSideBySide:
		return []chart.Panel{chart.Dots{Categories: frame("Each query, with its 95% interval", queries), Series: series}}
	}
	return []chart.Panel{
		chart.Dots{Categories: frame("Geometric means, with 95% intervals", configs), Series: []chart.Intervals{means}},
		chart.Boxes{Categories: frame("The queries; one that was cut off stands at its limit", configs), Series: []chart.Samples{spread}},
	}
}

func (c comparisonFindings) faults() (faults []string) {
	for _, q := range c.Queries {
		for i, o := range q.Outcomes {
			if o.Status.IsFault() || i == 0 && o.Status != experiment.OK {
				faults = append(faults, strings.TrimSuffix(fmt.Sprintf("%s, %s: %s: %s", q.Query, o.Config, o.Status, o.Error), ": "))
			}
		}
	}
	return faults
}
