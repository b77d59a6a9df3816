package aggregate

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// level is the groups for one set of keys.
type level struct {
	keys  operators.ColSet
	parts []*groups
}

func (l level) len() int {
	n := 0
	for _, part := range l.parts {
		n += part.len()
	}
	return n
}

func (l level) release() {
	for _, part := range l.parts {
		part.release()
	}
}

type sets struct {
	*plan
	operators.Grouping
	node    *operators.PlanNode
	account *exec.Account
	// levels holds the finest, and then those that were derived and may serve for coarser ones.
	levels []level
	phases *exec.Phases
}

// GroupingSets implements physical.GroupingSets. It groups the input by all the keys, and then makes
// each set by merging the groups of the smallest level that has its keys. Distinct aggregates cannot
// be merged so, and with those every set groups the input itself.
func GroupingSets(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.GroupingSets)
	s := &sets{plan: newPlan(x, node.Inputs[0], op.Aggs, node.Cols), Grouping: op.Grouping, node: node, account: x.NewAccount("an aggregate"), phases: x.NewPhases(out)}
	defer s.account.Close()
	if len(s.distinct) > 0 {
		store := x.NewStore(s.account)
		if err := x.Run(node.Inputs[0], store.Add); err != nil {
			return err
		}
		rows, err := store.Finish()
		if err != nil {
			return err
		}
		return s.groupEach(nil, rows)
	}

	finest := s.hashingOf(s.Keys.Set(), s.account.Another())
	defer finest.close()
	if err := x.Run(node.Inputs[0], finest.add); err != nil {
		return err
	}
	if finest.hasSpilled() {
		rest, err := finest.rest.Load().Finish()
		if err != nil {
			return err
		}
		return s.groupEach(finest.drain(), exec.Joined(rest))
	}
	parts, err := finest.finish(true)
	if err != nil {
		return err
	}
	s.levels = []level{{s.Keys.Set(), parts}}
	return s.deriveEach()
}

func (s *sets) hashingOf(set operators.ColSet, account *exec.Account) *hashing {
	sources := set.List()
	for k, at := range s.x.Slots(s.Keys, sources) {
		sources[k] = s.Sources[at]
	}
	return s.newHashing(sources, account, forecastOf(s.node))
}

// groupEach gives one set after another, each made from some groups by all the keys and from some rows of the input.
func (s *sets) groupEach(kept []*groups, rows *exec.Rows) error {
	for index, set := range s.Sets {
		h, slots := s.hashingOf(set, s.account.Below()), exec.Find(s.Keys.Set().List(), set.List())
		err := eachBatch(s.x, kept, func(worker int, _ int64, p piece) error { return p.addTo(h.workers.Get(worker).groups, slots) })
		if err == nil {
			err = s.x.Give(rows, h.add)
		}
		if err == nil {
			err = h.each(true, func(parts []*groups) error { return s.give(index, parts) })
		}
		h.close()
		if err != nil {
			return err
		}
	}
	return nil
}

// addTo merges the piece into groups by some of its keys.
func (p piece) addTo(coarser *spool, slots []int) error {
	columns := make([]*vector.Vector, len(slots))
	for i, slot := range slots {
		columns[i] = p.table.Keys()[slot]
	}
	return coarser.take(p.totals, columns, span(p.start, p.end))
}

// deriveEach gives the sets from the finest to the coarsest. Short of memory, it keeps only the first level.
func (s *sets) deriveEach() error {
	order := firstSlots(len(s.Sets))
	slices.SortStableFunc(order, func(a, b int) int { return s.Sets[b].Len() - s.Sets[a].Len() })
	for _, index := range order {
		if err := s.derive(s.Sets[index]); err != nil {
			return err
		}
		if err := s.give(index, s.smallestWith(s.Sets[index]).parts); err != nil {
			return err
		}
		if isTight(s.account) {
			s.account.Close()
			s.levels = slices.Delete(s.levels, 1, len(s.levels))
		}
	}
	return nil
}

func (s *sets) give(index int, parts []*groups) error {
	return give(s.x, parts, s.pad(index, level{parts: parts}.len(), s.phases.Next()))
}

// smallestWith returns the level for a set, or else the smallest that has its keys.
func (s *sets) smallestWith(set operators.ColSet) level {
	best := s.levels[0]
	for _, l := range s.levels {
		if l.keys == set {
			return l
		} else if set.SubsetOf(l.keys) && l.len() < best.len() {
			best = l
		}
	}
	return best
}

func (s *sets) derive(set operators.ColSet) error {
	finer := s.smallestWith(set)
	if finer.keys == set {
		return nil
	}
	g := &grouping{s.plan, s.x.Types(set.List()), s.account}
	slots := exec.Find(finer.keys.List(), set.List())
	locals := exec.NewLocal(s.x, func() *spool { return g.newSpool(keys.Forecast{Rows: float64(finer.len())}) })
	err := eachBatch(s.x, finer.parts, func(worker int, _ int64, p piece) error { return p.addTo(locals.Get(worker), slots) })
	if err != nil {
		return err
	}
	var all []*groups
	for _, l := range locals.All() {
		all = append(all, l.drain()...)
	}
	parts, err := g.combine(all)
	if len(parts) == 0 {
		parts = g.forNoInput()
	}
	s.levels = append(s.levels, level{set, parts})
	return err
}

// pad returns the sink for one set's groups, which adds its index and NULLs for the keys that it lacks.
func (s *sets) pad(index, groups int, out exec.Sink) exec.Sink {
	wanted := s.node.Cols.List()
	slots := exec.Find(slices.Concat(s.Sets[index].List(), s.cols()), wanted)
	size := min(groups, vector.BatchRows)
	constants := make([]*vector.Vector, len(wanted))
	for i, col := range wanted {
		if t := s.x.Query.Column(col).Type; col == s.SetIndex {
			constants[i] = vector.Repeat(t, types.NewInt(int64(index)), size)
		} else if slots[i] < 0 {
			constants[i] = vector.Repeat(t, types.Null, size)
		}
	}
	batches := exec.NewLocal[vector.Batch](s.x, nil)
	return func(worker int, seq int64, in *vector.Batch) error {
		batch := batches.Get(worker)
		batch.Reset(in.Len(), len(wanted))
		batch.Take(in, slots, nil)
		for i, v := range constants {
			if v != nil {
				batch.Set(i, v.Slice(0, in.Len()))
			}
		}
		return out(worker, seq, batch)
	}
}
