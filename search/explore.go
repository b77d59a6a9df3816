package search

import (
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
)

// Strategy decides which expressions the budget is spent on. It may return early.
// One Strategy serves many queries at once.
type Strategy func(x *Exploration)

// Exploration is a search as its Strategy sees it.
type Exploration struct {
	searcher *searcher
	// start and end are the memo's work when the strategy began, and at which the budget is spent.
	start, end int
}

// Groups returns the groups that some plan may use, starting with the root and the nearest to it.
func (x *Exploration) Groups() []*memo.Group { return x.searcher.root.Reachable() }

// Promising returns those of Groups that the bounds have not ruled out. A group is ruled out if the last costing never
// came to it, because each operator that reads it cost too much before its inputs were counted.
func (x *Exploration) Promising() []*memo.Group {
	s := x.searcher
	return slices.DeleteFunc(x.Groups(), func(g *memo.Group) bool { return g.Serial() < s.serialsCosted && !s.entered.has(g.ID()) })
}

// Best returns the cheapest plan as of the last costing, or nil if there was none. At first that is
// the plan of the normalized query.
func (x *Exploration) Best() *Winner { return x.searcher.best }

// Recost costs the memo as it now is. The search does that once more when the strategy has returned.
func (x *Exploration) Recost() { x.searcher.recost() }

// Explore applies the exploration rules to each way of matching a logical expression that has not
// been tried, and reports whether there was any. Once the budget is spent, it does nothing.
func (x *Exploration) Explore(e *memo.Expr) bool {
	return x.Remaining() > 0 && x.searcher.exploreExpr(e, x.end)
}

// Spent returns the work done so far: the expressions that rules have built, duplicates included.
func (x *Exploration) Spent() int { return x.searcher.memo.Work() - x.start }

// Remaining returns the work that the budget still allows.
func (x *Exploration) Remaining() int { return max(x.end-x.searcher.memo.Work(), 0) }

// explore grows the memo, and reports whether the rules ran out before the budget did.
func (s *searcher) explore(budget int) (exhausted bool) {
	s.recost()
	s.exploreFirstPlan()
	x := &Exploration{searcher: s, start: s.memo.Work()}
	x.end = x.start + min(budget, math.MaxInt-x.start)
	s.addSuggestions()
	if s.Strategy == nil {
		Rounds(x)
	} else {
		s.Strategy(x)
	}
	return x.Remaining() > 0 && !slices.ContainsFunc(x.Groups(), func(g *memo.Group) bool {
		return slices.ContainsFunc(g.Logical(), s.memo.Unexplored)
	})
}

// exploreFirstPlan tries every rule on every expression of the normalized query, outside the budget.
// Parents go first, so a nested pattern mostly meets one member in each group below.
func (s *searcher) exploreFirstPlan() {
	for _, e := range membersOf(s.root.Reachable()) {
		s.exploreExpr(e, math.MaxInt)
	}
}

func membersOf(groups []*memo.Group) []*memo.Expr {
	members := make([]*memo.Expr, 0, 2*len(groups))
	for _, g := range groups {
		members = append(members, g.Logical()...)
	}
	return members
}

// recost finds the cheapest plan in a memo that may have grown.
func (s *searcher) recost() {
	if s.costedAt == s.memo.Clock() {
		return
	}
	if s.costedAt != 0 {
		s.forgetOutdated()
	}
	limit := infinite
	if s.best != nil {
		limit = s.best.Cost * (1 + rounding)
	}
	s.best = s.optimize(s.root, nil, 0, limit)
	if s.best == nil && limit != infinite {
		// Merging can change an estimate, and with it the cost of the plan before.
		s.best = s.optimize(s.root, nil, 0, infinite)
	}
	s.costedAt = s.memo.Clock()
	s.serialsCosted = s.memo.Serials()
}

// forgetOutdated drops the goals of each group that has changed since the last costing, or may have a plan through one.
func (s *searcher) forgetOutdated() {
	groups := s.root.Reachable()
	var unchanged groupSet
	for _, g := range groups {
		if !g.ChangedSince(s.costedAt) {
			unchanged.add(g)
		}
	}
	readsChanged := func(e *memo.Expr) bool {
		return slices.ContainsFunc(e.Inputs, func(input *memo.Group) bool { return !unchanged.has(input.ID()) })
	}
	// Inputs mostly come after their parents, so that a few passes reach the fixed point.
	for spreading := true; spreading; {
		spreading = false
		for _, g := range slices.Backward(groups) {
			if unchanged.has(g.ID()) && (slices.ContainsFunc(g.Logical(), readsChanged) || slices.ContainsFunc(g.Physical(), readsChanged)) {
				unchanged[g.ID()] = false
				spreading = true
			}
		}
	}
	s.winners.forget(func(group int) bool { return !unchanged.has(group) })
}

// groupSet holds groups by their IDs.
type groupSet []bool

func (set groupSet) has(id int) bool { return id < len(set) && set[id] }

func (set *groupSet) add(g *memo.Group) {
	if missing := g.ID() + 1 - len(*set); missing > 0 {
		*set = append(*set, make([]bool, missing)...)
	}
	(*set)[g.ID()] = true
}
