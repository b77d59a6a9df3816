package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/riffle/riffle/engine/files/internal/delimited"
)

// ReadText returns a file of text, such as a script of SQL. It must be UTF-8, or have a byte order mark.
func ReadText(path string) (string, error) {
	text, err := Options{}.ReadText(path)
	if invalid, ok := errors.AsType[*delimited.SyntaxError](err); ok {
		invalid.Hint = "save the file as UTF-8"
		return "", inFile(path, invalid)
	}
	return text, err
}

// ReadText is the function ReadText for SQL that comes with data files. It is in their encoding, unless it is UTF-8.
func (o Options) ReadText(path string) (string, error) {
	text, err := system{o.FS}.readFile(context.Background(), path)
	if err != nil {
		return "", inFile(path, err)
	}
	if utf8.Valid(text) {
		o.Encoding = ""
	}
	text, err = io.ReadAll(delimited.Decode(bytes.NewReader(text), o.Encoding))
	if err == nil {
		err = delimited.Block{Text: text, Line: 1}.CheckEncoding(o.Encoding)
	}
	return string(text), inFile(path, err)
}
