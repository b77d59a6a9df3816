package eval_test

import (
	"fmt"
	"log"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func ExampleProgram() {
	q := operators.NewQuery()
	x := q.NewColumn("x", types.Int64)
	square := q.Scalar(&operators.Arith{Op: types.Multiply}, q.Col(x), q.Col(x))
	program := eval.NewProgram(eval.Input{Cols: operators.ColList{x}}, square)
	results, err := program.Eval(vector.NewBatch(2, vector.FromInts(types.Int64, []int64{3, -4}, nil)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Value(0), results[0].Value(1))
	// Output: 9 16
}
