package cli

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/internal/spreadsheet"
	"github.com/riffle/riffle/types"
)

// The functions that print take a buffered writer, whose Flush reports any failure.

type row = []types.Value

func checkFormat(format string) error {
	if format != "table" && format != "csv" && format != "json" {
		return fmt.Errorf("there is no format %q: use table, csv or json", format)
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func texts(values ...string) row {
	out := make(row, len(values))
	for i, text := range values {
		out[i] = types.NewText(text)
	}
	return out
}

// writeCSV writes NULL as an empty field and empty text as "", as PostgreSQL does.
func writeCSV(out io.Writer, columns []string, rows iter.Seq[row]) {
	var line []byte
	write := func(r row) {
		line = line[:0]
		for i, v := range r {
			if i > 0 {
				line = append(line, ',')
			}
			switch text := v.String(); {
			case v.IsNull():
			case text == "" || text == `\.` || text == `\N` || strings.ContainsAny(text, ",\"\r\n") || strings.TrimSpace(text) != text:
				line = append(line, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
			default:
				line = append(line, text...)
			}
		}
		fmt.Fprintf(out, "%s\n", line)
	}
	write(texts(columns...))
	for r := range rows {
		write(r)
	}
}

// writeReportCSV is writeCSV for what is made to be opened in a spreadsheet.
func writeReportCSV(out io.Writer, columns []string, rows []row) {
	columns, guarded := guardFormulas(columns, slices.Values(rows))
	writeCSV(out, columns, guarded)
}

// guardFormulas keeps names and text from running as formulas.
func guardFormulas(columns []string, rows iter.Seq[row]) ([]string, iter.Seq[row]) {
	columns = slices.Clone(columns)
	for i, name := range columns {
		columns[i] = spreadsheet.Guard(name)
	}
	return columns, func(yield func(row) bool) {
		for r := range rows {
			r = slices.Clone(r)
			for i, v := range r {
				if !v.IsNull() && v.Kind() == types.KindText {
					r[i] = types.NewText(spreadsheet.Guard(v.String()))
				}
			}
			if !yield(r) {
				return
			}
		}
	}
}

func writeJSON(out io.Writer, result *riffle.Result, rows iter.Seq[row]) {
	text := appendJSONRow(nil, texts(result.Columns...))
	fmt.Fprintf(out, `{"columns": %s, "rows": [`, text)
	separator := ""
	for r := range rows {
		text, separator = appendJSONRow(append(text[:0], separator...), r), ", "
		fmt.Fprintf(out, "%s", text)
	}
	fmt.Fprintf(out, "], \"plan_ms\": %.3f, \"exec_ms\": %.3f", milliseconds(result.PlanTime), milliseconds(result.ExecTime))
	if len(result.Warnings) > 0 {
		fmt.Fprintf(out, `, "warnings": %s`, appendJSONRow(nil, texts(result.Warnings...)))
	}
	fmt.Fprintln(out, "}")
}

func appendJSONRow(text []byte, r row) []byte {
	text = append(text, '[')
	for i, v := range r {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = jsontext.AppendValue(text, v)
	}
	return append(text, ']')
}
