package delimited

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/engine/files/internal/spelling"
)

// doubtAbout returns an error if the rows can as well be read in another way, which would give other
// data. The table is taken to begin at rows[start].
func doubtAbout(head []byte, layout Layout, rows []row, start int, hints Hints) *SyntaxError {
	if r, ok := mayBeComment(layout, rows, start); ok && hints.Comment == 0 && hints.Header == nil {
		return &SyntaxError{Line: r.line, Message: "this line may be a comment", Hint: "set the option COMMENT '#', or HEADER if it is not one"}
	}
	if separator, line := hiddenTable(head, layout, hints); line > 0 {
		return &SyntaxError{
			Line: line, Message: fmt.Sprintf("the rows from here on are separated by %q, but the lines above are not a header for them", separator),
			Hint: "set the option SKIP to pass over those lines; for a file of one column, set DELIMITER to a character that it lacks",
		}
	}
	if hints.Header != nil || !mayBeOtherwise(layout, rows, start, hints.Columns) {
		return nil
	}
	return HeaderDoubt(rows[0].line)
}

// HeaderDoubt is the error for a line that may or may not be a header.
func HeaderDoubt(line int) *SyntaxError {
	return &SyntaxError{
		Line: line, Message: "it is not clear whether this line is a header, a title or data",
		Hint: "set the option HEADER to true or false, and SKIP for any lines above the table",
	}
}

func isComment(r row) bool { return r.quoted == 0 && strings.HasPrefix(r.cells[0], "#") }

// mayBeComment finds a line that would be loaded, in a file that opens with what looks like a comment.
func mayBeComment(layout Layout, rows []row, start int) (row, bool) {
	if !isComment(rows[0]) || !slices.ContainsFunc(rows, func(r row) bool { return !isComment(r) }) {
		return row{}, false
	}
	if start == 0 && (layout.Header == nil || layout.Width == 1) {
		return rows[0], true
	}
	// Under a header such as #tag, the values may all begin that way too.
	data := rows[start+1:]
	if i := slices.IndexFunc(data, isComment); i >= 0 && slices.ContainsFunc(data, func(r row) bool { return !isComment(r) }) {
		return data[i], true
	}
	return row{}, false
}

// hiddenTable looks, in a file that was taken for one column, for a separator that splits the last rows alike.
func hiddenTable(head []byte, layout Layout, hints Hints) (separator byte, line int) {
	if layout.Width != 1 || len(hints.Columns) == 1 || hints.SeparatorKnown {
		return 0, 0
	}
	for _, dialect := range hints.Dialects {
		// A stray quote may be what hides the table.
		dialect.Quote = layout.Dialect.Quote
		rows, _ := readRows(head, dialect, hints.Skip)
		if len(rows) == 0 {
			continue
		}
		width := commonWidth(rows)
		split := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return len(r.cells) != width })
		// 1,5 is one number.
		isSeveral := func(r row) bool { return !isValue(strings.Join(r.cells, string(dialect.Separator))) }
		if width > 1 && len(split) > 1 && 2*len(split) > len(rows) && slices.ContainsFunc(split, isSeveral) {
			return dialect.Separator, split[0].line
		}
	}
	return 0, 0
}

// mayBeOtherwise reports whether what findHeader made of the first rows is a mere guess.
func mayBeOtherwise(layout Layout, rows []row, start int, columns []string) bool {
	first, data := rows[start], rows[start+1:]
	switch {
	case len(data) == 0:
		return false
	case layout.Header == nil && columns != nil:
		return matches(first.cells, columns) > 0 && hasLabels(first, data)
	case columns != nil:
		return false
	case layout.Header == nil:
		return hasLabels(first, data) || secondIsHeader(rows)
	case start > 0:
		// A title that is padded to the table's width looks like a row with NULLs.
		above := rows[start-1]
		return len(above.cells) == len(first.cells) && !first.afterGap && !namesValues(first, data)
	case namesValues(first, data):
		return false
	}
	return lacksValues(first, data) || recursBelow(first, data) || secondIsHeader(rows)
}

// lacksValues reports whether a row has what may be NULLs, above columns that are in use. pandas gives its index no name.
func lacksValues(first row, data []row) bool {
	for i, cell := range first.cells {
		if cell == "" && i > 0 && slices.ContainsFunc(data, func(r row) bool { return r.cell(i) != "" }) ||
			spelling.IsNull([]byte(cell)) && holdsValues(data, i) {
			return true
		}
	}
	return false
}

// recursBelow reports whether a supposed name is also a value of its column.
func recursBelow(first row, data []row) bool {
	return slices.ContainsFunc(data, func(r row) bool {
		// Files that were joined end to end repeat their whole header.
		for i := 0; i < len(first.cells) && !slices.Equal(r.cells, first.cells); i++ {
			if first.cells[i] != "" && r.cell(i) == first.cells[i] {
				return true
			}
		}
		return false
	})
}

// secondIsHeader reports whether the second row names columns of values, below a first that has as many fields by chance.
func secondIsHeader(rows []row) bool {
	return len(rows) > 2 && (isComment(rows[0]) || !isNames(rows[0])) && isNames(rows[1]) && namesValues(rows[1], rows[2:])
}

// hasLabels reports whether a row's numbers or dates look like the names of columns: years, dates or a
// count such as 1, 2, 3, where the rows below have no such thing.
func hasLabels(first row, data []row) bool {
	for i, cell := range first.cells {
		like := isYear
		if !isYear(cell) {
			like = isDate
		}
		if like(cell) && holdsValues(data, i) && !slices.ContainsFunc(data, func(r row) bool { return like(r.cell(i)) }) {
			return true
		}
	}
	return isSeries(first) && !slices.ContainsFunc(data, isSeries)
}

// isSeries reports whether a row ends in numbers that rise in equal steps: three of them, two years, or
// the 0 and 1 of unnamed columns beside an index.
func isSeries(r row) bool {
	var numbers []int
	for _, cell := range slices.Backward(r.cells[:r.extent]) {
		number, err := strconv.Atoi(cell)
		if n := len(numbers); err != nil || n > 0 && number >= numbers[n-1] || n > 1 && numbers[n-1]-number != numbers[0]-numbers[1] {
			break
		}
		numbers = append(numbers, number)
	}
	if len(numbers) < r.extent/2 {
		return false
	}
	return len(numbers) > 2 || len(numbers) == 2 && (isYear(r.cell(r.extent-1)) && isYear(r.cell(r.extent-2)) || r.cells[0] == "" && numbers[1] == 0)
}

func isYear(cell string) bool {
	year, err := strconv.Atoi(cell)
	return err == nil && year >= 1800 && year <= 2100
}

func isDate(cell string) bool {
	moment, ok := spelling.ReadMoment([]byte(cell))
	return ok && moment.Orders() != 0
}
