package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxRecordBytes stops a quote that is never closed from pulling a whole file into memory.
const maxRecordBytes = 256 << 20

// Block is a run of whole records that starts on Line, counted from 1.
type Block struct {
	Text []byte
	Line int
}

// Splitter cuts a stream into blocks, which can then be scanned in parallel.
type Splitter struct {
	reader  io.Reader
	dialect Dialect
	size    int
	rest    []byte
	line    int
	done    bool
}

// NewSplitter makes blocks of about size bytes.
func NewSplitter(reader io.Reader, dialect Dialect, size int) *Splitter {
	return &Splitter{reader: reader, dialect: dialect, size: size, line: 1}
}

// Next returns the next block, or io.EOF.
func (s *Splitter) Next() (Block, error) {
	for !s.done {
		if len(s.rest) > maxRecordBytes {
			return Block{}, &SyntaxError{
				Line: s.line, Message: fmt.Sprintf("a row is longer than the limit of %d MB", maxRecordBytes>>20),
				Hint: "look for a quote that is never closed",
			}
		}
		text := make([]byte, len(s.rest)+max(s.size, len(s.rest)))
		kept := copy(text, s.rest)
		n, err := fill(s.reader, text[kept:])
		s.done = errors.Is(err, io.EOF)
		if err != nil && !s.done {
			return Block{}, err
		}
		end := kept + n
		if !s.done {
			end = s.dialect.lastRecordEnd(text)
		}
		s.rest = text[end : kept+n]
		if end > 0 {
			block := Block{Text: text[:end], Line: s.line}
			s.line += countLines(block.Text)
			return block, nil
		}
	}
	return Block{}, io.EOF
}

// fill differs from io.ReadFull in keeping the end of the input apart from a truncated gzip stream.
func fill(reader io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var read int
		read, err = reader.Read(buffer[n:])
		n += read
	}
	return n, err
}

// lastRecordEnd returns the length of the whole records at the start of text. It jumps from quote to quote.
func (d Dialect) lastRecordEnd(text []byte) int {
	// A final CR may be half of a CRLF.
	text = bytes.TrimSuffix(text, []byte("\r"))
	end := 0
	for at := 0; at < len(text); {
		quote := len(text)
		if i := bytes.IndexByte(text[at:], d.Quote); d.Quote != 0 && i >= 0 {
			quote = at + i
		}
		for i := quote - 1; i >= at; i-- {
			if (text[i] == '\n' || text[i] == '\r') && !d.escapesLineEnd(text, i) {
				end = i + 1
				break
			}
		}
		at = quote + 1
		if quote < len(text) && d.startsField(text, quote) && (d.Comment == 0 || text[end] != d.Comment) {
			closing, _ := d.closingQuote(text, at)
			if closing < 0 {
				break
			}
			at = closing + 1
		}
	}
	return end
}

// escapesLineEnd reports whether a backslash makes the line end at i part of a value, as MySQL dumps it.
func (d Dialect) escapesLineEnd(text []byte, i int) bool {
	return d.Backslashes && (i-len(bytes.TrimRight(text[:i], `\`)))%2 == 1
}

func (d Dialect) startsField(text []byte, at int) bool {
	if at == 0 {
		return true
	}
	before := text[at-1]
	return before == '\n' || before == '\r' || before == d.Separator ||
		d.Padded && before == ' ' && at > 1 && text[at-2] == d.Separator
}
