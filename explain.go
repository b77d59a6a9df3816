package riffle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// explanation is what EXPLAIN shows, and its JSON.
type explanation struct {
	Plan            *explain.Node            `json:"plan"`
	Reoptimizations []explain.Reoptimization `json:"reoptimizations,omitempty"`
	Pin             string                   `json:"pin,omitempty"`
	Rules           map[string]int           `json:"rules"`
	Groups          int                      `json:"groups"`
	Expressions     int                      `json:"expressions"`
	// Exhausted reports whether the rules ran out before the budget did.
	Exhausted bool `json:"exhausted"`
	// Estimator is left out unless the estimator counts subplans.
	Estimator estimatorWork     `json:"estimator,omitzero"`
	Unmet     []optimizer.Unmet `json:"unmet_hints,omitempty"`
	Memo      *trace.Trace      `json:"memo,omitempty"`
	Why       []trace.Rule      `json:"why,omitempty"`

	// execution is the line about the run, if there was one.
	execution string
	budget    int
}

type estimatorWork struct {
	Asked        int     `json:"asked"`
	Batches      int     `json:"batches"`
	Fallbacks    int     `json:"fallbacks"`
	Milliseconds float64 `json:"ms"`
}

func (e *execution) explain(statement *sql.Explain) (*Result, error) {
	if err := checkExplain(statement); err != nil {
		return nil, err
	}
	var asked []*memo.Rule
	if len(statement.Why) > 0 {
		var err error
		asked, err = e.db.optimizer.Find(statement.Why...)
		if err != nil {
			return nil, err
		}
	}
	p, err := e.plan(statement.Query, func(s *optimizer.Settings) {
		s.Trace = statement.Memo || len(asked) > 0
		s.Pins = statement.Format == "json" || statement.Candidates > 0
		s.RunnersUp = max(statement.Candidates-1, 0)
	})
	if err != nil {
		return nil, err
	}

	plans := []*Plan{p}
	if statement.Candidates > 1 {
		plans = p.candidates()
	}
	var lines []string
	for i, plan := range plans {
		text, err := e.explainPlan(statement, plan, asked)
		if err != nil {
			return nil, err
		}
		if statement.Candidates > 0 && statement.Format == "text" {
			text = fmt.Sprintf("Candidate %d\n%sPin: %s\n", i+1, text, plan.Search.Pins[0])
		}
		lines = append(lines, strings.Split(strings.TrimSuffix(text, "\n"), "\n")...)
	}
	result := textResult("EXPLAIN", []string{"QUERY PLAN"}, lines)
	result.Plan = p.Search.Plan
	return result, nil
}

func (e *execution) explainPlan(statement *sql.Explain, p *Plan, asked []*memo.Rule) (text string, err error) {
	ran, execution := &engine.Result{}, ""
	if statement.Analyze {
		began := time.Now()
		ran, err = e.runEngine(p, func(o *engine.Options) { o.Analyze, o.Discard = true, true })
		if err != nil {
			return "", err
		}
		execution = fmt.Sprintf("Execution: %.3f ms, %d kB of memory\n", time.Since(began).Seconds()*1000, ran.PeakMemory/kilobyte)
	}
	x := newExplanation(p, ran)
	x.execution = execution
	if statement.Memo {
		x.Memo = p.Search.Trace
	}
	x.Why, err = e.why(statement.Query, p.Search.Trace, asked)
	if err != nil {
		return "", err
	}
	return x.format(statement.Format)
}

// newExplanation describes a plan, with what is known of a run of it.
func newExplanation(p *Plan, ran *engine.Result) *explanation {
	found, report := p.Search, p.Search.Estimator
	x := &explanation{
		Plan:  explain.Describe(found.Plan, ran.ActualRows),
		Rules: found.Rules, Groups: found.Groups, Expressions: found.Expressions, Exhausted: found.Exhausted, budget: found.Budget,
		Unmet:     found.Unmet,
		Estimator: estimatorWork{report.Asked, report.Batches, report.Fallbacks, report.Time.Seconds() * 1000},
	}
	if found.Pins != nil {
		x.Pin = found.Pins[0]
	}
	x.Plan.AddMeasures(ran.Measures)
	x.Plan.AddFetched(ran.Fetched)
	x.Reoptimizations = explain.DescribeReoptimizations(ran.Reoptimizations, ran.ActualRows, ran.Measures)
	return x
}

