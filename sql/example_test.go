package sql_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/sql"
)

func ExampleBindQuery() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE sale (region text, amount decimal(8,2))"); err != nil {
		log.Fatal(err)
	}
	// Any catalog.Catalog will do.
	query, err := sql.BindQuery("SELECT region, sum(amount) AS total FROM sale WHERE region <> $1 GROUP BY 1", db.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(query.Plan.Names, query.Params, query.Uses)
	// Output: [region total] [text] [sale]
}
