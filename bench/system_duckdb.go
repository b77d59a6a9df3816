package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func startSystem(ctx context.Context, dialect sql.Dialect, c config, locale string) (systems.System, error) {
	switch dialect {
	case sql.DuckDB:
		return startDuckDB(ctx, c.threads)
	case sql.PostgreSQL:
		return systems.StartPostgres(ctx, c.threads, locale)
	case sql.Spark:
		return systems.StartSpark(ctx, c.sparkEnv, c.threads)
	}
	return nil, fmt.Errorf("there is no system %q: use duckdb, postgres or spark", dialect)
}

type duckSystem struct {
	*duckDB
	release string
}

func startDuckDB(ctx context.Context, threads int) (*duckSystem, error) {
	db, err := openDuckDB(ctx, threads)
	if err != nil {
		return nil, err
	}
	if err := db.exec(ctx, "SET memory_limit = '8GB'; SET temp_directory = ''"); err != nil {
		return nil, err
	}
	release, err := db.values(ctx, "SELECT version()")
	if err != nil {
		return nil, err
	}
	return &duckSystem{db, "DuckDB " + strings.TrimPrefix(release[0][0].Text(), "v")}, nil
}

func (d *duckSystem) Version() string { return d.release }

func (d *duckSystem) Close() { d.close() }

func (d *duckSystem) Load(ctx context.Context, db *riffle.DB) error {
	dir, err := os.MkdirTemp("", "riffle-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, schema := range systems.SchemasOf(db) {
		path, err := systems.WriteTable(ctx, db, schema, dir, ".parquet")
		if err != nil {
			return err
		}
		var items []string
		for _, column := range schema.Columns {
			items = append(items, fmt.Sprintf("CAST(%s AS %s) AS %[1]s", quote(column.Name, `"`), column.Type.Spellings().DuckDB))
		}
		create := "CREATE OR REPLACE TABLE %s AS SELECT %s FROM read_parquet(%s)"
		if err := d.exec(ctx, fmt.Sprintf(create, quote(schema.Name, `"`), strings.Join(items, ", "), quote(path, "'"))); err != nil {
			return err
		}
	}
	return nil
}

// Steer gives an original PostgreSQL's division and order of NULLs. A rewritten query must not need them.
func (d *duckSystem) Steer(ctx context.Context, settings []string, original bool) error {
	script := "RESET integer_division; RESET default_null_order; "
	if original {
		script = "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'; "
	}
	return d.exec(ctx, "RESET disabled_optimizers; "+script+strings.Join(settings, "; "))
}

func (d *duckSystem) Query(ctx context.Context, text string, limit time.Duration) ([][]types.Value, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	start := time.Now()
	rows, err := d.values(ctx, text)
	if err != nil {
		return nil, 0, systems.StateByWords(err, map[types.State][]string{
			types.QueryCanceled:        {"deadline exceeded", "Interrupted"},
			types.NumericOutOfRange:    {"Overflow in", "out of range"},
			types.DivisionByZero:       {"ivision by zero"},
			types.CardinalityViolation: {"ore than one row"},
		})
	}
	return rows, time.Since(start), nil
}
