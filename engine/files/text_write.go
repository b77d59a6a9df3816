package files

import (
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// textWriter writes CSV, TSV or .tbl that reads back as it was.
type textWriter struct {
	out      io.Writer
	options  Options
	null     string
	encoding encoding.Encoding
	// special marks the bytes that call for quotes. Other separators than the file's are among them,
	// so that its own is never in doubt.
	special [256]bool
}

func newTextWriter(out io.Writer, columns []catalog.Column, o Options) (*textWriter, error) {
	if o.Compression != "" && o.Compression != "gzip" && o.Compression != "none" {
		return nil, types.Errorf(types.InvalidParameter, "text can be compressed with gzip, but not with %s", o.Compression)
	}
	if o.DateOrder != "" || o.Skip != 0 {
		return nil, types.Errorf(types.InvalidParameter, "the options DATE_ORDER and SKIP are only for reading")
	}
	o.Delimiter = cmp.Or(o.Delimiter, map[Format]byte{TSV: '\t', TBL: '|'}[o.Format], ',')
	w := &textWriter{out: out, options: o}
	if o.Null != nil {
		w.null = *o.Null
	}
	if o.Encoding != "" {
		w.encoding, _ = delimited.LookUpEncoding(o.Encoding)
	}
	special := []byte{'\n', '\r', o.Delimiter, o.quote()}
	if o.Format != TBL && o.quote() != 0 {
		special = append(special, ",;|\t"...)
	}
	for _, b := range special {
		w.special[b] = true
	}
	var header []byte
	if o.Header == nil && o.Format != TBL || o.Header != nil && *o.Header {
		for i, column := range columns {
			var err error
			if header, err = w.appendText(header, column.Name); err != nil {
				return nil, err
			}
			header = w.endField(header, i == len(columns)-1)
		}
	}
	if w.encoding == nil && delimited.NeedsMark(header) {
		header = append([]byte("\uFEFF"), header...)
	}
	write, err := w.pack(header)
	if err != nil {
		return nil, err
	}
	return w, write()
}

func (w *textWriter) endField(text []byte, last bool) []byte {
	if !last || w.options.Format == TBL {
		text = append(text, w.options.Delimiter)
	}
	if last {
		text = append(text, '\n')
	}
	return text
}

// Encode implements writer.
func (w *textWriter) Encode(columns []*vector.Vector) (write func() error, err error) {
	decoded, size := make([]*vector.Vector, len(columns)), 0
	for i, column := range columns {
		decoded[i] = new(vector.Buffer).Decode(column)
		size += decoded[i].Size() + 4*column.Len()
	}
	text := make([]byte, 0, size)
	for row := range columns[0].Len() {
		if w.null == "" && allNull(columns, row) {
			// Without it, the row would be taken for an empty one and skipped.
			text = append(text, nullMarker...)
		}
		for i, column := range decoded {
			if text, err = w.appendCell(text, column, row); err != nil {
				return nil, err
			}
			text = w.endField(text, i == len(columns)-1)
		}
	}
	return w.pack(text)
}

func allNull(columns []*vector.Vector, row int) bool {
	for _, column := range columns {
		if !column.IsNull(row) {
			return false
		}
	}
	return true
}

// pack encodes and compresses a part of the file. Members of a gzip file may follow one another.
func (w *textWriter) pack(text []byte) (write func() error, err error) {
	if w.encoding != nil {
		if text, err = w.encoding.NewEncoder().Bytes(text); err != nil {
			return nil, types.Errorf(types.InvalidText, "a character cannot be written in the encoding %s", w.options.Encoding)
		}
	}
	if w.options.Compression == "gzip" {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, err := zipper.Write(text)
		if err = cmp.Or(err, zipper.Close()); err != nil {
			return nil, err
		}
		text = packed.Bytes()
	}
	return func() error { _, err := w.out.Write(text); return err }, nil
}

// Close implements writer.
func (w *textWriter) Close() error { return nil }

func (w *textWriter) appendCell(text []byte, column *vector.Vector, row int) ([]byte, error) {
	t, start := column.Type(), len(text)
	switch {
	case column.IsNull(row):
		return append(text, w.null...), nil
	case t.Kind == types.KindText:
		return w.appendText(text, column.Text(row))
	case t.IsInteger():
		text = strconv.AppendInt(text, column.Int(row), 10)
	case t.Kind == types.KindDecimal && column.Encoding().IsInt():
		text = spelling.AppendDecimal(text, column.Int(row), int(t.Scale))
	case t.Kind == types.KindDate:
		text = spelling.AppendDate(text, int32(column.Int(row)))
	default:
		text = append(text, w.options.TimeZone.Localize(column.Value(row)).String()...)
	}
	cell := text[start:]
	if t.IsNumeric() && w.options.DecimalSeparator == ',' {
		if point := bytes.IndexByte(cell, '.'); point >= 0 {
			cell[point] = ','
		}
	}
	if bytes.IndexByte(cell, w.options.Delimiter) >= 0 || string(cell) == w.null {
		return w.appendQuoted(text[:start], string(cell))
	}
	return text, nil
}

func (w *textWriter) appendText(text []byte, value string) ([]byte, error) {
	needed := value == w.null || value == nullMarker || strings.TrimSpace(value) == "" ||
		strings.HasPrefix(value, "\ufeff") || strings.HasPrefix(value, "sep=")
	for i := 0; i < len(value) && !needed; i++ {
		needed = w.special[value[i]]
	}
	start := len(text)
	text = append(text, value...)
	if !needed && w.options.Format != TBL && w.options.quote() != 0 {
		// Quotes keep spaces, and text that looks like another type.
		needed = value[0] == ' ' || value[len(value)-1] == ' ' || spelling.IsNull(text[start:]) || spelling.IsValue(text[start:])
	}
	if needed {
		return w.appendQuoted(text[:start], value)
	}
	return text, nil
}

func (w *textWriter) appendQuoted(text []byte, value string) ([]byte, error) {
	quote := w.options.quote()
	if quote == 0 {
		return nil, types.Errorf(types.InvalidText, "%q cannot be written without quotes", value)
	}
	escape := cmp.Or(w.options.escape(), quote)
	text = append(text, quote)
	for i := range len(value) {
		if value[i] == quote || value[i] == escape {
			text = append(text, escape)
		}
		text = append(text, value[i])
	}
	return append(text, quote), nil
}
