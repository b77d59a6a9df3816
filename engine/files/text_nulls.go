package files

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/internal/parallel"
)

// habits is how a whole file writes NULLs and backslashes, which tells a database's dump from a spreadsheet.
type habits struct {
	// empty, quotedEmpty and marker are set by fields of nothing, of "" and of \N. Rows of bare separators do not count.
	empty, quotedEmpty, marker bool
	// quoted is set by any quoted field, and markedRow by a row of \N and bare separators.
	quoted, markedRow bool
	// escapeLine is the first line with backslashes that could all be escapes. stray is set by one that could not.
	escapeLine int
	stray      bool
	// lastLine is that of the last row with a value. gaps is set by a line with fewer fields than a row and no value.
	lastLine int
	gaps     bool
	// hasNull is set for each column that has an empty field beside a value.
	hasNull []bool
}

func (f *textFile) findHabits() (*habits, error) {
	next, err := scanBlocks(f, func(int64) {}, f.habitsOf)
	if err != nil {
		return nil, err
	}
	h := &habits{hasNull: make([]bool, f.layout.Width)}
	return h, parallel.Stream(f.ctx, f.threads, next, func(later *habits) error {
		h.empty, h.quotedEmpty, h.marker = h.empty || later.empty, h.quotedEmpty || later.quotedEmpty, h.marker || later.marker
		h.quoted, h.markedRow, h.stray = h.quoted || later.quoted, h.markedRow || later.markedRow, h.stray || later.stray
		h.escapeLine, h.lastLine, h.gaps = cmp.Or(h.escapeLine, later.escapeLine), max(h.lastLine, later.lastLine), h.gaps || later.gaps
		for i, null := range later.hasNull {
			h.hasNull[i] = h.hasNull[i] || null
		}
		return nil
	})
}

// habitsOf leaves errors of syntax for the load to report.
func (f *textFile) habitsOf(block delimited.Block) (*habits, error) {
	h := &habits{hasNull: make([]bool, f.layout.Width)}
	for scanner := delimited.NewScanner(block, f.layout.Dialect); scanner.Next(); {
		if scanner.Blank() {
			h.empty, h.gaps = h.empty || f.layout.Width == 1, h.gaps || len(scanner.Fields) < f.layout.Width
			continue
		}
		h.lastLine = scanner.Line
		if isMarkerAndBlanks(scanner.Fields) {
			h.marker, h.markedRow = true, true
			continue
		}
		for i, field := range scanner.Fields[:min(len(scanner.Fields), len(h.hasNull))] {
			switch {
			case field.Quoted:
				h.quoted, h.quotedEmpty = true, h.quotedEmpty || len(field.Text) == 0
			case len(field.Text) == 0:
				h.empty, h.hasNull[i] = true, true
			case string(field.Text) == delimited.NullMarker:
				h.marker = true
			case bytes.IndexByte(field.Text, '\\') < 0:
			case delimited.OnlyEscapes(field.Text):
				h.escapeLine = cmp.Or(h.escapeLine, scanner.Line)
			default:
				h.stray = true
			}
		}
	}
	return h, nil
}

// isTextDump reports whether a file with tabs is in PostgreSQL's text format. \N shows that; escapes
// alone might be Windows paths.
func (f *textFile) isTextDump() (bool, error) {
	o := f.options
	if f.format != "" && f.format != TSV || o.Format != "" || o.Quote != nil || o.Escape != nil || o.Null != nil ||
		f.layout.Dialect.Separator != '\t' && f.layout.Width != 1 {
		return false, nil
	}
	// The first line may be data, whatever it looks like.
	whole := &textFile{input: f.input, options: o, layout: f.layout}
	whole.layout.FirstLine = o.Skip + 1
	if found, err := whole.hasBackslash(); !found || err != nil {
		return false, err
	}
	h, err := whole.findHabits()
	switch {
	case err != nil || h.stray:
		return false, err
	case h.marker && (f.layout.Header == nil || !h.quoted && !h.markedRow):
		return true, nil
	case h.escapeLine > 0:
		return false, inFile(f.path, &delimited.SyntaxError{
			Line: h.escapeLine, Message: "the backslashes here may be escapes, as PostgreSQL dumps them, or plain text",
			Hint: "set the option FORMAT to text for a dump, or else to tsv",
		})
	}
	return false, nil
}

// hasBackslash spares most files the splitting into fields that habits takes.
func (f *textFile) hasBackslash() (found bool, err error) {
	next, err := scanBlocks(f, func(int64) {}, func(block delimited.Block) (bool, error) {
		return bytes.IndexByte(block.Text, '\\') >= 0, nil
	})
	if err != nil {
		return false, err
	}
	err = parallel.Stream(f.ctx, f.threads, next, func(inBlock bool) error { found = found || inBlock; return nil })
	return found, err
}

// marksNull reports whether a word that isNull accepts is NULL in a text column too. A file has one
// way to write NULL, so \N is text in PostgreSQL's CSV, where that way is an empty field.
func (f *textFile) marksNull() (bool, error) {
	if f.options.Null != nil || f.format == Text || f.options.Format == CSV && f.layout.Width > 1 {
		return f.options.Null != nil || f.format == Text, nil
	}
	h, err := f.habits()
	return err == nil && !h.empty, err
}

func (f *textFile) nullField() delimited.Field {
	switch {
	case f.options.Null != nil:
		return delimited.Field{Text: []byte(*f.options.Null)}
	case f.format == Text:
		return delimited.Field{Text: []byte(delimited.NullMarker)}
	}
	return delimited.Field{}
}

// isMarkedNullRow is true of a row of NULLs as the first release wrote it.
func (f *textFile) isMarkedNullRow(fields []delimited.Field) bool {
	return f.options.Null == nil && isMarkerAndBlanks(fields) && f.format != Text
}

func isMarkerAndBlanks(fields []delimited.Field) bool {
	return string(fields[0].Text) == delimited.NullMarker && !fields[0].Quoted && len(fields) > 1 && !slices.ContainsFunc(fields[1:], hasText)
}

func hasText(field delimited.Field) bool { return len(field.Text) > 0 || field.Quoted }

// keepsBlank reports whether a row of blank fields is data. Databases and pandas write a row of NULLs
// that way, but spreadsheets also pad a table with bare separators.
func (r rowReader) keepsBlank(fields []delimited.Field, line int) (bool, error) {
	switch required := func(c catalog.Column) bool { return c.NotNull }; {
	case r.options.KeepEmptyRows || r.options.dropEmptyRows:
		return r.options.KeepEmptyRows, nil
	case len(fields) < r.width:
		return false, nil
	case r.format == Text || r.options.Format == CSV:
		return true, nil
	case slices.ContainsFunc(r.wanted, required):
		return false, nil
	case r.format == TBL:
		return len(fields) > 1, nil
	case r.copied && !r.saved:
		return true, nil
	case r.saved || slices.ContainsFunc(fields, hasText):
		return false, nil
	}
	h, err := r.habits()
	switch {
	case err != nil || h.gaps:
		// No program writes empty lines between rows.
		return false, err
	case h.quotedEmpty && h.empty && !r.layout.QuotesAll || !slices.Contains(h.hasNull, false):
		// A sheet has no "", and has a column that is filled in every row.
		return true, nil
	case line < h.lastLine:
		return false, inFile(r.path, &delimited.SyntaxError{
			Line: line, Message: "this row has no values, and may be one of NULLs or a mere gap", Hint: "set the option KEEP_EMPTY_ROWS to true or false",
		})
	}
	r.droppedNulls.Store(true)
	return false, nil
}
