package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/riffle/riffle/workbench/measure"
)

// report prints a line for each query, and then the geometric mean of each column.
type report struct {
	out             io.Writer
	columns         []column
	lines, failures int
	// width is that of the longest name.
	width int
}

type column struct {
	title string
	value func(*entry) float64
	// worse is 1 for a ratio that should be low, -1 for one that should be high, and 0 for a time.
	worse float64

	values    []float64
	worst     float64
	worstName string
}

func newReport(c config, entries []*entry, out io.Writer) *report {
	r := &report{out: out, columns: []column{
		{title: "Riffle ms", value: func(e *entry) float64 { return e.riffle.ms() }},
		{title: "planning", value: func(e *entry) float64 { return e.planning.ms() }},
	}}
	r.width = len("geomean  ")
	for _, e := range entries {
		r.width = max(r.width, len(e.name))
	}
	if !c.alone {
		r.columns = append(r.columns,
			column{title: "DuckDB ms", value: func(e *entry) float64 { return e.duck.ms() }},
			column{title: "ratio", value: (*entry).ratio, worse: 1})
	}
	if c.against != nil {
		fmt.Fprintf(out, "The other is Riffle with %s. The gain is its time over Riffle's.\n", strings.Join(c.against, " and "))
		r.columns = append(r.columns,
			column{title: "other ms", value: func(e *entry) float64 { return e.other.ms() }},
			column{title: "gain", value: func(e *entry) float64 { return e.other.ms() / e.riffle.ms() }, worse: -1})
	}
	fmt.Fprintf(out, "%-*s", r.width, "query")
	for _, column := range r.columns {
		fmt.Fprintf(out, " %10s", column.title)
	}
	fmt.Fprintln(out, "  answer")
	return r
}

func (r *report) add(e *entry) {
	fmt.Fprintf(r.out, "%-*s", r.width, e.name)
	if e.invalid {
		fmt.Fprintln(r.out, " ", e.verdict)
		return
	}
	if e.peerless && e.err == nil {
		r.number(e.riffle.ms())
		fmt.Fprintln(r.out, "  DuckDB has no such function")
		return
	}
	r.lines++
	if e.err != nil {
		r.failures++
		fmt.Fprintf(r.out, " FAILED: %v\n", e.err)
		return
	}
	for i := range r.columns {
		c := &r.columns[i]
		value := c.value(e)
		c.values = append(c.values, value)
		if c.worstName == "" || value*c.worse > c.worst*c.worse {
			c.worst, c.worstName = value, e.name
		}
		r.number(value)
	}
	fmt.Fprintln(r.out, " ", e.verdict)
}

func (r *report) number(value float64) {
	if value < 0.1 {
		fmt.Fprintf(r.out, " %10.3f", value)
	} else {
		fmt.Fprintf(r.out, " %10.2f", value)
	}
}

func (r *report) finish() error {
	fmt.Fprintf(r.out, "%-*s", r.width, "geomean")
	note := fmt.Sprintf("of %d", r.lines-r.failures)
	for _, c := range r.columns {
		r.number(measure.GeometricMean(c.values))
		if c.worse != 0 && c.values != nil {
			note += fmt.Sprintf("; the worst %s is %s at %.2f", c.title, c.worstName, c.worst)
		}
	}
	fmt.Fprintln(r.out, " ", note)
	if r.failures > 0 {
		return fmt.Errorf("%d of %d queries failed or gave another answer", r.failures, r.lines)
	}
	return nil
}
