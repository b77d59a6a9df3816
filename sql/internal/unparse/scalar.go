package unparse

import (
	"strconv"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// scalar writes an expression that has the scalar's type in the dialect, or one that behaves alike.
func (p *printer) scalar(s *operators.Scalar, in scope) expr {
	e := p.unbounded(s, in)
	bounded(e.text)
	return e
}

// typed is scalar for a place in which PostgreSQL cannot infer the type of a quoted literal.
func (p *printer) typed(s *operators.Scalar, in scope) expr {
	e := p.scalar(s, in)
	if p.dialect == PostgreSQL && strings.HasPrefix(strings.TrimPrefix(e.text, "E"), "'") && e.level == atomLevel {
		return p.cast(e, s.Type)
	}
	return e
}

func (p *printer) unbounded(s *operators.Scalar, in scope) expr {
	switch op := s.Op.(type) {
	case *operators.Column:
		return p.column(op.ID, in)
	case *operators.Const:
		return p.constant(op.Value, op.As)
	case *operators.Param:
		return p.cast(atom(p.among("$", "$", ":p")+strconv.Itoa(op.Index)), op.As)
	case *operators.Now:
		return atom("now()")
	case *operators.And:
		return p.connective(s, in, " AND ", andLevel)
	case *operators.Or:
		return p.connective(s, in, " OR ", orLevel)
	case *operators.Not:
		if e, ok := p.test(s.Args[0], in, "NOT "); ok {
			return e
		}
		return expr{text: "NOT " + p.scalar(s.Args[0], in).above(collateLevel), level: notLevel}
	case *operators.Compare:
		return p.compare(op.Op, s.Args[0], s.Args[1], in)
	case *operators.Arith:
		return p.arith(op.Op, s, in)
	case *operators.Case:
		args, text := p.each(s.Args, in, p.scalar), "CASE"
		for ; len(args) > 1; args = args[2:] {
			text += " WHEN " + args[0].text + " THEN " + args[1].text
		}
		return atom(text + " ELSE " + args[0].text + " END")
	case *operators.Coalesce:
		return atom("coalesce(" + list(p.each(s.Args, in, p.scalar)) + ")")
	case *operators.Cast:
		if types.CastUsesZone(s.Args[0].Type, op.To) {
			return p.inZone(types.UTC, s.Args[0], op.To, in)
		}
		return p.convert(p.typed(s.Args[0], in), s.Args[0].Type, op.To)
	case *operators.Call:
		return p.call(op, s, in)
	}
	if e, ok := p.test(s, in, ""); ok {
		return e
	}
	panic(p.refuse("the operator %s", s.Op.Def().Name))
}

// connective writes AND or OR. A system may evaluate every argument, so a CASE first settles the
// rows that an argument which can fail must not see.
func (p *printer) connective(s *operators.Scalar, in scope, word string, l level) expr {
	texts, guards := make([]string, len(s.Args)), 0
	for i, arg := range s.Args {
		texts[i] = p.scalar(arg, in).above(andLevel)
		if arg.CanFail() {
			guards = i
		}
	}
	whole := strings.Join(texts, word)
	if guards == 0 || s.Volatile() {
		return expr{text: whole, level: l}
	}
	text := "CASE"
	for _, guard := range texts[:guards] {
		if l == andLevel {
			text += " WHEN NOT (" + guard + ") THEN false"
		} else {
			text += " WHEN " + guard + " THEN true"
		}
	}
	return atom(text + " ELSE " + whole + " END")
}

// test writes those predicates that SQL negates with a NOT in the middle.
func (p *printer) test(s *operators.Scalar, in scope, not string) (expr, bool) {
	var rest string
	switch s.Op.(type) {
	case *operators.IsNull:
		rest = " IS " + not + "NULL"
	case *operators.In:
		rest = " " + not + "IN (" + list(p.each(s.Args[1:], in, p.compared)) + ")"
	case *operators.Like:
		rest = " " + not + "LIKE " + p.pattern(s.Args[1], in)
	default:
		return expr{}, false
	}
	return predicate(p.scalar(s.Args[0], in).above(compareLevel) + rest), true
}

func (p *printer) compare(op types.CompareOp, left, right *operators.Scalar, in scope) expr {
	operand := func(s, other *operators.Scalar) string {
		e := p.compared(s, in)
		if op >= types.Less && op <= types.GreaterEqual && (!s.IsConst() || other.IsConst()) {
			e = p.bytewise(e, s.Type)
		}
		return e.above(compareLevel)
	}
	return predicate(operand(left, right) + " " + op.String() + " " + operand(right, left))
}

// compared writes an operand whose exact type does not matter.
func (p *printer) compared(s *operators.Scalar, in scope) expr {
	if value, ok := s.AsConst(); ok && !value.IsNull() && (s.Type.IsInteger() || s.Type.Kind == types.KindDecimal) {
		return number(value.String())
	}
	return p.scalar(s, in)
}

// pattern writes the right operand of LIKE. DuckDB has no escape unless told, and Spark allows one
// only before a wildcard or itself.
func (p *printer) pattern(s *operators.Scalar, in scope) string {
	value, constant := s.AsConst()
	text := p.scalar(s, in).above(compareLevel)
	switch {
	case p.dialect == PostgreSQL || constant && !strings.Contains(value.Text(), `\`):
		return text
	case p.dialect == DuckDB:
		return text + ` ESCAPE '\'`
	}
	return `regexp_replace(` + text + `, r'(\\[%_\\])|\\(.)', '$1$2')`
}
