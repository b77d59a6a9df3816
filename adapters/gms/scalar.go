package gms

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// mapping turns the host's expressions over some columns into scalars. Logic, and comparisons within
// one exact domain, become Riffle's own. All else becomes a call that stands for the host's expression.
type mapping struct {
	*block
	visible []*column
	err     error
}

func (b *block) condsOf(e sql.Expression, visible []*column) (operators.Conds, error) {
	m := &mapping{block: b, visible: visible}
	var conds []*operators.Scalar
	for _, conjunct := range expression.SplitConjunction(b.ctx, e) {
		for _, part := range splitRowEquality(conjunct) {
			conds = append(conds, m.conjunct(part))
		}
	}
	return operators.NewConds(conds...), m.err
}

// testOf maps the condition of NOT IN, for which NULL differs from false.
func (b *block) testOf(e sql.Expression, visible []*column) (*operators.Scalar, error) {
	if e == nil {
		return b.query.Bool(true), nil
	}
	m := &mapping{block: b, visible: visible}
	test := m.conjunct(e)
	return test, m.err
}

// splitRowEquality turns (a, b) = (c, d) into a = c and b = d.
func splitRowEquality(e sql.Expression) []sql.Expression {
	equals, ok := e.(*expression.Equals)
	if !ok {
		return []sql.Expression{e}
	}
	left, _ := equals.Left().(expression.Tuple)
	right, _ := equals.Right().(expression.Tuple)
	// The host converts rows as wholes, which is the same only for plain columns of equal types.
	if len(left) < 2 || len(left) != len(right) || !slices.EqualFunc(left, right, sameIntegers) {
		return []sql.Expression{e}
	}
	parts := make([]sql.Expression, len(left))
	for i := range left {
		parts[i] = expression.NewEquals(left[i], right[i])
	}
	return parts
}

func sameIntegers(a, b sql.Expression) bool {
	return !isComputed(a) && !isComputed(b) && domainOf(a.Type(nil)).class == integers && domainOf(b.Type(nil)).class == integers
}

// conjunct is predicate, but keeps any equality between two inputs usable as a hash key.
func (m *mapping) conjunct(e sql.Expression) *operators.Scalar {
	if own := m.own(e); own != nil {
		return own
	}
	op, left, right, ok := comparisonOf(e)
	if !ok || op != types.Equal && op != types.NotDistinct || hasSubquery(m.ctx, e) || encoderFor(m.ctx, left, right) == nil {
		return m.call(e, types.Bool)
	}
	if !m.apart(left, right) {
		return m.call(e, types.Bool)
	}
	return m.query.Compare(op, m.call(left, compared), m.call(right, compared))
}

// compared is the type of the operands of an equality that only the host can judge.
var compared = types.Type{Kind: types.KindOpaque, Opaque: &types.Opaque{Name: "compared"}}

// apart reports whether two expressions both read inputs, and none in common.
func (m *mapping) apart(a, b sql.Expression) bool {
	ofA, _ := m.reads(a)
	ofB, _ := m.reads(b)
	return len(ofA) > 0 && len(ofB) > 0 && !slices.ContainsFunc(ofA, func(c *column) bool { return c.input.givesAny(ofB) })
}

func (in *input) givesAny(columns []*column) bool {
	return slices.ContainsFunc(columns, func(c *column) bool { return c.input == in })
}

func (m *mapping) predicate(e sql.Expression) *operators.Scalar {
	if own := m.own(e); own != nil {
		return own
	}
	return m.call(e, types.Bool)
}

// own returns a predicate in Riffle's own operators, or nil.
func (m *mapping) own(e sql.Expression) *operators.Scalar {
	switch e := e.(type) {
	case *expression.And:
		return m.logic(e, m.query.And)
	case *expression.Or:
		return m.logic(e, m.query.Or)
	case *expression.Not:
		if own := m.own(e.Child); own != nil {
			return m.query.Not(own)
		}
	case *expression.IsNull:
		if c := m.columnOf(e.Child); c != nil {
			return m.query.IsNull(m.query.Col(c.id))
		}
	case *expression.InTuple:
		return m.in(e)
	}
	op, left, right, ok := comparisonOf(e)
	if !ok {
		return nil
	}
	if own := m.compare(op, left, right); own != nil {
		return own
	}
	return m.compare(op.Mirror(), right, left)
}

// logic maps AND or OR, unless an operand is a number or text that the host takes for a truth value.
func (m *mapping) logic(e sql.Expression, connect func(...*operators.Scalar) *operators.Scalar) *operators.Scalar {
	var args []*operators.Scalar
	for _, operand := range e.Children() {
		if !isCondition(operand) {
			return nil
		}
	}
	for _, operand := range e.Children() {
		args = append(args, m.predicate(operand))
	}
	return connect(args...)
}

