package riffle

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
)

// WithFunction lets queries call a scalar function by its name.
func WithFunction(f *catalog.Function) Option {
	return WithPack(Pack{Functions: []*catalog.Function{f}})
}

// WithAggregate lets queries call an aggregate function by its name.
func WithAggregate(a *catalog.Aggregate) Option {
	return WithPack(Pack{Aggregates: []*catalog.Aggregate{a}})
}

func (d *database) addFunctions(pack Pack) error {
	for _, f := range pack.Functions {
		if f == nil || f.Name == "" || f.Resolve == nil || f.Eval == nil {
			return types.Errorf(types.InvalidDefinition, "function %q needs a Name, a Resolve and an Eval", fmt.Sprint(f))
		}
		d.functions.AddScalar(f.Name, f)
	}
	for _, a := range pack.Aggregates {
		if a == nil || a.Name == "" || a.Resolve == nil || a.New == nil {
			return types.Errorf(types.InvalidDefinition, "aggregate %q needs a Name, a Resolve and a New", fmt.Sprint(a))
		}
		d.functions.AddAggregate(a.Name, a)
	}
	for _, t := range pack.Types {
		if collation := t.Collation(); t.Opaque == nil || t.Opaque.Name == "" || collation != nil && collation.Key == nil {
			return types.Errorf(types.InvalidDefinition, "type %q must be opaque or collated, with a Name, and a collation needs a Key", t)
		}
		d.functions.AddType(t)
	}
	return nil
}

// WithGoFunction lets queries call a Go function that returns a value, or a value and an error.
// Its Go types give its SQL ones. A NULL argument makes the result NULL, unless that parameter is a
// pointer. It must give the same result for the same arguments, and be safe to call concurrently.
// WithFunction takes any other kind.
func WithGoFunction(name string, function any) Option {
	f, err := goFunction(strings.ToLower(name), reflect.ValueOf(function))
	if err != nil {
		return failingOption(at("function "+name, err))
	}
	return WithFunction(f)
}

func failingOption(err error) Option {
	return func(d *database) { d.invalid = errors.Join(d.invalid, err) }
}

func goFunction(name string, function reflect.Value) (*catalog.Function, error) {
	if function.Kind() != reflect.Func || function.IsNil() {
		return nil, types.Errorf(types.InvalidDefinition, "it is not a Go function")
	}
	t := function.Type()
	fails := t.NumOut() == 2 && t.Out(1) == reflect.TypeFor[error]()
	if t.IsVariadic() || t.NumOut() != 1 && !fails {
		return nil, types.Errorf(types.InvalidDefinition, "it must take a fixed number of arguments, and return a value or a value and an error")
	}
	params := make([]reflect.Type, t.NumIn())
	takesNull := make([]bool, t.NumIn())
	f := &catalog.Function{Name: name, CanFail: true, Kernel: govalue.KernelOf(function.Interface())}
	for i := range params {
		params[i] = t.In(i)
		_, takesNull[i] = govalue.TypeOf(params[i])
		takesNull[i] = takesNull[i] && params[i].Kind() != reflect.Slice
		f.CalledOnNull = f.CalledOnNull || takesNull[i]
	}
	f.Eval = func(args []types.Value, result types.Type) (types.Value, error) {
		in := make([]reflect.Value, len(args))
		for i, arg := range args {
			in[i] = reflect.New(params[i]).Elem()
			if arg.IsNull() && !takesNull[i] {
				return types.Null, nil
			}
			if err := govalue.Assign(in[i], arg); err != nil {
				return types.Null, at("function "+name, err)
			}
		}
		out := function.Call(in)
		if fails && !out[1].IsNil() {
			return types.Null, out[1].Interface().(error)
		}
		return govalue.Store(out[0].Interface(), result, types.UTC)
	}
	var err error
	f.Resolve, err = goResolver(t.Out(0), params...)
	return f, err
}

func goResolver(result reflect.Type, params ...reflect.Type) (catalog.Resolver, error) {
	var all []types.Type
	for _, goType := range append(params, result) {
		t, _ := govalue.TypeOf(goType)
		if t == types.Unknown {
			return nil, types.Errorf(types.InvalidDefinition, "a Go %s has no SQL type", goType)
		}
		all = append(all, t)
	}
	return builtin.Overloads(catalog.Signature{Params: all[:len(params)], Result: all[len(params)]}), nil
}

// WithGoAggregate lets queries call an aggregate of one argument, written as three Go functions.
// Each group starts from the zero State, and skips NULL. Rows come in any order, and merge joins
// the states of two parts of a group, leaving from as it is. With no rows the result is NULL.
func WithGoAggregate[State, Arg, Out any](name string, add func(*State, Arg), merge func(into, from *State), result func(*State) Out) Option {
	resolve, err := goResolver(reflect.TypeFor[Out](), reflect.TypeFor[Arg]())
	if err != nil {
		return failingOption(at("aggregate "+name, err))
	}
	steps := &goSteps[State, Arg, Out]{add: add, merge: merge, result: result}
	steps.resultType, _ = govalue.TypeOf(reflect.TypeFor[Out]())
	return WithAggregate(&catalog.Aggregate{
		Name: strings.ToLower(name), Resolve: resolve,
		New: func(catalog.Signature) catalog.Accumulator { return &goAccumulator[State, Arg, Out]{steps: steps} },
	})
}

type goSteps[State, Arg, Out any] struct {
	add        func(*State, Arg)
	merge      func(into, from *State)
	result     func(*State) Out
	resultType types.Type
}

type goAccumulator[State, Arg, Out any] struct {
	steps   *goSteps[State, Arg, Out]
	state   State
	hasRows bool
}

func (a *goAccumulator[State, Arg, Out]) Add(args []types.Value) error {
	var arg Arg
	if err := govalue.Assign(reflect.ValueOf(&arg).Elem(), args[0]); err != nil {
		return err
	}
	a.steps.add(&a.state, arg)
	a.hasRows = true
	return nil
}

func (a *goAccumulator[State, Arg, Out]) Merge(other catalog.Accumulator) error {
	if part := other.(*goAccumulator[State, Arg, Out]); part.hasRows {
		a.steps.merge(&a.state, &part.state)
		a.hasRows = true
	}
	return nil
}

func (a *goAccumulator[State, Arg, Out]) Result() (types.Value, error) {
	if !a.hasRows {
		return types.Null, nil
	}
	return govalue.Store(a.steps.result(&a.state), a.steps.resultType, types.UTC)
}
