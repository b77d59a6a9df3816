package main

import (
	"context"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"
)

// asDuckDB is the first argument with which this program starts itself to be DuckDB's process.
const asDuckDB = "as-duckdb"

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// runDuckDB prints a query's rows as CSV. It makes views of only the files that the query names.
func runDuckDB(ctx context.Context, data, settings, query string) (err error) {
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1) // settings belong to a connection
	paths, err := filepath.Glob(filepath.Join(data, "*.parquet"))
	if err != nil {
		return err
	}
	script := "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc';" + settings
	for _, path := range paths {
		table := strings.TrimSuffix(filepath.Base(path), ".parquet")
		if regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(table) + `\b`).MatchString(query) {
			script += fmt.Sprintf("CREATE VIEW %q AS FROM read_parquet(%s);", table, literal(path))
		}
	}
	if _, err := db.ExecContext(ctx, script); err != nil {
		return err
	}
	if strings.HasPrefix(query, "COPY") {
		_, err := db.ExecContext(ctx, query)
		return err
	}
	return printRows(ctx, db, query)
}

func printRows(ctx context.Context, db *sql.DB, query string) (err error) {
	rows, err := db.QueryContext(ctx, "SELECT COLUMNS(*)::varchar FROM ("+strings.TrimRight(query, "; \n")+"\n)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	fields, err := rows.Columns()
	if err != nil {
		return err
	}
	out := csv.NewWriter(os.Stdout)
	defer out.Flush()
	cells, targets := make([]sql.NullString, len(fields)), make([]any, len(fields))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for err = out.Write(fields); err == nil && rows.Next(); {
		err = rows.Scan(targets...)
		for i, cell := range cells {
			fields[i] = cell.String
		}
		err = errors.Join(err, out.Write(fields))
	}
	return err
}
