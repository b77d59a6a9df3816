// Package offer is what planning and running share about requests to a connector: the filters that
// it is offered and sent, and the default limits.
package offer

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
)

// largestOffered bounds a filter's size, and with it how deep a connector has to recurse.
const largestOffered = 2000

// Accepted splits off the conjuncts on a connector's columns that it will apply.
func Accepted(q *operators.Query, connector catalog.Connector, conds operators.Conds) (sent, declined operators.Conds) {
	return conds.Split(func(cond *operators.Scalar) bool {
		if !cond.Safe() || cond.Cols().Empty() || cond.Size() > largestOffered {
			return false
		}
		filter := restate(q, cond, eval.Run{})
		return filter != nil && connector.Accepts(filter)
	})
}

// Filters restates accepted conjuncts, with the values that a run gives.
func Filters(q *operators.Query, sent operators.Conds, run eval.Run) []*catalog.Expr {
	filters := make([]*catalog.Expr, len(sent))
	for i, cond := range sent {
		filters[i] = restate(q, cond, run)
	}
	return filters
}

// restate returns nil for a scalar that no source can know the meaning of.
func restate(q *operators.Query, s *operators.Scalar, run eval.Run) *catalog.Expr {
	e := &catalog.Expr{Type: s.Type}
	if isGiven(s) {
		// Before the run it has no value, and is offered as NULL.
		e.Kind = catalog.ConstExpr
		e.Value, _ = run.Value(s)
		return e
	}
	switch op := s.Op.(type) {
	case *operators.Column:
		e.Kind, e.Column = catalog.ColumnExpr, q.Column(op.ID).Ordinal
	case *operators.Const:
		e.Kind, e.Value = catalog.ConstExpr, op.Value
	case *operators.Compare:
		e.Kind, e.Compare = catalog.CompareExpr, op.Op
	case *operators.Arith:
		e.Kind, e.Arith = catalog.ArithExpr, op.Op
	case *operators.And:
		e.Kind = catalog.AndExpr
	case *operators.Or:
		e.Kind = catalog.OrExpr
	case *operators.Not:
		e.Kind = catalog.NotExpr
	case *operators.IsNull:
		e.Kind = catalog.IsNullExpr
	case *operators.In:
		e.Kind = catalog.InExpr
	case *operators.Like:
		e.Kind = catalog.LikeExpr
	case *operators.Cast:
		e.Kind = catalog.CastExpr
	case *operators.Coalesce:
		e.Kind = catalog.CoalesceExpr
	case *operators.Case:
		e.Kind = catalog.CaseExpr
	case *operators.Call:
		e.Kind, e.Function = catalog.CallExpr, op.Fn
		if !recognizable(op.Fn) {
			return nil
		}
	default:
		return nil
	}
	e.Args = make([]*catalog.Expr, len(s.Args))
	for i, arg := range s.Args {
		e.Args[i] = restate(q, arg, run)
		if e.Args[i] == nil {
			return nil
		}
	}
	return e
}

// isGiven reports whether a run gives the value of s: it is a parameter, or reads now() and no column.
func isGiven(s *operators.Scalar) bool {
	return s.Op.Def() == operators.ParamDef || s.Cols().Empty() && s.ReadsNow()
}

// recognizable goes by address, since a user's function may take a built-in one's name.
func recognizable(f *catalog.Function) bool {
	switch f {
	case builtin.Negate, builtin.Abs, builtin.Round, builtin.Floor, builtin.Ceil, builtin.Greatest, builtin.Least,
		builtin.Substring, builtin.Concatenate, builtin.Length, builtin.Upper, builtin.Lower,
		builtin.Extract, builtin.DatePart, builtin.DateTrunc:
		return true
	}
	return false
}
