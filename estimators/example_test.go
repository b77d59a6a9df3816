package estimators_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/estimators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

func ExampleTrue() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE t (k int); INSERT INTO t VALUES (1), (2), (3), (4)"); err != nil {
		log.Fatal(err)
	}
	query, err := sql.BindQuery("SELECT * FROM t a, t b WHERE a.k + b.k = 7", db.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	counter := estimators.True{Optimizer: db.Optimizer(), Engine: db.EngineOptions()}
	planned, err := db.Optimizer().Optimize(ctx, query.Plan, optimizer.Settings{Estimator: cardinality.Counted{Counter: counter}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(planned.Plan.Root.Rows, "rows, with", planned.Estimator.Fallbacks, "fallbacks")
	// Output: 2 rows, with 0 fallbacks
}
