// Package govalue converts values between Go and SQL, in one way for parameters, appended rows,
// scanned results, Go functions and database/sql.
package govalue

import (
	"database/sql/driver"
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// FromGo returns the SQL value of a Go value. A nil pointer or slice is NULL.
func FromGo(given any) (types.Value, error) {
	switch given := given.(type) {
	case nil:
		return types.Null, nil
	case types.Value:
		return given, nil
	case types.Span:
		return types.NewInterval(given), nil
	case time.Duration:
		return types.NewInterval(types.Span{Micros: given.Microseconds()}), nil
	case time.Time:
		return fromTime(given)
	}
	v := reflect.ValueOf(given)
	if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Slice) && v.IsNil() {
		return types.Null, nil
	}
	if valuer, ok := given.(driver.Valuer); ok {
		return fromValuer(valuer)
	}
	switch {
	case v.Kind() == reflect.Pointer:
		return FromGo(v.Elem().Interface())
	case v.Kind() == reflect.Bool:
		return types.NewBool(v.Bool()), nil
	case v.Kind() == reflect.String && utf8.ValidString(v.String()):
		return types.NewText(v.String()), nil
	case v.Kind() == reflect.String:
		return types.Null, types.Errorf(types.InvalidText, "the string %.40q is not valid UTF-8", v.String())
	case isBytes(v.Type()):
		return types.NewBytes(string(v.Bytes())), nil
	case isUUID(v.Type()):
		return types.NewUUID(v.Convert(uuidType).Interface().([16]byte)), nil
	case v.CanInt():
		return types.NewInt(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return types.NewInt(int64(v.Uint())), nil
	case v.CanUint():
		return types.NewDecimal(types.Int128{Lo: v.Uint()}, 0), nil
	case v.Kind() == reflect.Float32:
		return types.NewFloat32(float32(v.Float())), nil
	case v.CanFloat():
		return types.NewFloat64(v.Float()), nil
	}
	return types.Null, types.Errorf(types.InvalidParameter, "a Go %T has no SQL value", given)
}

// ListFromGo returns the items of a slice, and reports whether it was given one. Bytes and a driver.Valuer are
// one value, and a nil slice is NULL.
func ListFromGo(given any) (items []types.Value, isList bool, err error) {
	v := reflect.ValueOf(given)
	if _, isValuer := given.(driver.Valuer); isValuer || v.Kind() != reflect.Slice || isBytes(v.Type()) || v.IsNil() {
		return nil, false, nil
	}
	items = make([]types.Value, v.Len())
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = FromGo(v.Index(i).Interface())
	}
	return items, true, err
}

// fromTime keeps the instant, and what its own clock reads for when it has to be a date.
func fromTime(t time.Time) (types.Value, error) {
	if year, month, day := t.UTC().Date(); !isRecent(t) {
		if _, ok := types.MakeDate(year, int(month), day); !ok {
			return types.Null, types.Errorf(types.DatetimeOverflow, "the year %d is out of range", t.Year())
		}
	}
	_, offset := t.Zone()
	return types.FixedZone(offset).Localize(types.NewTimestampTZ(t.UnixMicro())), nil
}

// AsDate returns the date of an instant that is midnight on its own clock, which is how Go writes a date.
func AsDate(value types.Value) (types.Value, bool) {
	if value.Kind() != types.KindTimestampTZ {
		return value, false
	}
	days, clock := types.SplitTimestamp(value.Int() + int64(value.Offset())*types.MicrosPerSecond)
	return types.NewDate(days), clock == 0
}

func isUUID(t reflect.Type) bool { return t.ConvertibleTo(uuidType) && t.Kind() == reflect.Array }

func fromValuer(valuer driver.Valuer) (types.Value, error) {
	given, err := valuer.Value()
	if err != nil {
		return types.Null, &types.Error{State: types.InvalidParameter, Message: err.Error(), Cause: err}
	}
	if _, again := given.(driver.Valuer); again {
		return types.Null, types.Errorf(types.InvalidParameter, "the Value of a Go %T is not a plain value", valuer)
	}
	return FromGo(given)
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// Store returns a Go value as a value of a column's type, for a session in a zone.
func Store(given any, to types.Type, zone *types.Zone) (types.Value, error) {
	value, err := FromGo(given)
	if err != nil {
		return value, err
	}
	if value.Type() == to && to.Kind != types.KindTimestampTZ {
		return value, nil
	}
	if to.Kind == types.KindOpaque && (value.Kind() == types.KindBytes || value.Kind() == types.KindOpaque) {
		return types.NewOpaque(value.Text()), nil
	}
	if date, ok := AsDate(value); ok && to == types.Date {
		return date, nil
	}
	return Exact(value, value.Type(), to, zone)
}

// Exact is a cast that refuses to drop a whole number's fraction or a date's time of day.
func Exact(value types.Value, from, to types.Type, zone *types.Zone) (types.Value, error) {
	switch {
	case value.IsNull():
		return value, nil
	case from.Kind == types.KindBytes && to.Kind == types.KindText:
		// Some writers of Parquet do not mark their strings as text.
		if !utf8.ValidString(value.Text()) {
			return value, types.Errorf(types.InvalidText, "the bytes %s are not valid UTF-8", value)
		}
		return types.NewText(value.Text()), nil
	case from == types.Bytes && to == types.UUID && len(value.Text()) == uuidType.Len():
		return to.FromBytes(value.Text()), nil
	case !types.CanCast(from, to):
		return value, types.Errorf(types.DatatypeMismatch, "cannot convert %s to %s", from, to)
	}
	cast, err := zone.Cast(value, to)
	if err == nil && (to.IsInteger() && from.IsNumeric() || to == types.Date && from.HasDate()) {
		if back, err := zone.Cast(cast, from); err != nil || types.Compare(back, value) != 0 {
			return value, types.Errorf(types.InvalidText, "%s is not a value of type %s", value, to)
		}
	}
	return cast, err
}
