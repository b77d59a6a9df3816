package storage_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func ExampleStore_Update() {
	store := storage.NewStore(&catalog.Functions{})
	before := store.Snapshot()
	err := store.Update(context.Background(), 0, func(tx *storage.Tx) error {
		if err := tx.CreateTable(&catalog.Schema{Name: "t", Columns: []catalog.Column{{Name: "x", Type: types.Int64}}}); err != nil {
			return err
		}
		return tx.Insert("t", []*vector.Vector{vector.FromInts(types.Int64, []int64{1, 2, 3}, nil)})
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(before.Names(), store.Snapshot().Names(), store.Snapshot().Tables()[0].Rows())
	// Output: [] [t] 3
}
