package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/measure"
	"github.com/riffle/riffle/types"
)

const benchReportVersion = 1

// benchReport is the outcome of riffle bench, and encodes as its JSON.
type benchReport struct {
	Version    int               `json:"version"`
	Riffle     string            `json:"riffle"`
	Machine    string            `json:"machine"`
	Settings   map[string]string `json:"settings"`
	Warmup     int               `json:"warmup"`
	Repeats    int               `json:"repeats"`
	LoadMillis float64           `json:"load_ms"`
	Queries    []benchLine       `json:"queries"`
	Failures   int               `json:"failures"`
}

// benchLine is the outcome of one file. It has no times if the file failed.
type benchLine struct {
	Query      string   `json:"query"`
	Rows       int      `json:"rows"`
	PlanMillis *float64 `json:"plan_ms"`
	ExecMillis *float64 `json:"exec_ms"`
	Status     string   `json:"status"`
	Error      string   `json:"error,omitempty"`
}

func (l benchLine) failed(err error) benchLine {
	l.Status, l.Error = "failed", err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		l.Status = "timeout"
	}
	return l
}

func newBenchReport(ctx context.Context, db *riffle.DB, flags benchFlags, load time.Duration) (*benchReport, error) {
	settings, err := db.Query(ctx, "SHOW ALL")
	if err != nil {
		return nil, err
	}
	report := &benchReport{
		Version: benchReportVersion, Riffle: version(), Machine: measure.Machine(), Settings: map[string]string{},
		Warmup: flags.warmup, Repeats: flags.repeats, LoadMillis: milliseconds(load),
	}
	for setting := range settings.Rows() {
		report.Settings[setting[0].Text()] = setting[1].Text()
	}
	return report, nil
}

func (r *benchReport) add(line benchLine) {
	if r.Queries = append(r.Queries, line); line.Error != "" {
		r.Failures++
	}
}

func (r *benchReport) write(out io.Writer, format string) error {
	if format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(r.Settings)) {
		settings = append(settings, name+"="+r.Settings[name])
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
			cells = append(cells, texts(line.Error, strings.Join(settings, " "), r.Machine)...)
		}
		rows = append(rows, cells)
	}
	if format == "csv" {
		writeCSV(out, append(columns, "error", "settings", "machine"), slices.Values(rows))
		return nil
	}
	fmt.Fprintf(out, "Riffle %s on %s\n%s\n", r.Riffle, r.Machine, strings.Join(settings, " "))
	fmt.Fprintf(out, "Loaded in %.0f ms. Medians of %s, after %d to warm up.\n\n", r.LoadMillis, count(r.Repeats, "run"), r.Warmup)
	writeTable(out, columns, []types.Type{types.Text, types.Int64, types.Float64, types.Float64}, slices.Values(rows))
	fmt.Fprintf(out, "\nGeometric mean of the %d that ran, with planning: %.3f ms\n", len(totals), measure.GeometricMean(totals))
	for _, line := range r.Queries {
		if line.Error != "" {
			fmt.Fprintf(out, "\n%s: %s\n", line.Query, line.Error)
		}
	}
	return nil
}
