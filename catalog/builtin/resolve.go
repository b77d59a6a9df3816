package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// returns builds a signature.
func returns(result types.Type, params ...types.Type) catalog.Signature {
	return catalog.Signature{Params: params, Result: result}
}

// overloads resolves to the first signature whose parameters the arguments convert to implicitly.
func overloads(signatures ...catalog.Signature) catalog.Resolver {
	return func(args []types.Type) (catalog.Signature, bool) {
		for _, signature := range signatures {
			if slices.EqualFunc(args, signature.Params, implicit) {
				return signature, true
			}
		}
		return catalog.Signature{}, false
	}
}

// unary resolves a function of one argument, taking a bare NULL or quoted literal as untyped.
func unary(untyped types.Type, resolve func(arg types.Type) (catalog.Signature, bool)) catalog.Resolver {
	return func(args []types.Type) (catalog.Signature, bool) {
		switch {
		case len(args) != 1:
			return catalog.Signature{}, false
		case args[0] == types.Unknown:
			return resolve(untyped)
		}
		return resolve(args[0])
	}
}

// implicit reports whether an argument converts to a parameter's type without a written cast.
func implicit(from, to types.Type) bool {
	return from == to || from == types.Unknown || from == types.Date && to == types.Timestamp ||
		from.IsNumeric() && to.IsNumeric() && from.Kind < to.Kind
}

// CommonType returns the type to which values of both types convert implicitly, as the branches
// of a CASE or a UNION do.
func CommonType(a, b types.Type) (types.Type, bool) {
	if a.IsNumeric() && b.IsNumeric() && max(a.Kind, b.Kind) == types.KindDecimal {
		a, b = a.AsDecimal(), b.AsDecimal()
		scale := int(max(a.Scale, b.Scale))
		return types.Decimal(int(max(a.Precision-a.Scale, b.Precision-b.Scale))+scale, scale), true
	}
	if implicit(a, b) {
		return b, true
	}
	return a, implicit(b, a)
}

// Overloads resolves a call to the first signature whose parameters the arguments convert to without a written cast.
func Overloads(signatures ...catalog.Signature) catalog.Resolver { return overloads(signatures...) }
