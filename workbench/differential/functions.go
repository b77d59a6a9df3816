package differential

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// mostParams is the longest list of arguments that an added function is tried with.
const mostParams = 3

// addedFunctions finds the ways to call each function that is neither built in nor volatile.
func addedFunctions(all *catalog.Functions) (found []sqlgen.Function) {
	own := builtin.Functions().Names()
	for _, name := range all.Names() {
		if slices.Contains(own, name) {
			continue
		}
		if f := all.Scalar(name); f != nil && !f.Volatile {
			found = append(found, signatures(sqlgen.Function{Name: name}, f.Resolve, nil)...)
		}
		if a := all.Aggregate(name); a != nil {
			found = append(found, signatures(sqlgen.Function{Name: name, Aggregate: true}, a.Resolve, nil)...)
		}
	}
	return found
}

// generatedTypes is in the order of sqlgen.TypeNames.
func generatedTypes() []types.Type {
	return []types.Type{
		types.Int32, types.Decimal(7, 2), types.Float64, types.Text, types.Date, types.Bool, types.Timestamp, types.Interval, types.Bytes,
		types.Numeric, types.Time, types.TimestampTZ, types.UUID,
	}
}

// signatures tries every list of arguments that starts with args.
func signatures(f sqlgen.Function, resolve catalog.Resolver, args []types.Type) (found []sqlgen.Function) {
	if signature, ok := resolve(args); ok && len(args) > 0 {
		result := slices.IndexFunc(generatedTypes(), func(t types.Type) bool {
			return t.Kind == signature.Result.Kind || t.IsInteger() && signature.Result.IsInteger()
		})
		if result >= 0 {
			found = append(found, sqlgen.Function{Name: f.Name, Params: f.Params, Result: sqlgen.TypeNames()[result], Aggregate: f.Aggregate})
		}
	}
	for i, t := range generatedTypes() {
		if longer := f; len(args) < mostParams {
			longer.Params = append(slices.Clip(f.Params), sqlgen.TypeNames()[i])
			found = append(found, signatures(longer, resolve, append(slices.Clip(args), t))...)
		}
	}
	return found
}
