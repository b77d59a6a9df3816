package types

import (
	"slices"
	"strings"
)

// traits is all that is particular to one kind of type.
type traits struct {
	name string
	// aliases are its other names in SQL, of which the first is the one in PostgreSQL's catalog.
	aliases []string
	// spellings are its names in other systems. They are empty where a system lacks it.
	spellings Spellings
	storage   Storage
	// parse reads text, which has no blanks around it unless keepsBlanks is set.
	parse       func(text string, t Type, zone *Zone) (Value, error)
	keepsBlanks bool
	// format appends a value's text.
	format func(text []byte, v Value) []byte
	// casts lists the conversions to it. Those from and to text are parse and format.
	casts []cast
	// hasVariants is set when equal values can be told apart, as 1.0 and 1.00 can.
	hasVariants bool
}

// kinds has a row for each kind. Files fill in their own as the package starts, and then it never changes.
var kinds [KindCollated + 1]traits

// Spellings holds one piece of SQL in the dialect of each system that plans are printed for.
type Spellings struct{ PostgreSQL, DuckDB, Spark string }

func everywhere(name string) Spellings { return Spellings{name, name, name} }

// Spellings returns the type's name in other systems, or "" where one lacks it.
func (t Type) Spellings() Spellings {
	if t.Kind == KindDecimal {
		return everywhere(t.String())
	}
	return kinds[t.Kind].spellings
}

// Storage is how a type's values are held. It decides how they compare, hash and sort.
type Storage uint8

// The kinds of storage.
const (
	// AsInt is Value.Int.
	AsInt Storage = iota
	// AsDigits is the digits of Value.Decimal, at the type's scale.
	AsDigits
	// AsNumber is Value.Number.
	AsNumber
	// AsFloat is Value.Float.
	AsFloat
	// AsBytes is Value.Text.
	AsBytes
	// AsSpan is Value.Span.
	AsSpan
)

// Storage returns how the type's values are held.
func (t Type) Storage() Storage { return kinds[t.Kind].storage }

// HasVariants reports whether two equal values of the type may yet differ, as 1.0 and 1.00 do in
// their text. One cannot then stand in for the other.
func (t Type) HasVariants() bool { return kinds[t.Kind].hasVariants }

// FromInt returns the value that a type stored AsInt or AsDigits holds as x.
func (t Type) FromInt(x int64) Value {
	switch {
	case t.IsInteger():
		return NewInt(x)
	case t.Kind == KindDecimal:
		return NewDecimal(Int128From(x), int(t.Scale))
	}
	return Value{kind: t.Kind, lo: x}
}

// FromFloat returns the nearest value of a type stored AsFloat.
func (t Type) FromFloat(x float64) Value {
	if t.Kind == KindFloat32 {
		return NewFloat32(float32(x))
	}
	return NewFloat64(x)
}

// FromBytes returns the value that a type stored AsBytes holds as those bytes.
func (t Type) FromBytes(bytes string) Value { return Value{kind: t.Kind, text: bytes} }

// Zero returns a value of the type: 0, empty text, midnight or 1970-01-01.
func (t Type) Zero() Value {
	switch t.Kind {
	case KindNumeric:
		return NewNumber(Number{})
	case KindUUID:
		return NewUUID([uuidBytes]byte{})
	}
	return t.FromInt(0)
}

// All lists the types that SQL can name with no parameters.
func All() []Type {
	var all []Type
	for kind := KindBool; kind < KindOpaque; kind++ {
		if kind != KindDecimal {
			all = append(all, Type{Kind: kind})
		}
	}
	return all
}

// Names lists what SQL calls a kind. The first is its usual name, and the next, if any, the one in PostgreSQL's catalog.
func (k Kind) Names() []string { return append([]string{kinds[k].name}, kinds[k].aliases...) }

// Named returns the type of a name in lower case, with no parameters.
func Named(name string) (Type, bool) {
	for kind := KindBool; kind < KindOpaque; kind++ {
		if row := &kinds[kind]; kind != KindDecimal && (row.name == name || slices.Contains(row.aliases, name)) {
			return Type{Kind: kind}, true
		}
	}
	return Unknown, false
}

// Parse reads a value of type t from text, as PostgreSQL reads a quoted literal. Dates are in ISO
// order, and an instant with no zone of its own is in UTC.
func Parse(text string, t Type) (Value, error) { return UTC.Parse(text, t) }

// blanks are the characters that may surround a literal.
const blanks = " \t\n\r\f\v"

// Parse is the function Parse for a session in the zone.
func (z *Zone) Parse(text string, t Type) (Value, error) {
	row := &kinds[t.Kind]
	if !row.keepsBlanks && text != "" && min(text[0], text[len(text)-1]) <= ' ' {
		text = strings.Trim(text, blanks)
	}
	return row.parse(text, t, z)
}

// String returns the value as PostgreSQL casts it to text, so booleans are true and false.
// NULL is "NULL".
func (v Value) String() string {
	if v.kind == KindText {
		return v.text
	}
	const usualLength = 32
	return string(v.Append(make([]byte, 0, usualLength)))
}

// Append appends what String returns. It may overwrite text's spare capacity.
func (v Value) Append(text []byte) []byte { return kinds[v.kind].format(text, v) }

func invalidText(text string, t Type) *Error {
	state := InvalidText
	if t.HasDate() || t == Time || t == Interval {
		state = InvalidDatetime
	}
	return Errorf(state, "invalid input syntax for type %s: %q", t, text)
}

func textOutOfRange(text string, t Type) *Error {
	return Errorf(OutOfRange(t).State, "value %q is out of range for type %s", text, t)
}
