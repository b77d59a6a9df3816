// Interfaces times the convenient ways into and out of Riffle from Go, beside those of DuckDB's driver,
// and then small writes among many tables, statements on one row of a large one, and queries on a file in place.
// Both engines run on one thread. A figure is the least of three runs.
package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/sqldriver"
)

const (
	create  = "DROP TABLE IF EXISTS t; CREATE TABLE t (id bigint, name text, score double precision, seen timestamp)"
	sumCall = "SELECT sum(weigh(score, id)) FROM t"
	all     = "SELECT * FROM t"
)

func weigh(score float64, id int64) float64 { return score * float64(id%7) }

var (
	rows  = flag.Int("rows", 1_000_000, "the rows of the table")
	only  = flag.String("only", "", "time only one part: rows, tables, keys or files")
	names = []string{"ada", "grace hopper", "edsger", "a name of some more length"}
	epoch = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	var failures []error
	wanted := func(part string) bool { return *only == "" || *only == part }
	if wanted("rows") {
		failures = append(failures, raceRows(ctx))
	}
	if wanted("tables") {
		failures = append(failures, raceAmongTables(ctx, 0), raceAmongTables(ctx, manyTables))
	}
	for i := 0; i < len(keys) && wanted("keys"); i++ {
		failures = append(failures, raceByKey(ctx, keys[i]))
	}
	if wanted("files") {
		failures = append(failures, raceInPlace(ctx))
	}
	return errors.Join(failures...)
}

func openRiffle() (*riffle.DB, error) {
	db, err := riffle.Open(riffle.WithGoFunction("weigh", weigh))
	if err != nil {
		return nil, err
	}
	return db, db.Set("threads", "1")
}

func raceRows(ctx context.Context) error {
	db, err := openRiffle()
	if err != nil {
		return err
	}
	defer db.Close()
	duck, err := openDuckDB(ctx)
	if err != nil {
		return err
	}
	pool := sqldriver.OpenDB(db)

	heading("ns a row")
	return errors.Join(
		race("appender", *rows, func() error { return appendToRiffle(ctx, db) }, func() error { return appendToDuckDB(ctx, duck) }),
		race("a Go function", *rows, func() error { return db.Exec(ctx, sumCall) }, func() error { return execute(ctx, duck, sumCall) }),
		race("Cursor.Scan", *rows, func() error { return scanAll(db.Stream(ctx, all)) }, func() error { return scanAll(duck.QueryContext(ctx, all)) }),
		race("database/sql's Scan", *rows, func() error { return scanAll(pool.QueryContext(ctx, all)) }, func() error { return scanAll(duck.QueryContext(ctx, all)) }),
	)
}

func heading(title string) { fmt.Printf("\n%-26s %10s %10s %6s\n", title, "Riffle", "DuckDB", "ratio") }

// race prints the nanoseconds of each run, divided by per.
func race(name string, per int, ours, theirs func() error) error {
	least := []float64{math.Inf(1), math.Inf(1)}
	for range 3 {
		for i, work := range []func() error{ours, theirs} {
			began := time.Now()
			if err := work(); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			least[i] = min(least[i], float64(time.Since(began))/float64(per))
		}
	}
	fmt.Printf("%-26s %10.1f %10.1f %6.2f\n", name, least[0], least[1], least[0]/least[1])
	return nil
}

func appendToRiffle(ctx context.Context, db *riffle.DB) error {
	if err := db.Exec(ctx, create); err != nil {
		return err
	}
	appender, err := db.Appender("t")
	for i := 0; i < *rows && err == nil; i++ {
		err = appender.Append(int64(i), names[i%len(names)], float64(i)/3, epoch.Add(time.Duration(i)*time.Second))
	}
	if err != nil {
		return err
	}
	return appender.Flush(ctx)
}

func appendToDuckDB(ctx context.Context, duck *sql.Conn) error {
	if err := execute(ctx, duck, create); err != nil {
		return err
	}
	return duck.Raw(func(conn any) error {
		appender, err := duckdb.NewAppenderFromConn(conn.(driver.Conn), "", "t")
		for i := 0; i < *rows && err == nil; i++ {
			err = appender.AppendRow(int64(i), names[i%len(names)], float64(i)/3, epoch.Add(time.Duration(i)*time.Second))
		}
		if err != nil {
			return err
		}
		return appender.Close()
	})
}

type scanner interface {
	Next() bool
	Scan(targets ...any) error
	Err() error
}

// scanAll reads to the end, which closes the rows.
func scanAll[Rows scanner](result Rows, err error) error {
	var id int64
	var name string
	var score float64
	var seen time.Time
	for err == nil && result.Next() {
		err = result.Scan(&id, &name, &score, &seen)
	}
	if err != nil {
		return err
	}
	return result.Err()
}

func execute(ctx context.Context, duck *sql.Conn, script string) error {
	_, err := duck.ExecContext(ctx, script)
	return err
}

func openDuckDB(ctx context.Context) (*sql.Conn, error) {
	pool, err := sql.Open("duckdb", "?threads=1")
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	double, err := duckdb.NewTypeInfo(duckdb.TYPE_DOUBLE)
	if err != nil {
		return nil, err
	}
	bigint, err := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	if err != nil {
		return nil, err
	}
	return conn, duckdb.RegisterScalarUDF(conn, "weigh", weighing{InputTypeInfos: []duckdb.TypeInfo{double, bigint}, ResultTypeInfo: double})
}

type weighing duckdb.ScalarFuncConfig

func (w weighing) Config() duckdb.ScalarFuncConfig { return duckdb.ScalarFuncConfig(w) }

func (weighing) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(args []driver.Value) (any, error) { return weigh(args[0].(float64), args[1].(int64)), nil }}
}
