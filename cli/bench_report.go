package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

const benchReportVersion = 1

// benchHeading says how the figures of a report were measured.
type benchHeading struct {
	Version    int               `json:"version"`
	Riffle     string            `json:"riffle"`
	Machine    string            `json:"machine"`
	Settings   map[string]string `json:"settings"`
	Warmup     int               `json:"warmup"`
	Repeats    int               `json:"repeats"`
	LoadMillis float64           `json:"load_ms"`
}

// benchReport is the outcome of riffle bench, and encodes as its JSON.
type benchReport struct {
	benchHeading
	Queries  []benchLine `json:"queries"`
	Failures int         `json:"failures"`
}

// benchLine is the outcome of one file. It has no times if the file failed.
type benchLine struct {
	Query      string   `json:"query"`
	Rows       int      `json:"rows"`
	PlanMillis *float64 `json:"plan_ms"`
	ExecMillis *float64 `json:"exec_ms"`
	Status     string   `json:"status"`
	Error      string   `json:"error,omitempty"`
	// Reoptimized gives the cause of each change of plan.
	Reoptimized []string `json:"reoptimized,omitempty"`
}

func (l benchLine) failed(err error) benchLine {
	l.Status, l.Error = "failed", err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		l.Status = "timeout"
	}
	return l
}

func newBenchHeading(ctx context.Context, db *riffle.DB, flags *timingFlags, load time.Duration) (benchHeading, error) {
	settings, err := db.Query(ctx, "SHOW ALL")
	if err != nil {
		return benchHeading{}, err
	}
	report := benchHeading{
		Version: benchReportVersion, Riffle: version(), Machine: measure.Machine(), Settings: map[string]string{},
		Warmup: flags.Warmup, Repeats: flags.Repeats, LoadMillis: milliseconds(load),
	}
	for setting := range settings.Rows() {
		report.Settings[setting[0].Text()] = setting[1].Text()
	}
	return report, nil
}

func (h *benchHeading) settingsText() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(h.Settings)) {
		settings = append(settings, name+"="+h.Settings[name])
	}
	return strings.Join(settings, " ")
}

func (h *benchHeading) writeText(out io.Writer, summary string) {
	fmt.Fprintf(out, "Riffle %s on %s\n%s\n", h.Riffle, h.Machine, h.settingsText())
	fmt.Fprintf(out, "Loaded in %.0f ms. %s of %s, after %d to warm up.\n", h.LoadMillis, summary, count(h.Repeats, "run"), h.Warmup)
}

// writeCSV puts the settings and the machine on each line, so that reports can be concatenated.
func (h *benchHeading) writeCSV(out io.Writer, columns []string, rows []row) {
	for i := range rows {
		rows[i] = append(rows[i], texts(h.settingsText(), h.Machine)...)
	}
	writeReportCSV(out, append(columns, "settings", "machine"), rows)
}

func (r *benchReport) add(line benchLine) {
	r.Queries = append(r.Queries, line)
	if line.Error != "" {
		r.Failures++
	}
}

func (r *benchReport) write(out io.Writer, format string) error {
	if format == "json" {
		return writeIndented(out, r)
	}
	columns := []string{"query", "rows", "plan_ms", "exec_ms", "status"}
	var rows []row
	var totals []float64
	for _, line := range r.Queries {
		cells := row{types.NewText(line.Query), types.Null, types.Null, types.Null, types.NewText(line.Status)}
		if line.PlanMillis != nil {
			copy(cells[1:], texts(strconv.Itoa(line.Rows), fmt.Sprintf("%.3f", *line.PlanMillis), fmt.Sprintf("%.3f", *line.ExecMillis)))
			totals = append(totals, *line.PlanMillis+*line.ExecMillis)
		}
		if format == "csv" {
			cells = append(cells, types.NewText(line.Error))
		}
		rows = append(rows, cells)
	}
	if format == "csv" {
		r.writeCSV(out, append(columns, "error"), rows)
		return nil
	}
	r.writeText(out, "Medians")
	fmt.Fprintln(out)
	writeTable(out, columns, []types.Type{types.Text, types.Int64, types.Float64, types.Float64}, slices.Values(rows))
	fmt.Fprintf(out, "\nGeometric mean of the %d that ran, with planning: %.3f ms\n", len(totals), measure.GeometricMean(totals))
	for _, line := range r.Queries {
		for _, cause := range line.Reoptimized {
			fmt.Fprintf(out, "%s was reoptimized when %s\n", line.Query, cause)
		}
	}
	for _, line := range r.Queries {
		if line.Error != "" {
			fmt.Fprintf(out, "\n%s: %s\n", line.Query, line.Error)
		}
	}
	return nil
}
