package memo

import "github.com/riffle/riffle/operators"

// Library is the rules and logical operators that a memo works with. It does not change, and
// serves any number of memos at once.
type Library struct {
	rules             []*Rule
	operators         map[*operators.Def]*entry
	enforcers, phases []slot
}

// slot is a rule with its position in the library, which indexes per-query state.
type slot struct {
	*Rule
	index int
}

// entry holds what the library has for one operator.
type entry struct {
	derive                      operators.PropsFunc
	rewrite, explore, implement []slot
}

// NewLibrary indexes rules by their root operators. Earlier rules are tried first. A logical
// operator can be used only if it has a derivation.
func NewLibrary(rules []*Rule, derivations map[*operators.Def]operators.PropsFunc) *Library {
	l := &Library{rules: rules, operators: map[*operators.Def]*entry{}}
	for _, rule := range rules {
		for _, def := range rule.Roots {
			l.operators[def] = &entry{}
		}
	}
	for def, derive := range derivations {
		l.operators[def] = &entry{derive: derive}
	}
	for i, rule := range rules {
		if rule.Enforce != nil {
			l.enforcers = append(l.enforcers, slot{rule, i})
		}
		if rule.Phase != nil {
			l.phases = append(l.phases, slot{rule, i})
		}
		for def, e := range l.operators {
			switch {
			case !rule.matches(def):
			case rule.Explore != nil:
				e.explore = append(e.explore, slot{rule, i})
			case rule.Implement != nil:
				e.implement = append(e.implement, slot{rule, i})
			default:
				e.rewrite = append(e.rewrite, slot{rule, i})
			}
		}
	}
	return l
}

// Rules returns the library's rules in order. The caller must not change the list.
func (l *Library) Rules() []*Rule { return l.rules }
