package unparse

import (
	"fmt"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func infix(left expr, op string, l level, right expr) expr {
	return expr{text: left.above(l-1) + " " + op + " " + right.above(l), level: l}
}

func (p *printer) arith(op types.ArithOp, s *operators.Scalar, in scope) expr {
	x, y := s.Args[0], s.Args[1]
	if !x.Type.IsNumeric() || !y.Type.IsNumeric() {
		return p.timeArith(op, x, y, s.Type, in)
	}
	left, right := p.scalar(x, in), p.scalar(y, in)
	if p.lacksNumeric(s.Type) {
		return p.numericArith(op, s, left, right)
	}
	// DuckDB would narrow a literal to the other operand's type.
	if p.dialect == DuckDB && x.Type == types.Int16 && y.Type == types.Int32 && y.IsConst() {
		left = p.cast(left, s.Type)
	} else if p.dialect == DuckDB && y.Type == types.Int16 && x.Type == types.Int32 && x.IsConst() {
		right = p.cast(right, s.Type)
	}
	switch {
	case op <= types.Subtract:
		return infix(left, op.String(), sumLevel, right)
	case op != types.Divide:
	case s.Type.IsInteger() && p.dialect == DuckDB:
		return atom("(" + left.above(productLevel) + " // " + right.above(productLevel) + ")")
	case s.Type.IsInteger() && p.dialect == Spark:
		return p.cast(infix(left, "DIV", productLevel, right), s.Type)
	case s.Type == types.Float32 && p.dialect == Spark:
		return p.cast(infix(left, "/", productLevel, right), s.Type)
	}
	return infix(left, op.String(), productLevel, right)
}

func (p *printer) timeArith(op types.ArithOp, x, y *operators.Scalar, result types.Type, in scope) expr {
	if x.Type != result && y.Type == result {
		x, y = y, x
	}
	if x.Type == types.TimestampTZ {
		// The system would count days by the clocks of its own session.
		x = p.q.Cast(x, types.Timestamp)
		if y.Type == types.TimestampTZ {
			return p.timeArith(op, x, p.q.Cast(y, types.Timestamp), result, in)
		}
		return p.scalar(p.q.Cast(p.q.Scalar(&operators.Arith{Op: op}, x, y), result), in)
	}
	left := p.scalar(x, in)
	switch span, constant := y.AsConst(); {
	case x.Type == types.Date && y.Type == types.Date:
		if p.dialect == Spark {
			return atom("datediff(" + list([]expr{left, p.scalar(y, in)}) + ")")
		}
		return p.cast(infix(left, "-", sumLevel, p.scalar(y, in)), result)
	case x.Type == types.Time && y.Type == types.Time && p.dialect == DuckDB:
		day := atom("DATE '1970-01-01'")
		return infix(infix(day, "+", sumLevel, left), "-", sumLevel, infix(day, "+", sumLevel, p.scalar(y, in)))
	case x.Type == types.Date && y.Type == types.Time && p.dialect == Spark:
		panic(p.refuse("a value of type %s", y.Type))
	case x.Type == types.Time && y.Type == types.Date:
		return p.timeArith(op, y, x, result, in)
	case x.Type == types.Date && y.Type.IsInteger():
		return infix(left, op.String(), sumLevel, p.integer(y, in))
	case p.dialect == Spark && result == types.Timestamp && constant && !span.IsNull():
		// Spark has one type of interval for months and another for time.
		parts := span.Span()
		for i, n := range []int64{int64(parts.Months), int64(parts.Days), parts.Micros} {
			if n != 0 {
				left = infix(left, op.String(), sumLevel, atom(fmt.Sprintf("INTERVAL %d %s", n, [...]string{"MONTH", "DAY", "MICROSECOND"}[i])))
			}
		}
		return left
	case op >= types.Multiply && p.dialect != PostgreSQL:
		panic(p.refuse("interval %s number", op))
	case op >= types.Multiply:
		return infix(left, op.String(), productLevel, p.scalar(y, in))
	}
	p.typeName(result)
	return infix(left, op.String(), sumLevel, p.scalar(y, in))
}

// integer writes a count or a position, which the systems take as an integer and we as a bigint.
func (p *printer) integer(s *operators.Scalar, in scope) expr {
	if _, ok := s.Op.(*operators.Cast); ok && s.Args[0].Type.IsInteger() && !s.CanFail() {
		s = s.Args[0]
	}
	if value, ok := s.AsConst(); ok && !value.IsNull() && value.Int() == int64(int32(value.Int())) {
		return p.constant(value, types.Int32)
	}
	if s.Type == types.Int64 {
		return p.cast(p.scalar(s, in), types.Int32)
	}
	return p.scalar(s, in)
}

func (p *printer) cast(e expr, to types.Type) expr {
	return atom("CAST(" + e.text + " AS " + p.typeName(to) + ")")
}

// convert is a cast that rounds and spells as ours does.
func (p *printer) convert(e expr, from, to types.Type) expr {
	textual := from == types.Text || to == types.Text
	switch {
	case p.lacksNumeric(from) || p.lacksNumeric(to):
		return p.convertNumeric(e, from, to)
	case from.Kind == types.KindDecimal && to == types.Text:
		e = p.cast(e, from) // which settles the number of places
	case p.dialect == PostgreSQL:
		if from == types.Bool && to.IsInteger() && to != types.Int32 || to == types.Bool && from.IsInteger() && from != types.Int32 {
			return p.throughInteger(e, to)
		}
	case textual && (from.IsFloat() || from == types.Bytes || to == types.Bytes || from == types.Interval || to == types.Interval):
		panic(p.refuse("a cast from %s to %s", from, to))
	case p.dialect == Spark && to.IsInteger() && from.IsFloat():
		e = atom("rint(" + e.text + ")")
	case p.dialect == Spark && to.IsInteger() && from.Scale > 0:
		e = atom("round(" + e.text + ")")
	}
	return p.cast(e, to)
}

// throughInteger converts to or from a boolean, which PostgreSQL does for no other width than integer.
func (p *printer) throughInteger(e expr, to types.Type) expr {
	if to == types.Bool {
		return predicate(e.above(compareLevel) + " <> 0")
	}
	return p.cast(p.cast(e, types.Int32), to)
}

func (p *printer) typeName(t types.Type) string {
	if t.Foreign() != nil && p.dialect == PostgreSQL {
		return t.Foreign().Name
	}
	name := p.pick(t.Spellings())
	if name == "" {
		panic(p.refuse("a value of type %s", t))
	}
	return name
}
