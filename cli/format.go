package cli

import (
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/riffle/riffle"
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
			case text == "" || strings.ContainsAny(text, ",\"\r\n") || strings.TrimSpace(text) != text:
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

func writeJSON(out io.Writer, result *riffle.Result, rows iter.Seq[row]) {
	text := appendJSONRow(nil, texts(result.Columns...))
	fmt.Fprintf(out, `{"columns": %s, "rows": [`, text)
	separator := ""
	for r := range rows {
		text, separator = appendJSONRow(append(text[:0], separator...), r), ", "
		fmt.Fprintf(out, "%s", text)
	}
	fmt.Fprintf(out, "], \"plan_ms\": %.3f, \"exec_ms\": %.3f}\n", milliseconds(result.PlanTime), milliseconds(result.ExecTime))
}

func appendJSONRow(text []byte, r row) []byte {
	text = append(text, '[')
	for i, v := range r {
		if i > 0 {
			text = append(text, ", "...)
		}
		switch {
		case v.IsNull():
			text = append(text, "null"...)
		case isJSONLiteral(v):
			text = append(text, v.String()...)
		default:
			text = appendJSONString(text, v.String())
		}
	}
	return append(text, ']')
}

func isJSONLiteral(v types.Value) bool {
	switch v.Kind() {
	case types.KindFloat32, types.KindFloat64:
		return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case types.KindBool, types.KindInt64, types.KindDecimal:
		return true
	}
	return false
}

// appendJSONString writes the replacement character for any byte that is not UTF-8.
func appendJSONString(text []byte, s string) []byte {
	text = append(text, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			text = append(text, '\\', byte(r))
		case r == '\n':
			text = append(text, `\n`...)
		case r < ' ' || r == '\u0085' || r == '\u2028' || r == '\u2029': // some readers break lines at these
			text = fmt.Appendf(text, `\u%04x`, r)
		default:
			text = utf8.AppendRune(text, r)
		}
	}
	return append(text, '"')
}
