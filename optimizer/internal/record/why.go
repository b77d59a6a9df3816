package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/trace"
)

// judge says why the chosen plan does or does not owe anything to a rule.
func (s *survey) judge(w *watched) trace.Rule {
	w.Milliseconds = w.time.Seconds() * 1000
	for i, subjects := range w.refused {
		for _, refused := range subjects {
			if text := s.describe(refused); !slices.Contains(w.Guards[i].Examples, text) {
				w.Guards[i].Examples = append(w.Guards[i].Examples, text)
			}
		}
	}
	switch {
	case w.disabled:
		w.Outcome, w.Reason = trace.Disabled, "It is turned off."
	case w.Fired == 0 && s.credits[w.Name] == nil:
		s.judgeSilent(w)
	case w.Kind == "normalize":
		w.Outcome, w.Reason = trace.Rewrote, fmt.Sprintf("It fired %s. A normalization replaces its input, whatever the cost.", times(w.Fired))
	case w.Kind == "phase":
		w.Outcome, w.Reason = trace.Rewrote, fmt.Sprintf("It changed the logical plan %s.", times(w.Fired))
	case w.Kind == "pass":
		w.Outcome, w.Reason = trace.Rewrote, fmt.Sprintf("It changed the chosen plan %s.", times(w.Fired))
	default:
		s.judgeOffers(w)
	}
	return w.Rule
}

// judgeOffers is for a rule whose results competed by cost.
func (s *survey) judgeOffers(w *watched) {
	best := s.credits[w.Name]
	chosen := float64(s.found.Winner.Cost)
	fired := "It fired " + times(max(w.Fired, 1))
	switch {
	case best == nil && !s.offered(w):
		w.Outcome = trace.Redundant
		w.Reason = fired + ", and added nothing to the memo that was not there."
	case best == nil:
		w.Outcome = trace.Lost
		w.Reason = fired + ", but no plan that has the required properties and meets the hints can use what it made."
	case best.chosen:
		w.Outcome = trace.Won
		w.Reason = fmt.Sprintf("%s and won: the chosen plan owes it %s.", fired, s.place(best.expr))
	case s.search.RandomPlan != 0:
		w.Outcome = trace.Lost
		w.Reason = fmt.Sprintf("%s, and the random plan did not draw it. The cheapest plan with it costs %.0f.", fired, best.planCost)
	case best.planCost <= chosen*(1+rounding):
		w.Outcome = trace.Lost
		w.Reason = fmt.Sprintf("%s and tied: a plan with %s costs the same as the chosen one, which came first.", fired, s.place(best.expr))
	default:
		w.Outcome, w.Loss = trace.Lost, best.planCost-chosen
		w.Reason = fmt.Sprintf("%s and lost by %.0f (%s): its cheapest plan, with %s, costs %.0f against %.0f.",
			fired, w.Loss, share(w.Loss, chosen), s.place(best.expr), best.planCost, chosen)
	}
}

func share(part, whole float64) string {
	if part >= whole {
		return fmt.Sprintf("%.1f times the cost", (part+whole)/max(whole, 1))
	}
	return fmt.Sprintf("%.2g%%", min(100*part/whole, 99))
}

func (s *survey) offered(w *watched) bool {
	for _, origin := range s.origins {
		if origin.rule == w {
			return true
		}
	}
	return w.Kind != "explore"
}

// judgeSilent is for a rule that never fired.
func (s *survey) judgeSilent(w *watched) {
	furthest := -1
	for i, guard := range w.Guards {
		if guard.Refused > 0 {
			furthest = i
		}
	}
	matched := len(w.Guards) > 0 && w.Guards[0].Passed > 0
	switch w.Outcome = trace.NoMatch; {
	case w.Kind == "phase":
		w.Reason = "It ran on the logical plan, and changed nothing."
	case w.Kind == "pass":
		w.Reason = "It ran on the chosen plan, and changed nothing."
	case furthest >= 0:
		w.Outcome, w.Reason = trace.Refused, fmt.Sprintf("The pattern matched, and this guard refused: %s.", w.Guards[furthest].Text)
	case matched:
		w.Reason = "The pattern matched and no guard refused, but an each clause found nothing."
	case w.Kind == "enforce":
		w.Reason = "No operator required the property that it provides."
	case w.Tried > 0:
		w.Reason = fmt.Sprintf("The pattern never matched. It was tried on %s %s, and the rest of the pattern did not fit.", rootsOf(w.rule), times(w.Tried))
	default:
		w.Reason = fmt.Sprintf("The pattern never matched: it met no %s.", rootsOf(w.rule))
	}
	if rivals := s.rivals(w); len(rivals) > 0 && w.Outcome == trace.NoMatch {
		w.Reason += " These rules rewrote such an operator first: " + strings.Join(rivals, ", ") + "."
	}
	if w.Kind == "explore" && !s.found.Exhausted && (w.Tried > 0 || s.inMemo(w.rule)) {
		if w.Tried == 0 {
			w.Reason = "It had not been tried yet."
		}
		w.Outcome, w.Reason = trace.OutOfBudget, fmt.Sprintf("The budget of %d ran out before it fired. %s", s.found.Budget, w.Reason)
	}
}

func startsWith(rule *memo.Rule, def *operators.Def) bool {
	return def != nil && (slices.Contains(rule.Roots, def) || slices.Contains(def.Classes, rule.Class))
}

func (s *survey) inMemo(rule *memo.Rule) bool {
	return slices.ContainsFunc(s.groups, func(g *memo.Group) bool {
		return slices.ContainsFunc(g.Logical(), func(e *memo.Expr) bool { return startsWith(rule, e.Op.Def()) })
	})
}

// rivals names the rewrites that took one of a rule's root operators before the rule could.
func (s *survey) rivals(w *watched) (names []string) {
	holds := make([]bool, len(s.nodes))
	for i, n := range s.nodes {
		holds[i] = w.Tried == 0 && n.op != nil &&
			(startsWith(w.rule, n.op.Def()) || slices.ContainsFunc(n.inputs, func(input int) bool { return holds[input] }))
	}
	earlier := s.rules[:slices.Index(s.rules, w)]
	for _, taken := range s.taken {
		removed := holds[taken.Before] && !holds[taken.After]
		preempted := w.Kind == "normalize" && startsWith(w.rule, taken.root) &&
			slices.ContainsFunc(earlier, func(other *watched) bool { return other.Name == taken.Rule })
		if (removed || preempted) && !slices.Contains(names, taken.Rule) {
			names = append(names, taken.Rule)
		}
	}
	return names
}

func rootsOf(rule *memo.Rule) string {
	if len(rule.Roots) == 0 {
		return rule.Class[strings.LastIndex(rule.Class, ".")+1:]
	}
	names := make([]string, len(rule.Roots))
	for i, def := range rule.Roots {
		names[i] = def.Name
	}
	return strings.Join(names, " or ")
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// place names a member of a group.
func (s *survey) place(e *memo.Expr) string {
	return fmt.Sprintf("the %s in G%d (%s)", e.Op.Def().Name, e.Group().ID(), strings.Join(s.tablesOf(e.Group()), " "))
}

func (s *survey) describe(of subject) string {
	if of.scalar != nil {
		return clipped(of.scalar.Describe(s.query))
	}
	lines := s.lines(of.expr.Op)
	text := lines[0]
	for _, input := range of.expr.Inputs {
		text += " (" + strings.Join(s.tablesOf(input), " ") + ")"
	}
	if len(lines) > 1 {
		text += " [" + strings.Join(lines[1:], "; ") + "]"
	}
	return text
}
