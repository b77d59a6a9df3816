package govalue

import (
	"database/sql"
	"database/sql/driver"
	"math"
	"reflect"
	"time"

	"github.com/riffle/riffle/types"
)

const secondsPerDay = types.MicrosPerDay / types.MicrosPerSecond

// ToGo returns a value as database/sql has them. Exact fractions, times of day, intervals and UUIDs are strings.
func ToGo(value types.Value) driver.Value {
	switch value.Kind() {
	case types.KindUnknown:
		return nil
	case types.KindBool:
		return value.Bool()
	case types.KindInt64:
		return value.Int()
	case types.KindFloat32, types.KindFloat64:
		return value.Float()
	case types.KindBytes, types.KindOpaque:
		return []byte(value.Text())
	case types.KindDate:
		return time.Unix(value.Int()*secondsPerDay, 0).UTC()
	case types.KindTimestamp, types.KindTimestampTZ:
		return time.UnixMicro(value.Int()).UTC()
	}
	return value.String()
}

var (
	valueType    = reflect.TypeFor[types.Value]()
	spanType     = reflect.TypeFor[types.Span]()
	timeType     = reflect.TypeFor[time.Time]()
	uuidType     = reflect.TypeFor[[16]byte]()
	durationType = reflect.TypeFor[time.Duration]()
	scannerType  = reflect.TypeFor[sql.Scanner]()
)

// TypeOf returns the SQL type of a Go type's values, and whether one of them stands for NULL.
// It gives types.Unknown when there is none.
func TypeOf(t reflect.Type) (_ types.Type, nullable bool) {
	switch {
	case t == timeType:
		return types.TimestampTZ, false
	case isUUID(t):
		return types.UUID, false
	case t == durationType || t == spanType:
		return types.Interval, false
	case isBytes(t):
		return types.Bytes, true
	case t.Kind() == reflect.Pointer:
		inner, _ := TypeOf(t.Elem())
		return inner, true
	case t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid" && reflect.PointerTo(t).Implements(scannerType):
		// It is sql.Null, or one of its kin.
		inner, _ := TypeOf(t.Field(0).Type)
		return inner, true
	}
	switch t.Kind() {
	case reflect.Bool:
		return types.Bool, false
	case reflect.Int8, reflect.Int16, reflect.Uint8:
		return types.Int16, false
	case reflect.Int32, reflect.Uint16:
		return types.Int32, false
	case reflect.Int, reflect.Int64, reflect.Uint32:
		return types.Int64, false
	case reflect.Uint, reflect.Uint64:
		return types.Decimal(20, 0), false
	case reflect.Float32:
		return types.Float32, false
	case reflect.Float64:
		return types.Float64, false
	case reflect.String:
		return types.Text, false
	}
	return types.Unknown, true
}

// Assign stores a value in an addressable Go variable, or says why it does not fit.
func Assign(to reflect.Value, value types.Value) error {
	t := to.Type()
	if scanner, ok := to.Addr().Interface().(sql.Scanner); ok {
		return scanner.Scan(ToGo(value))
	}
	switch anything := t.Kind() == reflect.Interface && t.NumMethod() == 0; {
	case t == valueType:
		to.Set(reflect.ValueOf(value))
	case value.IsNull() && (anything || t.Kind() == reflect.Pointer || isBytes(t)):
		to.SetZero()
	case value.IsNull():
		return types.Errorf(types.NullNotAllowed, "a Go %s cannot hold NULL, but a pointer to one can", t)
	case anything:
		to.Set(reflect.ValueOf(ToGo(value)))
	case t.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return Assign(to.Elem(), value)
	case isBytes(t) && (value.Kind() == types.KindBytes || value.Kind() == types.KindOpaque):
		to.SetBytes([]byte(value.Text()))
	case isBytes(t):
		to.SetBytes([]byte(value.String()))
	default:
		return assignPlain(to, value)
	}
	return nil
}

func assignPlain(to reflect.Value, value types.Value) error {
	t := to.Type()
	wanted, _ := TypeOf(t)
	from := value.Type()
	if wanted == types.Unknown || !types.CanCast(from, wanted) {
		return types.Errorf(types.DatatypeMismatch, "a Go %s cannot hold a value of type %s", t, value.Kind())
	}
	cast, err := Exact(value, from, wanted, types.UTC)
	if err != nil {
		return err
	}
	if !set(to, cast, value) {
		return types.Errorf(types.NumericOutOfRange, "a Go %s cannot hold %s", t, value)
	}
	return nil
}

// set reports whether the variable holds cast, which is the original converted to the variable's SQL type.
func set(to reflect.Value, cast, original types.Value) bool {
	switch t := to.Type(); {
	case t == timeType:
		to.Set(reflect.ValueOf(ToGo(cast)))
	case isUUID(t):
		to.Set(reflect.ValueOf([16]byte([]byte(cast.Text()))).Convert(t))
	case t == spanType:
		to.Set(reflect.ValueOf(cast.Span()))
	case t == durationType:
		micros := cast.Span().Length()
		to.SetInt(micros.Int64() * int64(time.Microsecond))
		return micros.Abs().Cmp(types.Int128From(math.MaxInt64/int64(time.Microsecond))) <= 0
	case t.Kind() == reflect.Bool:
		to.SetBool(cast.Bool())
	case t.Kind() == reflect.String && original.Kind() == types.KindTimestampTZ:
		to.SetString(original.String())
	case t.Kind() == reflect.String:
		to.SetString(cast.Text())
	case to.CanFloat():
		to.SetFloat(cast.Float())
	case to.CanInt():
		to.SetInt(cast.Int())
		return to.Int() == cast.Int()
	case cast.Kind() == types.KindInt64:
		to.SetUint(uint64(cast.Int()))
		return int64(to.Uint()) == cast.Int()
	default:
		digits, _ := cast.Decimal()
		to.SetUint(digits.Lo)
		whole := !original.Type().IsNumeric() || types.Compare(cast, original) == 0
		return whole && digits.Hi == 0 && to.Uint() == digits.Lo
	}
	return true
}
