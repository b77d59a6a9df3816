package optimizer

import (
	"maps"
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

// implementOpaque is a rule only for hosts, since no SQL gives its operator.
var implementOpaque = &memo.Rule{
	Name: "ImplementOpaque", Doc: "A host's own operator is given back as it is.", Mandatory: true, Roots: []*operators.Def{operators.OpaqueDef},
	Implement: func(c *memo.Context, e *memo.Expr) {
		c.Yield((*physical.Opaque)(e.Op.(*operators.Opaque)), e.Inputs...)
	},
}

func newHost(declared *physical.Host, packs []Pack) (*host, error) {
	for i, def := range declared.Operators {
		if def == nil || def.Sort != operators.PhysicalSort {
			return nil, types.Errorf(types.InvalidDefinition, "the host's operator at index %d is not a physical one", i)
		}
	}
	h := &host{Host: new(*declared)}
	h.Operators = slices.Clone(h.Operators)
	h.JoinKinds = slices.Clone(h.JoinKinds)
	h.JoinMethods = maps.Clone(h.JoinMethods)
	for def := range h.JoinMethods {
		if !h.Has(def) {
			return nil, types.Errorf(types.InvalidDefinition, "the host's JoinMethods has an operator that its Operators lacks")
		}
	}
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

// restrict confines a search to the host's operators.
func (h *host) restrict(q *operators.Query, with *setup) {
	l := &lacks{host: h, query: q, scalars: map[*operators.Scalar][]string{}}
	with.memo.Host = h.Host
	with.memo.Lacks = l
	if !h.implements(operators.InnerJoinDef) {
		with.memo.Joins.Costs = hostJoinCosts{with.memo.Joins.Costs, h}
	}
	var enforcers []string
	with.search.Runs = func(e *memo.Expr) bool {
		lacked := l.physical(e.Op)
		if lacked != "" && e.Rule.Enforce != nil && !slices.Contains(enforcers, lacked) {
			enforcers = append(enforcers, lacked)
		}
		return lacked == ""
	}
	with.search.NoPlan = func(root *memo.Group) error {
		if err := access.MissingKey(root); err != nil {
			return err
		}
		missing := l.missing(root, l.plannable(root))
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
func (l *lacks) plannable(root *memo.Group) map[int]bool {
	groups, can := root.Reachable(), map[int]bool{}
	runs := func(e *memo.Expr) bool {
		return l.physical(e.Op) == "" && !slices.ContainsFunc(e.Inputs, func(input *memo.Group) bool { return !can[input.ID()] })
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
func (l *lacks) missing(g *memo.Group, cleared map[int]bool) (names []string) {
	if cleared[g.ID()] {
		return nil
	}
	cleared[g.ID()] = true
	for _, e := range g.Physical() {
		if lacked := l.physical(e.Op); lacked != "" {
			if !slices.Contains(names, lacked) {
				names = append(names, lacked)
			}
			continue
		}
		for _, input := range e.Inputs {
			if below := l.missing(input, cleared); below != nil {
				return below
			}
		}
	}
	return names
}

// hostJoinCosts prices the kinds of join for which a host has to test all pairs as such.
type hostJoinCosts struct {
	memo.JoinCosts
	host *host
}

func (c hostJoinCosts) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	return c.JoinCosts.Join(kind, keyed && c.host.joinsOnKeys(kind), left, right, rows)
}
