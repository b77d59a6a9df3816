package search

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/riffle/riffle/internal/invariants"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// RequireFunc says what a physical expression must require of each input in order to provide
// required, or that it cannot. A nil list requires nothing of any.
type RequireFunc func(e *memo.Expr, required operators.Required) (inputs []operators.Required, ok bool)

// Config says how to search.
type Config struct {
	Costs memo.SituatedCosts
	// Requirements has an entry for each physical operator that needs or provides a property.
	Requirements map[*operators.Def]RequireFunc
	// Budget returns the work that exploration may do, given the query's normal form.
	Budget func(root *memo.Group) int
	// Strategy spends the budget. Nil stands for Rounds.
	Strategy Strategy
	// NoPruning costs every alternative in full, to check that the bounds lose nothing.
	NoPruning bool
	// RandomPlan, unless 0, is the seed from which to draw any valid plan and not the cheapest.
	RandomPlan uint64
	// RunnersUp is the most plans to return beside the cheapest.
	RunnersUp int
	// Through, if set, asks for the cheapest plan with an operator that it accepts, if there is one.
	Through func(e *memo.Expr) bool
	// Journal asks for Result.Steps. Replay, if set, takes the place of the search.
	Journal bool
	Replay  *Replay
	// Normalized, if set, is given the query's normal form before the search begins.
	Normalized func(root *memo.Group)
	// Allow, if set, says which physical members a plan may use.
	Allow func(e *memo.Expr) bool
	// Runs, if set, says which physical members and enforcers the host can run.
	Runs func(e *memo.Expr) bool
	// NoPlan, if set, is asked why a query has no plan, once every group is implemented. It returns nil if it does not know.
	NoPlan func(root *memo.Group) error
}

// Result is the outcome of a search.
type Result struct {
	Root   *memo.Group
	Winner *Winner
	// RunnersUp each differ from the cheapest plan in one choice, and cost 1% more than the one before, at least.
	RunnersUp []*Winner
	// Exhausted reports whether the rules ran out before the budget did.
	Exhausted bool
	// Budget is the work that exploration was allowed.
	Budget int

	searcher *searcher
}

type searcher struct {
	Config
	memo    *memo.Memo
	root    *memo.Group
	winners winners
	// best is the cheapest plan as of costedAt, a time on the memo's clock.
	best     *Winner
	costedAt int
	// entered holds the groups whose members have been priced, out of the first serialsCosted.
	entered       groupSet
	serialsCosted int
	// depth counts the goals being solved. Of those that a cycle below the current one has led back to,
	// cycleTo is the least depth.
	depth, cycleTo int
	steps          []Step
	// unimplemented is a group that had no physical member at all, if there was one.
	unimplemented *memo.Group
}

// Run normalizes the memo's query, explores it, and returns its cheapest plan.
func Run(m *memo.Memo, config Config) (result *Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, failure(m, cause)
		}
	}()
	s := &searcher{Config: config, memo: m}
	s.root = m.Normalize(m.Query().Root)
	if s.Normalized != nil {
		s.Normalized(s.root)
	}

	m.BeginSearch(s.root)
	result = &Result{Root: s.root, Budget: s.Budget(s.root), searcher: s}
	if s.Replay != nil {
		result.Winner, result.Exhausted = s.replay(), true
		return result, nil
	}
	result.Exhausted = s.explore(result.Budget)
	if invariants.Enabled {
		if err := m.Check(s.root); err != nil {
			return nil, failure(m, err)
		}
	}

	s.recost()
	result.Winner = s.best
	if result.Winner == nil {
		return nil, s.noPlan()
	}
	if s.Through != nil {
		result.Winner = cmp.Or(s.through(s.root, nil, 0, map[*Winner]*Winner{}), s.best)
	}
	if s.RunnersUp > 0 {
		result.RunnersUp = s.runnersUp(result.Winner)
	}
	if s.RandomPlan != 0 {
		result.Winner = s.randomPlan()
	}
	return result, nil
}

// Release gives the memo's memory to later searches. Nothing of the result may be used afterwards.
func (r *Result) Release() { r.searcher.memo.Release() }

// Fired returns how often each rule has produced something so far, leaving out those that never did.
func (r *Result) Fired() map[string]int { return r.searcher.memo.Fired() }

func (s *searcher) noPlan() error {
	if s.NoPlan != nil {
		for _, g := range s.root.Reachable() {
			s.memo.Implement(g)
		}
		if err := s.NoPlan(s.root); err != nil {
			return err
		}
	}
	if s.unimplemented != nil {
		return types.Errorf(types.FeatureNotSupported, "no physical operator implements %s", s.unimplemented.Normal().Op.Def().Name)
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
		if typed.State == types.QueryCanceled {
			return typed
		}
		out.State = typed.State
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
