package files

import (
	"io"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/spelling"
	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// jsonWriter writes JSON Lines.
type jsonWriter struct {
	packer
	// prefixes holds what comes before each column's value.
	prefixes [][]byte
}

func newJSONWriter(out io.Writer, columns []catalog.Column, options Options) (*jsonWriter, error) {
	w, taken := &jsonWriter{packer: packer{out, options}}, map[string]bool{}
	separator := byte('{')
	for _, column := range columns {
		if taken[column.Name] {
			return nil, hinted(types.Errorf(types.DuplicateColumn, "JSON Lines cannot have two columns named %q", column.Name), "rename one with AS")
		}
		w.prefixes = append(w.prefixes, append(jsontext.AppendString([]byte{separator}, column.Name), ':'))
		taken[column.Name], separator = true, ','
	}
	// Even a file of no rows must be a valid compressed stream.
	write, err := w.pack(nil)
	if err != nil {
		return nil, err
	}
	return w, write()
}

// Encode implements writer.
func (w *jsonWriter) Encode(columns []*vector.Vector) (write func() error, err error) {
	decoded, size := decodeAll(columns)
	text := make([]byte, 0, size+columns[0].Len()*len(slices.Concat(w.prefixes...)))
	for row := range columns[0].Len() {
		for i, column := range decoded {
			text = w.appendCell(append(text, w.prefixes[i]...), column, row)
		}
		text = append(text, "}\n"...)
	}
	return w.pack(text)
}

func (w *jsonWriter) appendCell(text []byte, column *vector.Vector, row int) []byte {
	switch t := column.Type(); {
	case column.IsNull(row):
	case t == types.Text:
		return jsontext.AppendString(text, column.Text(row))
	case t == types.Date:
		return append(spelling.AppendDate(append(text, '"'), int32(column.Int(row))), '"')
	case t.IsInteger():
		return strconv.AppendInt(text, column.Int(row), 10)
	}
	return jsontext.AppendValue(text, w.options.TimeZone.Localize(column.Type().Printable(column.Value(row))))
}
