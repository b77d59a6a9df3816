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
	if direction == 0 {
		pick.OverFrames = firstOfFrames
	}
	return pick
}

func newExtreme(name string, direction int) *catalog.Function {
	return &catalog.Function{
		Name:         name,
		Resolve:      resolveCommon,
		CalledOnNull: true,
		Kernel:       func(c catalog.Call) catalog.Kernel { return extremeOf(c.Result, direction) },
		Cost:         roundingCost,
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

// extremeOf computes greatest or least. It finds where each row's is among all the arguments' rows, and gathers those.
func extremeOf(t types.Type, direction int) catalog.Kernel {
	var out, wide vector.Buffer
	var best []int32
	all := vector.NewBuilder(t)
	return func(args []*vector.Vector) *vector.Vector {
		if len(args) == 1 {
			return args[0]
		} else if !slices.ContainsFunc(args, func(v *vector.Vector) bool { return !v.Encoding().IsInt() || v.Dictionary() != nil }) {
			return intExtremeOf(args, direction, &out, &wide)
		}
		all.Reset()
		for _, v := range args {
			all.AppendVector(v)
		}
		v, n := all.View(), args[0].Len()
		compare, nulls := vector.Comparer(v, v), v.Nulls()
		best = append(best[:0], vector.Sequence(n)...)
		for start := n; start < v.Len(); start += n {
			for row, at := range best {
				other := start + row
				var beats bool
				if nulls != nil && (nulls[other] || nulls[at]) {
					beats = nulls[at]
				} else {
					beats = compare(other, int(at)) == direction
				}
				best[row] += (int32(other) - at) * int32(vector.Count(beats))
			}
		}
		return out.Gather(v, best)
	}
}

func intExtremeOf(args []*vector.Vector, direction int, out, wide *vector.Buffer) *vector.Vector {
	// The greatest is the least of the complements.
	flip := -int64(vector.Count(direction > 0))
	best := vector.Reserve[int64](out, args[0].Type(), vector.Int64, args[0].Len())
	args[0].CopyInts(best)
	nulls := args[0].Nulls()
	if nulls != nil {
		nulls = out.Flags(len(best))
		copy(nulls, args[0].Nulls())
	}
	for _, v := range args[1:] {
		if nulls == nil && v.Nulls() == nil {
			for i, x := range wide.Ints(v) {
				best[i] = min(best[i]^flip, x^flip) ^ flip
			}
			continue
		}
		for i, x := range wide.Ints(v) {
			lacking, null := nulls != nil && nulls[i], v.IsNull(i)
			best[i] += (x - best[i]) * int64((vector.Count(lacking)|vector.Count(x^flip < best[i]^flip))&^vector.Count(null))
			if nulls != nil {
				nulls[i] = lacking && null
			}
		}
	}
	return out.Finish(nulls)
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
