package types

import (
	"errors"
	"math"
	"strconv"
)

func init() {
	defineInteger(KindInt16, "smallint", "int2")
	defineInteger(KindInt32, "integer", "int4", "int")
	defineInteger(KindInt64, "bigint", "int8")
}

func defineInteger(kind Kind, name string, aliases ...string) {
	fromBool := cast{KindBool, Explicit, func(v Value, _ Type, _ *Zone) (Value, error) { return NewInt(v.lo), nil }}
	kinds[kind] = traits{
		name: name, aliases: aliases, spellings: everywhere(name), parse: parseInteger,
		format: func(text []byte, v Value) []byte { return AppendDigits(text, v.lo, 0) },
		casts:  append(numberCasts(kind, exactToInteger, floatToInteger), fromBool),
	}
}

// NewInt returns a value for any of the integer types.
func NewInt(v int64) Value { return Value{kind: KindInt64, lo: v} }

// IntRange returns the least and greatest values of an integer type.
func (t Type) IntRange() (least, greatest int64) {
	switch t.Kind {
	case KindInt16:
		return math.MinInt16, math.MaxInt16
	case KindInt32:
		return math.MinInt32, math.MaxInt32
	}
	return math.MinInt64, math.MaxInt64
}

func parseInteger(text string, t Type, _ *Zone) (Value, error) {
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return Null, invalidText(text, t)
	}
	if least, greatest := t.IntRange(); err != nil || v < least || v > greatest {
		return Null, textOutOfRange(text, t)
	}
	return NewInt(v), nil
}

func fitInteger(wide Int128, t Type) (Value, error) {
	if least, greatest := t.IntRange(); !wide.IsInt64() || wide.Int64() < least || wide.Int64() > greatest {
		return Null, OutOfRange(t)
	}
	return NewInt(wide.Int64()), nil
}

func exactToInteger(v Value, to Type) (Value, error) {
	n := v.Number()
	digits, ok := Rescale(n.Digits, int(n.Scale), 0)
	if !ok {
		return Null, OutOfRange(to)
	}
	return fitInteger(digits, to)
}

func floatToInteger(v Value, to Type) (Value, error) {
	if f := math.RoundToEven(v.Float()); f >= math.MinInt64 && f < math.MaxInt64 {
		return fitInteger(Int128From(int64(f)), to)
	}
	return Null, OutOfRange(to)
}

func integerArith(op ArithOp, a, b int64, result Type) (Value, error) {
	switch {
	case op == Add:
		return fitInteger(Int128From(a).Add(Int128From(b)), result)
	case op == Subtract:
		return fitInteger(Int128From(a).Sub(Int128From(b)), result)
	case op == Multiply || op == Divide && b == -1:
		return fitInteger(Mul64(a, b), result)
	case b == 0:
		return Null, DivisionError()
	case op == Divide:
		return NewInt(a / b), nil
	}
	return NewInt(a % b), nil
}
