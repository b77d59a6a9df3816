package sqlsource

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const secondsPerDay = types.MicrosPerDay / types.MicrosPerSecond

func toDriver(value types.Value) driver.Value {
	switch value.Kind() {
	case types.KindUnknown:
		return nil
	case types.KindBool:
		return value.Bool()
	case types.KindInt64:
		return value.Int()
	case types.KindFloat32, types.KindFloat64:
		return value.Float()
	case types.KindBytes, types.KindOpaque:
		return []byte(value.Text())
	case types.KindDate:
		return time.Unix(value.Int()*secondsPerDay, 0).UTC()
	case types.KindTimestamp:
		return time.UnixMicro(value.Int()).UTC()
	}
	return value.String()
}

func fromDriver(given driver.Value, t types.Type) (types.Value, error) {
	var value types.Value
	switch given := given.(type) {
	case nil:
		return types.Null, nil
	case bool:
		value = types.NewBool(given)
	case int64:
		value = types.NewInt(given)
	case float64:
		value = types.NewFloat64(given)
	case time.Time:
		// A timestamp has no zone, so it is the time on the clock that counts.
		_, offset := given.Zone()
		value = types.NewTimestamp(given.UnixMicro() + int64(offset)*types.MicrosPerSecond)
	case []byte:
		return fromText(string(given), t)
	case string:
		return fromText(given, t)
	default:
		return fromText(fmt.Sprint(given), t)
	}
	return types.Cast(value, t)
}

func fromText(text string, t types.Type) (types.Value, error) {
	switch t.Kind {
	case types.KindBytes:
		return types.NewBytes(text), nil
	case types.KindOpaque:
		return types.NewOpaque(text), nil
	}
	return types.Parse(text, t)
}

// readRows gives emit the rows of a result, a full batch at a time.
func readRows(rows *sql.Rows, columns []catalog.Column, emit func(*vector.Batch) error) error {
	// A query for no columns selects a constant.
	cells := make([]any, max(len(columns), 1))
	targets := make([]any, len(cells))
	for i := range cells {
		targets[i] = &cells[i]
	}
	builders := make([]*vector.Builder, len(columns))
	for i, column := range columns {
		builders[i] = vector.NewBuilder(column.Type)
	}
	for {
		n := 0
		for ; n < vector.BatchRows && rows.Next(); n++ {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			for i, column := range columns {
				value, err := fromDriver(cells[i], column.Type)
				if err == nil && value.IsNull() && column.NotNull {
					err = errors.New("it is declared NOT NULL, and has a NULL")
				}
				if err != nil {
					return fmt.Errorf("column %q: %w", column.Name, err)
				}
				builders[i].Append(value)
			}
		}
		if err := rows.Err(); err != nil || n == 0 {
			return err
		}
		vectors := make([]*vector.Vector, len(builders))
		for i, builder := range builders {
			vectors[i] = builder.Finish()
		}
		if err := emit(vector.NewBatch(n, vectors...)); err != nil {
			return err
		}
	}
}
