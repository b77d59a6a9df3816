package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// encodingSample is how many bytes are examined for UTF-16 without a byte order mark.
const encodingSample = 256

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

// Decode undoes gzip, a byte order mark, UTF-16 and the named encoding, if any.
func Decode(raw io.Reader, encodingName string) (io.Reader, error) {
	reader := bufio.NewReader(raw)
	// Peek's errors come again from the first Read.
	if magic, _ := reader.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(reader)
		if err != nil {
			return nil, err
		}
		reader = bufio.NewReader(unzipped)
	}
	head, err := reader.Peek(encodingSample)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if kind := binaryKind(head); kind != "" {
		return nil, fmt.Errorf("it is %s, not text", kind)
	}
	if mark := "\xef\xbb\xbf"; bytes.HasPrefix(head, []byte(mark)) {
		_, err := reader.Discard(len(mark))
		return reader, err
	}
	found := sniffUTF16(head)
	if named, ok := LookUpEncoding(encodingName); ok && found == nil && named != unicode.UTF8 {
		found = named
	}
	if found == nil {
		return reader, nil
	}
	return transform.NewReader(reader, found.NewDecoder()), nil
}

// NeedsMark reports whether UTF-8 that starts like this may be taken for something else without a byte order mark.
func NeedsMark(head []byte) bool { return bytes.IndexByte(head, 0) >= 0 || binaryKind(head) != "" }

func binaryKind(head []byte) string {
	for magic, kind := range map[string]string{
		"PK\x03\x04": "a zip archive or an Excel workbook", "PAR1\x15": "a Parquet file",
		"\xd0\xcf\x11\xe0": "an Excel workbook", "\x28\xb5\x2f\xfd": "compressed with zstd",
	} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return kind
		}
	}
	return ""
}

// sniffUTF16 looks for a byte order mark, or for the zero that is half of each ASCII character.
func sniffUTF16(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[1] > len(head)/4 && zeros[0] < zeros[1]/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[0] > len(head)/4 && zeros[1] < zeros[0]/4:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// ToUTF8 takes a block that is not UTF-8 for Windows-1252, which includes Latin-1's letters.
// It refuses one that is mostly UTF-8, or any when strict, since converting it would garble it.
func (b Block) ToUTF8(strict bool) (Block, error) {
	if utf8.Valid(b.Text) {
		return b, nil
	}
	good, bad, firstBad := 0, 0, 0
	for i := 0; i < len(b.Text); {
		r, size := utf8.DecodeRune(b.Text[i:])
		if size > 1 {
			good++
		} else if r == utf8.RuneError {
			if bad++; bad == 1 {
				firstBad = i
			}
		}
		i += size
	}
	if strict || good >= bad {
		return b, &SyntaxError{
			Line:    b.Line + countLines(b.Text[:firstBad]),
			Message: fmt.Sprintf("the byte 0x%02x is not valid UTF-8", b.Text[firstBad]),
			Hint:    "save the file as UTF-8, or set the option ENCODING",
		}
	}
	text, err := charmap.Windows1252.NewDecoder().Bytes(b.Text)
	return Block{Text: text, Line: b.Line}, err
}
