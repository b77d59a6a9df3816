//go:build ignore

// The generator writes TPC-DS's tables, queries and answers, from DuckDB's copy of the reference generator.
// DuckDB needs cgo, so this is a module of its own. Package tpcds embeds it and builds it, which is why
// its go.mod is named generator.mod.
//
// Its arguments are a scale factor and an empty folder. It prints a line "DONE TOTAL STEP" before each step.
package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"
)

// setup gives DuckDB PostgreSQL's integer division and order of NULLs. DuckDB divides decimals in
// floating point, so a quotient that ends in a half can round the wrong way: rounded_quotient is exact.
const setup = `
SET integer_division = true;
SET default_null_order = 'nulls_last_on_asc_first_on_desc';
SET autoinstall_known_extensions = false;
CREATE TEMPORARY MACRO cents(x) AS (abs(x) * 100)::hugeint;
CREATE TEMPORARY MACRO rounded_quotient(a, b) AS
	(sign(a) * sign(b) * ((200 * cents(a) + cents(b)) // (2 * cents(b))))::decimal(30, 0) * 0.01`

var roundedQuotient = regexp.MustCompile(`round\(([^/\n]+)/([^/\n]+),\s*2\)`)

// A step's share of the work. Generating takes about as long as the rest.
const generating, writingTable, answering, total = 200, 4, 1, 200 + 24*4 + 99

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type generator struct {
	db   *sql.DB
	dir  string
	done int
}

func run(args []string) (err error) {
	if len(args) != 2 {
		return errors.New("usage: generator SCALE DIR")
	}
	scale, err := strconv.ParseFloat(args[0], 64)
	if err != nil {
		return err
	}
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// Settings belong to a connection.
	db.SetMaxOpenConns(1)

	g := &generator{db: db, dir: args[1]}
	if err := g.step("tables", generating, fmt.Sprintf("%s; SET temp_directory = %s; CALL dsdgen(sf = %g)", setup, g.path(".spill"), scale)); err != nil {
		return err
	}
	if err := g.writeTables(); err != nil {
		return err
	}
	return g.writeQueries()
}

func (g *generator) step(name string, share int, statement string) error {
	fmt.Println(g.done, total, name)
	g.done += share
	if _, err := g.db.Exec(statement); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// path returns a file's path as an SQL string.
func (g *generator) path(parts ...string) string {
	return "'" + strings.ReplaceAll(filepath.Join(g.dir, filepath.Join(parts...)), "'", "''") + "'"
}

func (g *generator) texts(query string) (texts []string, err error) {
	rows, err := g.db.Query(query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (g *generator) writeTables() error {
	tables, err := g.texts("SHOW TABLES")
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := g.step(table, writingTable, fmt.Sprintf("COPY %s TO %s", table, g.path(table+".parquet"))); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) writeQueries() error {
	queries, err := g.texts("SELECT query FROM tpcds_queries() ORDER BY query_nr")
	if err != nil {
		return err
	}
	for _, folder := range []string{"queries", "answers"} {
		if err := os.Mkdir(filepath.Join(g.dir, folder), 0o777); err != nil {
			return err
		}
	}
	for i, query := range queries {
		name := fmt.Sprintf("q%02d", i+1)
		if err := os.WriteFile(filepath.Join(g.dir, "queries", name+".sql"), []byte(query), 0o666); err != nil {
			return err
		}
		exact := roundedQuotient.ReplaceAllString(strings.TrimRight(query, "; \n"), "rounded_quotient($1, $2)")
		if err := g.step(name, answering, fmt.Sprintf("COPY (%s\n) TO %s (FORMAT csv, HEADER)", exact, g.path("answers", name+".ans"))); err != nil {
			return err
		}
	}
	return nil
}
