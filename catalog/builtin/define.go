package builtin

import (
	"errors"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

// evaluator is the row form of a function.
type evaluator = func(args []types.Value, result types.Type) (types.Value, error)

// total adapts a row form that cannot fail.
func total(eval func(args []types.Value) types.Value) evaluator {
	return func(args []types.Value, _ types.Type) (types.Value, error) { return eval(args), nil }
}

// partial adapts a row form that can fail, and does not need its result's type.
func partial(eval func(args []types.Value) (types.Value, error)) evaluator {
	return func(args []types.Value, _ types.Type) (types.Value, error) { return eval(args) }
}

// lifted gives a function its row form and its kernel.
func lifted(f catalog.Function, form lift.Form) *catalog.Function {
	f.Eval, f.Kernel = form.Eval, form.Kernel
	return &f
}

// planner picks the form of a call by its types and constants. It fails if one that it needs is wrong or varies.
type planner = func(catalog.Call) (lift.Form, error)

// planned is lifted for a function that has several forms. To its row form, every argument is a constant.
func planned(f catalog.Function, plan planner) *catalog.Function {
	f.Eval = func(args []types.Value, result types.Type) (types.Value, error) {
		params := make([]types.Type, len(args))
		for i, arg := range args {
			params[i] = arg.Type()
		}
		form, err := plan(catalog.Call{Params: params, Result: result, Constants: args})
		if err != nil {
			return types.Null, err
		}
		return form.Eval(args, result)
	}
	f.Kernel = func(c catalog.Call) catalog.Kernel {
		form, err := plan(c)
		if err != nil {
			return nil
		}
		return form.Kernel(c)
	}
	return &f
}

// errVaries is from a planner that needs an argument to be a constant.
var errVaries = errors.New("an argument is not a constant")

// byArity picks a form by the number of arguments, from the fewest up.
func byArity(fewest int, forms ...lift.Form) planner {
	return func(c catalog.Call) (lift.Form, error) { return forms[len(c.Params)-fewest], nil }
}

// nonZero is the SafeWith of a function that fails only when one argument is zero.
func nonZero(arg int) func([]types.Value) bool {
	return func(constants []types.Value) bool {
		value, ok := constants[arg].AsFloat()
		return ok && value != 0
	}
}

// The costs of kinds of function, as multiples of that of a simple one.
const (
	// arithmeticCost is for what takes no longer than a sum.
	arithmeticCost = 0.1
	roundingCost   = 0.3
	// seriesCost is for a logarithm or an angle, and copyingCost for text that is searched or put together.
	seriesCost   = 2
	copyingCost  = 3
	patternCost  = 7
	digestCost   = 12
	templateCost = 10
)

// speller is the Spell of a function.
type speller = func(catalog.Call) types.Spellings

// spelled is for a function that every call of is written alike.
func spelled(postgreSQL, duckDB, spark string) speller {
	return func(catalog.Call) types.Spellings { return spellings(postgreSQL, duckDB, spark) }
}

func spellings(postgreSQL, duckDB, spark string) types.Spellings {
	return types.Spellings{PostgreSQL: postgreSQL, DuckDB: duckDB, Spark: spark}
}

func everywhere(spelling string) types.Spellings { return spellings(spelling, spelling, spelling) }

// call spells a call of a system's own function on the same arguments, and typedCall one whose result needs a cast.
func call(name string) string      { return name + "({i*})" }
func typedCall(name string) string { return typed(call(name)) }
func typed(spelling string) string { return "CAST(" + spelling + " AS {type})" }

// standard is for a function that every system has under a name. One is left out of a system whose
// namesake differs for some arguments.
func standard(name string) speller       { return spelled(call(name), call(name), call(name)) }
func onlyPostgreSQL(name string) speller { return spelled(call(name), "", "") }

// argument is the hole in a spelling for an argument.
func argument(i int) string { return "{" + strconv.Itoa(i) + "}" }

// eachArgument lists what spell makes of every argument's hole.
func eachArgument(c catalog.Call, spell func(hole string, t types.Type) string) string {
	list := make([]string, len(c.Params))
	for i, t := range c.Params {
		list[i] = spell(argument(i), t)
	}
	return strings.Join(list, ", ")
}

func invalid(format string, args ...any) error {
	return types.Errorf(types.InvalidParameter, format, args...)
}

// unless returns the error for a result that is out of its type's range, unless it fits.
func unless(fits bool, t types.Type) error {
	if fits {
		return nil
	}
	return types.OutOfRange(t)
}
