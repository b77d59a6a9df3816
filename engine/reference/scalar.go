package reference

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Passes reports whether every conjunct is true. It stops at the first that is not.
func (e *Evaluation) Passes(conds operators.Conds, scope *Scope) (bool, error) {
	for _, cond := range conds {
		if v, err := e.Value(cond, scope); err != nil || !v.Bool() {
			return false, err
		}
	}
	return true, nil
}

// Values evaluates each of several scalars.
func (e *Evaluation) Values(scalars []*operators.Scalar, scope *Scope) ([]types.Value, error) {
	out := make([]types.Value, len(scalars))
	for i, s := range scalars {
		var err error
		out[i], err = e.Value(s, scope)
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// Value evaluates a scalar.
func (e *Evaluation) Value(s *operators.Scalar, scope *Scope) (types.Value, error) {
	if err := e.step(1); err != nil {
		return types.Null, err
	}
	switch op := s.Op.(type) {
	case *operators.Column:
		return scope.Get(op.ID), nil
	case *operators.Const:
		return op.Value, nil
	case *operators.Param:
		if op.Index > len(e.params) {
			return types.Null, types.Errorf(types.InvalidParameter, "there is no value for parameter $%d", op.Index)
		}
		return e.params[op.Index-1], nil
	case *operators.Now:
		e.undetermined = true
		return e.now, nil
	case *operators.And:
		return e.connective(s.Args, false, scope)
	case *operators.Or:
		return e.connective(s.Args, true, scope)
	case *operators.Case:
		return e.firstCase(s.Args, scope)
	case *operators.Coalesce:
		for _, arg := range s.Args {
			if v, err := e.Value(arg, scope); err != nil || !v.IsNull() {
				return v, err
			}
		}
		return types.Null, nil
	}
	args, err := e.Values(s.Args, scope)
	if err != nil {
		return types.Null, err
	}
	return e.apply(s, args)
}

// connective is OR when decisive is true, and AND when it is false.
func (e *Evaluation) connective(args []*operators.Scalar, decisive bool, scope *Scope) (types.Value, error) {
	result := types.NewBool(!decisive)
	for _, arg := range args {
		v, err := e.Value(arg, scope)
		if err != nil || v == types.NewBool(decisive) {
			return v, err
		}
		if v.IsNull() {
			result = v
		}
	}
	return result, nil
}

func (e *Evaluation) firstCase(args []*operators.Scalar, scope *Scope) (types.Value, error) {
	for ; len(args) > 1; args = args[2:] {
		if when, err := e.Value(args[0], scope); err != nil {
			return types.Null, err
		} else if when.Bool() {
			return e.Value(args[1], scope)
		}
	}
	return e.Value(args[0], scope)
}

// apply computes an operator that evaluates all its arguments.
func (e *Evaluation) apply(s *operators.Scalar, args []types.Value) (types.Value, error) {
	anyNull := slices.ContainsFunc(args, types.Value.IsNull)
	switch op := s.Op.(type) {
	case *operators.IsNull:
		return types.NewBool(anyNull), nil
	case *operators.Not:
		return nullIf(anyNull, types.NewBool(!args[0].Bool())), nil
	case *operators.Compare:
		if anyNull {
			return nullIf(op.Op.Strict(), types.NewBool((args[0] == args[1]) == (op.Op == types.NotDistinct))), nil
		}
		return types.NewBool(op.Op.Holds(s.Args[0].Type.Compare(args[0], args[1]))), nil
	case *operators.In:
		found := !args[0].IsNull() && slices.ContainsFunc(args[1:], func(item types.Value) bool {
			return !item.IsNull() && s.Args[0].Type.Compare(args[0], item) == 0
		})
		return nullIf(anyNull && !found, types.NewBool(found)), nil
	case *operators.Arith:
		return types.Arith(op.Op, args[0], args[1], s.Type)
	case *operators.Cast:
		return types.Cast(s.Args[0].Type.Printable(args[0]), op.To)
	case *operators.Like:
		if anyNull {
			return types.Null, nil
		}
		matches, err := types.Like(args[0].Text(), args[1].Text())
		return types.NewBool(matches), err
	case *operators.Call:
		if anyNull && !op.Fn.CalledOnNull {
			return types.Null, nil
		}
		e.undetermined = e.undetermined || op.Fn.Volatile
		return op.Fn.Eval(args, op.Result)
	}
	return types.Null, unknownOperator(s.Op)
}

func nullIf(null bool, v types.Value) types.Value {
	if null {
		return types.Null
	}
	return v
}
