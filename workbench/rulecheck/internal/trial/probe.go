package trial

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// stage says how far a query is planned.
type stage uint8

const (
	normalizing stage = iota
	exploring
	implementing
)

func stageOf(rule *memo.Rule) stage {
	switch {
	case rule.Normalize != nil || rule.Simplify != nil || rule.Phase != nil:
		return normalizing
	case rule.Explore != nil:
		return exploring
	}
	return implementing
}

const (
	// mostFirings is far more than any query of the checker's size needs.
	mostFirings = 2000
	// mostAlternatives is how many of an exploration rule's results are compared for one query.
	mostAlternatives = 4
	noLimit          = -1
)

// probe stands between the optimizer and its rules during one planning. It decides which rules
// run, and records what they do.
type probe struct {
	rules  []*memo.Rule
	target int
	stage  stage
	off    []bool
	// fuel, unless it is noLimit, is how many attempts of any rules are let through. The plans on
	// either side of one unit of it differ by one application of one rule.
	fuel int

	attempts, lastTried int
	// running and fired hold the rules under way and those that fired, by index, in order.
	running, fired []int
	// shapes sums up each expression that the target fired on.
	shapes []shape
	// match is the first such expression, if it is a logical one.
	match *operators.Node
	// alternatives are whole plans, each with one result of an exploration rule in its place.
	alternatives []*operators.Node
	// loop lists the rules that came back to where they began.
	loop       []int
	open       []opened
	repeating  bool
	simplified map[*operators.Scalar]rewrite
	// metFailingKey is set once any join has had a key that can fail, which rules may make of other conditions.
	metFailingKey bool
	// output is the last Output that no rule rewrote. Root is its group, once the query is normalized.
	output *memo.Expr
	root   *memo.Group
}

// pack returns a pack that replaces each rule by one that goes through p.
func (p *probe) pack() optimizer.Pack {
	pack := optimizer.Pack{Replaces: map[string]string{}}
	for i, rule := range p.rules {
		probed := *rule
		switch {
		case rule.Simplify != nil:
			probed.Simplify = func(c *memo.Context, s *operators.Scalar) *operators.Scalar { return p.simplify(i, c, s) }
		case rule.Normalize != nil:
			probed.Normalize = func(c *memo.Context, e *memo.Expr) *memo.Group { return p.normalize(i, c, e) }
		case rule.Phase != nil:
			pack.Phases = append(pack.Phases, optimizer.Phase{Name: rule.Name, Run: func(c *memo.Context, plan *memo.Group, needed operators.ColSet) *memo.Group {
				return p.phase(i, c, plan, needed)
			}})
			pack.Replaces[rule.Name] = rule.Name
			continue
		case rule.Explore != nil:
			probed.Explore = func(c *memo.Context, e *memo.Expr) { p.explore(i, c, e) }
		case rule.Implement != nil:
			probed.Implement = func(c *memo.Context, e *memo.Expr) { p.implement(i, c, e) }
		default:
			continue
		}
		pack.Rules, pack.Replaces[rule.Name] = append(pack.Rules, &probed), rule.Name
	}
	pack.Rules = append(pack.Rules, &memo.Rule{Name: "FindRoot", Roots: []*operators.Def{operators.OutputDef}, Normalize: p.noteOutput})
	return pack
}

// enter reports whether a rule may run. If so, leave must follow.
func (p *probe) enter(rule int) bool {
	if p.off[rule] || p.attempts == p.fuel {
		return false
	}
	if len(p.fired) > mostFirings || len(p.running) > mostFirings {
		recent := slices.Concat(p.running, p.fired)
		if len(p.running) > mostFirings {
			recent = p.running
		}
		p.noteLoop(recent[len(recent)-mostFirings/4:])
		panic(types.Errorf(types.LimitExceeded, "the rules did not stop"))
	}
	p.attempts++
	p.lastTried, p.running = rule, append(p.running, rule)
	return true
}

