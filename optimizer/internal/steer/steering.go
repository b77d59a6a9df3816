package steer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
)

// Steering applies hints to one search.
type Steering struct {
	*Hints
	shapes   []*Hint
	counts   *counts
	contents map[*memo.Group]content
}

// content is what lies beneath a group.
type content struct {
	tables joinorder.Set
	// reducers counts the operators, such as aggregates, that make its rows other than those of a join of tables.
	reducers int
}

// Steering returns the steering by the row counts and by some of Shapes.
func (hs *Hints) Steering(shapes []*Hint) *Steering {
	s := &Steering{Hints: hs, shapes: shapes, contents: map[*memo.Group]content{}}
	s.counts = newCounts(s)
	return s
}

// Install sets the hooks that the hints need.
func (s *Steering) Install(m *memo.Config, config *search.Config) {
	if len(s.shapes) > 0 {
		m.Hinted, config.Allow = s.hinted, s.allows
		m.Joins.Enumerator = s.enumerator(m.Joins.Enumerator)
	}
	if len(s.counts.byTables) > 0 {
		s.counts.install(m, config)
	}
}

func (s *Steering) content(g *memo.Group) content {
	c, known := s.contents[g]
	if known {
		return c
	}
	e := g.Normal()
	for _, input := range e.Inputs {
		below := s.content(input)
		c.tables = c.tables.Union(below.tables)
		c.reducers = c.reducers + below.reducers
	}
	switch op := e.Op.(type) {
	case *operators.Scan:
		c.tables = joinorder.Single(s.number(op.Table))
	case *operators.Filter, *operators.Project, *operators.Trim, operators.JoinLike:
	default:
		c.reducers++
	}
	if c.tables.Empty() {
		c.tables = joinorder.Single(unnamed)
	}
	s.contents[g] = c
	return c
}

func (s *Steering) tables(g *memo.Group) joinorder.Set { return s.content(g).tables }

func (s *Steering) number(ref *operators.TableRef) int {
	for ; ref != nil; ref = ref.Original {
		if number, ok := s.numbers[ref]; ok {
			return number
		}
	}
	return unnamed
}

// unites reports whether e is where some tables first come together.
func (s *Steering) unites(e *memo.Expr, tables joinorder.Set) bool {
	return tables.SubsetOf(s.tables(e.Group())) &&
		!slices.ContainsFunc(e.Inputs, func(input *memo.Group) bool { return tables.SubsetOf(s.tables(input)) })
}

// hinted reports whether a hint names the method or the sides of a group's join.
func (s *Steering) hinted(g *memo.Group) bool {
	return slices.ContainsFunc(s.shapes, func(h *Hint) bool {
		return slices.ContainsFunc(h.joins, func(j join) bool { return j.tables == s.tables(g) && (h.kind != leading || !j.outer.Empty()) })
	})
}

func (s *Steering) allows(e *memo.Expr) bool {
	for _, h := range s.shapes {
		for _, j := range h.joins {
			if s.unites(e, j.tables) && !s.follows(e, h, j) {
				return false
			}
		}
	}
	return true
}

// follows reports whether the expression that unites a join's tables is as the hint asks.
func (s *Steering) follows(e *memo.Expr, h *Hint, j join) bool {
	exact := s.tables(e.Group()) == j.tables
	if h.kind == notMethod {
		return !exact || !isMethod(e.Op, h.method)
	}
	if !exact || len(e.Inputs) == 0 || e.Op.Def() == physical.UnionAllDef || e.Op.Def() == physical.CTEAnchorDef {
		return false
	}
	if h.kind == method {
		return isMethod(e.Op, h.method)
	}
	if s.loopsUnasked(e, j.tables) {
		return false
	}
	outer := e.Inputs[0]
	// The outer side probes. An inner join has its commuted twin for that, so that it is also drawn first.
	if hash, ok := e.Op.(*physical.HashJoin); ok && hash.Build == physical.Left && !j.outer.Empty() {
		outer = e.Inputs[1]
		if hash.Join.Kind == operators.Inner {
			return false
		}
	}
	return j.outer.Empty() || s.tables(outer) == j.outer
}

// loopsUnasked reports whether e is nested loops that could hash instead, and that were offered only
// because a hint names the join's sides. With too low an estimate they would be quadratic.
func (s *Steering) loopsUnasked(e *memo.Expr, tables joinorder.Set) bool {
	return e.Op.Def() == physical.NestedLoopJoinDef && e.Inputs[1].Props().MaxRows > 1 &&
		!slices.ContainsFunc(s.shapes, func(h *Hint) bool { return h.kind != leading && h.tables == tables }) &&
		slices.ContainsFunc(e.Group().Physical(), func(other *memo.Expr) bool {
			return other.Op.Def() == physical.HashJoinDef && other.Inputs[0].ID() == e.Inputs[0].ID() && other.Inputs[1].ID() == e.Inputs[1].ID()
		})
}

func isMethod(op operators.Operator, method string) bool {
	name := op.Def().Name
	return strings.EqualFold(name, method) || strings.EqualFold(method, nestLoop) && (name == "NestedLoopJoin" || name == "LookupJoin" || name == "IndexJoin")
}

// Unmet returns the hints that a plan does not follow, each with its Problem.
func (s *Steering) Unmet(plan *search.Winner) []*Hint {
	var unmet []*Hint
	for _, h := range s.all {
		switch {
		case h.Problem != "":
			h.ambiguous = ""
		case h.kind == rows:
			if _, met := s.counts.bases[h.tables]; !met {
				h.Problem = "no plan joins just these tables"
			}
		case !slices.Contains(s.shapes, h):
			h.Problem = "no valid plan has such a join"
			if len(s.shapes) > 0 {
				h.Problem += ", along with the other hints"
			}
		case h.kind != notMethod && slices.ContainsFunc(h.joins, func(j join) bool { return !s.has(plan, j.tables) }):
			h.Problem = "the plan does not join these tables: a rule removed or shared one of them"
		}
		if h.Problem != "" && h.ambiguous != "" {
			h.Problem += fmt.Sprintf("; %s is the query's first table of that name, and the next is %[1]s_1", h.ambiguous)
		}
		if h.Problem != "" {
			unmet = append(unmet, h)
		}
	}
	return unmet
}

func (s *Steering) has(plan *search.Winner, tables joinorder.Set) bool {
	return s.unites(plan.Expr, tables) || slices.ContainsFunc(plan.Inputs, func(input *search.Winner) bool { return s.has(input, tables) })
}
