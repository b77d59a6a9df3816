package files

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/internal/cells"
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
	special *cells.ByteSet
	// around holds what comes before each field, and then what ends a row.
	around []string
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
	w.special = cells.NewByteSet(string(special))
	delimiter := string([]byte{o.Delimiter})
	w.around = slices.Concat([]string{""}, slices.Repeat([]string{delimiter}, max(len(columns)-1, 0)), []string{"\n"})
	if o.Format == TBL {
		w.around[len(w.around)-1] = delimiter + "\n"
	}
	var header []byte
	if o.Header == nil && o.Format != TBL && o.Format != Text || o.Header != nil && *o.Header {
		for i, column := range columns {
			var err error
			header, err = w.appendText(header, column.Name, i == 0)
			if err != nil {
				return nil, err
			}
			header = append(header, w.around[i+1]...)
		}
	}
	write, err := w.pack(header)
	if err != nil {
		return nil, err
	}
	return w, write()
}

// Encode implements writer.
func (w *textWriter) Encode(columns []*vector.Vector) (write func() error, err error) {
	appenders := make([]cells.Appender, len(columns))
	for i, column := range columns {
		appenders[i] = cells.Column(column, w.null, func(v *vector.Vector) cells.Appender { return w.appender(v, i == 0) })
	}
	return w.encode(columns[0].Len(), appenders, w.around)
}

func (w *textWriter) appender(v *vector.Vector, isFirst bool) cells.Appender {
	const numberBytes = "0123456789+-.:eaINfinity BC"
	t, plain := v.Type(), cells.Plain(v, w.options.TimeZone)
	switch {
	case t.Kind == types.KindText:
		return func(text []byte, row int) ([]byte, error) { return w.appendText(text, v.Text(row), isFirst) }
	case (t.IsNumeric() || t.HasDate()) && w.options.DecimalSeparator != ',' && w.options.Null == nil && strings.IndexByte(numberBytes, w.options.Delimiter) < 0:
		return func(text []byte, row int) ([]byte, error) { return plain(text, row), nil }
	}
	return func(text []byte, row int) ([]byte, error) { return w.protect(plain(text, row), len(text), t) }
}

// protect rewrites the cell that ends a text, if it would not read back as it is.
func (w *textWriter) protect(text []byte, start int, t types.Type) ([]byte, error) {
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

func (w *textWriter) appendText(text []byte, value string, isFirst bool) ([]byte, error) {
	if w.options.GuardFormulas {
		value = spreadsheet.Guard(value)
	}
	if w.options.Format == Text {
		return delimited.AppendEscaped(text, value, w.options.Delimiter), nil
	}
	needed := value == w.null || value == delimited.NullMarker || value == `\.` || strings.TrimSpace(value) == "" ||
		strings.HasPrefix(value, "\ufeff") || strings.HasPrefix(value, "sep=") || strings.HasPrefix(value, "#") && w.options.quote() != 0 && isFirst ||
		w.special.Meets(value)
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
		return text, types.Errorf(types.InvalidText, "%q cannot be written without quotes", value)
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
