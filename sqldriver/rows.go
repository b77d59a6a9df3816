package sqldriver

import (
	"cmp"
	"database/sql/driver"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
)

type rows struct {
	cursor *riffle.Cursor
	// chunk is being read, and converted counts its rows that have been put in columns.
	chunk     engine.Chunk
	converted int
	// columns holds a block of rows, of which next is the first that has not been read.
	columns     []govalue.Boxes
	next, block int
}

// blockRows is how many rows are converted at a time, so that they stay in the cache.
const blockRows = 256

var (
	_ driver.RowsColumnTypeDatabaseTypeName = (*rows)(nil)
	_ driver.RowsColumnTypeScanType         = (*rows)(nil)
	_ driver.RowsColumnTypePrecisionScale   = (*rows)(nil)
	_ driver.RowsColumnTypeLength           = (*rows)(nil)
)

func newRows(cursor *riffle.Cursor, err error) (driver.Rows, error) {
	if err != nil {
		return nil, final(err)
	}
	return &rows{cursor: cursor}, nil
}

func (r *rows) Columns() []string { return r.cursor.Columns }

func (r *rows) Close() error {
	r.cursor.Close()
	return nil
}

func (r *rows) Next(into []driver.Value) error {
	if r.next == r.block && !r.convert() {
		return cmp.Or(final(r.cursor.Err()), io.EOF)
	}
	for i := range r.columns {
		into[i] = r.columns[i].At(r.next)
	}
	r.next++
	return nil
}

// convert moves to the next block of rows, and reports whether there is one.
func (r *rows) convert() bool {
	if r.converted == r.chunk.Rows {
		chunk, more := r.cursor.NextChunk()
		if !more {
			return false
		}
		r.chunk, r.converted = chunk, 0
	}
	r.next, r.block = 0, min(blockRows, r.chunk.Rows-r.converted)
	r.columns = r.columns[:0]
	for _, column := range r.chunk.Columns {
		r.columns = append(r.columns, govalue.NewBoxes(column.Slice(r.converted, r.converted+r.block)))
	}
	r.converted += r.block
	return true
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	name, _, _ := strings.Cut(r.cursor.Types[i].String(), "(")
	return strings.ToUpper(name)
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.cursor.Types[i]
	return int64(t.Precision), int64(t.Scale), t.Kind == types.KindDecimal
}

func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	if t := r.cursor.Types[i]; t == types.Text || t == types.Bytes {
		return math.MaxInt64, true
	}
	return 0, false
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	switch t := r.cursor.Types[i]; {
	case t == types.Bool:
		return reflect.TypeFor[bool]()
	case t.IsInteger():
		return reflect.TypeFor[int64]()
	case t.IsFloat():
		return reflect.TypeFor[float64]()
	case t.HasDate():
		return reflect.TypeFor[time.Time]()
	case t == types.Bytes || t.Kind == types.KindOpaque && t.Opaque.Format == nil:
		return reflect.TypeFor[[]byte]()
	}
	return reflect.TypeFor[string]()
}
