package builtin

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The aggregates whose result is one of their inputs.
var (
	Min      = newPick("min", anyType, -1)
	Max      = newPick("max", anyType, 1)
	BoolAnd  = newPick("bool_and", Overloads(returns(types.Bool, types.Bool)), -1)
	BoolOr   = newPick("bool_or", Overloads(returns(types.Bool, types.Bool)), 1)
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
	best              types.Value
	of                types.Type
	direction, margin int
}

func newPick(name string, resolve catalog.Resolver, direction int) *catalog.Aggregate {
	pick := &catalog.Aggregate{
		Name:    name,
		Resolve: resolve,
		New: func(signature catalog.Signature) catalog.Accumulator {
			return &picker{of: signature.Result, direction: direction, margin: max(marginFor(signature.Result), vector.Count(direction == 0))}
		},
		Kernel:            func(signature catalog.Signature) catalog.Groups { return newPicks(signature.Result, direction) },
		Spellings:         everywhere(name),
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
		Kernel:       func(c catalog.Call) catalog.Kernel { return intExtremeOf(c.Result, direction) },
		Spell:        func(c catalog.Call) types.Spellings { return spellExtreme(name, c) },
		Eval: func(args []types.Value, result types.Type) (types.Value, error) {
			p := picker{of: result, direction: direction, margin: 1}
			for _, arg := range args {
				p.offer(arg)
			}
			return p.best, nil
		},
	}
}

// intExtremeOf computes greatest or least, of integers that have no NULL to skip.
func intExtremeOf(t types.Type, direction int) catalog.Kernel {
	if vector.EncodingOf(t) != vector.Int64 {
		return nil
	}
	var out, wide vector.Buffer
	flip := -int64(vector.Count(direction > 0))
	return func(args []*vector.Vector) *vector.Vector {
		if slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Nulls() != nil || !v.Encoding().IsInt() }) {
			return nil
		}
		best := vector.Reserve[int64](&out, t, vector.Int64, args[0].Len())
		args[0].CopyInts(best)
		for _, v := range args[1:] {
			for i, x := range wide.Ints(v) {
				best[i] = min(best[i]^flip, x^flip) ^ flip
			}
		}
		return out.Finish(nil)
	}
}

// spellExtreme has PostgreSQL compare text by its bytes.
func spellExtreme(name string, c catalog.Call) types.Spellings {
	if len(c.Params) == 1 {
		return everywhere("({0})")
	}
	s := everywhere(name + "(" + eachArgument(c, func(hole string, _ types.Type) string { return hole }) + ")")
	if c.Result == types.Text {
		bytewise := eachArgument(c, func(hole string, _ types.Type) string { return hole + ` COLLATE "C"` })
		s.PostgreSQL = "(" + name + "(" + bytewise + `) COLLATE "default")`
	}
	return s
}

// resolveCommon gives one or more arguments, and the result, their common type.
func resolveCommon(args []types.Type) (catalog.Signature, bool) {
	common := types.Unknown
	for _, arg := range args {
		var ok bool
		common, ok = types.CommonType(common, arg)
		if !ok {
			return catalog.Signature{}, false
		}
	}
	common = cmp.Or(common, types.Text)
	return returns(common, slices.Repeat([]types.Type{common}, len(args))...), len(args) > 0
}

func (p *picker) offer(v types.Value) {
	if !v.IsNull() && (p.best.IsNull() || p.of.Compare(v, p.best)*p.direction >= p.margin) {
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
