package binder

import (
	"strings"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/types"
)

func (b *binder) match(e *ast.Match) *operators.Scalar {
	arg, pattern := b.expr(e.Arg), b.expr(e.Pattern)
	requireText(arg, strings.ToUpper(e.Op), pattern, e.Pos())
	if e.Op == "similar" {
		args := []operand{pattern}
		if e.Escape != nil {
			args = append(args, b.expr(e.Escape))
		}
		return b.notIf(e.Not, b.applyNamed("regexp_like", e.Pos(), arg, b.applyNamed("similar_to_escape", e.Pos(), args...)).scalar)
	}
	if e.Escape != nil {
		pattern = b.applyNamed("like_escape", e.Pos(), pattern, b.expr(e.Escape))
	}
	return b.notIf(e.Not, b.like(arg, pattern, e.Op == "ilike"))
}

// matchSymbol applies ~~ (LIKE) or ~ (a regular expression). A leading ! negates either, and a
// trailing * ignores case.
func (b *binder) matchSymbol(arg operand, symbol string, pattern operand, pos int) *operators.Scalar {
	requireText(arg, symbol, pattern, pos)
	symbol, not := strings.CutPrefix(symbol, "!")
	symbol, anyCase := strings.CutSuffix(symbol, "*")
	if symbol == "~~" {
		return b.notIf(not, b.like(arg, pattern, anyCase))
	}
	args := []operand{arg, pattern}
	if anyCase {
		args = append(args, literal(types.NewText("i"), types.Text, pos))
	}
	return b.notIf(not, b.applyNamed("regexp_like", pos, args...).scalar)
}

func (b *binder) like(arg, pattern operand, anyCase bool) *operators.Scalar {
	if anyCase {
		arg, pattern = b.apply(builtin.Lower, arg.pos, arg), b.apply(builtin.Lower, pattern.pos, pattern)
	}
	if common, _ := types.CommonType(arg.typ, pattern.typ); common.Kind == types.KindCollated {
		return b.collatedLike(common, arg, pattern, arg.pos)
	}
	return b.q.Scalar(&operators.Like{}, b.as(arg, types.Text), b.as(pattern, types.Text))
}

func requireText(arg operand, op string, pattern operand, pos int) {
	common, ok := types.CommonType(arg.typ, pattern.typ)
	if !ok || common != types.Text && common != types.Unknown && common.Kind != types.KindCollated {
		panic(noOperator(arg, op, pattern, pos))
	}
}
