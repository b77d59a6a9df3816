package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/types"
)

// duckDB is an in-memory DuckDB with PostgreSQL's integer division and order of NULLs.
type duckDB struct{ *sql.DB }

func openDuckDB(ctx context.Context, threads int) (*duckDB, error) {
	pool, err := sql.Open("duckdb", "")
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1) // settings belong to a connection
	db := &duckDB{pool}
	return db, db.exec(ctx, fmt.Sprintf(`SET threads = %d; SET integer_division = true; SET autoinstall_known_extensions = false;
		SET default_null_order = 'nulls_last_on_asc_first_on_desc'`, threads))
}

// close drops the error, since nothing in memory can be lost.
func (db *duckDB) close() { _ = db.Close() }

func quote(text, mark string) string { return systems.Quote(text, mark) }

func (db *duckDB) exec(ctx context.Context, script string) error {
	if _, err := db.ExecContext(ctx, script); err != nil {
		return fmt.Errorf("DuckDB: %w", err)
	}
	return nil
}

// time runs a query. The driver has the whole result in DuckDB's vectors before it returns, so
// as for Riffle the time leaves out only the conversion to Go values.
func (db *duckDB) time(ctx context.Context, text string, clock func() time.Duration) (time.Duration, error) {
	start := clock()
	rows, err := db.QueryContext(ctx, text)
	elapsed := clock() - start
	if err != nil {
		return 0, fmt.Errorf("DuckDB: %w", err)
	}
	return elapsed, rows.Close()
}

func (db *duckDB) values(ctx context.Context, text string) (result [][]types.Value, err error) {
	rows, err := db.QueryContext(ctx, text)
	if err != nil {
		return nil, fmt.Errorf("DuckDB: %w", err)
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	cells, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make([]types.Value, len(cells))
		for i, cell := range cells {
			row[i], err = convert(cell, columns[i].DatabaseTypeName())
			if err != nil {
				return nil, err
			}
		}
		result = append(result, row)
	}
	return result, nil
}

func convert(cell any, typeName string) (types.Value, error) {
	switch cell := cell.(type) {
	case nil:
		return types.Null, nil
	case bool:
		return types.NewBool(cell), nil
	case int8, int16, int32, int64:
		return types.NewInt(reflect.ValueOf(cell).Int()), nil
	case uint8, uint16, uint32, uint64, *big.Int:
		return types.Parse(fmt.Sprint(cell), types.Decimal(types.MaxPrecision, 0))
	case duckdb.Decimal:
		return types.Parse(fmt.Sprintf("%de-%d", cell.Value, cell.Scale), types.Decimal(types.MaxPrecision, int(cell.Scale)))
	case float32:
		return types.NewFloat32(cell), nil
	case float64:
		return types.NewFloat64(cell), nil
	case string:
		return types.NewText(cell), nil
	case []byte:
		if typeName == "UUID" {
			return types.NewUUID([16]byte(cell)), nil
		}
		return types.NewBytes(string(cell)), nil
	case duckdb.Interval:
		return types.NewInterval(types.Span{Months: cell.Months, Days: cell.Days, Micros: cell.Micros}), nil
	case time.Time:
		to := map[string]types.Type{"DATE": types.Date, "TIME": types.Time, "TIMESTAMPTZ": types.TimestampTZ}[typeName]
		return types.Cast(types.NewTimestamp(cell.UnixMicro()), cmp.Or(to, types.Timestamp))
	}
	return types.Null, fmt.Errorf("DuckDB gave a value of type %s, which Riffle lacks", typeName)
}
