// Package builtin defines the standard scalar and aggregate functions, each as a pack would: with
// its typing, its row form, any kernel, its cost and its spellings.
// The exported ones are those that rules, the binder or connectors know by address.
package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
)

// Functions returns a new set of all the built-in functions.
func Functions() *catalog.Functions {
	set := &catalog.Functions{}
	for _, f := range slices.Concat(
		[]*catalog.Function{Greatest, Least}, numberFunctions(), roundingFunctions(), integerFunctions(), mathFunctions(),
		trigonometricFunctions(), hyperbolicFunctions(),
		textFunctions(), stringFunctions(), encodingFunctions(), regexpFunctions(),
		timeFunctions(), fieldFunctions(), periodFunctions(), templateFunctions(),
	) {
		set.AddScalar(f.Name, f)
	}
	set.AddScalar("ceiling", Ceil)
	set.AddScalar("pow", set.Scalar("power"))
	set.AddScalar("substr", Substring)
	set.AddScalar("char_length", Length)
	set.AddScalar("character_length", Length)
	for _, a := range slices.Concat([]*catalog.Aggregate{
		Count, Sum, Avg, Min, Max, BoolAnd, BoolOr, AnyValue, VarPop, VarSamp, StddevPop, StddevSamp,
		PercentileCont, Median, PercentileDisc, Mode, StringAgg,
	}, regressionAggregates(), bitwiseAggregates()) {
		set.AddAggregate(a.Name, a)
	}
	set.AddAggregate("every", BoolAnd)
	set.AddAggregate("variance", VarSamp)
	set.AddAggregate("stddev", StddevSamp)
	return set
}
