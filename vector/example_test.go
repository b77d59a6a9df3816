package vector_test

import (
	"fmt"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func Example() {
	v := vector.FromInts(types.Int64, []int64{7, 0, -2}, []bool{false, true, false})
	fmt.Println(v.Value(0), v.Value(1), v.Value(2))
	fmt.Println("bytes a value:", v.Encoding().Width())
	fmt.Println(v.MinMax())
	// Output:
	// 7 NULL -2
	// bytes a value: 1
	// -2 7
}
