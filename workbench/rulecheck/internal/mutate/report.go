package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/workbench/rulecheck/internal/trial"
)

//go:embed survivors.txt
var survivorsText string

// reason says why some mutants survive.
type reason struct {
	// missed is set when they do change results.
	missed bool
	text   string
	// patterns are mutants' names. One that ends in * stands for all that start with the rest.
	patterns  []string
	survivors []string
}

const missedPrefix = "Missed: "

func parseReasons(text string) (reasons []*reason) {
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || line[0] == '#':
		case line[0] == '\t' && reasons != nil:
			last := reasons[len(reasons)-1]
			last.patterns = append(last.patterns, trimmed)
		default:
			text, missed := strings.CutPrefix(trimmed, missedPrefix)
			reasons = append(reasons, &reason{missed: missed, text: text})
		}
	}
	return reasons
}

func (r *reason) covers(mutant string) bool {
	return slices.ContainsFunc(r.patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return mutant == pattern || open && strings.HasPrefix(mutant, prefix)
	})
}

// tally counts the mutants of one sort by what became of them.
type tally struct{ all, wrong, broken, idle, harmless, missed int }

func (t *tally) add(failure *trial.Failure, why *reason) {
	t.all++
	switch {
	case failure == nil && why.missed:
		t.missed++
	case failure == nil:
		t.harmless++
	case failure.Kind == trial.Wrong:
		t.wrong++
	case failure.Kind == trial.NeverFired || failure.Kind == trial.BadExample:
		t.idle++
	default:
		t.broken++
	}
}

var sorts = []string{"guard dropped", "guard negated", "helper's condition dropped", "helper's condition negated", "list of joins widened", "all"}

func sortOf(mutant string) int {
	place, change, _ := strings.Cut(mutant, ": ")
	sort := 0
	if strings.Contains(place, ".") {
		sort = 2
	}
	switch {
	case strings.HasPrefix(change, widening):
		return 4
	case strings.HasPrefix(change, "negate"):
		return sort + 1
	}
	return sort
}

const pageHead = `# Mutants of the rules

How the rule checker fares on mutants of the built-in rules, with %d variations
for each rule and seed %d. This run tried %d of the %d mutants.

**It catches %d of the %d mutants that change results, or %.1f%%.** It also fails %d that loop or panic, and %d
that stop a rule from firing on its example. Whether a survivor changes results is model-labelled, and one without a
label counts as missed.

| mutants | number | caught: wrong result | caught: loop or panic | caught: does not fire | survive: same results | survive: missed |
|---|--:|--:|--:|--:|--:|--:|
`

func report(mutants []string, made int, failures map[string]*trial.Failure, reasons []*reason) string {
	unexplained := &reason{missed: true, text: "No reason has been given."}
	tallies, total := make([]tally, len(sorts)), len(sorts)-1
	for _, name := range mutants {
		why := unexplained
		if at := slices.IndexFunc(reasons, func(r *reason) bool { return r.covers(name) }); at >= 0 {
			why = reasons[at]
		}
		if failures[name] == nil {
			why.survivors = append(why.survivors, name)
		}
		tallies[sortOf(name)].add(failures[name], why)
		tallies[total].add(failures[name], why)
	}
	var page strings.Builder
	all := tallies[total]
	fmt.Fprintf(&page, pageHead, *variations, *seed, len(mutants), made, all.wrong, all.wrong+all.missed, 100*float64(all.wrong)/float64(max(all.wrong+all.missed, 1)), all.broken, all.idle)
	for i, t := range tallies {
		fmt.Fprintf(&page, "| %s | %d | %d | %d | %d | %d | %d |\n", sorts[i], t.all, t.wrong, t.broken, t.idle, t.harmless, t.missed)
	}
	for _, missed := range []bool{true, false} {
		fmt.Fprintf(&page, "\n## Survivors that %s\n", map[bool]string{true: "change results", false: "keep results"}[missed])
		for _, r := range append(slices.Clip(reasons), unexplained) {
			if r.missed == missed && r.survivors != nil {
				fmt.Fprintf(&page, "\n%s\n\n```\n%s\n```\n", r.text, strings.Join(r.survivors, "\n"))
			}
		}
	}
	return page.String()
}
