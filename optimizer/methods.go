package optimizer

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/memo"
)

// A method, such as the hash join, is a tag of mandatory implementation rules. Some queries have no plan
// without it, so turning it off only discourages it, to one of these degrees.
type discouragement uint8

const (
	// neverUsed leaves the method out of every plan.
	neverUsed discouragement = iota
	// usedIfAlone allows it for a group that has no other.
	usedIfAlone
	usedFreely
)

// Methods returns the tags that name a way to run an operator. One that is turned off is still used where no other will do.
func (o *Optimizer) Methods() (tags []string) {
	for _, rule := range o.all.Rules {
		if rule.Mandatory && rule.Implement != nil {
			tags = append(tags, rule.Tags...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// discouraged returns the methods that are turned off.
func (o *Optimizer) discouraged(settings Settings) []string {
	if len(settings.DisabledRules) == 0 {
		return nil
	}
	return slices.DeleteFunc(o.Methods(), func(method string) bool {
		return !slices.ContainsFunc(settings.DisabledRules, func(name string) bool { return strings.EqualFold(name, method) })
	})
}

// discourage restricts a search that may be restricted already.
func discourage(with *setup, degree discouragement) {
	methods, allow := with.memo.Discouraged, with.search.Allow
	isWelcome := func(e *memo.Expr) bool {
		return !slices.ContainsFunc(e.Rule.Tags, func(tag string) bool { return slices.Contains(methods, tag) })
	}
	if len(methods) == 0 || degree == usedFreely {
		return
	}
	with.search.Allow = func(e *memo.Expr) bool {
		if allow != nil && !allow(e) {
			return false
		}
		return isWelcome(e) || degree == usedIfAlone && !slices.ContainsFunc(e.Group().Physical(), isWelcome)
	}
}
