package delimited

import (
	"bytes"
	"slices"
	"strings"
)

// sampleRows is how many rows decide the layout.
const sampleRows = 200

// Hints is what is known of a file before it is read.
type Hints struct {
	// Dialects lists the possible dialects. The first of those that fit equally well is taken.
	Dialects []Dialect
	// Header is nil when it is not known whether there is one.
	Header *bool
	// Skip is the number of lines above the table, at least.
	Skip int
	// Columns names the columns of the table that the file is for, if that is known.
	Columns []string
	// SeparatorKnown is set when the user has named the separator, and Comment to what they say begins a comment.
	SeparatorKnown bool
	Comment        byte
}

// Layout says where a file's table is and how it is written.
type Layout struct {
	Dialect Dialect
	// Header holds the column names, and is nil when there are none.
	Header []string
	// HeaderGuessed is set when nothing but its being all words made a row the header.
	HeaderGuessed bool
	// FirstLine is the line at which the data can begin.
	FirstLine int
	// Width is the number of fields in the header, or else in most rows. It is 0 for an empty file.
	Width int
	// Terminated is set when most rows have one field more than the table has columns, and it is empty.
	Terminated bool
	// QuotesAll is set when every name and field has quotes, so that they do not tell an empty text from NULL.
	QuotesAll bool
	// QuotesText is set when quotes are rare enough to mean that a field is text.
	QuotesText bool
	// Title is the first and last of the lines above the header that were taken for a title, or zeros.
	Title [2]int
	// Doubt is set when the file may as well be laid out otherwise.
	Doubt *SyntaxError
}

type row struct {
	cells  []string
	line   int
	quoted int
	// filled counts the cells that are not blank, and extent is the position after the last of them.
	filled, extent int
	afterGap       bool
}

// cell returns "" past the row's end.
func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Sniff finds the layout from the start of a file. Unless whole is set, the last record may be cut short.
func Sniff(head []byte, whole bool, hints Hints) Layout {
	dialects := slices.Clone(hints.Dialects)
	if rest, ok := bytes.CutPrefix(head, []byte("sep=")); ok && !dialects[0].Backslashes && len(rest) > 1 && (rest[1] == '\r' || rest[1] == '\n') {
		hints.Skip, hints.SeparatorKnown = max(hints.Skip, 1), true
		for i := range dialects {
			dialects[i].Separator = rest[0]
		}
	}
	var best Layout
	bestScore := -1.0
	for _, dialect := range dialects {
		if layout, score := tryDialect(head, whole, dialect, hints); score > bestScore {
			best, bestScore = layout, score
		}
	}
	return best
}

// tryDialect scores a dialect by the share of rows that have the table's width.
func tryDialect(head []byte, whole bool, dialect Dialect, hints Hints) (Layout, float64) {
	if !whole {
		head = head[:dialect.lastRecordEnd(head)]
	}
	dialect.Padded = padded(head, dialect, hints.Skip)
	rows, err := readRows(head, dialect, hints.Skip)
	layout := Layout{Dialect: dialect, FirstLine: hints.Skip + 1}
	if len(rows) == 0 {
		if whole && err == nil {
			return layout, 1 // there is nothing but this separator
		}
		return layout, 0
	}
	layout.Width = commonWidth(rows)
	start, hasHeader := findHeader(rows, layout.Width, hints)
	first, data := rows[start], rows[start:]
	if hasHeader {
		layout.Header, layout.Width, layout.FirstLine, data = first.cells, len(first.cells), first.line+1, data[1:]
	}
	if start > 0 {
		layout.Title = [2]int{rows[0].line, rows[start-1].line}
	}
	layout.HeaderGuessed = hasHeader && hints.Header == nil && hints.Columns == nil && !namesValues(first, data)
	layout.Doubt = doubtAbout(head, layout, rows, start, hints)
	layout.Terminated = hints.Columns != nil && layout.Width == len(hints.Columns)+1 && first.extent < layout.Width
	allQuoted := !slices.ContainsFunc(data, func(r row) bool { return r.quoted < len(r.cells) })
	layout.QuotesAll = hasHeader && allQuoted && first.quoted == len(first.cells) && layout.Width > 1
	layout.QuotesText = hasHeader && first.quoted < first.filled && (!allQuoted || layout.Width == 1)
	return layout, score(layout, rows[start:], err == nil, hints.Columns)
}

