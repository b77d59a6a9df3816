package equiv

import (
	"fmt"
	"math"
	"regexp"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// outcome is a set of things that a predicate did.
type outcome uint8

const (
	wasTrue outcome = 1 << iota
	wasFalse
	wasNull
	// wasEqual is for a comparison whose operands were equal.
	wasEqual
	outcomes = iota
)

// predicate is AND, OR or NOT of others, or else an atom: a comparison, IN, LIKE or any other test.
type predicate struct {
	scalar *operators.Scalar
	parts  []*predicate

	// operands holds where each of an atom's arguments comes from.
	operands []origin
	site     *site
	seen     outcome
	// highestCount is the greatest value that was seen of an operand that counts rows.
	highestCount float64
	// sample is a row that the atom met when last sampling, preferably one that nearly passed its site.
	sample *reference.Scope
	// values holds its arguments on that row.
	values []types.Value
}

// closeness evaluates the predicate, and returns how near it is to being true, and to being false, from 0 to 1.
func (p *predicate) closeness(e *reference.Evaluation, scope *reference.Scope) (toTrue, toFalse float64) {
	if p.parts == nil {
		return p.atomCloseness(e, scope)
	}
	var sumTrue, sumFalse float64
	for _, part := range p.parts {
		t, f := part.closeness(e, scope)
		sumTrue, sumFalse = sumTrue+t, sumFalse+f
		toTrue, toFalse = max(toTrue, t), max(toFalse, f)
	}
	switch p.scalar.Op.Def() {
	case operators.AndDef:
		return sumTrue / float64(len(p.parts)), toFalse
	case operators.OrDef:
		return toTrue, sumFalse / float64(len(p.parts))
	}
	return toFalse, toTrue
}

func (p *predicate) atomCloseness(e *reference.Evaluation, scope *reference.Scope) (toTrue, toFalse float64) {
	v, err := e.Value(p.scalar, scope)
	if err != nil || v.IsNull() {
		p.seen |= wasNull
		return 0, 0
	}
	near := p.nearness(e, scope)
	if v.Bool() {
		p.seen |= wasTrue
		return 1, near
	}
	p.seen |= wasFalse
	return near, 1
}

// nearness says how near the atom is to the other truth value. Only a computed operand, such as a
// count, is approached by steps: a column can be set at once.
func (p *predicate) nearness(e *reference.Evaluation, scope *reference.Scope) float64 {
	const notNull, closest = 0.1, 0.5
	compare, ok := p.scalar.Op.(*operators.Compare)
	if !ok {
		return notNull
	}
	computed := p.operands[0].computed && !p.scalar.Args[0].Cols().Empty() || p.operands[1].computed && !p.scalar.Args[1].Cols().Empty()
	if !computed && compare.Op == types.Equal {
		return notNull
	}
	// The whole comparison has not failed, so its operands do not.
	left, _ := e.Value(p.scalar.Args[0], scope)
	right, _ := e.Value(p.scalar.Args[1], scope)
	x, isNumber := numberOf(left)
	y, bothAre := numberOf(right)
	if !isNumber || !bothAre {
		return notNull
	}
	for i, value := range []float64{x, y} {
		if p.operands[i].counts {
			p.highestCount = max(p.highestCount, value)
		}
	}
	if x == y {
		p.seen |= wasEqual
	}
	distance := math.Abs(x - y)
	if !computed || math.IsNaN(distance) {
		return notNull
	}
	return notNull + closest/(1+math.Log1p(distance))
}

// isJoinKey reports whether an atom equates two of the tables' columns.
func (p *predicate) isJoinKey() bool {
	compare, ok := p.scalar.Op.(*operators.Compare)
	isEquality := ok && (compare.Op == types.Equal || compare.Op == types.NotDistinct)
	return isEquality && !p.operands[0].computed && !p.operands[1].computed
}

// noteColumns records on the tables' columns what an atom does with them.
func (p *predicate) noteColumns() {
	if !p.isJoinKey() {
		for _, operand := range p.operands {
			for _, from := range operand.sources {
				from.tested = true
			}
		}
		return
	}
	for _, left := range p.operands[0].sources {
		for _, right := range p.operands[1].sources {
			link(left.column, right.column)
		}
	}
}

var columnNumber = regexp.MustCompile(`#\d+`)

// signature is the same for an atom that both queries have.
func (p *predicate) signature(q *operators.Query) string {
	text := columnNumber.ReplaceAllString(p.scalar.Describe(q), "")
	for _, operand := range p.operands {
		for _, from := range operand.sources {
			text += fmt.Sprint(" ", from.table.index, ".", from.ordinal)
		}
	}
	return text
}
