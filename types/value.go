package types

// Value is one SQL value. The zero Value is NULL. Two values are == when their representations
// are identical; Compare gives SQL's equality.
type Value struct {
	lo, hi int64
	text   string
	scale  int32
	kind   Kind
}

// Null is the NULL of every type.
var Null = Value{}

func init() {
	kinds[KindUnknown] = traits{
		name: "unknown", spellings: textSpellings, keepsBlanks: true, parse: parseText,
		format: func(text []byte, _ Value) []byte { return append(text, "NULL"...) },
	}
}

// Kind returns the value's kind: KindUnknown for NULL, KindInt64 for every integer, and KindDecimal
// for a decimal or a numeric.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.kind == KindUnknown }

// Int returns an integer, a date's days, a time's microseconds, or a boolean as 0 or 1.
func (v Value) Int() int64 { return v.lo }

// Text returns the bytes of a text, bytea, uuid or opaque value.
func (v Value) Text() string { return v.text }

// Type returns a type that holds the value, or Unknown for NULL and for a value of a host's type.
func (v Value) Type() Type {
	switch {
	case v.kind >= KindOpaque:
		return Unknown
	case v.kind != KindDecimal:
		return Type{Kind: v.kind}
	case v.scale < 0 || v.scale > MaxPrecision:
		return Numeric
	}
	return Decimal(MaxPrecision, int(v.scale))
}
