package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// returns builds a signature.
func returns(result types.Type, params ...types.Type) catalog.Signature {
	return catalog.Signature{Params: params, Result: result}
}

// zoned builds a signature to which the session's zone is added.
func zoned(result types.Type, params ...types.Type) catalog.Signature {
	return catalog.Signature{Params: params, Result: result, Zoned: true}
}

// takes resolves a function with one signature.
func takes(result types.Type, params ...types.Type) catalog.Resolver {
	return Overloads(returns(result, params...))
}

// Overloads resolves a call to a signature whose parameters the arguments convert to without a
// written cast: the first of those that need the fewest conversions.
func Overloads(signatures ...catalog.Signature) catalog.Resolver {
	return func(args []types.Type) (best catalog.Signature, found bool) {
		most := -1
		for _, signature := range signatures {
			if !slices.EqualFunc(args, signature.Params, implicit) {
				continue
			}
			exact := 0
			for i, arg := range args {
				exact += vector.Count(arg == signature.Params[i])
			}
			if exact > most {
				best, most = signature, exact
			}
		}
		return best, most >= 0
	}
}

// optional returns a signature for each prefix of params, from the least length up.
func optional(result types.Type, least int, params ...types.Type) (signatures []catalog.Signature) {
	for n := least; n <= len(params); n++ {
		signatures = append(signatures, returns(result, params[:n]...))
	}
	return signatures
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
func implicit(from, to types.Type) bool { return types.CoercionOf(from, to) == types.Implicit }
