package riffle_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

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

func ExampleDB_Stream() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE t (x integer); INSERT INTO t VALUES (3), (1), (2)"); err != nil {
		log.Fatal(err)
	}
	cursor, err := db.Stream(ctx, "SELECT x, x / 2.0 FROM t WHERE x > $1", 1)
	if err != nil {
		log.Fatal(err)
	}
	defer cursor.Close()
	for cursor.Next() {
		var x int
		var half float64
		if err := cursor.Scan(&x, &half); err != nil {
			log.Fatal(err)
		}
		fmt.Println(x, half)
	}
	if err := cursor.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 3 1.5
	// 2 1
}

func ExampleLoadSlice() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	type visit struct {
		UserID int
		Path   string `db:"url"`
	}
	if err := riffle.LoadSlice(ctx, db, "visit", []visit{{1, "/"}, {2, "/"}, {1, "/help"}}); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT url, count(DISTINCT user_id) FROM visit GROUP BY url ORDER BY url")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	// Output: [[/ 2] [/help 1]]
}

func ExampleAppender() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE sale (day date, amount decimal(8,2))"); err != nil {
		log.Fatal(err)
	}
	appender, err := db.Appender("sale")
	if err != nil {
		log.Fatal(err)
	}
	for _, amount := range []float64{10.5, 3} {
		if err := appender.Append("2024-01-31", amount); err != nil {
			log.Fatal(err)
		}
	}
	if err := appender.Flush(ctx); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT day, sum(amount) FROM sale GROUP BY day")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	// Output: [[2024-01-31 13.50]]
}

func ExampleWithGoFunction() {
	ctx := context.Background()
	db, err := riffle.Open(
		riffle.WithGoFunction("hypot", math.Hypot),
		riffle.WithGoAggregate("sum_of_squares",
			func(sum *int, x int) { *sum += x * x },
			func(sum, other *int) { *sum += *other },
			func(sum *int) int { return *sum }),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE t (x integer); INSERT INTO t VALUES (3), (1), (2)"); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT hypot(max(x), 4), sum_of_squares(x) FROM t")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	// Output: [[5 14]]
}

func ExampleError() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(ctx, "CREATE TABLE sale (amount integer)"); err != nil {
		log.Fatal(err)
	}
	_, err = db.Query(ctx, "SELECT amont FROM sale")
	if mistake, ok := errors.AsType[*riffle.Error](err); ok {
		fmt.Println(mistake.State, mistake.Line, mistake.Column, mistake.Hint)
	}
	// Output: 42703 1 8 did you mean "amount"?
}
