package record

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// traceVersion numbers the JSON form of a trace.Trace.
const traceVersion = 1

// Finish returns the trace of a search that has ended.
func (r *Recorder) Finish(found *search.Result) (t *trace.Trace, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t = nil
			err = types.Errorf(types.InternalError, "tracing failed: %v", cause)
		}
	}()
	fired := found.Fired()
	r.surveying = true
	goals, err := found.Survey()
	if err != nil {
		return nil, err
	}
	s := &survey{
		Recorder: r, found: found, outside: outsideCosts(goals), tables: map[int][]string{},
		chosen: map[*search.Option]bool{}, credits: map[string]*credit{},
		addedAt: map[*memo.Expr]int{}, dated: map[int]bool{},
	}
	s.choose(goals[0], found.Winner)
	byGroup := map[int][]trace.Goal{}
	for _, goal := range goals {
		s.creditGoal(goal)
	}
	for _, goal := range s.shown(goals) {
		byGroup[goal.Group.ID()] = append(byGroup[goal.Group.ID()], s.goal(goal))
	}
	t = &trace.Trace{Version: traceVersion, Budget: found.Budget, Exhausted: found.Exhausted}
	s.groups = found.Root.Reachable()
	t.Explorations = s.explorations()
	for _, g := range s.groups {
		group := trace.Group{ID: g.ID(), Rows: finite(g.Rows()), Tables: s.tablesOf(g), Goals: append([]trace.Goal{}, byGroup[g.ID()]...)}
		for _, e := range g.Logical() {
			group.Logical = append(group.Logical, s.expr(e))
		}
		t.Groups = append(t.Groups, group)
	}
	r.describeSteps(t)
	surveyed := found.Fired()
	for _, w := range r.rules {
		w.Fired += fired[w.Name]
		if w.Kind == "implement" {
			w.Fired = surveyed[w.Name]
		}
		t.Rules = append(t.Rules, s.judge(w))
	}
	return t, nil
}

// survey is a finished search, with all its alternatives costed.
type survey struct {
	*Recorder
	found  *search.Result
	groups []*memo.Group
	// outside holds, for each goal, the least that the rest of a plan for the whole query costs.
	outside map[*search.Goal]float64
	chosen  map[*search.Option]bool
	tables  map[int][]string
	credits map[string]*credit
	// addedAt holds each logical expression's trace.Expr.Step, and dated the groups that dateUnseen has visited.
	addedAt map[*memo.Expr]int
	dated   map[int]bool
}

// credit is the best of the options that owe something to a rule.
type credit struct {
	chosen   bool
	planCost float64
	expr     *memo.Expr
}

func outsideCosts(goals []*search.Goal) map[*search.Goal]float64 {
	best := map[*search.Goal]float64{}
	for _, goal := range goals {
		best[goal] = math.Inf(1)
		for _, option := range goal.Options {
			best[goal] = min(best[goal], float64(option.Total))
		}
	}
	outside := map[*search.Goal]float64{goals[0]: 0}
	for queue := []*search.Goal{goals[0]}; len(queue) > 0; queue = queue[1:] {
		for _, option := range queue[0].Options {
			for _, input := range option.Inputs {
				cost := outside[queue[0]] + max(float64(option.Total)-best[input], 0)
				if old, known := outside[input]; cost < math.Inf(1) && (!known || cost < old*(1-rounding)) {
					outside[input], queue = cost, append(queue, input)
				}
			}
		}
	}
	return outside
}

// rounding is the relative error that sums of costs may have.
const rounding = 1e-9

// choose marks the options of a plan. An enforcer is made anew each time, so it is known by its operator.
func (s *survey) choose(goal *search.Goal, plan *search.Winner) {
	at := slices.IndexFunc(goal.Options, func(o search.Option) bool { return o.Expr == plan.Expr })
	if at < 0 {
		at = slices.IndexFunc(goal.Options, func(o search.Option) bool { return o.Expr.Rule == plan.Expr.Rule && o.Expr.Op.Equal(plan.Expr.Op) })
	}
	s.chosen[&goal.Options[at]] = true
	for i, input := range plan.Inputs {
		s.choose(goal.Options[at].Inputs[i], input)
	}
}

