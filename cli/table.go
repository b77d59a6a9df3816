package cli

import (
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/riffle/riffle/types"
)

// writeTable aligns rows under a heading, numbers to the right. It reads rows twice, to measure
// them and to print them. Columns with no type are text.
func writeTable(out io.Writer, columns []string, columnTypes []types.Type, rows iter.Seq[row]) {
	_ = writeRows(out, columns, columnTypes, rows, rows) // the caller's Flush reports a failure
}

// writeRows is writeTable with columns as wide as some measured rows need. A longer value pushes the rest of its row to the right.
func writeRows(out io.Writer, columns []string, columnTypes []types.Type, measured, rows iter.Seq[row]) (err error) {
	widths := make([]int, len(columns))
	measure := func(r row) {
		for i, v := range r {
			widths[i] = max(widths[i], runewidth.StringWidth(cell(v)))
		}
	}
	cells := make([]string, len(columns))
	write := func(r row) {
		for i, v := range r {
			if i < len(columnTypes) && columnTypes[i].IsNumeric() {
				cells[i] = runewidth.FillLeft(cell(v), widths[i])
			} else {
				cells[i] = runewidth.FillRight(cell(v), widths[i])
			}
		}
		_, err = fmt.Fprintln(out, strings.TrimRight(" "+strings.Join(cells, " | "), " "))
	}
	measure(texts(columns...))
	for r := range measured {
		measure(r)
	}
	write(texts(columns...))
	for i, width := range widths {
		cells[i] = strings.Repeat("-", width+2)
	}
	fmt.Fprintln(out, strings.Join(cells, "+"))
	for r := range rows {
		write(r)
		if err != nil {
			break
		}
	}
	return err
}

// cell escapes control characters, which would break the table or command the terminal.
func cell(v types.Value) string {
	text := v.String()
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
