package trial

import (
	"slices"

	"github.com/riffle/riffle/workbench/rulecheck/internal/reshape"
)

const (
	// shrinkDatabases is how many new databases a simpler query gets, and mostShrinks how many such queries are tried.
	shrinkDatabases = 24
	mostShrinks     = 1500
)

// shrink returns the same rule's fault on the simplest query, rows and constraints that it finds,
// with as few rules turned off as it can.
func (c *checker) shrink(f *fault, from *origin) *fault {
	stage := max(f.stage, stageOf(c.rule()))
	holds := func(t trial, databases int) bool {
		restore := t.db.Keep()
		other := c.examine(c.plan(t, stage, noLimit), true, databases)
		if other == nil || other.rule != f.rule || severity(other) < severity(f) {
			restore()
			return false
		}
		f = other
		return true
	}
	holdsNow := func() bool { return holds(f.trial, 0) }
	if f.db.Size() > mostSmallRows {
		// Each try is slow, and no new database would be large enough for a simpler query.
		f.db.ShrinkRows(largeShrinks, holdsNow)
		holdsNow()
		return f
	}
	if t := f.trial; f.physical != nil && t.batchSize() > 0 {
		t.wholeBatches = true
		holds(t, 0)
	}
	for simpler := f.reshaped != nil; simpler; {
		simpler = slices.ContainsFunc(from.shaper.Simpler(f.reshaped), func(plan *reshape.Plan) bool {
			t := f.trial
			t.reshaped = plan
			return holds(t, shrinkDatabases)
		})
	}
	if t := f.trial; t.reshaped != nil {
		// A query shows the fault better, if it leads to the plan.
		t.query, t.reshaped = asSQL(f.q), nil
		if !holds(t, shrinkDatabases) {
			t.off = make([]bool, len(t.off))
			holds(t, shrinkDatabases)
		}
	}
	for tries, shorter := 0, f.reshaped == nil; shorter; {
		shorter = slices.ContainsFunc(from.varier.Simpler(f.query), func(query string) bool {
			t := f.trial
			t.query, tries = query, tries+1
			return tries < mostShrinks && holds(t, shrinkDatabases)
		})
	}
	t := f.trial
	t.off = make([]bool, len(t.off))
	if !holds(t, 0) {
		for i := range t.off {
			t = f.trial
			if t.off[i] {
				t.off = slices.Clone(t.off)
				t.off[i] = false
				holds(t, 0)
			}
		}
	}
	f.db.ShrinkConstraints(holdsNow)
	if f.difference != nil {
		c.compare(f.planned)
		f.db.ShrinkRows(mostShrinks, holdsNow)
	}
	holdsNow()
	return f
}

// severity keeps shrinking from trading wrong rows for something less plain.
func severity(f *fault) int {
	switch {
	case f.difference == nil:
		return 0
	case len(f.want) > 1 || len(f.got) > 1 || f.want[0].err != nil || f.got[0].err != nil:
		return 1
	}
	return 2
}