func (p *probe) leave(fired bool) {
	last := len(p.running) - 1
	if fired {
		p.fired = append(p.fired, p.running[last])
	}
	p.running = p.running[:last]
}

func (p *probe) noteMatch(e *memo.Expr) {
	p.shapes = append(p.shapes, shapeOf(e))
	if p.match == nil {
		p.match = treeOf(e)
	}
}

// noteKeys looks at each expression that a rule is offered.
func (p *probe) noteKeys(e *memo.Expr) {
	join, ok := e.Op.(operators.JoinLike)
	if !ok || p.metFailingKey {
		return
	}
	conds := join.JoinLikeFields()
	if kind, _ := operators.JoinTypeOf(join); kind.Test != nil && kind.Test.CanFail() {
		conds = conds.With(kind.Test)
	}
	p.metFailingKey = !conds.Safe() && slices.ContainsFunc(conds, isFailingKey)
}

func (p *probe) simplify(rule int, c *memo.Context, s *operators.Scalar) *operators.Scalar {
	if !p.enter(rule) {
		return nil
	}
	start := len(p.fired)
	result := p.rules[rule].Simplify(c, s)
	p.leave(result != nil)
	if result == nil {
		return nil
	}
	if rule == p.target {
		p.shapes = append(p.shapes, shapeOfScalar(s))
	}
	if from, ok := p.leadsTo(result, s, start); ok {
		p.noteLoop(p.fired[from:])
	} else {
		p.simplified[s] = rewrite{result, start}
	}
	return result
}

func (p *probe) normalize(rule int, c *memo.Context, e *memo.Expr) *memo.Group {
	p.noteKeys(e)
	if !p.enter(rule) {
		return nil
	}
	start := len(p.fired)
	p.open = append(p.open, opened{Expr: e})
	result := p.rules[rule].Normalize(c, e)
	p.leave(result != nil)
	if result != nil {
		if rule == p.target {
			p.noteMatch(e)
		}
		p.watchReturn(rule, c, result, start)
	}
	p.open = p.open[:len(p.open)-1]
	return result
}

func (p *probe) phase(rule int, c *memo.Context, plan *memo.Group, needed operators.ColSet) *memo.Group {
	if !p.enter(rule) {
		return plan
	}
	result := p.rules[rule].Phase(c, plan, needed)
	p.leave(result != plan)
	if result != plan && rule == p.target {
		// The columns that are needed are a part of what it matched.
		p.noteMatch(&memo.Expr{Op: &operators.Output{Cols: needed.List()}, Inputs: []*memo.Group{plan}})
	}
	return result
}

// noteOutput is the last normalization rule, and never fires.
func (p *probe) noteOutput(_ *memo.Context, e *memo.Expr) *memo.Group {
	p.output = e
	return nil
}

func (p *probe) explore(rule int, c *memo.Context, e *memo.Expr) {
	p.root = p.output.Group()
	if p.stage == normalizing || p.stage == exploring && len(p.shapes) >= mostAlternatives || !p.enter(rule) {
		return
	}
	known := e.Group().Logical()
	p.rules[rule].Explore(c, e)
	added := len(e.Group().Logical()) > len(known)
	// Finding the rule at fault takes the results of all of them, as does a target that normalizes those.
	p.leave(added)
	if !added || rule != p.target && p.fuel == noLimit && stageOf(p.rules[p.target]) != normalizing {
		return
	}
	for _, member := range e.Group().Logical() {
		if slices.Contains(known, member) {
			continue
		}
		if plan := planThrough(p.root, member); plan != nil {
			p.alternatives = append(p.alternatives, plan)
			if rule == p.target {
				p.noteMatch(e)
			}
		}
	}
}

// implement does nothing before that stage, so the search ends without a plan.
func (p *probe) implement(rule int, c *memo.Context, e *memo.Expr) {
	p.noteKeys(e)
	if p.output != nil {
		p.root = p.output.Group()
	}
	if p.stage == implementing && !p.off[rule] {
		p.running = append(p.running, rule)
		p.rules[rule].Implement(c, e)
		p.leave(false)
	}
}
