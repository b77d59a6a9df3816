package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/internal/testkit/suites"
)

// export writes what DuckDB has of a workload to dir: data/NAME.parquet, data/schema.sql with
// the keys, queries/qNN.sql and answers/qNN.csv. That is the form that riffle bench takes.
func export(ctx context.Context, c config, benchmark, dir string) error {
	if err := exportSchema(c, benchmark, dir); err != nil {
		return err
	}
	db, err := openDuckDB(ctx, c.threads)
	if err != nil {
		return err
	}
	defer db.close()
	generator := map[string]string{"tpch": "dbgen", "tpcds": "dsdgen"}[benchmark]
	if err := db.exec(ctx, fmt.Sprintf("CALL %s(sf = %g)", generator, c.scale)); err != nil {
		return err
	}
	tables, err := db.values(ctx, "SHOW TABLES")
	if err != nil {
		return err
	}
	for _, table := range tables {
		path := filepath.Join(dir, "data", table[0].Text()+".parquet")
		if err := db.exec(ctx, fmt.Sprintf("COPY %s TO %s (FORMAT parquet)", table[0], quote(path, "'"))); err != nil {
			return err
		}
	}
	queries, err := db.values(ctx, "SELECT query_nr, query FROM "+benchmark+"_queries()")
	if err != nil {
		return err
	}
	for _, q := range queries {
		if err := exportQuery(ctx, db, dir, query{fmt.Sprintf("q%02d", q[0].Int()), q[1].Text()}, c.export != ""); err != nil {
			return err
		}
	}
	return nil
}

func exportSchema(c config, benchmark, dir string) (err error) {
	if c.schema == "" {
		c.schema, err = suites.Find(benchmark, "schema.sql")
		if err != nil {
			return fmt.Errorf("--schema must name a file of the tables and their keys: %w", err)
		}
	}
	schema, err := os.ReadFile(c.schema)
	if err != nil {
		return err
	}
	for _, folder := range []string{"data", "queries", "answers"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "data", "schema.sql"), schema, 0o666)
}

func exportQuery(ctx context.Context, db *duckDB, dir string, q query, answer bool) error {
	if err := os.WriteFile(filepath.Join(dir, "queries", q.name+".sql"), []byte(q.text), 0o666); err != nil || !answer {
		return err
	}
	path := filepath.Join(dir, "answers", q.name+".csv")
	return db.exec(ctx, fmt.Sprintf("COPY (%s\n) TO %s (FORMAT csv, HEADER)", strings.TrimRight(q.text, "; \n"), quote(path, "'")))
}
