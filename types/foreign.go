package types

import "cmp"

// Foreign describes a type that an attached database has and Riffle lacks. Its values are held as that
// database prints them, and convert to nothing but text.
type Foreign struct {
	// Name is how that database's SQL names the type.
	Name string `json:"name"`
	// Labels lists an enum's values in their order. Values of any other type cannot be compared.
	Labels []string `json:"labels,omitempty"`
	// NoText is set when a cast to text there gives something else than what is printed.
	NoText bool `json:"no_text,omitempty"`
}

func init() {
	kinds[KindForeign] = traits{name: "foreign", storage: AsBytes, keepsBlanks: true, format: appendText, parse: parseForeign}
}

// Type returns a new type, which equals no other.
func (f Foreign) Type() Type {
	opaque := &Opaque{Name: f.Name, foreign: &f}
	if f.Labels != nil {
		opaque.ranks = make(map[string]int, len(f.Labels))
		for rank, label := range f.Labels {
			opaque.ranks[label] = rank
		}
		opaque.Compare = func(a, b string) int { return cmp.Compare(opaque.ranks[a], opaque.ranks[b]) }
	}
	return Type{Kind: KindForeign, Opaque: opaque}
}

// Foreign returns what the type was made from, or nil if it is not of KindForeign.
func (t Type) Foreign() *Foreign {
	if t.Opaque == nil {
		return nil
	}
	return t.Opaque.foreign
}

// IsIncomparable reports whether only another database knows when two values are equal.
func (t Type) IsIncomparable() bool { return t.Foreign() != nil && t.Foreign().Labels == nil }

func parseForeign(text string, t Type, _ *Zone) (Value, error) {
	if t.Opaque != nil && t.Opaque.ranks != nil {
		if _, ok := t.Opaque.ranks[text]; !ok {
			return Null, Errorf(InvalidText, "invalid input value for enum %s: %q", t, text)
		}
	}
	return Value{kind: KindForeign, text: text}, nil
}
