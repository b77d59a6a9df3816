package riffle_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// squares is a table whose rows are computed when a query reads them.
type squares struct{}

func (squares) Schema() *catalog.Schema {
	return &catalog.Schema{Name: "squares", Columns: []catalog.Column{{Name: "n", Type: types.Int64}, {Name: "square", Type: types.Int64}}}
}

func (squares) Statistics() *catalog.Statistics { return &catalog.Statistics{Rows: 1000} }

func (squares) Access() *catalog.Access { return &catalog.Access{Scan: catalog.SourceScan} }

// Accepts takes filters of the form n < constant. Riffle applies the others.
func (squares) Accepts(f *catalog.Expr) bool {
	return f.Kind == catalog.CompareExpr && f.Compare == types.Less &&
		f.Args[0].Kind == catalog.ColumnExpr && f.Args[0].Column == 0 && f.Args[1].Kind == catalog.ConstExpr
}

func (squares) Fetch(_ context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	end := int64(1000)
	for _, f := range request.Filters {
		end = max(0, min(end, f.Args[1].Value.Int())) // a NULL reads as 0, and so gives no rows
	}
	fmt.Println("fetching columns", request.Columns, "below", end)
	var columns []*vector.Vector
	for _, ordinal := range request.Columns {
		values := make([]int64, end)
		for n := range end {
			values[n] = []int64{n, n * n}[ordinal]
		}
		columns = append(columns, vector.FromInts(types.Int64, values, nil))
	}
	return emit(vector.NewBatch(int(end), columns...))
}

func ExampleDB_Attach() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if err := db.Attach(ctx, squares{}); err != nil {
		log.Fatal(err)
	}
	result, err := db.Query(ctx, "SELECT sum(square) FROM squares WHERE n < 5 AND square > 1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Values())
	// Output:
	// fetching columns [1] below 5
	// [[29]]
}
