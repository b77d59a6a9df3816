package statistics_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/types"
)

func ExampleFromRows() {
	schema := &catalog.Schema{Name: "t", Columns: []catalog.Column{{Name: "x", Type: types.Int64}}}
	rows := [][]types.Value{{types.NewInt(4)}, {types.NewInt(9)}, {types.NewInt(4)}, {types.Null}}
	stats, err := statistics.FromRows(context.Background(), schema, slices.Values(rows))
	if err != nil {
		log.Fatal(err)
	}
	x := stats.Columns[0]
	fmt.Println(stats.Rows, x.Nulls, x.Distinct, x.Min, x.Max)
	// Output: 4 1 2 4 9
}
