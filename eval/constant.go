package eval

import (
	"slices"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Run is what one run of a plan gives its scalars.
type Run struct {
	// Params holds $1, $2 and so on.
	Params []types.Value
	// Now is when the run began. While it is zero, now() has no value.
	Now time.Time
}

// Value returns the value of a scalar that reads no column.
func (r Run) Value(s *operators.Scalar) (types.Value, error) { return r.OnRow(s, nil) }

// OnRow is Value for a scalar that reads the columns of one row, for a host that runs a row at a time.
func (r Run) OnRow(s *operators.Scalar, column func(operators.ColID) types.Value) (types.Value, error) {
	in := interpreter{Run: r, column: column}
	return in.value(s)
}

// Constant returns the value of a scalar that is the same in every run. It fails rather than take long over a LIKE, or make a long string.
func Constant(s *operators.Scalar) (types.Value, error) {
	in := interpreter{planning: true, check: func() error {
		return types.Errorf(types.LimitExceeded, "the value takes too long to compute while planning")
	}}
	return in.value(s)
}

// value is Run.Value that Check can stop.
func (in Input) value(s *operators.Scalar) (types.Value, error) {
	return (&interpreter{Run: in.Run, check: in.Check, memory: in.Memory}).value(s)
}

// Value is Run.Value for a run that begins with this call.
func Value(s *operators.Scalar, params []types.Value) (types.Value, error) {
	return OnRow(s, params, nil)
}

// OnRow is Run.OnRow for a run that begins with this call.
func OnRow(s *operators.Scalar, params []types.Value, column func(operators.ColID) types.Value) (types.Value, error) {
	in := interpreter{Run: Run{Params: params}, column: column, readsClock: true}
	return in.value(s)
}

// sharedSize is the size from which a scalar's value is remembered. Scalars share their parts, so
// a deep one would otherwise take exponential time.
const sharedSize = 32

type interpreter struct {
	Run
	// readsClock is set when Now is to be filled in once it is needed.
	readsClock bool
	column     func(operators.ColID) types.Value
	check      func() error
	memory     *Memory
	planning   bool
	known      map[*operators.Scalar]types.Value
}

func (in *interpreter) value(s *operators.Scalar) (types.Value, error) {
	if s.Size() < sharedSize {
		return in.compute(s)
	}
	if v, ok := in.known[s]; ok {
		return v, nil
	}
	v, err := in.compute(s)
	if in.known == nil {
		in.known = map[*operators.Scalar]types.Value{}
	}
	in.known[s] = v
	return v, err
}

func (in *interpreter) compute(s *operators.Scalar) (types.Value, error) {
	switch op := s.Op.(type) {
	case *operators.Column:
		if in.column != nil {
			return in.column(op.ID), nil
		}
	case *operators.Const:
		return op.Value, nil
	case *operators.Param:
		if op.Index < 1 || op.Index > len(in.Params) {
			return types.Null, types.Errorf(types.UndefinedObject, "there is no value for parameter $%d", op.Index)
		}
		return in.Params[op.Index-1], nil
	case *operators.Now:
		return in.now()
	case *operators.And:
		return in.connective(s.Args, false)
	case *operators.Or:
		return in.connective(s.Args, true)
	case *operators.Case:
		return in.choose(s.Args)
	case *operators.Coalesce:
		for _, arg := range s.Args {
			if v, err := in.value(arg); err != nil || !v.IsNull() {
				return v, err
			}
		}
		return types.Null, nil
	}
	args := make([]types.Value, len(s.Args))
	for i, arg := range s.Args {
		var err error
		args[i], err = in.value(arg)
		if err != nil {
			return types.Null, err
		}
	}
	return in.apply(s, args)
}

// apply counts a long string before it is made.
func (in *interpreter) apply(s *operators.Scalar, args []types.Value) (types.Value, error) {
	compute := func() (types.Value, error) { return apply(s, args, in.check) }
	if !makesText(s) {
		return compute()
	}
	bytes := length(s, args)
	switch err := errTooLong(s, bytes); {
	case err != nil:
		return types.Null, err
	case bytes >= longValue && in.planning:
		return types.Null, in.check()
	case bytes >= longValue && in.memory != nil:
		return in.memory.constant(s, bytes, compute)
	}
	return compute()
}

func (in *interpreter) now() (types.Value, error) {
	if in.Now.IsZero() && in.readsClock {
		in.Now = time.Now()
	}
	if in.Now.IsZero() {
		return types.Null, types.Errorf(types.ObjectNotReady, "now() has no value until the plan runs")
	}
	return types.NewTimestampTZ(in.Now.UnixMicro()), nil
}

func (in *interpreter) connective(args []*operators.Scalar, decisive bool) (types.Value, error) {
	result := types.NewBool(!decisive)
	for _, arg := range args {
		switch v, err := in.value(arg); {
		case err != nil:
			return types.Null, err
		case v.IsNull():
			result = types.Null
		case v.Bool() == decisive:
			return v, nil
		}
	}
	return result, nil
}

func (in *interpreter) choose(args []*operators.Scalar) (types.Value, error) {
	for ; len(args) > 1; args = args[2:] {
		if v, err := in.value(args[0]); err != nil {
			return types.Null, err
		} else if v.Bool() {
			return in.value(args[1])
		}
	}
	return in.value(args[0])
}

// apply computes an operator that takes the values of all its arguments.
func apply(s *operators.Scalar, args []types.Value, check func() error) (types.Value, error) {
	anyNull := slices.ContainsFunc(args, types.Value.IsNull)
	switch op := s.Op.(type) {
	case *operators.IsNull:
		return types.NewBool(anyNull), nil
	case *operators.Compare:
		if !anyNull {
			return types.NewBool(op.Op.Holds(s.Args[0].Type.Compare(args[0], args[1]))), nil
		} else if op.Op.Strict() {
			return types.Null, nil
		}
		return types.NewBool((args[0].IsNull() == args[1].IsNull()) == (op.Op == types.NotDistinct)), nil
	case *operators.In:
		return applyIn(s.Args[0].Type, args[0], args[1:]), nil
	case *operators.Arith:
		return types.Arith(op.Op, args[0], args[1], s.Type)
	case *operators.Cast:
		return types.Cast(s.Args[0].Type.Printable(args[0]), op.To)
	case *operators.Call:
		if anyNull && !op.Fn.CalledOnNull {
			return types.Null, nil
		}
		return call(op.Fn, args, s.Type)
	case *operators.Not:
		if anyNull {
			return types.Null, nil
		}
		return types.NewBool(!args[0].Bool()), nil
	case *operators.Like:
		if anyNull {
			return types.Null, nil
		}
		matched, err := types.LikeChecked(args[0].Text(), args[1].Text(), check)
		return types.NewBool(matched), err
	}
	return types.Null, types.Errorf(types.InternalError, "cannot evaluate a %s here", s.Op.Def().Name)
}

func call(f *catalog.Function, args []types.Value, result types.Type) (value types.Value, err error) {
	defer blame.Failure(&err, "function", f.Name)
	value, err = f.Eval(args, result)
	if err != nil {
		return value, err
	} else if result.Storage() == types.AsBytes && len(value.Text()) > vector.MaxStringLength {
		return types.Null, vector.TooLong()
	}
	return blame.Result(value, result, "function", f.Name)
}

func applyIn(t types.Type, v types.Value, items []types.Value) types.Value {
	if v.IsNull() {
		return types.Null
	}
	result := types.NewBool(false)
	for _, item := range items {
		if item.IsNull() {
			result = types.Null
		} else if t.Compare(v, item) == 0 {
			return types.NewBool(true)
		}
	}
	return result
}
