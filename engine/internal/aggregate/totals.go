package aggregate

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/vector"
)

// totals holds every measure of a plan, for some groups.
type totals struct {
	plan    *plan
	groups  int
	states  []catalog.Groups
	present []presence
	// woken marks the lazy measures that have had a row.
	woken []bool
}

func (p *plan) newTotals() *totals {
	n := len(p.measures)
	t := &totals{plan: p, states: make([]catalog.Groups, n), present: make([]presence, n), woken: make([]bool, n)}
	for i, m := range p.measures {
		t.states[i] = m.newState()
	}
	return t
}

func (t *totals) asleep(measure int) bool { return t.plan.measures[measure].lazy && !t.woken[measure] }

func (t *totals) wake(measure int) {
	t.woken[measure] = true
	t.states[measure].Resize(t.groups)
}

// grow adds empty groups up to n, and returns how many there were.
func (t *totals) grow(n int) (before int) {
	before, t.groups = t.groups, n
	if n != before {
		for i, s := range t.states {
			if !t.asleep(i) {
				s.Resize(n)
			}
		}
	}
	return before
}

// reserve makes room in empty totals for a little over n groups.
func (t *totals) reserve(n int) {
	t.grow(n + n/16)
	t.grow(0)
}

func (t *totals) reset() {
	t.grow(0)
	clear(t.woken)
	for i := range t.present {
		t.present[i] = presence{flags: t.present[i].flags[:0]}
	}
}

func (t *totals) size() int {
	size := 0
	for i, s := range t.states {
		size += s.Size() + cap(t.present[i].flags)
	}
	return size
}

// affordGrowth fails unless there is room for totals that cannot spill to double, as those of a median may.
func (t *totals) affordGrowth(account *exec.Account) error { return account.Afford(2 * t.size()) }

// update gives rows to a feed's measures. Whole says that ids includes every group from before on.
func (t *totals) update(f *feed, ids []int32, args []*vector.Vector, before int, whole bool) error {
	for _, i := range f.measures {
		if t.plan.measures[i].nullable {
			t.present[i].note(ids, before, t.groups, whole)
		}
		if err := t.states[i].Add(ids, args); err != nil {
			return err
		}
	}
	return nil
}

// merge takes group from[i] of other into group to[i], after which there are that many groups.
func (t *totals) merge(other *totals, from, to []int32, groups int) error {
	before := t.grow(groups)
	for i, m := range t.plan.measures {
		switch {
		case other.asleep(i):
			continue
		case m.lazy:
			t.wake(i)
		case m.nullable:
			t.present[i].merge(&other.present[i], other.groups, from, to, before, groups)
		}
		if err := t.states[i].Merge(other.states[i], from, to); err != nil {
			return err
		}
	}
	return nil
}
