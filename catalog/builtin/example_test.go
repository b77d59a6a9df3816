package builtin_test

import (
	"fmt"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/types"
)

func ExampleFunctions() {
	repeat := builtin.Functions().Scalar("repeat")
	signature, _ := repeat.Resolve([]types.Type{types.Text, types.Int32})
	fmt.Println(signature.Params, signature.Result)
	fmt.Println(repeat.Eval([]types.Value{types.NewText("ab"), types.NewInt(2)}, signature.Result))
	// Output:
	// [text bigint] text
	// abab <nil>
}
