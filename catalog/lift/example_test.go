package lift_test

import (
	"fmt"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func Example() {
	form := lift.Partial2(func(text string, n int64) (string, error) {
		words := strings.Fields(text)
		if n < 1 || n > int64(len(words)) {
			return "", lift.ErrNull
		}
		return words[n-1], nil
	})
	word := &catalog.Function{
		Name:    "word",
		Resolve: builtin.Overloads(catalog.Signature{Params: []types.Type{types.Text, types.Int64}, Result: types.Text}),
		Eval:    form.Eval,
		Kernel:  form.Kernel,
	}

	texts, second := vector.FromStrings(types.Text, []string{"cost based optimizer", "memo"}, nil), vector.Repeat(types.Int64, types.NewInt(2), 2)
	words := word.Kernel(catalog.Call{Result: types.Text})([]*vector.Vector{texts, second})
	fmt.Println(words.Value(0), words.Value(1))
	// Output: based NULL
}
