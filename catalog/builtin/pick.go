package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// The aggregates whose result is one of their inputs.
var (
	Min      = newPick("min", anyType, -1)
	Max      = newPick("max", anyType, 1)
	BoolAnd  = newPick("bool_and", overloads(returns(types.Bool, types.Bool)), -1)
	BoolOr   = newPick("bool_or", overloads(returns(types.Bool, types.Bool)), 1)
	AnyValue = newPick("any_value", anyType, 0)
)

// Greatest and Least give the extreme of their arguments, skipping NULLs.
var (
	Greatest = newExtreme("greatest", 1)
	Least    = newExtreme("least", -1)
)

var anyType = unary(types.Text, func(arg types.Type) (catalog.Signature, bool) { return returns(arg, arg), true })

// picker keeps the greatest value when direction is 1, the least when -1, and the first when 0.
type picker struct {
	best      types.Value
	of        types.Type
	direction int
}

func newPick(name string, resolve catalog.Resolver, direction int) *catalog.Aggregate {
	pick := &catalog.Aggregate{
		Name:    name,
		Resolve: resolve,
		New: func(signature catalog.Signature) catalog.Accumulator {
			return &picker{of: signature.Result, direction: direction}
		},
		IgnoresDuplicates: true,
	}
	pick.Split = splitInto(pick, pick)
	return pick
}

func newExtreme(name string, direction int) *catalog.Function {
	return &catalog.Function{
		Name:         name,
		Resolve:      resolveCommon,
		CalledOnNull: true,
		Eval: func(args []types.Value, result types.Type) (types.Value, error) {
			p := picker{of: result, direction: direction}
			for _, arg := range args {
				p.offer(arg)
			}
			return p.best, nil
		},
	}
}

// resolveCommon gives one or more arguments, and the result, their common type.
func resolveCommon(args []types.Type) (catalog.Signature, bool) {
	common := types.Unknown
	for _, arg := range args {
		var ok bool
		if common, ok = CommonType(common, arg); !ok {
			return catalog.Signature{}, false
		}
	}
	if common == types.Unknown {
		common = types.Text
	}
	params := make([]types.Type, len(args))
	for i := range params {
		params[i] = common
	}
	return returns(common, params...), len(args) > 0
}

func (p *picker) offer(v types.Value) {
	if !v.IsNull() && (p.best.IsNull() || p.of.Compare(v, p.best)*p.direction > 0) {
		p.best = v
	}
}

func (p *picker) Add(args []types.Value) error {
	p.offer(args[0])
	return nil
}

func (p *picker) Merge(other catalog.Accumulator) error {
	p.offer(other.(*picker).best)
	return nil
}

func (p *picker) Result() (types.Value, error) { return p.best, nil }
