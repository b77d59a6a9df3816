package sqlsource

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func fromDriver(given driver.Value, t types.Type) (types.Value, error) {
	switch given := given.(type) {
	case []byte:
		return fromText(string(given), t)
	case string:
		return fromText(given, t)
	case time.Time:
		if t != types.TimestampTZ {
			// A driver puts a date or a timestamp in a zone of its own choice.
			year, month, day := given.Date()
			reading := time.Date(year, month, day, given.Hour(), given.Minute(), given.Second(), given.Nanosecond(), time.UTC)
			return fromGo(reading, t)
		}
	}
	return fromGo(given, t)
}

func fromGo(given driver.Value, t types.Type) (types.Value, error) {
	value, err := govalue.FromGo(given)
	if err != nil {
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
	case types.KindText:
		// A driver passes on whatever bytes the database holds.
		return govalue.FromGo(text)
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
