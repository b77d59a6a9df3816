package arrow

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// NewReader gives a cursor's rows as record batches, while its statement runs. A batch is valid until
// the next, unless it is retained. Releasing the reader closes the cursor. A nil allocator is Arrow's default.
func NewReader(cursor *riffle.Cursor, allocator memory.Allocator) array.RecordReader {
	if allocator == nil {
		allocator = memory.DefaultAllocator
	}
	fields := make([]arrow.Field, len(cursor.Columns))
	for i, name := range cursor.Columns {
		fields[i] = arrow.Field{Name: name, Type: arrowType(cursor.Types[i]), Nullable: true}
	}
	r := &resultReader{cursor: cursor, allocator: allocator, schema: arrow.NewSchema(fields, nil)}
	r.Retain()
	return r
}

func arrowType(t types.Type) arrow.DataType {
	switch t.Kind {
	case types.KindBool:
		return arrow.FixedWidthTypes.Boolean
	case types.KindInt16:
		return arrow.PrimitiveTypes.Int16
	case types.KindInt32:
		return arrow.PrimitiveTypes.Int32
	case types.KindInt64:
		return arrow.PrimitiveTypes.Int64
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.KindFloat32:
		return arrow.PrimitiveTypes.Float32
	case types.KindFloat64:
		return arrow.PrimitiveTypes.Float64
	case types.KindBytes, types.KindOpaque:
		return arrow.BinaryTypes.Binary
	case types.KindDate:
		return arrow.FixedWidthTypes.Date32
	case types.KindNumeric:
		return arrowType(types.Exchanged)
	case types.KindUUID:
		return extensions.NewUUIDType()
	case types.KindTime:
		return arrow.FixedWidthTypes.Time64us
	case types.KindTimestampTZ:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	case types.KindTimestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case types.KindInterval:
		return arrow.FixedWidthTypes.MonthDayNanoInterval
	}
	return arrow.BinaryTypes.String
}

type resultReader struct {
	references atomic.Int64
	cursor     *riffle.Cursor
	allocator  memory.Allocator
	schema     *arrow.Schema
	// chunk has given its rows before at.
	chunk engine.Chunk
	at    int
	batch arrow.RecordBatch
	err   error
}

func (r *resultReader) Schema() *arrow.Schema          { return r.schema }
func (r *resultReader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *resultReader) Record() arrow.RecordBatch      { return r.batch }
func (r *resultReader) Err() error                     { return r.err }
func (r *resultReader) Retain()                        { r.references.Add(1) }

func (r *resultReader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropBatch()
		r.cursor.Close()
	}
}

func (r *resultReader) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}

func (r *resultReader) Next() bool {
	r.dropBatch()
	if r.err != nil {
		return false
	}
	if r.at == r.chunk.Rows {
		var more bool
		r.chunk, more = r.cursor.NextChunk()
		if !more {
			r.at, r.err = 0, r.cursor.Err()
			return false
		}
		r.at = 0
	}
	end := r.batchEnd()
	columns := make([]arrow.Array, len(r.chunk.Columns))
	for i, column := range r.chunk.Columns {
		builder := array.NewBuilder(r.allocator, r.schema.Field(i).Type)
		defer builder.Release()
		builder.Reserve(end - r.at)
		for row := r.at; row < end; row++ {
			if failure, ok := errors.AsType[*types.Error](appendRow(builder, column, row)); ok {
				r.err = types.Errorf(failure.State, "column %s: %s", r.schema.Field(i).Name, failure.Message)
				return false
			}
		}
		columns[i] = builder.NewArray()
		defer columns[i].Release()
	}
	r.batch, r.at = array.NewRecordBatch(r.schema, columns, int64(end-r.at)), end
	return true
}

// batchEnd cuts a chunk short where Arrow's 32-bit offsets would overflow, which its builders do not check.
func (r *resultReader) batchEnd() int {
	end := r.chunk.Rows
	for _, column := range r.chunk.Columns {
		if vector.EncodingOf(column.Type()) != vector.Extents {
			continue
		}
		for row, bytes := r.at, int64(0); row < end; row++ {
			if !column.IsNull(row) {
				bytes += int64(len(column.Text(row)))
			}
			if bytes > math.MaxInt32 {
				end = row
			}
		}
	}
	return end
}

// appendRow fails if Arrow's type cannot hold the value.
func appendRow(builder array.Builder, column *vector.Vector, row int) error {
	if column.IsNull(row) {
		builder.AppendNull()
		return nil
	}
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		b.Append(column.Int(row) != 0)
	case *array.Int16Builder:
		b.Append(int16(column.Int(row)))
	case *array.Int32Builder:
		b.Append(int32(column.Int(row)))
	case *array.Int64Builder:
		b.Append(column.Int(row))
	case *array.Decimal128Builder:
		digits, err := digitsAt(column, row)
		b.Append(decimal128.New(digits.Hi, digits.Lo))
		return err
	case *extensions.UUIDBuilder:
		b.AppendBytes([16]byte([]byte(column.Text(row))))
	case *array.Time64Builder:
		b.Append(arrow.Time64(column.Int(row)))
	case *array.Float32Builder:
		b.Append(float32(vector.Data[float64](column)[row]))
	case *array.Float64Builder:
		b.Append(vector.Data[float64](column)[row])
	case *array.StringBuilder:
		b.Append(column.Text(row))
	case *array.BinaryBuilder:
		b.AppendString(column.Text(row))
	case *array.Date32Builder:
		b.Append(arrow.Date32(column.Int(row)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(column.Int(row)))
	case *array.MonthDayNanoIntervalBuilder:
		span := column.Value(row).Span()
		b.Append(arrow.MonthDayNanoInterval{Months: span.Months, Days: span.Days, Nanoseconds: span.Micros * nanosPerMicro})
		if span.Micros*nanosPerMicro/nanosPerMicro != span.Micros {
			return types.Errorf(types.DatetimeOverflow, "Arrow cannot hold the interval %s", column.Value(row))
		}
	}
	return nil
}

func digitsAt(column *vector.Vector, row int) (types.Int128, error) {
	if column.Type() == types.Numeric {
		return column.Number(row).Exchange()
	}
	return column.Digits(row), nil
}
