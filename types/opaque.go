package types

import "strings"

// Opaque is a type that a host declares. Its values are bytes that only the host interprets.
// Equal values must have equal bytes: for text that does not, see Collation.
type Opaque struct {
	Name string
	// Compare orders two values. When it is nil they are ordered by their bytes.
	Compare func(a, b string) int
	// Parse returns the value that a literal or a cast from text stands for. When it is nil, a
	// literal's bytes are the value, and there is no cast.
	Parse func(text string) (value string, err error)
	// Format returns a value's text. When it is nil, values print in hexadecimal, and there is no cast.
	Format func(value string) string

	// foreign is set for a type of KindForeign, and ranks places each label of an enum.
	foreign *Foreign
	ranks   map[string]int
	// collation is set for a type of KindCollated.
	collation *Collation
}

// Collation is a host's way to compare text, under which different texts may be equal.
type Collation struct {
	// Name is that of the type.
	Name string
	// Key returns bytes that compare as the text does, such as its lower case.
	Key func(text string) string
	// Like, if set, matches a LIKE pattern. Without it LIKE is refused.
	Like func(text, pattern string) bool
}

func init() {
	kinds[KindOpaque] = traits{name: "opaque", storage: AsBytes, keepsBlanks: true, format: appendBytes, parse: parseOpaque}
	kinds[KindCollated] = traits{
		name: "collated text", storage: AsBytes, keepsBlanks: true, format: appendText, hasVariants: true,
		parse: func(text string, t Type, _ *Zone) (Value, error) { return t.FromBytes(text), nil },
	}
}

// NewOpaque returns a value of a host's type.
func NewOpaque(v string) Value { return Value{kind: KindOpaque, text: v} }

func parseOpaque(text string, t Type, _ *Zone) (Value, error) {
	if t.Opaque == nil || t.Opaque.Parse == nil {
		return NewOpaque(text), nil
	}
	value, err := t.Opaque.Parse(text)
	if err != nil {
		invalid := Errorf(InvalidText, "invalid input syntax for type %s: %q: %v", t, text, err)
		invalid.Cause = err
		return Null, invalid
	}
	return NewOpaque(value), nil
}

// Type returns a new type of text under the collation, which equals no other. FromBytes makes its
// values. Text converts to it implicitly, and it converts to text by a cast.
func (c Collation) Type() Type {
	compare := func(a, b string) int { return strings.Compare(c.Key(a), c.Key(b)) }
	return Type{Kind: KindCollated, Opaque: &Opaque{Name: c.Name, Compare: compare, collation: &c}}
}

// Collation returns what the type was made from, or nil if it is not of KindCollated.
func (t Type) Collation() *Collation {
	if t.Opaque == nil {
		return nil
	}
	return t.Opaque.collation
}

// Canonical returns a value whose bytes are the same for all that equal v. It is v unless the type is collated.
func (t Type) Canonical(v Value) Value {
	if c := t.Collation(); c != nil && !v.IsNull() {
		v.text = c.Key(v.text)
	}
	return v
}

// Printable returns a value of the type as text if its host formats it, and otherwise as it is.
func (t Type) Printable(v Value) Value {
	if t.Opaque == nil || t.Opaque.Format == nil || v.IsNull() {
		return v
	}
	return NewText(t.Opaque.Format(v.text))
}

// hostCoercion is CoercionOf for two different types, of which one at least is a host's.
func hostCoercion(from, to Type) Coercion {
	switch {
	case from == Text && to.Kind == KindCollated:
		return Implicit
	case from == Text && to.Opaque.Parse != nil:
		return Explicit
	case to != Text:
		return NoCast
	case from.Kind == KindCollated || from.Opaque.Format != nil || from.Foreign() != nil && !from.Foreign().NoText:
		return Assignment
	}
	return NoCast
}
