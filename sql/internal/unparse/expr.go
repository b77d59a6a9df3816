package unparse

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// level says how tightly an expression's outermost operator binds.
type level uint8

const (
	orLevel level = iota
	andLevel
	notLevel
	compareLevel
	sumLevel
	productLevel
	collateLevel
	atomLevel
)

// longestInlined is the longest expression that is written again wherever its column is read.
const longestInlined = 200

// expr is the text of an expression.
type expr struct {
	text  string
	level level
	// plain is a column of FROM, and constant reads none.
	plain, constant bool
	// costly ones are not repeated or moved: they are long, volatile or fallible, or hold a subquery or a window.
	costly     bool
	aggregated bool
	// exact is set for some numerics in a dialect that lacks them. HiddenBy is the column of a subquery that had it.
	exact    *fraction
	hiddenBy operators.ColID
}

func atom(text string) expr      { return expr{text: text, level: atomLevel} }
func predicate(text string) expr { return expr{text: text, level: compareLevel} }

func (e expr) isCostly() bool   { return e.costly }
func (e expr) isConstant() bool { return e.constant }

// above writes e as an operand of an operator at some level.
func (e expr) above(l level) string {
	if e.level > l {
		return e.text
	}
	return "(" + e.text + ")"
}

func list(items []expr) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.text
	}
	return strings.Join(texts, ", ")
}

// scope holds the blocks whose columns an expression reads.
type scope []*block

func (s scope) find(col operators.ColID) (expr, bool) {
	for _, b := range slices.Backward(s) {
		if e, ok := b.cols[col]; ok {
			return e, true
		}
	}
	return expr{}, false
}

func (p *printer) column(col operators.ColID, in scope) expr {
	if e, ok := in.find(col); ok {
		return e
	}
	e, ok := p.outer.find(col)
	if !ok {
		panic(types.Errorf(types.InvalidParameter, "the plan reads the column %s, which none of its operators gives", p.q.ColumnName(col)))
	}
	return expr{text: e.text, level: e.level, constant: true}
}

// value writes a scalar that is to stand for a column.
func (p *printer) value(s *operators.Scalar, in scope) expr {
	e := p.scalar(s, in)
	if s.AsColumn() != 0 {
		return e
	}
	e = expr{text: e.text, level: e.level, constant: true, costly: !s.Safe() || len(e.text) > longestInlined, exact: e.exact, hiddenBy: e.hiddenBy}
	for col := range s.Cols().All() {
		read := p.column(col, in)
		e.constant, e.aggregated = e.constant && read.constant, e.aggregated || read.aggregated
	}
	return e
}

func (p *printer) each(scalars []*operators.Scalar, in scope, write func(*operators.Scalar, scope) expr) []expr {
	written := make([]expr, len(scalars))
	for i, s := range scalars {
		written[i] = write(s, in)
	}
	return written
}
