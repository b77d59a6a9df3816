// Answers writes the reference answers that package tpch embeds, by running its queries on DuckDB.
// Run it from the bench folder:
//
//	go run ./cmd/answers ../tpch/answers
package main

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/riffle/riffle/tpch"
)

// header starts each file. Every query's rows follow, as arrays of strings and nulls.
type header struct {
	Version int    `json:"version"`
	Source  string `json:"source"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: answers DIR")
	}
	for _, scale := range []float64{0.01, 0.1, 1} {
		if err := writeAnswers(filepath.Join(os.Args[1], fmt.Sprintf("sf%v.json.gz", scale)), scale); err != nil {
			log.Fatalf("scale %v: %v", scale, err)
		}
	}
}

func writeAnswers(path string, scale float64) error {
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // The database is in memory.
	if _, err := db.Exec(fmt.Sprintf("CALL dbgen(sf=%v)", scale)); err != nil {
		return err
	}
	first := header{Version: 1}
	if err := db.QueryRow("SELECT 'DuckDB ' || version()").Scan(&first.Source); err != nil {
		return err
	}
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(zipper)
	if err := encoder.Encode(first); err != nil {
		return err
	}
	for number := 1; number <= tpch.Queries; number++ {
		rows, err := answer(db, number, scale)
		if err != nil {
			return fmt.Errorf("query %d: %w", number, err)
		}
		if err := encoder.Encode(rows); err != nil {
			return err
		}
	}
	if err := zipper.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o666)
}

func answer(db *sql.DB, number int, scale float64) ([][]*string, error) {
	query, err := tpch.Query(number, scale, 0)
	if err != nil {
		return nil, err
	}
	// DuckDB keeps a subquery's order through a projection.
	rows, err := db.Query("SELECT COLUMNS(*)::varchar FROM (" + query + ")")
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports what went wrong.
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	all := [][]*string{}
	for rows.Next() {
		row, targets := make([]*string, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