// shown picks one situation for each group and set of properties: the chosen plan's, or else that
// of the cheapest plan which has the group.
func (s *survey) shown(goals []*search.Goal) (shown []*search.Goal) {
	rank := func(goal *search.Goal) float64 {
		least := math.Inf(1)
		outside, reached := s.outside[goal]
		for i, o := range goal.Options {
			if s.chosen[&goal.Options[i]] {
				return -1
			} else if reached {
				least = min(least, outside+float64(o.Total))
			}
		}
		return least
	}
	// places lists the positions in shown of each group's goals.
	places := map[int][]int{}
	for _, goal := range goals {
		own := places[goal.Group.ID()]
		i := slices.IndexFunc(own, func(at int) bool { return shown[at].Required.Same(goal.Required) })
		if i < 0 {
			places[goal.Group.ID()] = append(own, len(shown))
			shown = append(shown, goal)
		} else if rank(goal) < rank(shown[own[i]]) {
			shown[own[i]] = goal
		}
	}
	return shown
}

func (s *survey) creditGoal(goal *search.Goal) {
	outside, reached := s.outside[goal]
	for i, o := range goal.Options {
		if reached && !math.IsInf(float64(o.Total), 1) {
			s.creditRules(credit{s.chosen[&goal.Options[i]], finite(outside + float64(o.Total)), o.Expr})
		}
	}
}

func (s *survey) goal(from *search.Goal) trace.Goal {
	var required []string
	for _, property := range from.Required {
		required = append(required, property.Describe(s.query))
	}
	goal := trace.Goal{Required: strings.Join(required, "; "), Options: []trace.Option{}}
	outside, reached := s.outside[from]
	for i, o := range from.Options {
		option := trace.Option{Expr: s.expr(o.Expr), Own: finite(float64(o.Own)), Chosen: s.chosen[&from.Options[i]]}
		option.Unusable = !reached || math.IsInf(float64(o.Total), 1)
		if !option.Unusable {
			option.Cost = float64(o.Total)
			option.PlanCost = finite(outside + float64(o.Total))
		}
		goal.Options = append(goal.Options, option)
	}
	rank := func(o trace.Option) float64 {
		if o.Unusable {
			return math.Inf(1)
		} else if o.Chosen {
			return o.Cost * (1 - 2*rounding) // first among ties
		}
		return o.Cost
	}
	slices.SortStableFunc(goal.Options, func(a, b trace.Option) int { return cmp.Compare(rank(a), rank(b)) })
	return goal
}

// creditRules credits an option to the rule that made it, and to those that led to what that rule matched.
func (s *survey) creditRules(c credit) {
	for _, rule := range s.Contributors(c.expr) {
		if best := s.credits[rule]; best == nil || !best.chosen && (c.chosen || c.planCost < best.planCost) {
			s.credits[rule] = &c
		}
	}
}

func (s *survey) expr(e *memo.Expr) trace.Expr {
	described := trace.Expr{Text: s.lines(e.Op), Step: s.addedAt[e]}
	for _, input := range e.Inputs {
		described.Inputs = append(described.Inputs, input.ID())
	}
	// What an exploration rule offers may have been rebuilt by the rules that normalized it.
	if offered := s.origins[e].rule; offered != nil && e != e.Group().Normal() {
		described.Rule = offered.Name
	} else if e.Rule != nil {
		described.Rule = e.Rule.Name
	}
	return described
}

// mostTables bounds the names that a group is known by.
const mostTables = 24

func (s *survey) tablesOf(g *memo.Group) []string {
	if _, known := s.tables[g.ID()]; !known {
		s.tables[g.ID()] = s.tablesBelow(g.Normal())
	}
	return s.tables[g.ID()]
}

func (s *survey) tablesBelow(e *memo.Expr) []string {
	names := []string{}
	if scan, ok := e.Op.(*operators.Scan); ok {
		names = append(names, scan.Table.Alias)
	}
	for _, input := range e.Inputs {
		names = append(names, s.tablesOf(input)...)
	}
	slices.Sort(names)
	if len(names) > mostTables {
		names = append(names[:mostTables], "…")
	}
	return names
}

func finite(f float64) float64 {
	if math.IsNaN(f) {
		return math.MaxFloat64
	}
	return min(f, math.MaxFloat64)
}
