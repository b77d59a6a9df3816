package unparse

import (
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// DuckDB and Spark have no numeric. They compute one as a double, or as a decimal while it is
// known to be one. A quotient also remembers its operands, from which it can be rounded exactly.

const approximationNote = "/* Quotients and averages are right to 15 digits. A round or cast applied directly to one is exact. */" + newline

// fraction is the exact value of a numeric: a ratio of integers or decimals. With no divisor, it is the dividend.
type fraction struct{ dividend, divisor term }

// term is an expression of an integer or decimal type.
type term struct {
	expr
	of types.Type
}

func (f *fraction) isDecimal() bool { return f != nil && f.divisor.of == types.Unknown }

func (p *printer) lacksNumeric(t types.Type) bool {
	return t == types.Numeric && p.dialect != PostgreSQL
}

// asNumeric returns an integer or a decimal as a numeric.
func asNumeric(e expr, of types.Type) expr {
	e.exact = &fraction{dividend: term{e, of}}
	return e
}

// termOf returns e as a term, unless it is a numeric that is known only as a double.
func termOf(e expr, t types.Type) (term, bool) {
	if e.exact.isDecimal() {
		return e.exact.dividend, true
	}
	return term{e, t}, t != types.Numeric
}

func (p *printer) double(e expr) expr {
	p.approximates = true
	return p.cast(e, types.Float64)
}

func (p *printer) numericConstant(n types.Number) expr {
	// Spark keeps no more places than this in a sum that needs all 38 digits.
	const safePlaces = 6
	if n.Scale < 0 || n.Scale > safePlaces {
		return p.double(p.text(strconv.FormatFloat(n.Float64(), 'g', -1, 64)))
	}
	t := types.Decimal(max(len(n.Digits.Abs().String()), int(n.Scale)), int(n.Scale))
	return asNumeric(p.constant(types.NewNumber(n), t), t)
}

// numericArith computes a numeric from two exact operands.
func (p *printer) numericArith(op types.ArithOp, s *operators.Scalar, left, right expr) expr {
	x, xExact := termOf(left, s.Args[0].Type)
	y, yExact := termOf(right, s.Args[1].Type)
	switch {
	case op <= types.Subtract:
		return infix(left, op.String(), sumLevel, right)
	case op == types.Modulo && xExact && yExact:
		return infix(left, op.String(), productLevel, right)
	case op == types.Modulo:
		panic(p.refuse("a remainder of a numeric"))
	}
	if op != types.Divide || !xExact || !yExact {
		return infix(p.double(left), op.String(), productLevel, p.double(right))
	}
	e := p.quotient(x, y)
	if !s.Volatile() {
		e.exact = &fraction{x, y}
	}
	return e
}

// quotient divides two terms as doubles. Both are first scaled to whole numbers, which a double holds
// exactly up to 15 digits. So equal fractions give the same double, and still tie in a rank or a group.
func (p *printer) quotient(x, y term) expr {
	places := int(max(x.of.Scale, y.of.Scale))
	whole := func(t term) expr {
		e := p.double(t.expr)
		if places == 0 {
			return e
		}
		return atom(p.among("", "round", "rint") + "(" + e.text + " * 1e" + strconv.Itoa(places) + ")")
	}
	return infix(whole(x), "/", productLevel, whole(y))
}

// convertNumeric casts to or from a numeric.
func (p *printer) convertNumeric(e expr, from, to types.Type) expr {
	switch {
	case to == types.Numeric && from.IsExact():
		return asNumeric(p.cast(e, from.AsDecimal()), from.AsDecimal())
	case to == types.Numeric:
		return p.double(e)
	case e.exact.isDecimal():
		return p.convert(e.exact.dividend.expr, e.exact.dividend.of, to)
	case to == types.Text:
		panic(p.refuse("the text of a numeric"))
	case to.IsExact() && p.knowsExactly(e):
		return p.cast(p.rounded(e.exact, int(to.Scale), types.HalfAwayFromZero).expr, to)
	case to.IsInteger():
		return p.cast(atom("round("+e.text+")"), to) // a cast of a double would take a half to the even integer
	}
	return p.cast(e, to)
}

// roundedExactly writes round, trunc, floor or ceil of a numeric whose exact value is known.
func (p *printer) roundedExactly(fn *catalog.Function, s *operators.Scalar, in scope) (expr, bool) {
	mode, rounds := builtin.RoundingOf(fn)
	if !rounds || !p.lacksNumeric(s.Args[0].Type) {
		return expr{}, false
	}
	places := types.NewInt(0)
	if len(s.Args) == 2 {
		places, _ = s.Args[1].AsConst()
	}
	const mostPlaces = 30
	e := p.scalar(s.Args[0], in)
	if places.IsNull() || places.Int() > mostPlaces || places.Int() < -mostPlaces || !p.knowsExactly(e) {
		return expr{}, false
	}
	result := p.rounded(e.exact, int(places.Int()), mode)
	return asNumeric(result.expr, result.of), true
}

// knowsExactly reports whether a numeric has its fraction. If a subquery hid that, the next pass will bring it out.
func (p *printer) knowsExactly(e expr) bool {
	if e.hiddenBy != 0 {
		p.exposed = p.exposed.Add(e.hiddenBy)
	}
	return e.exact != nil
}

// rounded takes a fraction to some number of places, by a division of integers.
func (p *printer) rounded(f *fraction, places int, mode types.Rounding) term {
	divisor := f.divisor
	if f.isDecimal() {
		divisor = term{atom("1"), types.Int32}
	}
	shift := max(int(divisor.of.Scale), int(f.dividend.of.Scale)-places)
	n, d := p.shifted(f.dividend, shift+places), p.shifted(divisor, shift)
	side := "sign(" + n + " % " + d + ") * sign(" + d + ")"
	whole := n + " // " + d
	if p.dialect == Spark { // whose DIV gives only a bigint
		whole = "(" + n + " - " + n + " % " + d + ") / " + d
	}
	switch mode {
	case types.HalfAwayFromZero:
		whole += " + CASE WHEN abs(" + n + " % " + d + ") * 2 >= abs(" + d + ") THEN " + side + " ELSE 0 END"
	case types.Floor:
		whole += " - CASE WHEN " + side + " < 0 THEN 1 ELSE 0 END"
	case types.Ceiling:
		whole += " + CASE WHEN " + side + " > 0 THEN 1 ELSE 0 END"
	}
	// The product then needs no more than 38 digits.
	digits := p.cast(atom(whole), types.Decimal(types.MaxPrecision-1-max(places, -places), 0))
	result := types.Decimal(types.MaxPrecision, max(places, 0))
	if places != 0 {
		digits = infix(digits, "*", productLevel, atom(powerOfTen(-places)))
	}
	return term{p.cast(digits, result), result}
}

// shifted writes a term times a power of ten, which is enough to make it whole.
func (p *printer) shifted(t term, power int) string {
	e := t.expr
	if power > 0 {
		e = infix(p.cast(e, types.Decimal(types.MaxPrecision, int(t.of.Scale))), "*", productLevel, atom(powerOfTen(power)))
	}
	return "CAST(" + e.text + " AS " + p.pick(types.Spellings{DuckDB: "hugeint", Spark: "decimal(38,0)"}) + ")"
}

func powerOfTen(power int) string {
	if power < 0 {
		return "0." + strings.Repeat("0", -power-1) + "1"
	}
	return "1" + strings.Repeat("0", power)
}

// exposeFractions adds columns to a block that is about to be wrapped, for the operands of those
// quotients that are rounded later. The function that it returns joins them up again in the wrapper.
func (p *printer) exposeFractions(b *block) func(wrapper *block) {
	type exposure struct {
		col   operators.ColID
		e     expr
		parts []operators.ColID
	}
	var exposures []exposure
	for _, col := range b.columns() {
		x := exposure{col: col, e: b.cols[col]}
		if x.e.exact != nil && p.exposed.Contains(col) {
			for _, t := range []term{x.e.exact.dividend, x.e.exact.divisor} {
				if t.of != types.Unknown {
					part := p.q.NewColumn("operand", t.of)
					b.cols[part], x.parts = t.expr, append(x.parts, part)
				}
			}
		}
		exposures = append(exposures, x)
	}
	return func(wrapper *block) {
		for _, x := range exposures {
			e := wrapper.cols[x.col]
			e.hiddenBy = x.e.hiddenBy
			if x.parts != nil {
				var terms [2]term
				for i, part := range x.parts {
					terms[i] = term{wrapper.cols[part], p.q.Column(part).Type}
					delete(wrapper.cols, part)
				}
				e.exact = &fraction{terms[0], terms[1]}
			} else if x.e.exact != nil {
				e.hiddenBy = x.col
			}
			wrapper.cols[x.col] = e
		}
	}
}
