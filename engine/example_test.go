package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

func ExampleRun() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE t (x integer); INSERT INTO t VALUES (3), (1), (2)"); err != nil {
		log.Fatal(err)
	}
	query, err := sql.BindQuery("SELECT x * 2 FROM t WHERE x > 1 ORDER BY x", db.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	planned, err := db.Optimizer().Optimize(ctx, query.Plan, optimizer.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := engine.Run(ctx, planned.Plan, engine.Options{Threads: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	// Output: [[4] [6]]
}