func checkExplain(statement *sql.Explain) error {
	if len(statement.Options) > 0 {
		return &types.Error{
			State: types.FeatureNotSupported, Message: fmt.Sprintf("EXPLAIN has no option %q", statement.Options[0].Name),
			Hint: "the options are ANALYZE, CANDIDATES, MEMO, WHY and FORMAT",
		}
	}
	if statement.Candidates > 0 && (statement.Memo || len(statement.Why) > 0) {
		return types.Errorf(types.FeatureNotSupported, "CANDIDATES cannot go with MEMO or WHY")
	}
	if statement.Format == "dot" && (statement.Memo || len(statement.Why) > 0) {
		return types.Errorf(types.FeatureNotSupported, "FORMAT DOT draws the plan alone, without MEMO or WHY")
	}
	return nil
}

// A rule that the budget kept from firing is given a second search, with this much more.
const secondBudgetFactor, mostSecondBudget = 20, 200_000

// why returns what became of some rules.
func (e *execution) why(query *sql.Query, first *trace.Trace, asked []*memo.Rule) (rules []trace.Rule, err error) {
	settings := e.settings.forOptimizer()
	settings.Trace = true
	var second *optimizer.Result
	for _, wanted := range asked {
		i := slices.IndexFunc(first.Rules, func(rule trace.Rule) bool { return rule.Name == wanted.Name })
		rule := first.Rules[i]
		if rule.Outcome == trace.OutOfBudget && first.Budget < mostSecondBudget {
			if second == nil {
				settings.SearchBudget = min(max(first.Budget, 100)*secondBudgetFactor, mostSecondBudget)
				second, err = e.db.optimizer.Optimize(e.ctx, query.Plan, settings)
				if err != nil {
					return nil, err
				}
			}
			later := second.Trace.Rules[i]
			if later.Outcome == trace.NoMatch || later.Outcome == trace.Refused {
				rule = later // the budget was not the cause
			} else {
				rule.Reason += fmt.Sprintf(" With search_budget = %d: %s", settings.SearchBudget, later.Reason)
			}
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (x *explanation) format(format string) (string, error) {
	var text strings.Builder
	switch format {
	case "json":
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(x)
		return text.String(), err
	case "dot":
		for _, unmet := range x.Unmet {
			fmt.Fprintf(&text, "// Warning: %s\n", strings.ReplaceAll(unmet.String(), "\n", " "))
		}
		return text.String() + x.Plan.Graphviz(), nil
	}
	return x.text(), nil
}

func (x *explanation) text() string {
	var text strings.Builder
	text.WriteString(x.Plan.Text())
	for _, step := range x.Reoptimizations {
		text.WriteString(step.Text())
	}
	fmt.Fprintf(&text, "Search: %d groups, %d expressions", x.Groups, x.Expressions)
	if !x.Exhausted {
		fmt.Fprintf(&text, "; the budget of %d ran out", x.budget)
	}
	text.WriteString("\n")
	if work := x.Estimator; work.Asked > 0 {
		fmt.Fprintf(&text, "Estimator: %d subplans in %d batches, %d fallbacks, %.3f ms\n", work.Asked, work.Batches, work.Fallbacks, work.Milliseconds)
	}
	text.WriteString(x.execution)
	for _, unmet := range x.Unmet {
		fmt.Fprintf(&text, "Warning: %s\n", unmet)
	}
	if x.Memo != nil {
		text.WriteString("\n" + x.Memo.Text())
	}
	for _, rule := range x.Why {
		text.WriteString("\n" + rule.Text())
	}
	return text.String()
}
