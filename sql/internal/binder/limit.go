package binder

import (
	"math"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func (b *binder) limit(rows rowset, query *ast.Query) rowset {
	b.openBlock(query.Pos(), inLimit)
	count, countValue, countKnown := b.rowCount(query.Limit, "LIMIT")
	offset, offsetValue, offsetKnown := b.rowCount(query.Offset, "OFFSET")
	switch {
	case !countKnown || !offsetKnown || query.WithTies:
		rows.node = b.limitByNumber(applySteps(rows.node, b.block.steps), rows.ordering, count, offset, query.WithTies)
	case !countValue.IsNull():
		rows.node = operators.NewNode(&operators.Limit{Ordering: rows.ordering, Count: countValue.Int(), Offset: offsetValue.Int()}, rows.node)
		rows.atMostOne = rows.atMostOne || countValue.Int() <= 1
	case offsetValue.Int() > 0:
		rows.node = operators.NewNode(&operators.Limit{Ordering: rows.ordering, Count: operators.NoLimit, Offset: offsetValue.Int()}, rows.node)
	}
	b.closeBlock()
	return rows
}

// rowCount binds the argument of LIMIT or OFFSET. The scalar is nil when it is absent or NULL.
func (b *binder) rowCount(e ast.Expr, construct string) (s *operators.Scalar, value types.Value, known bool) {
	if e == nil {
		return nil, types.Null, true
	}
	s = b.bigint(b.expr(e), construct)
	if s.Volatile() {
		panic(diagnose.Unsupported(e.Pos(), "a volatile "+construct))
	}
	switch value, known = constant(s, e.Pos()); {
	case !known:
		b.fallible++
		return b.q.Scalar(&operators.Call{Fn: builtin.RowCount, Result: types.Int64}, s), value, false
	case value.IsNull():
		return nil, value, true
	case value.Int() < 0:
		panic(diagnose.At(e.Pos(), types.InvalidParameter, "%s must not be negative", construct))
	}
	return s, value, true
}

// limitByNumber numbers the rows and filters them, for what the Limit operator cannot express.
func (b *binder) limitByNumber(input *operators.Node, ordering operators.Ordering, count, offset *operators.Scalar, withTies bool) *operators.Node {
	orElse := func(s *operators.Scalar, n int64) *operators.Scalar {
		if s.IsConst() {
			return s
		}
		return b.q.Scalar(&operators.Coalesce{}, s, b.q.Const(types.NewInt(n), types.Int64))
	}
	var tests []*operators.Scalar
	var number *operators.Scalar
	if offset != nil {
		offset = orElse(offset, 0)
		input, number = b.numberRows(input, operators.RowNumber, operators.ColSet{}, ordering)
		tests = append(tests, b.q.Compare(types.Greater, number, offset))
	}
	if count == nil {
		return where(input, tests...)
	}
	count = orElse(count, math.MaxInt64)
	if withTies {
		input, number = b.numberRows(input, operators.Rank, operators.ColSet{}, ordering)
		tests = append(tests, b.q.Compare(types.Greater, count, b.q.Const(types.NewInt(0), types.Int64)))
	} else if number == nil {
		input, number = b.numberRows(input, operators.RowNumber, operators.ColSet{}, ordering)
	}
	if offset != nil {
		number = b.q.Scalar(&operators.Arith{Op: types.Subtract}, number, offset)
	}
	return where(input, append(tests, b.q.Compare(types.LessEqual, number, count))...)
}
