package operators_test

import (
	"fmt"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/types"
)

// A plan is a tree of operators over columns that its Query numbers. Package build does this by name.
func Example() {
	q := operators.NewQuery()
	x := q.NewColumn("x", types.Int32)
	number := func(n int64) *operators.Scalar { return q.Const(types.NewInt(n), types.Int32) }
	rows := operators.NewNode(&operators.Values{Cols: operators.ColList{x}, Rows: operators.Rows{{number(1)}, {number(2)}}})
	conds := operators.NewConds(q.Compare(types.Greater, q.Col(x), number(1)))
	q.Root = operators.NewNode(&operators.Output{Cols: operators.ColList{x}}, operators.NewNode(&operators.Filter{Conds: conds}, rows))

	fmt.Print(explain.Logical(q, q.Root))
	fmt.Println("rejects NULL:", conds.RejectsNull(operators.Cols(x)))
	// Output:
	// Output
	// │  cols: x#1
	// └─ Filter
	//    │  conds: x#1 > 1
	//    └─ Values
	//          cols: x#1
	//          rows: (1), (2)
	// rejects NULL: true
}
