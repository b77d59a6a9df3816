package reference_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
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
	// No rule and no kernel has a part in these rows.
	rows, err := reference.Run(ctx, query.Plan, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows)
	// Output: [[4] [6]]
}
