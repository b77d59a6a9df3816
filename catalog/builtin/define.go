package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// total defines a function that cannot fail.
func total(name string, eval func(args []types.Value) types.Value, signatures ...catalog.Signature) *catalog.Function {
	return &catalog.Function{
		Name:    name,
		Resolve: overloads(signatures...),
		Eval:    func(args []types.Value, _ types.Type) (types.Value, error) { return eval(args), nil },
	}
}

// partial defines a function that can fail.
func partial(name string, eval func(args []types.Value) (types.Value, error), signatures ...catalog.Signature) *catalog.Function {
	return &catalog.Function{
		Name:    name,
		Resolve: overloads(signatures...),
		CanFail: true,
		Eval:    func(args []types.Value, _ types.Type) (types.Value, error) { return eval(args) },
	}
}

// safeWhenNonZero declares that f fails only when one argument is zero.
func safeWhenNonZero(arg int, f *catalog.Function) *catalog.Function {
	f.SafeWith = func(constants []types.Value) bool {
		value, ok := constants[arg].AsFloat()
		return ok && value != 0
	}
	return f
}

func invalid(format string, args ...any) (types.Value, error) {
	return types.Null, types.Errorf(types.InvalidParameter, format, args...)
}
