package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/tpcds"
	"github.com/riffle/riffle/tpch"
)

// export writes what DuckDB has of a workload to dir: data/NAME.parquet, data/schema.sql with
// the keys, queries/qNN.sql and answers/qNN.csv. That is the form that riffle bench takes.
func export(ctx context.Context, c config, benchmark, dir string) error {
	if err := exportSchema(c, benchmark, dir); err != nil {
		return err
	}
	if benchmark == "tpcds" {
		return exportTPCDS(ctx, c.scale, dir)
	}
	db, err := openDuckDB(ctx, c.threads)
	if err != nil {
		return err
	}
	defer db.close()
	if err := db.exec(ctx, fmt.Sprintf("CALL dbgen(sf = %g)", c.scale)); err != nil {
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
	queries, err := db.values(ctx, "SELECT query_nr, query FROM tpch_queries()")
	if err != nil {
		return err
	}
	for _, q := range queries {
		if err := exportQuery(ctx, db, dir, query{name: fmt.Sprintf("q%02d", q[0].Int()), text: q[1].Text()}, c.export != ""); err != nil {
			return err
		}
	}
	return nil
}

// exportTPCDS copies from the cache that riffle tpcds uses.
func exportTPCDS(ctx context.Context, scale float64, dir string) error {
	from, err := tpcds.Folder(ctx, scale, nil)
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == "schema.sql" {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, path))
		if err != nil {
			return err
		}
		if filepath.Ext(path) == ".parquet" {
			path = filepath.Join("data", path)
		}
		return os.WriteFile(filepath.Join(dir, strings.Replace(path, ".ans", ".csv", 1)), content, 0o666)
	})
}

func exportSchema(c config, benchmark, dir string) error {
	for _, folder := range []string{"data", "queries", "answers"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return err
		}
	}
	if c.schema == "" && benchmark == "tpch" {
		schemas, err := tpch.Schemas(c.scale)
		if err != nil {
			return err
		}
		return files.WriteSchema(filepath.Join(dir, "data"), schemas)
	}
	schema := []byte(tpcds.Schema)
	if c.schema != "" {
		var err error
		schema, err = os.ReadFile(c.schema)
		if err != nil {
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
