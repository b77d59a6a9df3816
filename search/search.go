// Package search finds the cheapest plan in a memo. It names no particular operator or rule.
//
// It first costs the normalized query, so that a complete plan exists and sets the budget. Then it
// explores until the rules have nothing to add or the budget is spent, and costs again with the
// first plan as the upper bound.
package search

import (
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// RequireFunc says what a physical expression must require of each input in order to provide
// required, or that it cannot. A nil list requires nothing of any.
type RequireFunc func(e *memo.Expr, required operators.Required) (inputs []operators.Required, ok bool)

// Config says how to search.
type Config struct {
	// Cost returns a physical expression's own cost, without its inputs'. It must not be negative.
	Cost func(e *memo.Expr) operators.Cost
	// Requirements has an entry for each physical operator that needs or provides a property.
	Requirements map[*operators.Def]RequireFunc
	// Budget limits exploration, in units of memo.Memo.Work. At 0 it follows the first plan's cost.
	Budget int
	// NoPruning costs every alternative in full, to check that the bounds lose nothing.
	NoPruning bool
	// RandomPlan, unless 0, is the seed from which to draw any valid plan and not the cheapest.
	RandomPlan uint64
	// Normalized, if set, is given the query's normal form before the search begins.
	Normalized func(root *memo.Group)
	// Allow, if set, says which physical members a plan may use.
	Allow func(e *memo.Expr) bool
}

// Result is the outcome of a search.
type Result struct {
	Root   *memo.Group
	Winner *memo.Winner
	// Exhausted reports whether the rules ran out before the budget did.
	Exhausted bool
	// Budget is the work that exploration was allowed.
	Budget int
}

// The default budget. A unit of work takes about a microsecond, so planning gets the floor, which
// exhausts a join of four tables, plus about half a percent of the time that the query will take.
const (
	leastBudget  = 120
	mostBudget   = 50_000
	costPerWork  = 200_000
	randomBudget = 2_000
)

const infinite = operators.Cost(math.MaxFloat64)

type searcher struct {
	Config
	memo *memo.Memo
	// cycles counts the goals that were refused because they were met again beneath themselves.
	cycles int
	// unplanned is a group that had no physical member at all, if there was one.
	unplanned *memo.Group
}

// Run normalizes the memo's query, explores it, and returns its cheapest plan.
func Run(m *memo.Memo, config Config) (result *Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, failure(m, cause)
		}
	}()
	s := &searcher{Config: config, memo: m}
	result = &Result{Root: m.Normalize(m.Query.Root)}
	if s.Normalized != nil {
		s.Normalized(result.Root)
	}
	m.BeginSearch(result.Root)
	first := s.optimize(result.Root, nil, infinite)
	work := m.Work()
	result.Budget = min(s.budget(first), math.MaxInt-work)
	result.Exhausted = s.explore(result.Root, work+result.Budget)
	result.Winner = first
	if m.Work() > work {
		m.ForgetWinners()
		bound := infinite
		if first != nil {
			bound = first.Cost * (1 + rounding)
		}
		// Merging can change an estimate, and with it the first plan's cost.
		if result.Winner = s.optimize(result.Root, nil, bound); result.Winner == nil {
			result.Winner = s.optimize(result.Root, nil, infinite)
		}
	}
	if result.Winner == nil {
		return nil, s.noPlan()
	}
	if s.RandomPlan != 0 {
		result.Winner = s.randomPlan(result.Root)
	}
	return result, nil
}

func (s *searcher) budget(first *memo.Winner) int {
	switch {
	case s.Budget > 0:
		return s.Budget
	case first == nil:
		return mostBudget
	case s.RandomPlan != 0:
		return randomBudget
	}
	return leastBudget + int(min(first.Cost/costPerWork, mostBudget))
}

// explore sweeps the memo from the root down. Each sweep takes every expression one rewrite
// further, so a budget that runs out has been spread over the whole plan.
func (s *searcher) explore(root *memo.Group, limit int) (exhausted bool) {
	var tasks []*memo.Expr
	for tried := true; tried; {
		tried, tasks = false, tasks[:0]
		for _, g := range s.memo.Reachable(root) {
			tasks = append(tasks, g.Logical()...)
		}
		for _, e := range tasks {
			tried = s.memo.Explore(e, limit) || tried
			if s.memo.Work() >= limit {
				return false
			}
		}
	}
	return true
}

func (s *searcher) noPlan() error {
	if s.unplanned != nil {
		return types.Errorf(types.FeatureNotSupported, "no physical operator implements %s", s.unplanned.Normal().Op.Def().Name)
	}
	return types.Errorf(types.FeatureNotSupported, "no plan provides the properties that the query requires")
}

// failure turns a panic into an error that names the rule that was running.
func failure(m *memo.Memo, cause any) error {
	err, ok := cause.(error)
	if !ok {
		err = fmt.Errorf("%v", cause)
	}
	out := &types.Error{State: types.InternalError, Message: err.Error(), Cause: err}
	if typed, ok := errors.AsType[*types.Error](err); ok {
		if out.State = typed.State; typed.State == types.QueryCanceled {
			return typed
		}
	} else {
		stack := make([]byte, 4096)
		out.Cause = fmt.Errorf("%w\n%s", err, stack[:runtime.Stack(stack, false)])
	}
	if rule := m.ActiveRule(); rule != nil {
		out.Message = "rule " + rule.Name + ": " + out.Message
	} else {
		out.Message = "planning failed: " + out.Message
	}
	return out
}
