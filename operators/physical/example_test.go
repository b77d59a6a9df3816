package physical_test

import (
	"fmt"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// The ranges of k IN ($1, $2, $3, $4) come out in order, without duplicates or NULLs.
func ExampleKeyRanges_Resolve() {
	schema := &catalog.Schema{Columns: []catalog.Column{{Name: "k", Type: types.Int64}}}
	index := &catalog.Index{Columns: []catalog.IndexColumn{{Column: 0}}}
	q, params := operators.NewQuery(), []types.Value{types.NewInt(9), types.Null, types.NewInt(2), types.NewInt(9)}
	var ranges physical.KeyRanges
	for i := range params {
		ranges = append(ranges, physical.KeyRange{Prefix: physical.Scalars{q.Scalar(&operators.Param{Index: i + 1, As: types.Int64})}})
	}
	resolved, err := ranges.Resolve(schema, index, func(s *operators.Scalar) (types.Value, error) { return eval.Value(s, params) })
	for _, r := range resolved {
		fmt.Println(r.Start.Key, "to", r.End.Key)
	}
	fmt.Println(err)
	// Output:
	// [2] to [2]
	// [9] to [9]
	// <nil>
}