func isCondition(e sql.Expression) bool {
	switch e.(type) {
	case *expression.And, *expression.Or, *expression.Not, *expression.IsNull, *expression.Like, expression.Comparer:
		return true
	}
	return false
}

func comparisonOf(e sql.Expression) (op types.CompareOp, left, right sql.Expression, ok bool) {
	switch e.(type) {
	case *expression.Equals:
		op = types.Equal
	case *expression.NullSafeEquals:
		op = types.NotDistinct
	case *expression.LessThan:
		op = types.Less
	case *expression.LessThanOrEqual:
		op = types.LessEqual
	case *expression.GreaterThan:
		op = types.Greater
	case *expression.GreaterThanOrEqual:
		op = types.GreaterEqual
	default:
		return 0, nil, nil, false
	}
	operands := e.Children()
	return op, operands[0], operands[1], true
}

// columnOf returns the block's column that an expression is, or nil.
func (m *mapping) columnOf(e sql.Expression) *column {
	field, ok := e.(*expression.GetField)
	if !ok {
		return nil
	}
	c, err := m.resolve(field, m.visible)
	if err != nil {
		m.err = err
	}
	return c
}

// exactColumn is columnOf for a column of an exact domain, which the expression takes to be of the same type.
func (m *mapping) exactColumn(e sql.Expression) *column {
	c := m.columnOf(e)
	if c == nil || !c.exact() || !c.Type.Equals(e.Type(m.ctx)) {
		return nil
	}
	return c
}

// compare maps a comparison of a column with a column, a constant, or a value that an index could be searched for.
func (m *mapping) compare(op types.CompareOp, left, right sql.Expression) *operators.Scalar {
	c := m.exactColumn(left)
	if c == nil || c.class == texts && collationOf(m.ctx, left, right) != c.collation {
		return nil
	}
	// The host's <=> heeds a collation only between equal types.
	if op == types.NotDistinct && !c.keyed() {
		return nil
	}
	operand := m.constant(c, right)
	if other := m.exactColumn(right); other != nil && other.domain == c.domain {
		operand = m.query.Col(other.id)
	}
	if operand == nil && op == types.Equal && domainOf(right.Type(m.ctx)) == c.domain && m.isKeyFor(c, right) {
		operand = m.call(right, c.as)
	}
	if operand == nil {
		return nil
	}
	return m.query.Compare(op, m.query.Col(c.id), operand)
}

// isKeyFor reports whether an expression has one value for all the rows of a column's input.
func (m *mapping) isKeyFor(c *column, e sql.Expression) bool {
	_, isLiteral := e.(*expression.Literal)
	// The scale that the host declares for a computed decimal is not always that of its values.
	if isLiteral || c.class == decimals && isComputed(e) || hasSubquery(m.ctx, e) || isVolatile(m.ctx, e) {
		return false
	}
	read, _ := m.reads(e)
	return !c.input.givesAny(read)
}

func collationOf(ctx *sql.Context, left, right sql.Expression) sql.CollationID {
	// Between equal types, the host does not ask which operand's collation wins.
	if t, ok := left.Type(ctx).(sql.StringType); ok && t.Equals(right.Type(ctx)) {
		return t.Collation()
	}
	ofLeft, leftRank := sql.GetCoercibility(ctx, left)
	ofRight, rightRank := sql.GetCoercibility(ctx, right)
	collation, _ := sql.ResolveCoercibility(ofLeft, leftRank, ofRight, rightRank)
	return collation
}

// constant returns an expression as a constant of a stored column's type, or nil.
func (m *mapping) constant(c *column, e sql.Expression) *operators.Scalar {
	if c.input.stored == nil || hasField(m.ctx, e) || !isPure(m.ctx, e) {
		return nil
	}
	ctx, session := quiet(m.ctx)
	result, err := e.Eval(ctx, nil)
	if err != nil || result == nil {
		return nil
	}
	value, ok := c.constantOf(ctx, expression.NewLiteral(result, e.Type(ctx)))
	if !ok || session.warned {
		return nil
	}
	return m.query.Const(value, c.as)
}

func (m *mapping) in(e *expression.InTuple) *operators.Scalar {
	c := m.exactColumn(e.Left())
	items, ok := e.Right().(expression.Tuple)
	// The host has two ways to run IN, which differ on collations.
	if c == nil || !ok || len(items) == 0 || !c.keyed() {
		return nil
	}
	args := []*operators.Scalar{m.query.Col(c.id)}
	for _, item := range items {
		constant := m.constant(c, item)
		if constant == nil || c.class == texts && collationOf(m.ctx, e.Left(), item) != c.collation {
			return nil
		}
		args = append(args, constant)
	}
	return m.query.Scalar(&operators.In{}, args...)
}
