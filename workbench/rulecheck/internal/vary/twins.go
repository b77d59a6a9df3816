package vary

import (
	"slices"
	"strings"
)

// A rule about two copies of a subquery stops firing when one of them changes. So a change is also made to both.

// repeated returns the subqueries, FROM clauses and joins that the query spells more than once, the longest first.
func (v *Varier) repeated() []span {
	var parts []span
	for _, q := range v.queries {
		parts = append(parts, q.span)
	}
	for _, b := range v.blocks {
		parts = append(parts, b.from, b.where, span{b.from.start, max(b.from.end, b.where.end)})
	}
	for _, j := range v.joins {
		parts = append(parts, j.span)
	}
	twins := slices.DeleteFunc(slices.Clone(parts), func(s span) bool {
		return s.start == s.end || !slices.ContainsFunc(parts, func(other span) bool { return other != s && v.at(other) == v.at(s) })
	})
	slices.SortStableFunc(twins, func(a, b span) int { return len(v.at(b)) - len(v.at(a)) })
	return twins
}

// inBoth takes a changed form of the query, and repeats the change in a copy of the part that holds it.
// It returns "" if that part has no later copy.
func (v *Varier) inBoth(form string, repeated []span) string {
	for _, part := range repeated {
		before, after := v.text[:part.start], v.text[part.end:]
		if len(form) < len(before)+len(after) || !strings.HasPrefix(form, before) || !strings.HasSuffix(form, after) {
			continue
		}
		for _, twin := range repeated {
			if twin.start >= part.end && v.at(twin) == v.at(part) {
				changed := form[len(before) : len(form)-len(after)]
				return before + changed + v.text[part.end:twin.start] + changed + v.text[twin.end:]
			}
		}
	}
	return ""
}

// sweepTwinJoins gives each kind to both of two joins with the same table, whose aliases may differ.
func (v *Varier) sweepTwinJoins() (forms []string) {
	tableOf := func(j joinPlace) string {
		name, _, _ := strings.Cut(v.at(j.right), " ")
		return name
	}
	for _, first := range v.joins {
		for _, second := range v.joins {
			if second.start < first.end || tableOf(first) != tableOf(second) {
				continue
			}
			for _, kind := range slices.Compact(slices.Clone(joinWords)) {
				changed := v.with(span{second.start, second.right.start}, kind+" ")
				forms = append(forms, changed[:first.start]+kind+" "+changed[first.right.start:])
			}
		}
	}
	return forms
}
