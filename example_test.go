package riffle_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
)

func Example() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	err = db.Exec(ctx, `
		CREATE TABLE sale (region text, amount decimal(8,2));
		INSERT INTO sale VALUES ('north', 10.50), ('south', 3), ('north', 0.25), ('south', 40)`)
	if err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT region, sum(amount) FROM sale WHERE amount < $1 GROUP BY region ORDER BY region", 20)
	if err != nil {
		log.Fatal(err)
	}
	for row := range result.Rows() {
		fmt.Println(row[0], row[1])
	}
	// Output:
	// north 10.75
	// south 3.00
}
