package build

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Expr is a scalar expression, with SQL's meaning.
type Expr struct {
	build func(s *scope) *operators.Scalar
	name  string
}

func expr(build func(s *scope) *operators.Scalar) Expr { return Expr{build: build} }

func (e Expr) in(s *scope) *operators.Scalar {
	if e.build == nil {
		panic(types.Errorf(types.InvalidParameter, "an Expr is empty"))
	}
	return e.build(s)
}

// As names the column that Select or GroupBy makes of e.
func (e Expr) As(name string) Expr { return Expr{e.build, name} }

// Col reads a column, named "column" or "table.column".
func Col(name string) Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.Col(s.find(name).id) })
}

// Const is a constant, converted to a type.
func Const(value types.Value, t types.Type) Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.Const(must(types.Cast(value, t)), t) })
}

// Int is an integer, or a bigint if it has to be.
func Int(n int64) Expr {
	if n < math.MinInt32 || n > math.MaxInt32 {
		return Const(types.NewInt(n), types.Int64)
	}
	return Const(types.NewInt(n), types.Int32)
}

// Float is a double precision number.
func Float(f float64) Expr { return Const(types.NewFloat64(f), types.Float64) }

// Lit is a quoted literal. It takes the type of what it meets, so it can spell a date or a decimal,
// and is otherwise text.
func Lit(text string) Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.Const(types.NewText(text), types.Unknown) })
}

// Param is the parameter $index, counting from 1.
func Param(index int, t types.Type) Expr {
	return expr(func(s *scope) *operators.Scalar {
		if index < 1 || t == types.Unknown {
			panic(types.Errorf(types.InvalidParameter, "parameter $%d needs a type, and a number from 1", index))
		}
		return s.q.Scalar(&operators.Param{Index: index, As: t})
	})
}

// Call calls a function. Its column has the function's name.
func Call(f *catalog.Function, args ...Expr) Expr {
	call := expr(func(s *scope) *operators.Scalar {
		scalars, result := s.arguments(f.Name, f.Resolve, args)
		op := &operators.Call{Fn: f, Result: result}
		if f.Refine != nil {
			var err error
			op.Result, err = f.Refine(op.On(scalars))
			if err != nil {
				panic(types.Errorf(types.InvalidParameter, "%s: %v", f.Name, err))
			}
		}
		return s.q.Scalar(op, scalars...)
	})
	if f != nil {
		call.name = f.Name
	}
	return call
}

// And is true when all the conditions are.
func And(conditions ...Expr) Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.And(s.booleans(conditions)...) })
}

// Or is true when any of the conditions is.
func Or(conditions ...Expr) Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.Or(s.booleans(conditions)...) })
}

// Not negates a condition.
func Not(condition Expr) Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.Not(s.booleans([]Expr{condition})[0]) })
}

// If is then where a condition is true, and otherwise elsewhere.
func If(condition, then, otherwise Expr) Expr {
	return expr(func(s *scope) *operators.Scalar {
		return s.q.Scalar(&operators.Case{}, append(s.booleans([]Expr{condition}), s.unify(s.scalars(then, otherwise))...)...)
	})
}

// Coalesce is e, or fallback where e is NULL.
func (e Expr) Coalesce(fallback Expr) Expr {
	return expr(func(s *scope) *operators.Scalar {
		return s.q.Scalar(&operators.Coalesce{}, s.unify(s.scalars(e, fallback))...)
	})
}

// Cast converts e to a type.
func (e Expr) Cast(to types.Type) Expr {
	return expr(func(s *scope) *operators.Scalar { return convert(s.q, e.in(s), to) })
}

// IsNull is true when e is NULL.
func (e Expr) IsNull() Expr {
	return expr(func(s *scope) *operators.Scalar { return s.q.IsNull(typed(s.q, e.in(s), types.Text)) })
}

// In is true when e equals one of the items.
func (e Expr) In(items ...Expr) Expr {
	return expr(func(s *scope) *operators.Scalar {
		args := s.comparable(s.scalars(append([]Expr{e}, items...)...))
		if len(items) == 0 {
			return s.q.Bool(false)
		}
		return s.q.Scalar(&operators.In{}, args...)
	})
}

// Like matches text against a pattern with % and _.
func (e Expr) Like(pattern Expr) Expr {
	return expr(func(s *scope) *operators.Scalar {
		return s.q.Scalar(&operators.Like{}, s.ofType(types.Text, e), s.ofType(types.Text, pattern))
	})
}

// Compare is e op other.
func (e Expr) Compare(op types.CompareOp, other Expr) Expr {
	return expr(func(s *scope) *operators.Scalar {
		return s.q.Scalar(&operators.Compare{Op: op}, s.comparable(s.scalars(e, other))...)
	})
}

// Eq is e = other.
func (e Expr) Eq(other Expr) Expr { return e.Compare(types.Equal, other) }

// Ne is e <> other.
func (e Expr) Ne(other Expr) Expr { return e.Compare(types.NotEqual, other) }

// Lt is e < other.
func (e Expr) Lt(other Expr) Expr { return e.Compare(types.Less, other) }

// Le is e <= other.
func (e Expr) Le(other Expr) Expr { return e.Compare(types.LessEqual, other) }

// Gt is e > other.
func (e Expr) Gt(other Expr) Expr { return e.Compare(types.Greater, other) }

// Ge is e >= other.
func (e Expr) Ge(other Expr) Expr { return e.Compare(types.GreaterEqual, other) }

// Add is e + other.
func (e Expr) Add(other Expr) Expr { return e.arith(types.Add, other) }

// Sub is e - other.
func (e Expr) Sub(other Expr) Expr { return e.arith(types.Subtract, other) }

// Mul is e * other.
func (e Expr) Mul(other Expr) Expr { return e.arith(types.Multiply, other) }

// Div is e / other.
func (e Expr) Div(other Expr) Expr { return e.arith(types.Divide, other) }

// Mod is e % other.
func (e Expr) Mod(other Expr) Expr { return e.arith(types.Modulo, other) }

func (e Expr) arith(op types.ArithOp, other Expr) Expr {
	return expr(func(s *scope) *operators.Scalar {
		return s.q.Scalar(&operators.Arith{Op: op}, s.operands(op, e.in(s), other.in(s))...)
	})
}
