package trace_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
)

func Example() {
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	query, err := sql.BindQuery("SELECT 1 + 2", db.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	planned, err := db.Optimizer().Optimize(context.Background(), query.Plan, optimizer.Settings{Trace: true})
	if err != nil {
		log.Fatal(err)
	}
	step, nodes := planned.Trace.Steps[0], planned.Trace.Nodes
	fmt.Println(step.Rule, nodes[step.Before].Text, nodes[step.After].Text)
	// Output: FoldConstants [1 + 2] [3]
}
