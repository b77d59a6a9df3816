package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/riffle/riffle/workbench/chart"
	"github.com/riffle/riffle/workbench/experiment"
)

type throughputFindings struct{ *experiment.Throughput }

func (f throughputFindings) csv() (columns []string, rows []row) {
	all := f.Latency
	all.Query = "all"
	for _, l := range append(slices.Clip(f.Queries), all) {
		rows = append(rows, texts(l.Query, strconv.Itoa(l.Runs), decimals(l.P50Millis, 2), decimals(l.P95Millis, 2), decimals(l.P99Millis, 2),
			decimals(l.MostMillis, 2), decimals(float64(l.Runs)/f.Seconds, 2)))
	}
	return []string{"query", "runs", "p50_ms", "p95_ms", "p99_ms", "max_ms", "queries_per_second"}, rows
}

func (f throughputFindings) writeTables(out io.Writer, _ bool) {
	columns, rows := f.csv()
	writeTable(out, columns, textThenNumbers(1, len(columns)), slices.Values(rows))
	fmt.Fprintf(out, "\nThroughput of %s: %d queries in %.2f s, or %.1f a second.\n", count(f.Streams, "stream"), f.Finished, f.Seconds, f.QueriesPerSecond)
	fmt.Fprintf(out, "Latency, with planning: %.2f ms at the median, and %.2f ms at the 95th percentile.\n", f.Latency.P50Millis, f.Latency.P95Millis)
}

func (f throughputFindings) panels() []chart.Panel {
	frame := chart.Categories{Title: "Median latency, up to the greatest", Y: chart.Axis{Label: "ms", Log: true}}
	var times chart.Intervals
	for _, l := range f.Queries {
		frame.Names = append(frame.Names, l.Query)
		times.Values = append(times.Values, chart.Interval{Value: l.P50Millis, Low: l.P50Millis, High: l.MostMillis})
	}
	return []chart.Panel{chart.Dots{Categories: frame, Series: []chart.Intervals{times}}}
}

func (f throughputFindings) faults() []string { return f.Faults }
