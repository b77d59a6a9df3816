package bundle_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/workbench/bundle"
)

func Example() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	if err := db.Exec(ctx, "CREATE TABLE t AS SELECT i FROM generate_series(1, 100) AS n(i)"); err != nil {
		log.Fatal(err)
	}
	b, err := bundle.Make(ctx, db, "SELECT * FROM t WHERE i <= 10")
	if err != nil {
		log.Fatal(err)
	}

	if err := db.Exec(ctx, "DROP TABLE t"); err != nil {
		log.Fatal(err)
	}
	planned, err := b.Replay(ctx, db)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f rows, the same plan: %t\n", planned.Plan.Root.Rows, b.Matches(planned))
	// Output: 10 rows, the same plan: true
}
