package eval_test

import (
	"math/rand/v2"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// generator makes random well-typed scalars over two columns of each type.
type generator struct {
	*rand.Rand
	q     *operators.Query
	types []types.Type
	cols  operators.ColList
	shape vectortest.Shape
	made  []*operators.Scalar
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), q: operators.NewQuery(), types: vectortest.Types()}
	g.shape = vectortest.Shape{Distinct: oneOf[int64](g, 4, 30, 3000), Stride: oneOf[int64](g, 1, 1, 100, 1<<24), Extremes: oneOf(g, 0, 0, 0.05)}
	g.shape.Positive = g.IntN(2) == 0
	for _, t := range g.types {
		g.cols = append(g.cols, g.q.NewColumn("a", t), g.q.NewColumn("b", t))
	}
	return g
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) constant(t types.Type) *operators.Scalar {
	shape := g.shape
	shape.Nulls = 0.05
	return g.q.Const(shape.Value(g.Rand, t), t)
}

func (g *generator) leaf(t types.Type) *operators.Scalar {
	for i, known := range g.types {
		if known == t && g.IntN(4) > 0 {
			return g.q.Col(g.cols[2*i+g.IntN(2)])
		}
	}
	return g.constant(t)
}

func (g *generator) list(n int, next func() *operators.Scalar) []*operators.Scalar {
	list := make([]*operators.Scalar, n)
	for i := range list {
		list[i] = next()
	}
	return list
}

// scalar sometimes repeats an earlier one, to exercise what is shared.
func (g *generator) scalar(t types.Type, depth int) *operators.Scalar {
	if depth <= 0 {
		return g.leaf(t)
	}
	if len(g.made) > 0 {
		if earlier := oneOf(g, g.made...); earlier.Type == t && g.IntN(3) == 0 {
			return earlier
		}
	}
	s := g.operator(t, depth-1-g.IntN(2))
	g.made = append(g.made, s)
	return s
}

func (g *generator) operator(t types.Type, depth int) *operators.Scalar {
	same := func() *operators.Scalar { return g.scalar(t, depth) }
	switch choice, from := g.IntN(10), oneOf(g, g.types...); {
	case choice == 0:
		return g.q.Scalar(&operators.Case{}, g.scalar(types.Bool, depth), same(), g.scalar(types.Bool, depth), same(), same())
	case choice == 9 && depth == 0:
		return g.mapping(t, from)
	case choice == 1:
		return g.q.Scalar(&operators.Coalesce{}, g.list(2+g.IntN(2), same)...)
	case choice == 2 && types.CanCast(from, t):
		return g.q.Cast(g.scalar(from, depth), t)
	case t == types.Bool:
		return g.predicate(depth)
	case t == types.Text:
		return oneOf(g, g.call(builtin.Upper, t, same()), g.call(builtin.Substring, t, same(), g.small(), g.small()), g.call(builtin.Substring, t, same(), g.small()))
	case choice == 3 && t.IsNumeric():
		return g.call(builtin.Negate, t, same())
	case choice == 4 && t == types.Numeric:
		quotient := g.q.Scalar(&operators.Arith{Op: types.Divide}, same(), same())
		return oneOf(g, g.call(builtin.Round, t, quotient, g.small()), g.call(builtin.Floor, t, quotient), g.call(builtin.Ceil, t, quotient))
	case choice == 4 && t == types.Int32:
		return g.call(builtin.Length, t, g.scalar(types.Text, depth))
	case choice == 4 && t == types.Int64:
		field := g.q.Const(types.NewText(oneOf(g, "year", "quarter", "month", "day", "dow")), types.Text)
		return g.call(builtin.Extract, t, field, g.scalar(oneOf(g, types.Date, types.Timestamp), depth))
	}
	for range 200 {
		op, left, right := types.ArithOp(g.IntN(5)), oneOf(g, g.types...), oneOf(g, g.types...)
		if result, ok := types.ArithType(op, left, right); ok && result.Kind == t.Kind {
			return g.q.Cast(g.q.Scalar(&operators.Arith{Op: op}, g.scalar(left, depth), g.scalar(right, depth)), t)
		}
	}
	return g.leaf(t)
}

// mapping makes a CASE whose first arms compare one scalar with constants.
func (g *generator) mapping(t, of types.Type) *operators.Scalar {
	key := g.leaf(of)
	var args []*operators.Scalar
	for range 4 + g.IntN(4) {
		args = append(args, oneOf(g, g.q.Compare(types.Equal, key, g.constant(of)), g.q.Scalar(&operators.In{}, key, g.constant(of), g.constant(of))), g.leaf(t))
	}
	return g.q.Scalar(&operators.Case{}, append(args, g.leaf(types.Bool), g.leaf(t), g.leaf(t))...)
}

func (g *generator) small() *operators.Scalar {
	return g.q.Const(types.NewInt(g.Int64N(6)), types.Int64)
}

func (g *generator) call(fn *catalog.Function, result types.Type, args ...*operators.Scalar) *operators.Scalar {
	return g.q.Scalar(&operators.Call{Fn: fn, Result: result}, args...)
}

func (g *generator) predicate(depth int) *operators.Scalar {
	t := oneOf(g, oneOf(g, g.types...), types.Text, types.Int32)
	condition := func() *operators.Scalar { return g.scalar(types.Bool, depth+1) }
	switch g.IntN(10) {
	case 0:
		return g.q.And(g.list(2+g.IntN(2), condition)...)
	case 1:
		return g.q.Or(g.list(2+g.IntN(2), condition)...)
	case 2:
		return g.q.Not(condition())
	case 3:
		return g.q.IsNull(g.scalar(t, depth))
	case 4:
		items := g.list(1+g.IntN(7), func() *operators.Scalar { return g.constant(t) })
		return g.q.Scalar(&operators.In{}, append([]*operators.Scalar{g.scalar(t, depth), g.leaf(t)}[:1+g.IntN(2)], items...)...)
	case 5:
		pattern := g.q.Const(types.NewText(oneOf(g, "a%", "%1", "%a%1%", "a%a", "_1%", `%\%%`, "%", "a1", "%long%prefix%", "%shared%")), types.Text)
		return g.q.Scalar(&operators.Like{}, g.scalar(types.Text, depth), oneOf(g, pattern, pattern, g.leaf(types.Text)))
	case 6:
		arg := g.scalar(t, depth)
		return g.q.And(g.q.Compare(types.GreaterEqual, arg, g.constant(t)), g.q.Compare(types.Greater, g.constant(t), arg))
	}
	return g.q.Compare(types.CompareOp(g.IntN(8)), g.scalar(t, depth), g.scalar(t, depth))
}
