package delimited

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// bufferBytes is how much is asked of a file at once.
const bufferBytes = 64 << 10

// LookUpEncoding finds an encoding by its name on the web or in PostgreSQL.
func LookUpEncoding(name string) (encoding.Encoding, bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	if page, ok := strings.CutPrefix(name, "win"); ok && !strings.HasPrefix(page, "dows") {
		name = "windows-" + page
	}
	for _, spelling := range []string{name, strings.ReplaceAll(name, "-", ""), strings.Replace(name, "utf", "utf-", 1)} {
		if found, err := htmlindex.Get(spelling); err == nil {
			return found, true
		}
	}
	return nil, false
}

// Decompress undoes gzip, bzip2 or zstd.
func Decompress(raw io.Reader) (io.Reader, error) {
	reader := bufio.NewReaderSize(raw, bufferBytes)
	// Peek's errors come again from the first Read.
	magic, _ := reader.Peek(10)
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(reader)
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return bzip2.NewReader(reader), nil
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		// With no goroutines of its own, the decoder needs no closing.
		return zstd.NewReader(reader, zstd.WithDecoderConcurrency(1))
	}
	return reader, nil
}

// Decode converts from the encoding that a byte order mark gives, or else from the named one.
// With neither, bytes pass unchanged, for CheckEncoding to judge.
func Decode(raw io.Reader, encodingName string) io.Reader {
	return transform.NewReader(raw, unicode.BOMOverride(cmp.Or(foreign(encodingName), encoding.Nop).NewDecoder()))
}

// foreign returns the encoding of that name, or nil for UTF-8.
func foreign(name string) encoding.Encoding {
	if named, ok := LookUpEncoding(name); ok && named != unicode.UTF8 {
		return named
	}
	return nil
}

// CheckEncoding refuses a decoded block whose bytes were not valid in the named encoding, by default UTF-8.
func (b Block) CheckEncoding(name string) error {
	fail := func(at int, message string) error {
		return &SyntaxError{
			Line: b.Line + countLines(b.Text[:at]), Message: message,
			Hint: "save the file as UTF-8, or set the option ENCODING, such as 'latin1', 'win1251' or 'shift_jis'",
		}
	}
	if foreign(name) != nil {
		// A decoder puts this character in place of what it cannot read.
		if at := bytes.Index(b.Text, []byte("\uFFFD")); at >= 0 {
			return fail(at, "the text is not valid in the encoding "+name)
		}
	}
	// Much of UTF-16 is valid UTF-8 too, but has zeros, which no text starts with.
	if start := b.Text[:min(len(b.Text), 4)]; b.Line == 1 && bytes.IndexByte(start, 0) >= 0 {
		return fail(0, "the byte 0x00 is not valid in text")
	}
	if utf8.Valid(b.Text) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(b.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return fail(at, fmt.Sprintf("the byte 0x%02x is not valid UTF-8", b.Text[at]))
		}
		at += size
	}
}
