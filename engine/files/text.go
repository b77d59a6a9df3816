package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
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
	// hiveSeparator is between the fields of Hive's text files.
	hiveSeparator = 0x01
)

// textFile is a file of delimited text.
type textFile struct {
	*input
	options Options
	// format is the one that the options or the file's name give, if any.
	format Format
	layout delimited.Layout
	// fields lists the positions that a survey looks at, or is nil for all. survey reads the whole
	// file, so it is called only when a type or a spelling is in doubt.
	fields []int
	survey func() (*survey, error)
	// habits reads the whole file too.
	habits func() (*habits, error)
	// backslashQuote is set once \" has been seen, and droppedNulls once a row that may be of NULLs has been skipped.
	backslashQuote, droppedNulls atomic.Bool
	// saved is set when the file shows that a spreadsheet saved it.
	saved bool
}

func openText(in *input, format Format, options Options, declared []catalog.Column) (*textFile, error) {
	f := &textFile{input: in, format: format, options: options}
	f.forget()
	head, whole, err := f.head()
	if err != nil {
		return nil, err
	}
	f.layout = delimited.Sniff(head, whole, f.hints(declared))
	if isDump, err := f.isTextDump(); err != nil {
		return nil, err
	} else if isDump {
		if f.layout.HeaderGuessed {
			return nil, inFile(f.path, delimited.HeaderDoubt(f.layout.FirstLine-1))
		}
		options.Format = Text
		if options.Header == nil && f.layout.Header != nil {
			options.Header = new(true)
		}
		if f.layout.Doubt == nil {
			return openText(in, Text, options, declared)
		}
	}
	if f.layout.Doubt != nil {
		return nil, inFile(f.path, f.layout.Doubt)
	}
	f.saved = bytes.HasSuffix(bytes.TrimSuffix(head, []byte("\n")), []byte("\r")) || f.layout.Title[0] > 0 ||
		f.layout.Dialect.Separator == ';' && options.Delimiter == 0
	return f, nil
}

// forget drops what was learned from reading the whole file.
func (f *textFile) forget() {
	f.survey, f.habits = sync.OnceValues(f.takeSurvey), sync.OnceValues(f.findHabits)
}

// head returns whole lines from the start of the file, and whether they are all of it.
func (f *textFile) head() (head []byte, whole bool, err error) {
	stream, err := f.stream(func(int64) {})
	if err != nil {
		return nil, false, err
	}
	// Without quotes, a block ends at a line's end and holds at least one line.
	splitter := delimited.NewSplitter(stream, delimited.Dialect{}, f.blockSize(headBytes))
	for lines := 0; lines < f.options.Skip+2 || len(head) < headBytes/2; {
		block, err := splitter.Next()
		if errors.Is(err, io.EOF) {
			return head, true, nil
		}
		if err == nil {
			err = cmp.Or(checkIsText(block), block.CheckEncoding(f.options.Encoding))
		}
		if err != nil {
			return nil, false, inFile(f.path, err)
		}
		head, lines = append(head, block.Text...), block.Line
	}
	return head, false, nil
}

// blockSize keeps a small file from taking a large buffer.
func (f *textFile) blockSize(limit int) int {
	const least, expansion = 16 << 10, 4 // by compression
	return int(min(int64(limit), least+expansion*f.size))
}

func (f *textFile) hints(declared []catalog.Column) delimited.Hints {
	o := f.options
	hints := delimited.Hints{Header: o.Header, Skip: o.Skip, SeparatorKnown: o.Delimiter != 0, Comment: o.Comment}
	for _, column := range declared {
		hints.Columns = append(hints.Columns, column.Name)
	}
	if o.Header == nil && (f.format == Text || f.format == TBL && declared == nil) {
		hints.Header = new(false)
	}
	if f.format == Text {
		hints.SeparatorKnown = true
		hints.Dialects = []delimited.Dialect{{Separator: cmp.Or(o.Delimiter, '\t'), Comment: o.Comment, Backslashes: true}}
		return hints
	}
	// A comma comes late because it is the likeliest to fit by chance, inside numbers and text.
	separators := []byte{'\t', ';', '|', ',', 0}
	switch {
	case o.Delimiter != 0:
		separators = []byte{o.Delimiter}
	case o.Format == CSV && len(declared) == 1:
		separators = []byte{','}
	case o.Format == CSV && declared != nil:
		// PostgreSQL leaves the other separators unquoted.
		separators = []byte{',', '\t', ';', '|', 0}
	case f.format == TBL:
		separators = []byte{'|', '\t', ';', ',', 0}
	case f.format == "":
		separators = append([]byte{hiveSeparator}, separators...)
	}
	for _, separator := range separators {
		dialect := delimited.Dialect{Separator: separator, Quote: o.quote(), Escape: o.escape(), Comment: o.Comment}
		hints.Dialects = append(hints.Dialects, dialect)
		if o.Escape == nil {
			dialect.Escape = '\\'
			hints.Dialects = append(hints.Dialects, dialect)
		}
		if o.Quote == nil && mayLackQuotes(separator) {
			hints.Dialects = append(hints.Dialects, delimited.Dialect{Separator: separator, Comment: o.Comment})
		}
	}
	return hints
}

// mayLackQuotes is true of separators that text seldom holds, so that many programs never quote it.
func mayLackQuotes(separator byte) bool {
	return separator == '\t' || separator == '|' || separator == hiveSeparator
}

func (f *textFile) names() []string { return f.layout.Header }

func (f *textFile) warnings() (warnings []string) {
	switch first, last := f.layout.Title[0], f.layout.Title[1]; {
	case first < last:
		warnings = append(warnings, fmt.Sprintf("%s: lines %d to %d were skipped as a title", f.path, first, last))
	case first > 0:
		warnings = append(warnings, fmt.Sprintf("%s: line %d was skipped as a title", f.path, first))
	}
	if f.droppedNulls.Load() {
		warnings = append(warnings, f.path+": rows without any value at its end were skipped; the option KEEP_EMPTY_ROWS reads them as NULLs")
	}
	return warnings
}

// reconsider switches to backslash escapes, whose first use may come long after the start of a file.
func (f *textFile) reconsider() bool {
	dialect := &f.layout.Dialect
	if f.options.Escape != nil || dialect.Escape != 0 || dialect.Quote == 0 || !f.backslashQuote.Load() {
		return false
	}
	dialect.Escape = '\\'
	f.forget()
	return true
}

func (f *textFile) stream(advance func(int64)) (io.Reader, error) {
	stream, err := delimited.Decompress(countingReader{io.NewSectionReader(f, 0, f.size), advance})
	if err != nil {
		return nil, inFile(f.path, err)
	}
	return delimited.Decode(stream, f.options.Encoding), nil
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

// scanBlocks hands out the work of running scan on each block of the file's data.
func scanBlocks[T any](f *textFile, advance func(int64), scan func(delimited.Block) (T, error)) (func() (func() (T, error), error), error) {
	stream, err := f.stream(advance)
	if err != nil {
		return nil, err
	}
	splitter := delimited.NewSplitter(stream, f.layout.Dialect, f.blockSize(blockBytes))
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
			block := block.From(f.layout.FirstLine)
			if err := block.CheckEncoding(f.options.Encoding); err != nil {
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
	return len(field.Text) == 0 && f.format != Text || string(field.Text) == delimited.NullMarker
}
