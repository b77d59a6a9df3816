package trace

import (
	"fmt"
	"slices"
	"strings"
)

// Text returns the normalization steps, the memo, and the time by rule.
func (t *Trace) Text() string {
	var out strings.Builder
	t.writeSteps(&out)
	out.WriteString("\nMemo (* is in the chosen plan)\n")
	for i := range t.Groups {
		t.Groups[i].write(&out)
	}
	out.WriteString("\nRules, by time\n")
	rules := slices.DeleteFunc(slices.Clone(t.Rules), func(r Rule) bool { return r.Tried == 0 })
	slices.SortStableFunc(rules, func(a, b Rule) int { return int((b.Milliseconds - a.Milliseconds) * 1e6) })
	const slowest = 10
	others, time := 0, 0.0
	for i, r := range rules {
		if i < slowest || r.Fired > 0 {
			fmt.Fprintf(&out, "  %8.3f ms  %s: tried %d, fired %d, %s\n", r.Milliseconds, r.Name, r.Tried, r.Fired, r.Outcome)
		} else {
			others, time = others+1, time+r.Milliseconds
		}
	}
	if others > 0 {
		fmt.Fprintf(&out, "  %8.3f ms  %d more that never fired\n", time, others)
	}
	return out.String()
}

func (t *Trace) writeSteps(out *strings.Builder) {
	out.WriteString("Rewrites\n")
	for _, step := range t.Steps {
		if step.Exploring {
			continue
		}
		out.WriteString("  " + step.Rule)
		if step.Within != "" {
			out.WriteString(", within " + step.Within)
		}
		out.WriteString("\n")
		before, after := t.below(step.Before), t.below(step.After)
		t.writeTree(out, "    - ", step.Before, after)
		t.writeTree(out, "    + ", step.After, before)
	}
	if t.OmittedSteps > 0 {
		fmt.Fprintf(out, "  and %d more\n", t.OmittedSteps)
	}
}

// mostShown bounds each side of a step, so that the text does not grow with the square of the plan.
const mostShown = 200

// below returns a node and the nearest of those beneath it.
func (t *Trace) below(root int) map[int]bool {
	found := map[int]bool{}
	for queue := []int{root}; len(queue) > 0 && len(found) < mostShown; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]] = true
			queue = append(queue, t.Nodes[queue[0]].Inputs...)
		}
	}
	return found
}

// writeTree draws a plan, down to the subplans that the other side of the step has too.
func (t *Trace) writeTree(out *strings.Builder, margin string, root int, unchanged map[int]bool) {
	shown := 0
	var write func(indent string, at int)
	write = func(indent string, at int) {
		node := t.Nodes[at]
		shown++
		if len(node.Inputs) > 0 && (unchanged[at] || shown > mostShown) {
			out.WriteString(indent + node.Text[0] + " …\n")
			return
		}
		out.WriteString(indent + oneLine(node.Text) + "\n")
		for _, input := range node.Inputs {
			write(indent+"  ", input)
		}
	}
	write(margin, root)
}

func oneLine(text []string) string {
	if len(text) == 1 {
		return text[0]
	}
	return text[0] + " [" + strings.Join(text[1:], "; ") + "]"
}

func (g *Group) write(out *strings.Builder) {
	fmt.Fprintf(out, "  G%d (%s)  rows=%.0f\n", g.ID, strings.Join(g.Tables, " "), g.Rows)
	for _, e := range g.Logical {
		fmt.Fprintf(out, "      %s\n", e.text())
	}
	for _, goal := range g.Goals {
		if goal.Required == "" {
			out.WriteString("    plans:\n")
		} else {
			fmt.Fprintf(out, "    plans that give %s:\n", goal.Required)
		}
		for _, option := range goal.Options {
			mark, cost := ' ', fmt.Sprintf("cost=%.0f", option.Cost)
			if option.Chosen {
				mark = '*'
			} else if option.Unusable {
				cost = "unusable"
			}
			fmt.Fprintf(out, "    %c %s  %s\n", mark, cost, option.text())
		}
	}
}

func (e *Expr) text() string {
	text := slices.Clone(e.Text)
	for _, input := range e.Inputs {
		text[0] += fmt.Sprintf(" G%d", input)
	}
	if e.Rule == "" {
		return oneLine(text)
	}
	return oneLine(text) + "  by " + e.Rule
}

// Text returns the rule's outcome, with what each of its guards did.
func (r *Rule) Text() string {
	text := r.Name + ": " + r.Reason + "\n"
	for _, guard := range r.Guards {
		if guard.Passed+guard.Refused > 0 {
			text += fmt.Sprintf("  when %s: passed %d, refused %d\n", guard.Text, guard.Passed, guard.Refused)
		}
		for _, example := range guard.Examples {
			text += "    refused " + example + "\n"
		}
	}
	return text
}
