package arrow_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/riffle/riffle"
	rifflearrow "github.com/riffle/riffle/adapters/arrow"
)

func Example() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Int32}}, nil)
	input := array.NewJSONReader(strings.NewReader(`{"x": 3} {"x": 1} {"x": 2}`), schema)
	defer input.Release()
	if _, err := rifflearrow.Load(ctx, db, "t", input); err != nil {
		log.Fatal(err)
	}

	cursor, err := db.Stream(ctx, "SELECT x * $1 FROM t ORDER BY x", 10)
	if err != nil {
		log.Fatal(err)
	}
	output := rifflearrow.NewReader(cursor, nil)
	defer output.Release()
	for output.Next() {
		fmt.Println(output.RecordBatch().Column(0))
	}
	if err := output.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: [10 20 30]
}
