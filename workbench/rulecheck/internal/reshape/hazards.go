package reshape

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// A hazard is what a rule's guard often has to rule out: an expression that accepts NULLs, can fail,
// is volatile or reads no column.

func (p *place) number(n int64, like scalar) scalar { return p.q.Const(types.NewInt(n), like.Type) }

func (p *place) coin() scalar {
	random := p.q.Scalar(&operators.Call{Fn: builtin.Random, Result: types.Float64})
	return p.q.Compare(types.Less, random, p.q.Const(types.NewFloat64(0.5), types.Float64))
}

func (p *place) failing(x scalar) scalar {
	return p.q.Scalar(&operators.Arith{Op: types.Divide}, p.number(2, x), x)
}

func (p *place) volatile(x scalar) scalar {
	return p.q.Scalar(&operators.Case{}, p.coin(), x, p.q.Scalar(&operators.Arith{Op: types.Add}, x, p.number(1, x)))
}

func (p *place) neverNull(x scalar) scalar {
	return p.q.Scalar(&operators.Coalesce{}, x, p.number(1, x))
}

func (p *place) compare(op types.CompareOp, x, y scalar) scalar {
	if x.Type != y.Type {
		x, y = p.q.Cast(x, types.Int64), p.q.Cast(y, types.Int64)
	}
	return p.q.Compare(op, x, y)
}

// values returns what can stand in for an integer.
func (p *place) values(x scalar) []scalar {
	return []scalar{p.failing(x), p.volatile(x), p.neverNull(x), p.number(1, x)}
}

// tests returns predicates on one integer.
func (p *place) tests(x scalar) []scalar {
	one := p.number(1, x)
	return []scalar{
		p.compare(types.Equal, x, one), p.compare(types.Greater, p.failing(x), p.number(0, x)), p.compare(types.Greater, p.volatile(x), one),
		p.q.IsNull(x), p.compare(types.Greater, x, p.number(0, x)), p.compare(types.Equal, p.neverNull(x), one),
	}
}

// links returns predicates on two integers.
func (p *place) links(x, y scalar) []scalar {
	if p.Random.IntN(2) == 0 {
		x, y = y, x
	}
	return []scalar{
		p.compare(types.Equal, x, y), p.compare(types.Less, x, y), p.compare(types.NotDistinct, x, y), p.compare(types.Equal, p.neverNull(x), p.neverNull(y)),
		p.compare(types.GreaterEqual, p.failing(x), y), p.compare(types.Equal, p.failing(x), y), p.compare(types.Equal, p.volatile(x), y),
	}
}

// sibling returns another integer of a column's table that the inputs have, or else the column.
func (p *place) sibling(x scalar, except ...scalar) scalar {
	taken := x.Cols().Union(operators.Conds(except).Cols())
	others := p.numbers(ofTable(p.q, offered(p.node), p.q.Column(x.AsColumn()).Table).Minus(taken))
	return append(others, x)[0]
}

// predicates returns those on none, one, two and three of some integers.
func (p *place) predicates(numbers []scalar) []scalar {
	one := p.q.Const(types.NewInt(1), types.Int32)
	all := []scalar{p.coin(), p.q.Bool(false), p.compare(types.Equal, p.failing(p.number(0, one)), one)}
	for i, x := range numbers {
		all = append(all, p.tests(x)...)
		if y := p.sibling(x); y != x {
			all = append(all, p.compare(types.Equal, x, y), p.compare(types.Equal, y, p.sibling(y, x)), p.compare(types.Equal, x, p.sibling(y, x)))
		}
		for _, y := range numbers[:i] {
			all = append(all, p.links(x, y)...)
		}
	}
	if len(numbers) > 2 {
		either := p.q.Or(p.compare(types.Equal, numbers[0], numbers[2]), p.compare(types.Less, numbers[1], numbers[2]))
		all = append(all, either)
	}
	return all
}

// aggregates returns calls on an integer.
func (p *place) aggregates(x scalar) []operators.AggCall {
	distinct, filtered := p.call(builtin.Sum, x), p.call(builtin.Count, x)
	distinct.Distinct, filtered.Filter = true, p.compare(types.Greater, x, p.number(1, x))
	return []operators.AggCall{
		p.call(builtin.Count), p.call(builtin.Count, x), p.call(builtin.Sum, x), p.call(builtin.Avg, x), p.call(builtin.Max, x), p.call(builtin.VarPop, x),
		p.call(builtin.Sum, p.failing(x)), p.call(builtin.Sum, p.neverNull(x)), p.call(builtin.Max, p.volatile(x)), p.call(builtin.Max, p.failing(x)),
		distinct, filtered,
	}
}

func (p *place) call(f *catalog.Aggregate, args ...scalar) operators.AggCall {
	given := make([]types.Type, len(args))
	for i, arg := range args {
		given[i] = arg.Type
	}
	signature, _ := f.Resolve(given)
	args = slices.Clone(args)
	for i, param := range signature.Params {
		args[i] = p.q.Cast(args[i], param)
	}
	return operators.AggCall{Col: p.q.NewColumn(f.Name, signature.Result), Func: f, Args: args}
}
