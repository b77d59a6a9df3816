package gms

import (
	"errors"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// hostCall is an expression that only the host understands. To Riffle it is a function of the columns that it reads.
type hostCall struct {
	expr    sql.Expression
	columns []*column
	scalar  *operators.Scalar
	// onSample is expr as it reads a row of just those columns. It is made on first use.
	onSample sql.Expression
}

// subqueryCost is what a subquery is taken to cost, in calls of a simple function.
const subqueryCost = 100

// call returns the scalar that stands for an expression.
func (m *mapping) call(e sql.Expression, result types.Type) *operators.Scalar {
	columns, outer := m.reads(e)
	c := &hostCall{expr: e, columns: columns}
	f := &catalog.Function{Name: "host", CalledOnNull: true, Volatile: isVolatile(m.ctx, e)}
	if hasSubquery(m.ctx, e) {
		// Reading every column keeps it from sinking to where there may be more rows.
		c.columns, f.Cost = m.visible, subqueryCost
	}
	var args []*operators.Scalar
	for _, read := range c.columns {
		args = append(args, m.query.Col(read.id))
	}
	unreadable := slices.ContainsFunc(columns, func(c *column) bool { return c.class == unread })
	pure := isPure(m.ctx, e)
	// Riffle then runs it after the conjuncts that may be its guards, and on no rows that they drop.
	f.CanFail = result == types.Bool && len(c.columns) > 0 && (!pure || hasCast(m.ctx, e))
	if result == types.Bool && len(columns) > 0 && pure && !outer && !unreadable {
		columns[0].input.testedByHost = true
	} else {
		// Riffle neither folds a call with a parameter nor tries it on a sample.
		args = append(args, m.query.Scalar(&operators.Param{Index: 1, As: types.Bool}))
	}
	ctx, _ := quiet(m.ctx)
	f.Eval = func(args []types.Value, _ types.Type) (types.Value, error) { return c.test(ctx, args) }
	c.scalar = m.query.Scalar(&operators.Call{Fn: f, Result: result}, args...)
	m.calls[f] = c
	return c.scalar
}

// test has the host judge a sampled row, for an estimate.
func (c *hostCall) test(ctx *sql.Context, args []types.Value) (types.Value, error) {
	if len(args) != len(c.columns) {
		return types.Null, errors.New("the expression cannot be evaluated while planning")
	}
	var err error
	if c.onSample == nil {
		c.onSample, _, err = transform.Expr(ctx, c.expr, c.renumber)
	}
	if err != nil {
		return types.Null, err
	}
	row := make(sql.Row, len(args))
	for i, arg := range args {
		row[i] = c.columns[i].widened(arg)
	}
	result, err := sql.EvaluateCondition(ctx, c.onSample, row)
	if result == nil {
		return types.Null, err
	}
	return types.NewBool(sql.IsTrue(result)), err
}

func (c *hostCall) renumber(_ *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	field, ok := e.(*expression.GetField)
	if !ok {
		return e, transform.SameTree, nil
	}
	at := slices.IndexFunc(c.columns, func(c *column) bool { return c.field.Id() == field.Id() })
	return field.WithIndex(at), transform.NewTree, nil
}

// reads returns the block's columns that an expression reads outside subqueries, and whether it reads any other.
func (m *mapping) reads(e sql.Expression) (columns []*column, outer bool) {
	transform.InspectExpr(m.ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		if isComputed(e) {
			return false
		}
		c := m.columnOf(e)
		if c == nil {
			outer = true
		} else if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
		return false
	})
	return columns, outer
}

// has reports whether any part of an expression is a T.
func has[T sql.Expression](ctx *sql.Context, e sql.Expression) bool {
	return transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		_, ok := e.(T)
		return ok
	})
}

var (
	hasField    = has[*expression.GetField]
	hasSubquery = has[*plan.Subquery]
	hasList     = has[*expression.InTuple]
	hasCast     = has[*expression.Convert]
	hasEquality = has[*expression.Equals]
)

func isVolatile(ctx *sql.Context, e sql.Expression) bool {
	return transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		// The host calls any correlated subquery non-deterministic.
		_, isSubquery := e.(*plan.Subquery)
		varying, ok := e.(sql.NonDeterministicExpression)
		return ok && !isSubquery && varying.IsNonDeterministic()
	})
}

// isPure reports whether an expression is known to depend on its columns alone and to have no
// effect, so that it may be evaluated while planning. Users' functions never are.
func isPure(ctx *sql.Context, e sql.Expression) bool {
	return !transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		switch e.(type) {
		case *expression.GetField, *expression.Literal, expression.Tuple, *expression.Interval, *expression.Convert,
			*expression.And, *expression.Or, *expression.Xor, *expression.Not, *expression.IsNull, *expression.IsTrue,
			*expression.Between, *expression.InTuple, *expression.Like, *expression.Case,
			*expression.Arithmetic, *expression.UnaryMinus, *expression.Div, *expression.IntDiv, *expression.Mod, *expression.BitOp,
			*function.AbsVal, *function.Coalesce, *function.IfNull, *function.Concat, *function.Length,
			*function.Lower, *function.Upper, *function.Substring, *function.Left, *function.Right,
			*function.Date, *function.DateAdd, *function.DateSub, *function.Year, *function.Month, *function.Day:
			return false
		}
		_, _, _, isComparison := comparisonOf(e)
		return !isComparison
	})
}

// quietSession keeps the warnings of what is evaluated while planning from the user.
type quietSession struct {
	sql.Session
	warned bool
}

// Warn implements sql.Session.
func (s *quietSession) Warn(*sql.Warning) { s.warned = true }

func quiet(ctx *sql.Context) (*sql.Context, *quietSession) {
	session := &quietSession{Session: ctx.Session}
	copied := ctx.WithContext(ctx.Context)
	copied.Session = session
	return copied, session
}
