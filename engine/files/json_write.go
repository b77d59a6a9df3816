package files

import (
	"io"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/cells"
	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// jsonWriter writes JSON Lines.
type jsonWriter struct {
	packer
	// around holds what comes before each column's value, and then what ends a row.
	around []string
}

func newJSONWriter(out io.Writer, columns []catalog.Column, options Options) (*jsonWriter, error) {
	w, taken := &jsonWriter{packer: packer{out, options}}, map[string]bool{}
	separator := byte('{')
	for _, column := range columns {
		if taken[column.Name] {
			return nil, hinted(types.Errorf(types.DuplicateColumn, "JSON Lines cannot have two columns named %q", column.Name), "rename one with AS")
		}
		w.around = append(w.around, string(jsontext.AppendString([]byte{separator}, column.Name))+":")
		taken[column.Name], separator = true, ','
	}
	w.around = append(w.around, "}\n")
	// Even a file of no rows must be a valid compressed stream.
	write, err := w.pack(nil)
	if err != nil {
		return nil, err
	}
	return w, write()
}

// Encode implements writer.
func (w *jsonWriter) Encode(columns []*vector.Vector) (write func() error, err error) {
	appenders := make([]cells.Appender, len(columns))
	for i, column := range columns {
		appenders[i] = cells.JSON(column, w.options.TimeZone)
	}
	return w.encode(columns[0].Len(), appenders, w.around)
}
