// Package builtin defines the standard scalar and aggregate functions, one value at a time.
// The exported ones are those that rules or vector kernels recognize by address.
package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
)

// Functions returns a new set of all the built-in functions.
func Functions() *catalog.Functions {
	set := &catalog.Functions{}
	for _, f := range slices.Concat([]*catalog.Function{
		Abs, Round, Floor, Ceil, Random, Greatest, Least,
		Substring, Length, Upper, Lower,
		DatePart, DateTrunc,
	}, stringFunctions(), encodingFunctions(), regexpFunctions(), mathFunctions(), integerFunctions(), dateFunctions(),
		degreeFunctions(), periodFunctions()) {
		set.AddScalar(f.Name, f)
	}
	set.AddScalar("ceiling", Ceil)
	set.AddScalar("pow", set.Scalar("power"))
	set.AddScalar("substr", Substring)
	set.AddScalar("char_length", Length)
	set.AddScalar("character_length", Length)
	for _, a := range slices.Concat([]*catalog.Aggregate{
		Count, Sum, Avg, Min, Max, BoolAnd, BoolOr, AnyValue, VarPop, VarSamp, StddevPop, StddevSamp,
	}, regressionAggregates(), sortedAggregates(), foldingAggregates()) {
		set.AddAggregate(a.Name, a)
	}
	set.AddAggregate("every", BoolAnd)
	set.AddAggregate("variance", VarSamp)
	set.AddAggregate("stddev", StddevSamp)
	return set
}
