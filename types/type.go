// Package types defines SQL's types and values, and what each operation on a single value means.
// It is the reference for the vector kernels, which must agree with it.
//
// Each kind of type is one row of traits, in the file of its name.
package types

import "fmt"

// Kind is a type without its parameters.
type Kind uint8

// The kinds. KindUnknown is the type of a bare NULL before its context gives it one.
// A kind of number converts implicitly to each later one.
const (
	KindUnknown Kind = iota
	KindBool
	KindInt16
	KindInt32
	KindInt64
	KindDecimal
	KindNumeric
	KindFloat32
	KindFloat64
	KindText
	KindBytes
	KindUUID
	KindDate
	KindTime
	KindTimestamp
	KindTimestampTZ
	KindInterval
	KindOpaque
	KindForeign
	KindCollated
)

// MaxPrecision is the most significant digits that an exact number has.
const MaxPrecision = 38

// Type is a SQL type. Types compare with ==.
type Type struct {
	Kind Kind
	// Precision and Scale are a decimal's digits in all, and after the point.
	Precision, Scale uint8
	// Opaque describes a type of KindOpaque, KindForeign or KindCollated.
	Opaque *Opaque
}

// The types that have no parameters.
var (
	Unknown = Type{}
	Bool    = Type{Kind: KindBool}
	Int16   = Type{Kind: KindInt16}
	Int32   = Type{Kind: KindInt32}
	Int64   = Type{Kind: KindInt64}
	// Numeric is a decimal whose scale goes with each value.
	Numeric = Type{Kind: KindNumeric}
	Float32 = Type{Kind: KindFloat32}
	Float64 = Type{Kind: KindFloat64}
	Text    = Type{Kind: KindText}
	Bytes   = Type{Kind: KindBytes}
	UUID    = Type{Kind: KindUUID}
	Date    = Type{Kind: KindDate}
	// Time is a time of day, from 00:00 to 24:00.
	Time = Type{Kind: KindTime}
	// Timestamp is a date and a time of day, in no zone.
	Timestamp = Type{Kind: KindTimestamp}
	// TimestampTZ is timestamp with time zone: an instant.
	TimestampTZ = Type{Kind: KindTimestampTZ}
	Interval    = Type{Kind: KindInterval}
)

// IsInteger reports whether t is smallint, integer or bigint.
func (t Type) IsInteger() bool { return t.Kind >= KindInt16 && t.Kind <= KindInt64 }

// IsExact reports whether t is an integer, a decimal or numeric.
func (t Type) IsExact() bool { return t.Kind >= KindInt16 && t.Kind <= KindNumeric }

// IsFloat reports whether t is real or double precision.
func (t Type) IsFloat() bool { return t.Kind == KindFloat32 || t.Kind == KindFloat64 }

// IsNumeric reports whether t is any type of number, exact or floating-point.
func (t Type) IsNumeric() bool { return t.Kind >= KindInt16 && t.Kind <= KindFloat64 }

// HasDate reports whether t is date, or timestamp with or without time zone.
func (t Type) HasDate() bool {
	return t.Kind == KindDate || t.Kind == KindTimestamp || t.Kind == KindTimestampTZ
}

// ComparableWith reports whether values of t and other compare without a cast: integers of any
// widths, decimals of one scale, or two values of any other one type.
func (t Type) ComparableWith(other Type) bool {
	if t.Kind == KindDecimal && other.Kind == KindDecimal {
		return t.Scale == other.Scale
	}
	return t == other || t.IsInteger() && other.IsInteger()
}

// String returns the kind's SQL name.
func (k Kind) String() string { return kinds[k].name }

// String returns the type as SQL spells it.
func (t Type) String() string {
	switch {
	case t.Kind == KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Opaque != nil:
		return t.Opaque.Name
	}
	return t.Kind.String()
}
