package optimizer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/types"
)

// arrange adds the rules, phases and passes of more, in the places that it asks for. A replacement takes
// over its predecessor's part in planning, so that replacing something by itself changes nothing.
func (p *Pack) arrange(more Pack) error {
	rules := namedList[*memo.Rule]{p.Rules, func(rule *memo.Rule) string { return rule.Name }}
	phases := namedList[Phase]{p.Phases, func(phase Phase) string { return phase.Name }}
	passes := namedList[Pass]{p.Passes, func(pass Pass) string { return pass.Name }}
	pending := maps.Clone(more.Replaces)

	err := cmp.Or(
		rules.addAll(more.Rules, pending, func(rule, old *memo.Rule) *memo.Rule {
			rule = new(*rule)
			rule.Mandatory = rule.Mandatory || old.Mandatory
			return rule
		}),
		phases.addAll(more.Phases, pending, func(phase, old Phase) Phase {
			phase.Mandatory = phase.Mandatory || old.Mandatory
			phase.Cleanup = phase.Cleanup || old.Cleanup
			phase.OnSubplans = phase.OnSubplans || old.OnSubplans
			return phase
		}),
		passes.addAll(more.Passes, pending, func(pass, old Pass) Pass {
			pass.PlacesFilters = pass.PlacesFilters || old.PlacesFilters
			pass.OwnEngine = pass.OwnEngine || old.OwnEngine
			return pass
		}),
	)
	if err != nil {
		return err
	}
	if len(pending) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(pending)))
		return types.Errorf(types.InvalidDefinition, "%s is to replace %s, but the pack has no rule, phase or pass of that name", name, pending[name])
	}

	for _, names := range more.Order {
		switch {
		case len(names) == 0:
		case phases.index(names[0]) >= 0:
			err = phases.order(names)
		case passes.index(names[0]) >= 0:
			err = passes.order(names)
		default:
			err = rules.order(names)
		}
		if err != nil {
			return err
		}
	}
	p.Rules, p.Phases, p.Passes = rules.items, phases.items, passes.items
	return nil
}

// namedList is rules, phases or passes, in the order in which they run.
type namedList[T any] struct {
	items []T
	name  func(T) string
}

func (l *namedList[T]) index(name string) int {
	return slices.IndexFunc(l.items, func(item T) bool { return l.name(item) == name })
}

// addAll appends each item, or puts it in the place of the one that it replaces and strikes it from
// pending. Succeed returns a replacement with what it inherits.
func (l *namedList[T]) addAll(items []T, pending map[string]string, succeed func(item, old T) T) error {
	for _, item := range items {
		old, replaces := pending[l.name(item)]
		if !replaces {
			l.items = append(l.items, item)
			continue
		}
		at := l.index(old)
		if at < 0 {
			return l.missing("replace", old)
		}
		l.items[at] = succeed(item, l.items[at])
		delete(pending, l.name(item))
	}
	return nil
}

// order moves each named item in front of the next, unless it is there already.
func (l *namedList[T]) order(names []string) error {
	next := len(l.items)
	for _, name := range slices.Backward(names) {
		at := l.index(name)
		if at < 0 {
			return l.missing("order", name)
		}
		if item := l.items[at]; at > next {
			l.items = slices.Insert(slices.Delete(l.items, at, at+1), next, item)
		}
		next = min(at, next)
	}
	return nil
}

func (l *namedList[T]) missing(action, name string) error {
	err := types.Errorf(types.UndefinedObject, "cannot %s %s: nothing of its kind has that name", action, name)
	var names []string
	for _, item := range l.items {
		names = append(names, l.name(item))
	}
	if near := spelling.Nearest(name, names); near != "" {
		err.Hint = "did you mean " + near + "?"
	}
	return err
}
