package search

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Goal is a group under some required properties in one situation, with every way to meet them.
type Goal struct {
	Group     *memo.Group
	Required  operators.Required
	Situation memo.Situation
	Options   []Option
}

// Option is a physical expression, or an enforcer, that meets a Goal.
type Option struct {
	Expr   *memo.Expr
	Inputs []*Goal
	// Own is the expression's cost, and Total adds the cheapest plan for each input. Total is
	// infinite when one has none.
	Own, Total operators.Cost
}

// Survey costs all the alternatives in the memo that was searched, also those that the bounds let
// it skip. It returns each goal that some plan has, the root's first.
func (r *Result) Survey() (goals []*Goal, err error) {
	s := r.searcher
	defer func() {
		if cause := recover(); cause != nil {
			goals, err = nil, failure(s.memo, cause)
		}
	}()
	s.NoPruning = true
	known := map[*Winner]*Goal{}
	goalOf := func(g *memo.Group, required operators.Required, at memo.Situation) *Goal {
		key := s.winners.of(g, required, at)
		if known[key] == nil {
			known[key] = &Goal{Group: g, Required: required, Situation: at}
			goals = append(goals, known[key])
		}
		return known[key]
	}
	goalOf(s.root, nil, 0)
	for i := 0; i < len(goals); i++ {
		goal := goals[i]
		s.alternatives(goal.Group, goal.Required, func(e *memo.Expr, inputs []operators.Required) {
			option := Option{Expr: e, Own: s.Costs.CostIn(e, goal.Situation)}
			for j, input := range e.Inputs {
				option.Inputs = append(option.Inputs, goalOf(input, requiredOf(inputs, j), s.Costs.Below(e, goal.Situation, j)))
			}
			goal.Options = append(goal.Options, option)
		})
		for j := range goal.Options {
			goal.Options[j].Total = s.total(&goal.Options[j])
		}
	}
	return goals, nil
}

func (s *searcher) total(option *Option) operators.Cost {
	total := option.Own
	for _, input := range option.Inputs {
		best := s.optimize(input.Group, input.Required, input.Situation, infinite)
		if best == nil {
			return operators.Cost(math.Inf(1))
		}
		total += best.Cost
	}
	return total
}
