package types

import (
	"math"
	"strconv"
)

// CanCast reports whether CAST converts between two types.
func CanCast(from, to Type) bool {
	isTime := func(t Type) bool { return t == Date || t == Timestamp }
	switch {
	case from == to || from == Unknown:
		return true
	case to == Unknown || from.Kind == KindOpaque || to.Kind == KindOpaque:
		return false
	}
	return from == Text || to == Text || from.IsNumeric() && to.IsNumeric() || isTime(from) && isTime(to) ||
		from == Bool && to.IsInteger() || from.IsInteger() && to == Bool
}

// CastCanFail reports whether some value of one type cannot be cast to the other.
func CastCanFail(from, to Type) bool {
	switch {
	case from == to:
		return false
	case from == Text:
		return true
	case !from.IsNumeric() || !to.IsNumeric():
		return false
	case to.IsFloat():
		return from == Float64
	case from.IsFloat():
		return true
	case from.IsInteger() && to.IsInteger():
		return from.Kind > to.Kind
	}
	source, target := from.AsDecimal(), to.AsDecimal()
	needed, room := int(source.Precision)-int(source.Scale), int(target.Precision)-int(target.Scale)
	if to.IsInteger() || source.Scale > target.Scale {
		// An integer type has only part of its leading digit, and rounding may carry into a new one.
		needed++
	}
	return needed > room
}

// Cast converts a value as PostgreSQL does. Decimals round halves away from zero, and floats round
// to the nearest even integer.
func Cast(v Value, to Type) (Value, error) {
	switch {
	case v.IsNull() || v.kind == to.Kind && !to.IsNumeric():
		return v, nil
	case v.kind == KindText:
		return Parse(v.text, to)
	case to.Kind == KindText:
		return NewText(v.String()), nil
	case v.isFloat() && to.IsNumeric():
		return castFloat(v, to)
	case (v.kind == KindInt64 || v.kind == KindDecimal || v.kind == KindBool) && to.IsNumeric():
		return castExact(v, to)
	case v.kind == KindInt64 && to.Kind == KindBool:
		return NewBool(v.lo != 0), nil
	case v.kind == KindDate && to.Kind == KindTimestamp:
		if v.lo < MinDate || v.lo > MaxDate {
			return Null, OutOfRange(to)
		}
		return NewTimestamp(v.lo * MicrosPerDay), nil
	case v.kind == KindTimestamp && to.Kind == KindDate:
		days, _ := SplitTimestamp(v.lo)
		return NewDate(days), nil
	}
	return Null, Errorf(DatatypeMismatch, "cannot cast type %s to %s", v.kind, to)
}

func castExact(v Value, to Type) (Value, error) {
	digits, scale := v.exact()
	switch {
	case to.IsInteger():
		digits, _ = Rescale(digits, scale, 0)
		return fitInteger(digits, to)
	case to.IsFloat() && v.kind != KindDecimal:
		return newFloat(float64(v.lo), to), nil
	case to.IsFloat():
		return newFloat(DecimalFloat(digits, scale), to), nil
	}
	return fitDecimal(digits, scale, to)
}

// The decimal digits that every real and every double precision value holds faithfully.
const (
	float32Digits = 6
	float64Digits = 15
)

func castFloat(v Value, to Type) (Value, error) {
	f := v.Float()
	switch {
	case to.IsFloat():
		cast := newFloat(f, to)
		if math.IsInf(cast.Float(), 0) && !math.IsInf(f, 0) || cast.Float() == 0 && f != 0 {
			return Null, OutOfRange(to)
		}
		return cast, nil
	case to.IsInteger():
		if f = math.RoundToEven(f); f >= math.MinInt64 && f < math.MaxInt64 {
			return fitInteger(Int128From(int64(f)), to)
		}
		return Null, OutOfRange(to)
	}
	digits := float64Digits
	if v.kind == KindFloat32 {
		digits = float32Digits
	}
	cast, err := parseDecimal(strconv.FormatFloat(f, 'e', digits-1, 64), to)
	if err != nil {
		return Null, OutOfRange(to)
	}
	return cast, nil
}
