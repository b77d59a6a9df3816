package explain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators/explain"
)

func ExampleDescribe() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE t (x integer); INSERT INTO t VALUES (3), (1), (2)"); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT x FROM t ORDER BY x")
	if err != nil {
		log.Fatal(err)
	}
	for node := explain.Describe(result.Plan, nil); ; node = node.Children[0] {
		fmt.Println(node.Op, node.Rows)
		if len(node.Children) == 0 {
			break
		}
	}
	// Output:
	// Output 3
	// Sort 3
	// Scan 3
}
