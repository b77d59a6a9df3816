package build_test

import (
	"fmt"
	"log"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators/build"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/types"
)

type table struct{ schema catalog.Schema }

func (t *table) Schema() *catalog.Schema         { return &t.schema }
func (t *table) Statistics() *catalog.Statistics { return nil }

func Example() {
	orders := &table{catalog.Schema{Name: "orders", Columns: []catalog.Column{
		{Name: "customer", Type: types.Int64}, {Name: "placed", Type: types.Date}, {Name: "total", Type: types.Int32},
	}}}
	col := build.Col
	q, err := build.From(orders).
		Where(col("placed").Ge(build.Lit("2024-01-01"))).
		GroupBy(col("customer")).Compute(build.Aggregate(builtin.Sum, col("total")).As("spent")).
		OrderBy(col("spent").Desc()).
		Query()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(explain.Logical(q, q.Root))
	// Output:
	// Output
	// │  cols: customer, spent#4
	// │  ordering: spent#4 DESC
	// └─ Aggregate
	//    │  keys: customer
	//    │  aggs: spent#4 := sum(total)
	//    └─ Filter
	//       │  conds: placed >= '2024-01-01'
	//       └─ Scan orders
	//             cols: customer, placed, total
}