func score(layout Layout, rows []row, wellFormed bool, columns []string) float64 {
	// A file of one column fits only when no separator splits its first row.
	const oneColumn, noSeparator, malformed, fitsTable, namesTable = 0.01, 0.02, 0.5, 2, 4
	fitting := 0
	for _, r := range rows {
		if len(r.cells) == layout.Width || r.extent == rows[0].extent {
			fitting++
		}
	}
	result := noSeparator + float64(fitting)/float64(len(rows))
	switch {
	case layout.Dialect.Separator == 0:
		result = noSeparator
	case len(rows[0].cells) == 1:
		return oneColumn
	}
	if !wellFormed {
		result *= malformed
	}
	switch {
	case columns == nil:
	case matches(layout.Header, columns) == len(columns):
		result += namesTable
	case layout.Terminated || layout.Width == len(columns) && layout.Width > 1:
		result += fitsTable
	}
	return result
}

func readRows(head []byte, dialect Dialect, skip int) ([]row, error) {
	var rows []row
	scanner := NewScanner(Block{Text: head, Line: 1}.From(skip+1), dialect)
	for gap := false; len(rows) < sampleRows && scanner.Next(); gap = scanner.Blank() {
		if scanner.Blank() {
			continue
		}
		r := row{line: scanner.Line, afterGap: gap}
		for i, field := range scanner.Fields {
			cell := strings.TrimSpace(string(field.Text))
			r.cells = append(r.cells, cell)
			if cell != "" {
				r.filled, r.extent = r.filled+1, i+1
			}
			if field.Quoted {
				r.quoted++
			}
		}
		// A header with a line break in a name ends on a later line than it starts.
		r.line = scanner.nextLine - 1
		rows = append(rows, r)
	}
	return rows, scanner.Err()
}

// From drops the block's lines before that one, without regard to quotes.
func (b Block) From(line int) Block {
	for ; b.Line < line && len(b.Text) > 0; b.Line++ {
		end := bytes.IndexAny(b.Text, "\r\n")
		if end < 0 {
			end = len(b.Text) - 1
		} else if bytes.HasPrefix(b.Text[end:], []byte("\r\n")) {
			end++
		}
		b.Text = b.Text[end+1:]
	}
	return b
}

// padded reports whether a space follows every comma or semicolon outside quotes, except perhaps
// before a quote.
func padded(head []byte, dialect Dialect, skip int) bool {
	text := Block{Text: head, Line: 1}.From(skip + 1).Text
	dialect.Padded = true
	seen := false
	for i := 0; i+1 < len(text) && (dialect.Separator == ',' || dialect.Separator == ';'); i++ {
		switch {
		case text[i] == dialect.Quote && dialect.startsField(text, i):
			i, _ = dialect.closingQuote(text, i+1)
			if i < 0 {
				return seen
			}
		case text[i] != dialect.Separator || text[i+1] == '\r' || text[i+1] == '\n' || seen && text[i+1] == dialect.Quote:
		case text[i+1] != ' ':
			return false
		default:
			seen = true
		}
	}
	return seen
}

// commonWidth returns the number of fields that most rows have, or of two the greater, since a title has few.
func commonWidth(rows []row) int {
	counts, best := map[int]int{}, len(rows[0].cells)
	for _, r := range rows {
		counts[len(r.cells)]++
		if counts[len(r.cells)] > counts[best] || counts[len(r.cells)] == counts[best] && len(rows[0].cells) == 1 && len(r.cells) > best {
			best = len(r.cells)
		}
	}
	return best
}
