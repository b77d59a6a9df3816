package riffle

import (
	"math"
	"reflect"
	"time"

	"github.com/riffle/riffle/types"
)

// convertArguments returns Go values as SQL values, with their types. A string or a nil has the
// type types.Unknown, so that like a quoted literal it takes the type that its place calls for.
func convertArguments(args []any) ([]types.Value, []types.Type, error) {
	values, valueTypes := make([]types.Value, len(args)), make([]types.Type, len(args))
	for i, arg := range args {
		v, ok := convertArgument(arg)
		if !ok {
			return nil, nil, types.Errorf(types.InvalidParameter, "parameter $%d: the %T %v has no SQL value", i+1, arg, arg)
		}
		values[i] = v
		switch v.Kind() {
		case types.KindText, types.KindOpaque:
		case types.KindDecimal:
			_, scale := v.Decimal()
			valueTypes[i] = types.Decimal(types.MaxPrecision, scale)
		default:
			valueTypes[i] = types.Type{Kind: v.Kind()}
		}
	}
	return values, valueTypes, nil
}

func convertArgument(arg any) (types.Value, bool) {
	switch arg := arg.(type) {
	case nil:
		return types.Null, true
	case types.Value:
		return arg, true
	case []byte:
		return types.NewBytes(string(arg)), true
	case float32:
		return types.NewFloat32(arg), true
	case time.Duration:
		return types.NewInterval(types.Span{Micros: arg.Microseconds()}), true
	case time.Time:
		// A timestamp has no zone, so it takes the time as its own clock reads.
		_, offset := arg.Zone()
		_, inRange := types.MakeDate(arg.Year(), int(arg.Month()), arg.Day())
		return types.NewTimestamp(arg.UnixMicro() + int64(offset)*types.MicrosPerSecond), inRange
	}
	switch v := reflect.ValueOf(arg); {
	case v.Kind() == reflect.Bool:
		return types.NewBool(v.Bool()), true
	case v.Kind() == reflect.String:
		return types.NewText(v.String()), true
	case v.CanInt():
		return types.NewInt(v.Int()), true
	case v.CanUint():
		return types.NewInt(int64(v.Uint())), v.Uint() <= math.MaxInt64
	case v.CanFloat():
		return types.NewFloat64(v.Float()), true
	}
	return types.Null, false
}

// parameters casts the arguments to the types that binding gave them.
func (e *execution) parameters(wanted []types.Type) ([]types.Value, error) {
	if len(wanted) != len(e.args) {
		return nil, types.Errorf(types.InvalidParameter, "the statement has %d parameters, and was given %d values", len(wanted), len(e.args))
	}
	params := make([]types.Value, len(wanted))
	for i, t := range wanted {
		var err error
		if params[i], err = types.Cast(e.args[i], t); err != nil {
			return nil, types.Errorf(classify(e.ctx, err).State, "parameter $%d: %v", i+1, err)
		}
	}
	return params, nil
}
