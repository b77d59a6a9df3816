package toolkit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/transforms/toolkit"
)

func ExampleReadJoins() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	if err := db.Exec(ctx, "CREATE TABLE t (k int, x int)"); err != nil {
		log.Fatal(err)
	}
	query, err := sql.BindQuery("SELECT * FROM t a, t b, t c WHERE a.k = b.k AND b.k = c.k AND a.x < c.x", db.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	planned, err := db.Optimizer().Optimize(ctx, query.Plan, optimizer.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	// A rule would pass the group that its pattern matched.
	graph := toolkit.ReadJoins(planned.Root.Normal().Inputs[0])
	fmt.Println(len(graph.Relations), "relations;", graph.Classes[0].Len(), "equal columns;", graph.Others.Describe(query.Plan))
	// Output: 3 relations; 3 equal columns; a.x < c.x
}
