package files

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// rowReader turns a file's records into rows of a table.
type rowReader struct {
	*textFile
	wanted    []catalog.Column
	positions []int
	// width is the number of fields in a record. Any after them must be blank.
	width int
}

func (f *textFile) source(wanted []catalog.Column, advance func(int64)) (storage.Source, error) {
	r := rowReader{textFile: f, wanted: wanted, width: len(wanted)}
	for i := range wanted {
		r.positions = append(r.positions, i)
	}
	if header := f.layout.Header; header != nil {
		positions, missing := matchColumns(header, wanted)
		named := len(header)
		for named > 1 && header[named-1] == "" {
			named--
		}
		switch {
		case missing == nil:
			r.positions, r.width = positions, max(named, slices.Max(positions)+1)
		case f.options.Header == nil || named != len(wanted) || namesAnotherPosition(header, wanted):
			return nil, at(fmt.Sprintf("%s, line %d", f.path, f.layout.FirstLine-1), missing)
		}
	} else if f.format == TBL && f.layout.Terminated {
		r.width++
	}
	f.fields = nil
	for i, position := range r.positions {
		if wanted[i].Type != types.Text && position < f.layout.Width {
			f.fields = append(f.fields, position)
		}
	}
	return scanBlocks(f, advance, r.readBlock)
}

// namesAnotherPosition reports whether reading by position would go against a name in the header.
func namesAnotherPosition(header []string, wanted []catalog.Column) bool {
	index := indexNames(header)
	for i, column := range wanted {
		if position, ok := index.find(column.Name); ok && position != i {
			return true
		}
	}
	return false
}

func (r rowReader) readBlock(block delimited.Block) (storage.Batch, error) {
	cells, expected := make([]cellReader, len(r.wanted)), bytes.Count(block.Text, []byte("\n"))+1
	for i, column := range r.wanted {
		cells[i] = newCellReader(r.textFile, r.positions[i], column, min(expected, len(block.Text)/r.width+1))
	}
	var lines lineNumbers
	unsureOfQuotes := r.options.Quote == nil && r.options.Format != CSV && r.layout.Dialect.Quote != 0 && mayLackQuotes(r.layout.Dialect.Separator)
	scanner := delimited.NewScanner(block, r.layout.Dialect)
	for scanner.Next() {
		parallel.StopIfCanceled(r.ctx)
		fields := scanner.Fields
		if scanner.IsEndMarker() {
			continue
		}
		if scanner.Blank() {
			if keep, err := r.keepsBlank(fields, scanner.Line); err != nil {
				return storage.Batch{}, err
			} else if !keep {
				continue
			}
		} else if r.isMarkedNullRow(fields) {
			fields[0] = r.nullField()
		}
		if unsureOfQuotes && scanner.MayBeSeveral(r.layout.Width) {
			return storage.Batch{}, inFile(r.path, &delimited.SyntaxError{
				Line: scanner.Line, Message: "a quote here joins several lines that are whole rows by themselves",
				Hint: `set the option QUOTE '' if quotes are plain text in this file, or else QUOTE '"'`,
			})
		}
		for r.options.NullPadding && len(fields) < r.width {
			fields = append(fields, r.nullField())
		}
		if err := r.checkWidth(fields, scanner.Line); err != nil {
			return storage.Batch{}, err
		}
		for i, position := range r.positions {
			if err := cells[i].add(fields[position]); err != nil {
				return storage.Batch{}, r.cellError(err, scanner.Line, r.wanted[i].Name)
			}
		}
		lines.add(scanner.Line)
	}
	return finishBatch(r.path, cells, lines), inFile(r.path, scanner.Err())
}

// finishBatch takes the columns out of their readers.
func finishBatch(path string, cells []cellReader, lines lineNumbers) storage.Batch {
	batch := storage.Batch{
		Columns: make([]*vector.Vector, len(cells)),
		Place:   func(row int) string { return fmt.Sprintf("%s, line %d", path, lines.of(row)) },
	}
	for i := range cells {
		batch.Columns[i] = cells[i].finish()
	}
	return batch
}

func (r rowReader) checkWidth(fields []delimited.Field, line int) error {
	end := len(fields)
	for end > 0 && len(fields[end-1].Text) == 0 {
		end--
	}
	// The last field of a terminated row is not a column.
	limit := r.width
	if r.layout.Header == nil {
		limit = len(r.wanted)
	}
	if len(fields) >= r.width && end <= limit {
		return nil
	}
	count, hint := len(fields), "quote values that hold the separator, or set the option DELIMITER"
	if limit < r.width && end < count {
		count--
	}
	if line <= r.layout.FirstLine {
		hint = "check the file against the table, or set the option DELIMITER, HEADER or SKIP"
	}
	switch {
	case bytes.HasPrefix(fields[0].Text, []byte("#")):
		hint = "if the line is a comment, set the option COMMENT '#'"
	case count < limit && line <= r.layout.FirstLine:
		hint += ", or NULL_PADDING if rows omit their last fields"
	case count < limit:
		hint = "if rows omit their last fields, set the option NULL_PADDING"
	}
	message := fmt.Sprintf("the row should have %d fields, but has %d", limit, count)
	if count == limit {
		message = "the row does not end with a separator, as the others do"
	}
	return inFile(r.path, &delimited.SyntaxError{Line: line, Field: min(count, limit) + 1, Message: message, Hint: hint})
}

func (f *textFile) cellError(err error, line int, column string) error {
	var doubt surveyError
	if errors.As(err, &doubt) {
		return doubt.error
	}
	var bad *types.Error
	if !errors.As(err, &bad) {
		return err
	}
	located := at(f.place(line, column), bad)
	if line == f.layout.FirstLine && f.layout.Header == nil && located.Hint == "" {
		located.Hint = "if this line is a header, name the table's columns in it, or set the option HEADER"
	}
	return located
}

// lineNumbers gives each row's line, from the few rows that do not follow on the one before.
type lineNumbers struct {
	rows  int
	jumps []lineJump
}

type lineJump struct{ row, line int }

func (l *lineNumbers) add(line int) {
	if last := len(l.jumps) - 1; last < 0 || line-l.jumps[last].line != l.rows-l.jumps[last].row {
		l.jumps = append(l.jumps, lineJump{l.rows, line})
	}
	l.rows++
}

func (l *lineNumbers) of(row int) int {
	jump := l.jumps[sort.Search(len(l.jumps), func(i int) bool { return l.jumps[i].row > row })-1]
	return jump.line + row - jump.row
}
