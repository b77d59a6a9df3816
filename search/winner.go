package search

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Winner is the search's state for one goal: a group, under some required properties, in one situation.
// It holds the goal's cheapest plan or, until that is known, a lower bound.
type Winner struct {
	Required  operators.Required
	Situation memo.Situation
	// Expr is the cheapest plan's root, and Inputs are the plans below it. Expr is nil while no plan is known.
	Expr   *memo.Expr
	Inputs []*Winner
	// Cost is the plan's. While there is none, it is a lower bound.
	Cost operators.Cost

	// depth is the goal's place on the stack of those being solved, from 1, or else 0.
	depth int
	// group is the ID of its group, and next another goal with the same hash.
	group int
	next  *Winner
}

var winnerArena memo.Arena[Winner]

// winners is a hash table of goals. A group can have hundreds of situations.
type winners struct {
	buckets []*Winner
	count   int
}

// of returns the record of a goal, creating it on first use.
func (ws *winners) of(g *memo.Group, required operators.Required, at memo.Situation) *Winner {
	if ws.count >= len(ws.buckets) {
		ws.grow()
	}
	id := g.ID()
	bucket := ws.bucket(id, at)
	for w := *bucket; w != nil; w = w.next {
		if w.group == id && w.Situation == at && w.Required.Same(required) {
			return w
		}
	}

	w := winnerArena.New(g)
	*w = Winner{Required: required, Situation: at, group: id, next: *bucket}
	*bucket = w
	ws.count++
	return w
}

func (ws *winners) bucket(group int, at memo.Situation) **Winner {
	h := operators.Hash(0).Add(uint64(at)).Add(uint64(group))
	return &ws.buckets[uint64(h)&uint64(len(ws.buckets)-1)]
}

func (ws *winners) grow() {
	const firstBuckets, growth = 16, 4
	old := ws.buckets
	ws.buckets = make([]*Winner, max(growth*len(old), firstBuckets))
	for _, w := range old {
		for w != nil {
			rest, bucket := w.next, ws.bucket(w.group, w.Situation)
			w.next, *bucket = *bucket, w
			w = rest
		}
	}
}

// forget drops the goals of some groups, by their IDs. The plans that are made of them stay as they are.
func (ws *winners) forget(outdated func(group int) bool) {
	for i := range ws.buckets {
		for link := &ws.buckets[i]; *link != nil; {
			if w := *link; outdated(w.group) {
				*link = w.next
				ws.count--
			} else {
				link = &w.next
			}
		}
	}
}
