package optimizer

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/types"
)

// arrange adds the rules and passes of more, in the places that it asks for.
func (p *Pack) arrange(more Pack) error {
	rules := lineup[*memo.Rule]{p.Rules, func(rule *memo.Rule) string { return rule.Name }}
	passes := lineup[Pass]{p.Passes, func(pass Pass) string { return pass.Name }}
	pending := maps.Clone(more.Replaces)
	for _, rule := range more.Rules {
		// Turning off the replacement of a mandatory rule would leave some queries without a plan too.
		if at := rules.index(pending[rule.Name]); at >= 0 && rules.items[at].Mandatory {
			mandatory := *rule
			mandatory.Mandatory, rule = true, &mandatory
		}
		if err := rules.add(rule, pending); err != nil {
			return err
		}
	}
	for _, pass := range more.Passes {
		if err := passes.add(pass, pending); err != nil {
			return err
		}
	}
	if len(pending) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(pending)))
		return types.Errorf(types.InvalidDefinition, "%s is to replace %s, but the pack has no rule or pass of that name", name, pending[name])
	}
	for _, names := range more.Order {
		order := rules.order
		if len(names) > 0 && passes.index(names[0]) >= 0 {
			order = passes.order
		}
		if err := order(names); err != nil {
			return err
		}
	}
	p.Rules, p.Passes = rules.items, passes.items
	return nil
}

// lineup is rules or passes, in the order in which they are tried.
type lineup[T any] struct {
	items []T
	name  func(T) string
}

func (l *lineup[T]) index(name string) int {
	return slices.IndexFunc(l.items, func(item T) bool { return l.name(item) == name })
}

// add appends an item, or puts it in the place of the one that it replaces and strikes it from pending.
func (l *lineup[T]) add(item T, pending map[string]string) error {
	old, replaces := pending[l.name(item)]
	if !replaces {
		l.items = append(l.items, item)
		return nil
	}
	at := l.index(old)
	if at < 0 {
		return l.missing("replace", old)
	}
	l.items[at] = item
	delete(pending, l.name(item))
	return nil
}

// order moves each named item in front of the next, unless it is there already.
func (l *lineup[T]) order(names []string) error {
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

func (l *lineup[T]) missing(action, name string) error {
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
