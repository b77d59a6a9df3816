package steer

import (
	"math/bits"
	"slices"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
)

// enumerator returns one that makes the joins that the hints ask for, and leaves other blocks to next.
func (s *Steering) enumerator(next memo.Enumerator) memo.Enumerator {
	return func(block memo.JoinBlock) *joinorder.Plan {
		if plan := s.order(block); plan != nil || next == nil {
			return plan
		}
		return next(block)
	}
}

// order builds each hinted join of a block, the smallest first, and then joins what is left.
func (s *Steering) order(block memo.JoinBlock) *joinorder.Plan {
	var wanted []joinorder.Set
	for _, h := range s.shapes {
		for _, j := range h.joins {
			if relations := s.relations(block, j.tables); h.kind != notMethod && relations.Len() > 1 {
				wanted = append(wanted, relations)
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	slices.SortStableFunc(wanted, func(a, b joinorder.Set) int { return a.Len() - b.Len() })
	builder := joinorder.NewBuilder(block.Graph, block.Model)
	parts := builder.Relations()
	for _, relations := range wanted {
		inside, outside := partition(parts, relations)
		joined := cheapest(builder, inside)
		if joined == nil || joined.Relations != relations {
			return nil
		}
		parts = append(outside, joined)
	}
	return cheapest(builder, parts)
}

// relations returns those of a block's relations that hold just the given tables, or none.
func (s *Steering) relations(block memo.JoinBlock, tables joinorder.Set) (relations joinorder.Set) {
	var covered joinorder.Set
	for i, g := range block.Relations {
		if own := s.tables(g); own.Intersects(tables) {
			relations = relations.Union(joinorder.Single(i))
			covered = covered.Union(own)
		}
	}
	if covered != tables {
		return joinorder.Set{}
	}
	return relations
}

func partition(parts []*joinorder.Plan, relations joinorder.Set) (inside, outside []*joinorder.Plan) {
	for _, part := range parts {
		if part.Relations.SubsetOf(relations) {
			inside = append(inside, part)
		} else {
			outside = append(outside, part)
		}
	}
	return inside, outside
}

// mostExact is the most parts whose every order is tried, which takes 3^n steps.
const mostExact = 11

// cheapest returns a cheap join of all the parts, with a cross product only if it needs one, or nil.
func cheapest(b joinorder.Builder, parts []*joinorder.Plan) *joinorder.Plan {
	parts = shrink(b, parts, mostExact)
	if len(parts) == 0 {
		return nil
	}
	if plan := exact(b, parts, false); plan != nil {
		return plan
	}
	return exact(b, parts, true)
}

// shrink joins the two parts with the smallest result until at most some are left. It returns nil if it cannot.
func shrink(b joinorder.Builder, parts []*joinorder.Plan, most int) []*joinorder.Plan {
	for len(parts) > most {
		var best *joinorder.Plan
		for _, cross := range []bool{false, true} {
			for i, x := range parts {
				for _, y := range parts[:i] {
					if b.Linked(x, y) == cross {
						continue
					}
					if joined := b.Join(x, y); joined != nil && (best == nil || joined.Rows < best.Rows) {
						best = joined
					}
				}
			}
			if best != nil {
				break
			}
		}
		if best == nil {
			return nil
		}
		_, parts = partition(parts, best.Relations)
		parts = append(parts, best)
	}
	return parts
}

func exact(b joinorder.Builder, parts []*joinorder.Plan, cross bool) *joinorder.Plan {
	best := make([]*joinorder.Plan, 1<<len(parts))
	for set := 1; set < len(best); set++ {
		if set&(set-1) == 0 {
			best[set] = parts[bits.TrailingZeros(uint(set))]
		}
		for left := (set - 1) & set; left > set^left; left = (left - 1) & set {
			x, y := best[left], best[set^left]
			if x == nil || y == nil || !cross && !b.Linked(x, y) || best[set] != nil && x.Cost+y.Cost >= best[set].Cost {
				continue
			}
			if joined := b.Join(x, y); joined != nil && (best[set] == nil || joined.Cost < best[set].Cost) {
				best[set] = joined
			}
		}
	}
	return best[len(best)-1]
}
