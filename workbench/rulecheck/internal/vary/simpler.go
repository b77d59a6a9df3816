package vary

import (
	"slices"
	"strings"
)

// Simpler returns simpler forms of the query, the simplest first. A form with fewer calls of
// random() is simpler whatever its length, and otherwise a shorter one is.
func (v *Varier) Simpler(query string) []string {
	v.read(query)
	forms := slices.Concat(v.withoutParts(), v.withPlainPredicates(), v.withPlainValues())
	repeated := v.repeated()
	for _, form := range slices.Clone(forms) {
		forms = append(forms, v.inBoth(form, repeated))
	}
	forms = slices.DeleteFunc(forms, func(form string) bool { return form == "" || bySimplicity(form, query) >= 0 })
	slices.SortStableFunc(forms, bySimplicity)
	return slices.Compact(forms)
}

func bySimplicity(a, b string) int {
	if order := tosses(a) - tosses(b); order != 0 {
		return order
	}
	return len(a) - len(b)
}

func tosses(text string) int { return strings.Count(strings.ToLower(text), "random(") }

func (v *Varier) withoutParts() (forms []string) {
	for _, s := range v.optional {
		if s.start > 0 && v.text[s.start-1] == ' ' && (s.end == len(v.text) || v.text[s.end] == ' ' || v.text[s.end] == ')') {
			s.start--
		}
		forms = append(forms, v.with(s, ""))
	}
	for _, q := range v.queries {
		forms = append(forms, v.at(q.span))
	}
	for _, s := range v.sources {
		for _, name := range v.names {
			forms = append(forms, v.with(s.span, aliased(name, s.alias)))
		}
	}
	for _, b := range v.blocks {
		forms = append(forms, v.with(b.items, "*"))
	}
	return forms
}

func (v *Varier) withPlainPredicates() (forms []string) {
	for _, outer := range v.predicates {
		forms = append(forms, v.with(outer.span, "true"))
		for _, inner := range v.predicates {
			if outer.holds(inner.span) {
				forms = append(forms, v.with(outer.span, v.at(inner.span)))
			}
		}
	}
	return forms
}

// withPlainValues puts one of its operands or a constant in the place of each computed value.
// One that calls random() may also become any column.
func (v *Varier) withPlainValues() (forms []string) {
	for _, outer := range v.computations {
		texts := []string{"0", "1"}
		for _, inner := range slices.Concat(v.columns, v.computations) {
			if outer.holds(inner.span) {
				texts = append(texts, v.at(inner.span))
			}
		}
		for _, c := range outer.scope.own {
			if c.Class == Number && tosses(v.at(outer.span)) > 0 {
				texts = append(texts, c.Name)
			}
		}
		for _, text := range texts {
			forms = append(forms, v.with(outer.span, text))
		}
	}
	return forms
}
