package files

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
)

const (
	// headBytes is how much of a file its layout is found from, unless its rows are very long.
	headBytes = 256 << 10
	// blockBytes gives about a segment's worth of typical rows.
	blockBytes = 8 << 20
	// nullMarker is NULL as PostgreSQL and MySQL dump it.
	nullMarker = `\N`
)

// textFile is a CSV, TSV or .tbl file.
type textFile struct {
	*input
	options Options
	layout  delimited.Layout
	// fields lists the positions that a survey looks at, or is nil for all. survey reads the whole
	// file, so it is called only when a type or a spelling is in doubt.
	fields []int
	survey func() (*survey, error)
	// backslashQuote is set once \" has been seen.
	backslashQuote atomic.Bool
}

func openText(in *input, options Options, declared []catalog.Column) (*textFile, error) {
	f := &textFile{input: in, options: options}
	f.survey = sync.OnceValues(f.takeSurvey)
	stream, err := f.stream(func(int64) {})
	if err != nil {
		return nil, err
	}
	// Without quotes, a block ends at a line's end and holds at least one line.
	splitter := delimited.NewSplitter(stream, delimited.Dialect{}, headBytes)
	var head delimited.Block
	whole := false
	for lines := 0; !whole && (lines < options.Skip+2 || len(head.Text) < headBytes/2); {
		block, err := splitter.Next()
		if whole = errors.Is(err, io.EOF); !whole && err == nil {
			block, err = f.toUTF8(block)
		}
		if err != nil && !whole {
			return nil, inFile(f.path, err)
		}
		head.Text, lines = append(head.Text, block.Text...), block.Line
	}
	f.layout = delimited.Sniff(head.Text, whole, f.hints(declared))
	return f, nil
}

func (f *textFile) hints(declared []catalog.Column) delimited.Hints {
	o := f.options
	hints := delimited.Hints{Header: o.Header, Skip: o.Skip}
	for _, column := range declared {
		hints.Columns = append(hints.Columns, column.Name)
	}
	// A comma comes late because it is the likeliest to fit by chance, inside numbers and text.
	separators := []byte{'\t', ';', '|', ',', 0}
	switch {
	case o.Delimiter != 0:
		separators = []byte{o.Delimiter}
	case o.Format == TBL:
		separators = []byte{'|', '\t', ';', ',', 0}
	}
	if o.Format == TBL && declared == nil && o.Header == nil {
		hints.Header = new(bool)
	}
	for _, separator := range separators {
		dialect := delimited.Dialect{Separator: separator, Quote: o.quote(), Escape: o.escape()}
		hints.Dialects = append(hints.Dialects, dialect)
		if o.Escape == nil {
			hints.Dialects = append(hints.Dialects, delimited.Dialect{Separator: separator, Quote: o.quote(), Escape: '\\'})
		}
		if o.Quote == nil && (separator == '\t' || separator == '|') {
			hints.Dialects = append(hints.Dialects, delimited.Dialect{Separator: separator})
		}
	}
	return hints
}

// reconsider switches to backslash escapes, whose first use may come long after the start of a file.
func (f *textFile) reconsider() bool {
	dialect := &f.layout.Dialect
	if f.options.Escape != nil || dialect.Escape != 0 || dialect.Quote == 0 || !f.backslashQuote.Load() {
		return false
	}
	dialect.Escape, f.survey = '\\', sync.OnceValues(f.takeSurvey)
	return true
}

func (f *textFile) stream(advance func(int64)) (io.Reader, error) {
	stream, err := delimited.Decode(countingReader{io.NewSectionReader(f, 0, f.size), advance}, f.options.Encoding)
	return stream, inFile(f.path, err)
}

type countingReader struct {
	io.Reader
	advance func(int64)
}

func (r countingReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	r.advance(int64(n))
	return n, err
}

func (f *textFile) toUTF8(block delimited.Block) (delimited.Block, error) {
	return block.ToUTF8(f.options.Encoding != "")
}

// scanBlocks hands out the work of running scan on each block of the file's data.
func scanBlocks[T any](f *textFile, advance func(int64), scan func(delimited.Block) (T, error)) (func() (func() (T, error), error), error) {
	stream, err := f.stream(advance)
	if err != nil {
		return nil, err
	}
	const expansion = 4 // by gzip
	splitter := delimited.NewSplitter(stream, f.layout.Dialect, int(min(blockBytes, headBytes+expansion*f.size)))
	return func() (func() (T, error), error) {
		block, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, inFile(f.path, err)
		}
		return func() (none T, _ error) {
			if bytes.Contains(block.Text, []byte(`\"`)) {
				f.backslashQuote.Store(true)
			}
			block, err := f.toUTF8(block.From(f.layout.FirstLine))
			if err != nil {
				return none, inFile(f.path, err)
			}
			return scan(block)
		}, nil
	}, nil
}

// isNull reports whether a field is NULL in a column of any type.
func (f *textFile) isNull(field delimited.Field) bool {
	switch {
	case field.Quoted:
		return false
	case f.options.Null != nil:
		return string(field.Text) == *f.options.Null
	}
	return len(field.Text) == 0 || string(field.Text) == nullMarker
}
