package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/engine/files"
)

const (
	generate = `SELECT i AS id, 'name ' || i * 7919 %% 1000 AS name, i / 3.0::double AS score, timestamp '2024-01-01' + to_seconds(i) AS seen
		FROM range(%d) AS n(i)`
	bestNames = "SELECT max(id), name, avg(score), min(seen) FROM t WHERE id % 10 < 7 GROUP BY name ORDER BY 3 DESC LIMIT 10"
)

// raceInPlace queries a Parquet file that DuckDB wrote, which neither engine loads.
func raceInPlace(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "riffle-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	duck, err := openDuckDB(ctx)
	if err != nil {
		return err
	}
	for _, size := range []int{*rows / 100, *rows * 10} {
		path := filepath.Join(dir, "t.parquet")
		quoted := "'" + strings.ReplaceAll(path, "'", "''") + "'"
		if err := execute(ctx, duck, fmt.Sprintf("COPY ("+generate+") TO %s", size, quoted)); err != nil {
			return err
		}
		heading(fmt.Sprintf("µs, a file of %d rows", size))
		if err := raceOnFile(ctx, path, "CREATE VIEW t AS FROM "+quoted); err != nil {
			return err
		}
	}
	return nil
}

func raceOnFile(ctx context.Context, path, view string) error {
	const microsecond = 1000
	duck, err := openDuckDB(ctx)
	if err != nil {
		return err
	}
	pool, err := sql.Open("riffle", path+"?in_place=on&threads=1")
	if err != nil {
		return err
	}
	query := func(db interface {
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}) func() error {
		return func() error { return scanAll(db.QueryContext(ctx, bestNames)) }
	}
	firstOfRiffle := func() error {
		db, err := openRiffle()
		if err != nil {
			return err
		}
		defer db.Close()
		if err := db.AttachFiles(ctx, path, files.Options{}, nil); err != nil {
			return err
		}
		return scanAll(db.Stream(ctx, bestNames))
	}
	firstOfDriver := func() error {
		fresh, err := sql.Open("riffle", path+"?in_place=on&threads=1")
		if err != nil {
			return err
		}
		return errors.Join(query(fresh)(), fresh.Close())
	}
	firstOfDuckDB := func() error {
		return errors.Join(execute(ctx, duck, "DROP VIEW IF EXISTS t;"+view), query(duck)())
	}
	return errors.Join(
		race("AttachFiles and a query", microsecond, firstOfRiffle, firstOfDuckDB),
		race("the same in database/sql", microsecond, firstOfDriver, firstOfDuckDB),
		race("a later query", microsecond, query(pool), query(duck)),
		pool.Close(),
	)
}
