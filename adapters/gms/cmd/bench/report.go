package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/riffle/riffle/adapters/gms/internal/workload"
	"github.com/riffle/riffle/workbench/measure"
)

type result struct {
	name string
	// tables counts those of the query's largest block of joins.
	tables     int
	host, ours workload.Timing
	sampling   time.Duration
}

const manyTables = 8

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (r result) print() {
	fmt.Printf("%-5s %6d | %10.2f %8.2f %6.2f", r.name, r.tables,
		milliseconds(r.host.Planning), milliseconds(r.ours.Planning), r.ours.Planning.Seconds()/r.host.Planning.Seconds())
	if *limit > 0 {
		fmt.Printf(" | %10s %8s %6.2f", executed(r.host), executed(r.ours), r.ours.Execution.Seconds()/r.host.Execution.Seconds())
	}
	fmt.Println()
}

func executed(t workload.Timing) string {
	if t.Stopped {
		return fmt.Sprintf(">%.0f", milliseconds(t.Execution))
	}
	return fmt.Sprintf("%.1f", milliseconds(t.Execution))
}

func summarize(results []result) {
	planning := func(t workload.Timing) time.Duration { return t.Planning }
	execution := func(t workload.Timing) time.Duration { return t.Execution }
	printRatios("planning", results, planning)
	printRatios("planning, 8 tables or more", slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.tables < manyTables }), planning)
	if *limit > 0 {
		printRatios("execution", results, execution)
		printRatios("execution, where the host finished", slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.host.Stopped }), execution)
	}
	var sampling time.Duration
	for _, r := range results {
		sampling += r.sampling
	}
	fmt.Printf("first plans took %.0f ms more, mostly to sample the tables\n", milliseconds(sampling))
}

func printRatios(title string, results []result, of func(workload.Timing) time.Duration) {
	if len(results) == 0 {
		return
	}
	var host, ours, ratios []float64
	for _, r := range results {
		host = append(host, milliseconds(of(r.host)))
		ours = append(ours, milliseconds(of(r.ours)))
		ratios = append(ratios, of(r.ours).Seconds()/of(r.host).Seconds())
	}
	worst := slices.Max(ratios)
	fmt.Printf("%s: %d queries, geometric means %.2f ms for the host and %.2f for Riffle, ratio %.3f, worst %.2f (%s)\n", title, len(results),
		measure.GeometricMean(host), measure.GeometricMean(ours), measure.GeometricMean(ratios), worst, results[slices.Index(ratios, worst)].name)
}
