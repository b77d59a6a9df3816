package rewrite_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
)

func Example() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	err = db.Exec(ctx, "CREATE TABLE visit AS SELECT n % 10 AS page, n % 1000 AS person FROM generate_series(1, 20000) AS g (n)")
	if err != nil {
		log.Fatal(err)
	}
	query, err := sql.ParseOne("SELECT * FROM (SELECT count(*) AS home FROM visit WHERE page = 1) a, (SELECT count(*) AS shop FROM visit WHERE page = 2) b")
	if err != nil {
		log.Fatal(err)
	}

	rewriter, err := rewrite.New(sql.PostgreSQL, db.Optimizer())
	if err != nil {
		log.Fatal(err)
	}
	statement, err := rewriter.Rewrite(ctx, query, db.Catalog(), db.OptimizerSettings(), rewrite.Best)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(statement.SQL)
	// Output:
	// SELECT count(*) FILTER (WHERE visit.page = 1) AS home, count(*) FILTER (WHERE visit.page = 2) AS shop
	// FROM visit
	// WHERE visit.page = 1 OR visit.page = 2
}
