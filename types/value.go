package types

import "math"

// Value is one SQL value. The zero Value is NULL. Two values are == when their representations
// are identical; Compare gives SQL's equality.
type Value struct {
	lo, hi int64
	text   string
	kind   Kind
	scale  uint8
}

// Null is the NULL of every type.
var Null = Value{}

// Int128 is a signed integer in two's complement: the digits of a decimal.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128From widens v.
func Int128From(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Span is the value of an interval. Its parts are kept apart because months and days vary in length.
type Span struct {
	Micros       int64
	Months, Days int32
}

// NewBool returns a boolean.
func NewBool(v bool) Value {
	if v {
		return Value{kind: KindBool, lo: 1}
	}
	return Value{kind: KindBool}
}

// NewInt returns a value for any of the integer types.
func NewInt(v int64) Value { return Value{kind: KindInt64, lo: v} }

// NewDecimal returns digits / 10^scale.
func NewDecimal(digits Int128, scale int) Value {
	return Value{kind: KindDecimal, lo: int64(digits.Lo), hi: digits.Hi, scale: uint8(scale)}
}

// NewFloat32 returns a real.
func NewFloat32(v float32) Value {
	return Value{kind: KindFloat32, lo: int64(math.Float64bits(float64(v)))}
}

// NewFloat64 returns a double precision value.
func NewFloat64(v float64) Value { return Value{kind: KindFloat64, lo: int64(math.Float64bits(v))} }

// NewText returns a text value.
func NewText(v string) Value { return Value{kind: KindText, text: v} }

// NewBytes returns a bytea value.
func NewBytes(v string) Value { return Value{kind: KindBytes, text: v} }

// NewOpaque returns a value of a host's type.
func NewOpaque(v string) Value { return Value{kind: KindOpaque, text: v} }

// NewDate returns the date that is days after 1970-01-01.
func NewDate(days int32) Value { return Value{kind: KindDate, lo: int64(days)} }

// NewTimestamp returns the time that is micros after 1970-01-01 00:00:00.
func NewTimestamp(micros int64) Value { return Value{kind: KindTimestamp, lo: micros} }

// NewInterval returns an interval.
func NewInterval(v Span) Value {
	return Value{kind: KindInterval, lo: v.Micros, hi: int64(v.Months)<<32 | int64(uint32(v.Days))}
}

// Kind returns the value's kind: KindUnknown for NULL, and KindInt64 for every integer.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.kind == KindUnknown }

// Bool reports whether v is the boolean true.
func (v Value) Bool() bool { return v.kind == KindBool && v.lo != 0 }

// Int returns an integer, a date's days, a timestamp's microseconds, or a boolean as 0 or 1.
func (v Value) Int() int64 { return v.lo }

// Decimal returns a decimal's digits and scale.
func (v Value) Decimal() (digits Int128, scale int) {
	return Int128{Lo: uint64(v.lo), Hi: v.hi}, int(v.scale)
}

// Float returns a real or double precision value.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.lo)) }

// Text returns the bytes of a text, bytea or opaque value.
func (v Value) Text() string { return v.text }

// Span returns an interval.
func (v Value) Span() Span { return Span{Micros: v.lo, Months: int32(v.hi >> 32), Days: int32(v.hi)} }
