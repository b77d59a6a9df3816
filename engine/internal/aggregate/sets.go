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

type sets struct {
	*plan
	operators.Grouping
	node    *operators.PlanNode
	account *exec.Account
	levels  []level
}

// GroupingSets implements physical.GroupingSets. It groups the input by all the keys, and then makes
// each set by merging the groups of the smallest level that has its keys. Distinct aggregates cannot
// be merged so, and with those every set groups the input itself.
func GroupingSets(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.GroupingSets)
	s := &sets{plan: newPlan(x, node.Inputs[0], op.Aggs, node.Cols), Grouping: op.Grouping, node: node, account: x.NewAccount("an aggregate")}
	defer s.account.Close()
	wanted := slices.Clone(s.Sets)
	slices.SortStableFunc(wanted, func(a, b operators.ColSet) int { return b.Len() - a.Len() })
	first := []operators.ColSet{s.Keys.Set()}
	if len(s.distinct) > 0 {
		first = wanted
	}
	if err := s.groupInput(first); err != nil {
		return err
	}
	for _, set := range wanted {
		if err := s.derive(set); err != nil {
			return err
		}
	}
	for index, set := range s.Sets {
		if err := give(x, s.smallestWith(set).parts, s.pad(index, out)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sets) groupInput(list []operators.ColSet) error {
	hashings := make([]*hashing, len(list))
	for i, set := range list {
		sources := set.List()
		for k, at := range s.x.Slots(s.Keys, sources) {
			sources[k] = s.Sources[at]
		}
		hashings[i] = s.newHashing(sources, s.account, forecastOf(s.node))
	}
	err := s.x.Run(s.node.Inputs[0], func(worker int, seq int64, batch *vector.Batch) error {
		for _, h := range hashings {
			if err := h.add(worker, seq, batch); err != nil {
				return err
			}
		}
		return nil
	})
	for i := 0; i < len(hashings) && err == nil; i++ {
		var parts []*groups
		parts, err = hashings[i].finish(true)
		s.levels = append(s.levels, level{list[i], parts})
	}
	return err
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
	err := eachBatch(s.x, finer.parts, func(worker int, _ int64, p piece) error {
		columns, l := make([]*vector.Vector, len(slots)), locals.Get(worker)
		for i, slot := range slots {
			columns[i] = p.table.Keys()[slot]
		}
		if err := l.absorb(l.groups, p.totals, columns, span(p.start, p.end), false); err != nil {
			return err
		}
		return l.settle(p.end - p.start)
	})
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
func (s *sets) pad(index int, out exec.Sink) exec.Sink {
	wanted := s.node.Cols.List()
	slots := exec.Find(slices.Concat(s.Sets[index].List(), s.cols()), wanted)
	size := min(s.smallestWith(s.Sets[index]).len(), vector.BatchRows)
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
