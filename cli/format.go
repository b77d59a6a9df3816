package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/riffle/riffle/internal/cells"
	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/spreadsheet"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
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

var needQuotes = cells.NewByteSet(",\"\r\n")

// appendCSV writes empty text as "", as PostgreSQL does, since an empty field is NULL.
func appendCSV(line []byte, text string) []byte {
	if text == "" || text == `\.` || text == `\N` || needQuotes.Meets(text) || strings.TrimSpace(text) != text {
		return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
	}
	return append(line, text...)
}

// writeCSVRow takes guarded to keep text from running as a formula.
func writeCSVRow(out io.Writer, r row, guarded bool) {
	var line []byte
	for i, v := range r {
		if i > 0 {
			line = append(line, ',')
		}
		if guarded && v.Kind() == types.KindText {
			line = appendCSV(line, spreadsheet.Guard(v.Text()))
		} else if !v.IsNull() {
			line = appendCSV(line, v.String())
		}
	}
	fmt.Fprintf(out, "%s\n", line)
}

// writeReportCSV is for what is made to be opened in a spreadsheet.
func writeReportCSV(out io.Writer, columns []string, rows []row) {
	writeCSVRow(out, texts(columns...), true)
	for _, r := range rows {
		writeCSVRow(out, r, true)
	}
}

func writeCSV(ctx context.Context, out io.Writer, result *printout, guarded bool) error {
	writeCSVRow(out, texts(result.Columns...), guarded)
	return writeChunks(ctx, out, result, [...]string{"", ",", "\n", ""}, func(column *vector.Vector) cells.Appender {
		return cells.Column(column, "", func(v *vector.Vector) cells.Appender {
			plain := cells.Plain(v, result.TimeZone())
			switch t := v.Type(); {
			case t.IsNumeric() || t.HasDate():
				return func(line []byte, row int) ([]byte, error) { return plain(line, row), nil }
			case t == types.Text && guarded:
				return func(line []byte, row int) ([]byte, error) {
					return appendCSV(line, spreadsheet.Guard(v.Text(row))), nil
				}
			case t == types.Text:
				return func(line []byte, row int) ([]byte, error) { return appendCSV(line, v.Text(row)), nil }
			}
			return func(line []byte, row int) ([]byte, error) { return appendCSV(line, string(plain(nil, row))), nil }
		})
	})
}

// writeChunks makes the text of rows in parallel. Marks are what starts a row, parts its fields, ends it, and parts it from the next.
func writeChunks(ctx context.Context, out io.Writer, result *printout, marks [4]string, appender func(*vector.Vector) cells.Appender) error {
	around := slices.Repeat(marks[1:2], len(result.Columns)+1)
	around[0], around[len(around)-1] = marks[3]+marks[0], marks[2]
	if len(result.Columns) == 0 {
		around[0] = marks[3] + marks[0] + marks[2]
	}
	spare := sync.Pool{New: func() any { return new([]byte) }}
	skipped := len(marks[3])
	return parallel.Stream(ctx, 0, func() (func() (*[]byte, error), error) {
		chunk, more := result.next()
		if !more {
			return nil, nil
		}
		return func() (text *[]byte, err error) {
			columns := make([]cells.Appender, len(chunk.Columns))
			for i, column := range chunk.Columns {
				columns[i] = appender(column)
			}
			text = spare.Get().(*[]byte)
			*text, err = cells.Rows((*text)[:0], chunk.Rows, columns, around)
			return text, err
		}, nil
	}, func(text *[]byte) (err error) {
		defer spare.Put(text)
		if len(*text) > 0 {
			_, err = out.Write((*text)[skipped:])
			skipped = 0
		}
		return err
	})
}

func writeJSON(ctx context.Context, out io.Writer, result *printout) error {
	fmt.Fprintf(out, `{"columns": %s, "rows": [`, appendJSONRow(nil, texts(result.Columns...)))
	err := writeChunks(ctx, out, result, [...]string{"[", ", ", "]", ", "}, func(v *vector.Vector) cells.Appender { return cells.JSON(v, result.TimeZone()) })
	fmt.Fprint(out, "]")
	if summary := result.Summary(); summary != nil {
		fmt.Fprintf(out, `, "plan_ms": %.3f, "exec_ms": %.3f`, milliseconds(summary.PlanTime), milliseconds(summary.ExecTime))
		if len(summary.Warnings) > 0 {
			fmt.Fprintf(out, `, "warnings": %s`, appendJSONRow(nil, texts(summary.Warnings...)))
		}
	} else if failure := cmp.Or(result.Err(), err); failure != nil {
		fmt.Fprintf(out, `, "error": %s`, jsontext.AppendString(nil, failure.Error()))
	}
	fmt.Fprintln(out, "}")
	return err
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
