package tpch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/tpch"
)

func Example() {
	const scale = 0.01
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Update(ctx, func(tx *storage.Tx) error { return tpch.Load(tx, scale, nil) }); err != nil {
		log.Fatal(err)
	}
	text, err := tpch.Query(6, scale, 0)
	if err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, text)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	fmt.Println(tpch.Check(6, scale, 0, result.Values()))
	// Output:
	// [[1193053.2253]]
	// true <nil>
}
