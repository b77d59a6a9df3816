package files

import (
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/internal/spreadsheet"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// textWriter writes delimited text that reads back as it was.
type textWriter struct {
	packer
	null string
	// special marks the bytes that call for quotes. Other separators than the file's are among them,
	// so that its own is never in doubt, and so is the backslash, so that it is not taken for an escape.
	special [256]bool
}

func newTextWriter(out io.Writer, columns []catalog.Column, o Options) (*textWriter, error) {
	if o.DateOrder != "" || o.Skip != 0 || o.Comment != 0 || o.NullPadding {
		return nil, types.Errorf(types.InvalidParameter, "the options DATE_ORDER, SKIP, COMMENT and NULL_PADDING are only for reading")
	}
	o.Delimiter = cmp.Or(o.Delimiter, map[Format]byte{TSV: '\t', Text: '\t', TBL: '|'}[o.Format], ',')
	w := &textWriter{packer: packer{out, o}}
	if o.Null != nil {
		w.null = *o.Null
	} else if o.Format == Text {
		w.null = delimited.NullMarker
	}
	special := []byte{'\n', '\r', o.Delimiter, o.quote()}
	if o.Format != TBL && o.quote() != 0 {
		special = append(special, ",;|\t\\"...)
	}
	for _, b := range special {
		w.special[b] = true
	}
	var header []byte
	if o.Header == nil && o.Format != TBL && o.Format != Text || o.Header != nil && *o.Header {
		for i, column := range columns {
			var err error
			header, err = w.appendText(header, column.Name)
			if err != nil {
				return nil, err
			}
			header = w.endField(header, i == len(columns)-1)
		}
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
	decoded, size := decodeAll(columns)
	text := make([]byte, 0, size)
	for row := range columns[0].Len() {
		for i, column := range decoded {
			text, err = w.appendCell(text, column, row)
			if err != nil {
				return nil, err
			}
			text = w.endField(text, i == len(columns)-1)
		}
	}
	return w.pack(text)
}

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
		text = append(text, w.options.TimeZone.Localize(column.Type().Printable(column.Value(row))).String()...)
	}
	cell := text[start:]
	if t.IsNumeric() && w.options.DecimalSeparator == ',' {
		if point := bytes.IndexByte(cell, '.'); point >= 0 {
			cell[point] = ','
		}
	}
	if w.options.Format == Text {
		return delimited.AppendEscaped(text[:start], string(cell), w.options.Delimiter), nil
	}
	if bytes.IndexByte(cell, w.options.Delimiter) >= 0 || string(cell) == w.null || t.Kind == types.KindBytes && w.options.quote() != 0 {
		return w.appendQuoted(text[:start], string(cell))
	}
	return text, nil
}

func (w *textWriter) appendText(text []byte, value string) ([]byte, error) {
	if w.options.GuardFormulas {
		value = spreadsheet.Guard(value)
	}
	if w.options.Format == Text {
		return delimited.AppendEscaped(text, value, w.options.Delimiter), nil
	}
	needed := value == w.null || value == delimited.NullMarker || value == `\.` || strings.TrimSpace(value) == "" ||
		strings.HasPrefix(value, "\ufeff") || strings.HasPrefix(value, "sep=") || strings.HasPrefix(value, "#") && w.options.quote() != 0 && len(text) == 0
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
