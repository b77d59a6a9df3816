package transforms

import (
	"slices"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func allConstant(args []scalar) bool {
	return !slices.ContainsFunc(args, func(arg scalar) bool { return !arg.IsConst() })
}

func evaluate(s scalar) (types.Value, bool) {
	value, err := eval.Constant(s)
	return value, err == nil
}

func belongsAfter(a, b scalar) bool {
	if a.AsColumn() != 0 && b.AsColumn() != 0 {
		return a.AsColumn() > b.AsColumn()
	}
	return a.Cols().Empty() && !b.Cols().Empty()
}

// preservesOrder reports whether a cast keeps different values different, and in their order.
func preservesOrder(from, to types.Type) bool {
	return from.HasDate() && to.HasDate() && to != types.Date ||
		from.IsExact() && to.IsExact() && (to.Scale >= from.Scale || to == types.Numeric) && !types.CastCanFail(from, to)
}

// exactly converts a value, and reports whether nothing was lost.
func exactly(v types.Value, to types.Type) (types.Value, bool) {
	narrow, err := types.Cast(v, to)
	if err != nil || v.IsNull() {
		return narrow, err == nil
	}
	if v.Type().IsExact() {
		return narrow, types.Compare(narrow, v) == 0
	}
	back, err := types.Cast(narrow, v.Type())
	return narrow, err == nil && types.Compare(back, v) == 0
}

func negated(q *operators.Query, args []scalar) []scalar {
	out := make([]scalar, len(args))
	for i, arg := range args {
		out[i] = q.Not(arg)
	}
	return out
}

func hasNested(s scalar) bool {
	return slices.ContainsFunc(s.Args, func(arg scalar) bool { return arg.Op.Def() == s.Op.Def() })
}

// longList is the length from which a map finds repeats faster than a search does.
const longList = 16

// flatten returns the arguments of an AND or OR, whose neutral constant is given.
func flatten(s scalar, neutral bool) []scalar {
	flat := make([]scalar, 0, len(s.Args))
	var seen map[scalar]bool
	if s.Size() > 4*longList {
		seen = map[scalar]bool{}
	}
	for i, arg := range s.Args {
		parts := s.Args[i : i+1]
		if arg.Op.Def() == s.Op.Def() {
			parts = arg.Args
		}
		for _, part := range parts {
			switch v, _ := part.AsConst(); {
			case !v.IsNull() && v.Bool() != neutral:
				return []scalar{part}
			case !v.IsNull(), !part.Volatile() && (seen[part] || seen == nil && slices.Contains(flat, part)):
			default:
				flat = append(flat, part)
				if seen != nil {
					seen[part] = true
				}
			}
		}
	}
	return flat
}

func conjunctsOf(s scalar) []scalar {
	if s.Op.Def() == operators.AndDef {
		return s.Args
	}
	return []scalar{s}
}

func commonConjuncts(branches []scalar) operators.Conds {
	common, _ := operators.NewConds(branches[0]).Split(scalar.Safe)
	for i := 1; i < len(branches) && !common.Empty(); i++ {
		common, _ = common.Split(func(cond scalar) bool { return slices.Contains(conjunctsOf(branches[i]), cond) })
	}
	return common
}

func without(q *operators.Query, branches []scalar, common operators.Conds) []scalar {
	out := make([]scalar, len(branches))
	for i, branch := range branches {
		out[i] = q.And(slices.DeleteFunc(slices.Clone(conjunctsOf(branch)), common.Contains)...)
	}
	return out
}

func liveBranches(args []scalar) []scalar {
	var live []scalar
	for ; len(args) > 1; args = args[2:] {
		if args[0].IsTrue() {
			return append(live, args[1])
		}
		if !args[0].IsConst() {
			live = append(live, args[0], args[1])
		}
	}
	return append(live, args[0])
}

func caseOf(q *operators.Query, args []scalar) scalar {
	if len(args) == 1 {
		return args[0]
	}
	return q.Scalar(&operators.Case{}, args...)
}
