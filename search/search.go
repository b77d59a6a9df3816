// Package search finds the cheapest plan in a memo. It names no particular operator or rule.
//
// It first costs the normalized query, so that a complete plan exists and sets the budget. Then it
// explores in rounds, costing again after each with the plan before as the upper bound, until the
// rules have nothing to add or the budget is spent.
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
	// Situated, if set, prices expressions in place of Cost.
	Situated memo.SituatedCosts
	// Requirements has an entry for each physical operator that needs or provides a property.
	Requirements map[*operators.Def]RequireFunc
	// Budget limits exploration, in units of memo.Memo.Work. At 0 it follows the best plan's cost.
	Budget int
	// NoPruning costs every alternative in full, to check that the bounds lose nothing.
	NoPruning bool
	// RandomPlan, unless 0, is the seed from which to draw any valid plan and not the cheapest.
	RandomPlan uint64
	// RunnersUp is the most plans to return beside the cheapest.
	RunnersUp int
	// Normalized, if set, is given the query's normal form before the search begins.
	Normalized func(root *memo.Group)
	// Allow, if set, says which physical members a plan may use.
	Allow func(e *memo.Expr) bool
	// Runs, if set, says which physical members and enforcers the host can run.
	Runs func(e *memo.Expr) bool
	// NoPlan, if set, is asked why a query has no plan. It returns nil if it does not know.
	NoPlan func(root *memo.Group) error
}

// Result is the outcome of a search.
type Result struct {
	Root   *memo.Group
	Winner *memo.Winner
	// RunnersUp each differ from the cheapest plan in one choice, and cost 1% more than the one before, at least.
	RunnersUp []*memo.Winner
	// Exhausted reports whether the rules ran out before the budget did.
	Exhausted bool
	// Budget is the work that exploration was allowed.
	Budget int
}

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
	result.Winner = s.optimize(result.Root, nil, 0, infinite)
	s.improve(result)
	if result.Winner == nil {
		return nil, s.noPlan(result.Root)
	}
	if s.RunnersUp > 0 {
		result.RunnersUp = s.runnersUp(result.Winner)
	}
	if s.RandomPlan != 0 {
		result.Winner = s.randomPlan(result.Root)
	}
	return result, nil
}

func (s *searcher) noPlan(root *memo.Group) error {
	if s.NoPlan != nil {
		if err := s.NoPlan(root); err != nil {
			return err
		}
	}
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
