package delimited

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/engine/files/internal/spelling"
)

// maxTitleRows is how far down a header is looked for.
const maxTitleRows = 30

// findHeader returns the table's first row, and whether it is a header. Rows are skipped as a title
// only above a header, so that no data is dropped.
func findHeader(rows []row, width int, hints Hints) (start int, found bool) {
	if hints.Header != nil && !*hints.Header {
		return 0, false
	}
	if len(hints.Columns) > 0 && matches(rows[0].cells, hints.Columns) == len(hints.Columns) {
		return 0, true
	}
	for i := 1; i < min(len(rows), maxTitleRows); i++ {
		if !isTitle(rows[:i], rows[i]) {
			continue
		}
		if hints.Columns != nil && 2*matches(rows[i].cells, hints.Columns) > len(hints.Columns) ||
			hints.Columns == nil && rows[i].extent >= width-1 && mayHead(rows[i], rows[i+1:]) && !isFullHeader(rows[:i], width) {
			return i, true
		}
	}
	switch first := rows[0]; {
	case hints.Header != nil:
		return 0, true
	case hints.Columns != nil:
		named := matches(first.cells, hints.Columns)
		return 0, 2*named > len(hints.Columns) || named > 0 && isNames(first)
	case slices.Contains(first.cells, NullMarker):
		return 0, false
	default:
		return 0, !slices.ContainsFunc(first.cells, isValue) || namesValues(first, rows[1:])
	}
}

// isTitle reports whether the rows above a possible header are sparser than it, or set apart from it.
func isTitle(above []row, header row) bool {
	return !slices.ContainsFunc(above, func(r row) bool {
		if header.afterGap || len(r.cells) == len(header.cells) && r.cells[0] != "" && r.filled > 2 {
			return r.filled >= header.filled
		}
		return 2*r.filled > header.filled
	})
}

// mayHead reports whether a row below a title is a header. Names such as years must come with one that is surely a name.
func mayHead(r row, data []row) bool {
	return isNames(r) || r.filled == r.extent && namesValues(r, data)
}

// isFullHeader reports whether one of the rows could head the table, perhaps with no name for an index.
func isFullHeader(rows []row, width int) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return r.extent == width && r.filled >= width-1 })
}

// isNames reports whether a row has no gaps, and no numbers or dates.
func isNames(r row) bool { return r.filled == r.extent && !slices.ContainsFunc(r.cells, isValue) }

// namesValues reports whether some column holds only numbers or dates below a first cell of text.
func namesValues(first row, data []row) bool {
	for i, name := range first.cells {
		if name != "" && name != NullMarker && !isValue(name) && !spelling.IsNull([]byte(name)) && holdsValues(data, i) {
			return true
		}
	}
	return false
}

// holdsValues reports whether a column has numbers or dates, and otherwise only NULLs.
func holdsValues(rows []row, i int) bool {
	found := false
	for _, r := range rows {
		if cell := r.cell(i); isValue(cell) {
			found = true
		} else if cell != "" && cell != NullMarker && !spelling.IsNull([]byte(cell)) {
			return false
		}
	}
	return found
}

func isValue(cell string) bool { return spelling.IsValue([]byte(cell)) }

// matches counts the columns that the cells name, in any case.
func matches(cells, columns []string) int {
	named := make(map[string]bool, len(cells))
	for _, cell := range cells {
		named[strings.ToLower(cell)] = true
	}
	count := 0
	for _, column := range columns {
		if named[strings.ToLower(column)] {
			count++
		}
	}
	return count
}
