package optimizer

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// host keeps plans within what a system has declared.
type host struct {
	*physical.Host
	// own holds the rules by which the system's packs implement logical operators.
	own []*memo.Rule
}

func newHost(declared *physical.Host, packs []Pack) (*host, error) {
	for i, def := range declared.Operators {
		if def == nil || def.Sort != operators.PhysicalSort {
			return nil, types.Errorf(types.InvalidDefinition, "the host's operator at index %d is not a physical one", i)
		}
	}
	h := &host{Host: new(*declared)}
	h.Operators, h.JoinKinds = slices.Clone(h.Operators), slices.Clone(h.JoinKinds)
	for _, pack := range packs {
		for _, rule := range pack.Rules {
			if rule.Implement != nil {
				h.own = append(h.own, rule)
			}
		}
	}
	return h, nil
}

func (h *host) implements(def *operators.Def) bool {
	return slices.ContainsFunc(h.own, func(rule *memo.Rule) bool {
		return slices.Contains(rule.Roots, def) || slices.Contains(def.Classes, rule.Class)
	})
}

// unrunnable reports whether a logical operator is one that the host has no way to run.
func (h *host) unrunnable(op operators.Operator) bool {
	var runs bool
	switch op := op.(type) {
	case *operators.Values:
		runs = h.Has(physical.ValuesDef)
	case *operators.Project:
		runs = h.Has(physical.ProjectDef)
	case *operators.Aggregate:
		runs = h.Has(physical.HashAggregateDef) || h.Has(physical.StreamAggregateDef) && !op.Keys.Empty()
	case *operators.GroupingSets:
		runs = h.Has(physical.GroupingSetsDef)
	case *operators.Window:
		runs = h.Has(physical.WindowDef)
	case *operators.UnionAll:
		runs = h.Has(physical.UnionAllDef)
	case *operators.Limit:
		runs = h.Has(physical.LimitDef) || h.Has(physical.TopNDef) && !op.Ordering.Empty()
	case *operators.CTEAnchor:
		runs = h.Has(physical.CTEAnchorDef) && h.Has(physical.CTEProducerDef) && h.Has(physical.CTEConsumerDef)
	default:
		join, isJoin := operators.JoinTypeOf(op)
		runs = !isJoin || h.Joins(join.Kind)
	}
	return !runs && !h.implements(op.Def())
}

// lacks names what the host would need in order to run a physical operator, or returns "".
func (h *host) lacks(op operators.Operator) string {
	kind := operators.Inner
	switch op := op.(type) {
	case *physical.Project:
		if op.Items.Empty() {
			return "" // it does not reach the plan
		}
	case *physical.Scan:
		if !op.Conds.Empty() && !h.FilteredScans {
			return "a Scan that filters"
		}
	case *physical.GroupJoin:
		kind = op.Join.Kind
	case *physical.LookupJoin:
		kind = op.Join.Kind
	case physical.Join:
		kind = op.JoinFields().Kind
	}
	switch {
	case !h.Has(op.Def()):
		return op.Def().Name
	case kind != operators.Inner && !h.Joins(kind):
		return "a " + op.Def().Name + " of kind " + kind.String()
	}
	return ""
}

// restrict confines a search to the host's operators.
func (h *host) restrict(with *setup) {
	with.memo.Host, with.memo.Unrunnable = h.Host, h.unrunnable
	if !h.Has(physical.HashJoinDef) && !h.Has(physical.MergeJoinDef) && !h.implements(operators.InnerJoinDef) {
		with.memo.Joins.Costs = loopCosts{with.memo.Joins.Costs}
	}
	var enforcers []string
	with.search.Runs = func(e *memo.Expr) bool {
		lacked := h.lacks(e.Op)
		if lacked != "" && e.Rule.Enforce != nil && !slices.Contains(enforcers, lacked) {
			enforcers = append(enforcers, lacked)
		}
		return lacked == ""
	}
	with.search.NoPlan = func(root *memo.Group) error {
		if err := access.MissingKey(root); err != nil {
			return err
		}
		missing := h.missing(root, h.plannable(root))
		if len(missing) == 0 {
			missing = enforcers
		}
		if len(missing) == 0 {
			return nil
		}
		return types.Errorf(types.FeatureNotSupported, "the query needs %s, which the host has not declared", strings.Join(missing, " or "))
	}
}

// plannable returns the IDs of the groups that the host can run when nothing is required of them.
func (h *host) plannable(root *memo.Group) map[int]bool {
	groups, can := root.Reachable(), map[int]bool{}
	runs := func(e *memo.Expr) bool {
		return h.lacks(e.Op) == "" && !slices.ContainsFunc(e.Inputs, func(input *memo.Group) bool { return !can[input.ID()] })
	}
	for grown := true; grown; {
		grown = false
		for _, g := range slices.Backward(groups) {
			if !can[g.ID()] && slices.ContainsFunc(g.Physical(), runs) {
				can[g.ID()], grown = true, true
			}
		}
	}
	return can
}

// missing lists operators of which g, or the lowest group to blame beneath it, needs one. It passes
// over the groups in cleared, and adds to those.
func (h *host) missing(g *memo.Group, cleared map[int]bool) (names []string) {
	if cleared[g.ID()] {
		return nil
	}
	cleared[g.ID()] = true
	for _, e := range g.Physical() {
		if lacked := h.lacks(e.Op); lacked != "" {
			if !slices.Contains(names, lacked) {
				names = append(names, lacked)
			}
			continue
		}
		for _, input := range e.Inputs {
			if below := h.missing(input, cleared); below != nil {
				return below
			}
		}
	}
	return names
}

// loopCosts prices joins for a host whose every join tests all pairs.
type loopCosts struct{ memo.JoinCosts }

func (c loopCosts) Join(kind operators.JoinKind, _ bool, left, right memo.Size, rows float64) operators.Cost {
	return c.JoinCosts.Join(kind, false, left, right, rows)
}
