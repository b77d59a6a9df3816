package equiv

import (
	"slices"

	"github.com/riffle/riffle/types"
)

// mostCopies bounds the copies that one change makes of a row, and mostRows the size of a database.
const mostCopies, mostRows = 1100, 2500

// cloning copies a row together with rows that join with it. The copies join with each other as the
// originals do, so they get as far through the plans, and add groups, matches or members of a group.
type cloning struct {
	*mutator
	copies int
	// spread is the chance, in percent, that a copy gets its own partner in a join, and does not share the original's.
	spread int
	// shallow leaves out the rows that join with the first.
	shallow bool

	chosen   []rowPlace
	renewals []renewal
}

type rowPlace struct {
	table *table
	at    int
}

// renewal is a value of a class, and what each copy has in its place.
type renewal struct {
	class  *class
	old    types.Value
	values []types.Value
}

// clone adds copies of a random row.
func (m *mutator) clone(copies int) {
	t := oneOf(m.random, m.scanned...)
	if len(m.draft[t.index]) == 0 || copies > mostCopies {
		return
	}
	c := &cloning{mutator: m, copies: copies, spread: oneOf(m.random, 0, 0, 25, 100), shallow: copies == 1 && m.chance(25)}
	c.choose(rowPlace{t, m.random.IntN(len(m.draft[t.index]))})
	size := m.draft.size() + copies*len(c.chosen)
	if size > mostRows || size > mostSmallRows && m.staysSmall {
		return
	}
	varied := c.variedColumns()
	for _, original := range c.chosen {
		rows := make([]row, copies)
		for i := range rows {
			rows[i] = c.copyOf(original, i, varied)
		}
		m.add(original.table, rows...)
	}
}

// choose adds a row to those that are copied, and renews enough of its values for its keys to hold.
func (c *cloning) choose(chosen rowPlace) {
	if slices.Contains(c.chosen, chosen) {
		return
	}
	c.chosen = append(c.chosen, chosen)
	t, r := chosen.table, c.draft[chosen.table.index][chosen.at]
	for _, key := range t.Schema().Keys {
		renewed := func(ordinal int) bool { return c.renewalOf(t.columns[ordinal], r[ordinal]) != nil }
		if !slices.ContainsFunc(key.Columns, renewed) {
			c.renew(c.keyColumn(t, key), r)
		}
	}
	for _, col := range t.columns {
		if col.linked() && col.read && c.chance(c.spread) {
			c.renew(col, r)
		}
	}
}

func (c *cloning) renewalOf(col *column, v types.Value) *renewal {
	for i, known := range c.renewals {
		if known.class == col.class && equal(known.old, v) {
			return &c.renewals[i]
		}
	}
	return nil
}

// renew gives the copies new values for a cell of r, and copies the rows that hold the old one.
func (c *cloning) renew(col *column, r row) {
	old := r[col.ordinal]
	if old.IsNull() || c.renewalOf(col, old) != nil {
		return
	}
	earlier := 0
	for _, known := range c.renewals {
		if known.class == col.class {
			earlier += c.copies
		}
	}
	values := c.unused(col, old, earlier+c.copies)
	c.renewals = append(c.renewals, renewal{col.class, old, values[min(earlier, len(values)):]})
	if c.shallow {
		return
	}
	for _, member := range col.class.columns {
		for at, other := range c.draft[member.table.index] {
			if equal(other[member.ordinal], old) {
				c.choose(rowPlace{member.table, at})
			}
		}
	}
}

// variedColumns draws the columns in which the copies differ, and by what step. Those that a condition tests most often stay.
func (c *cloning) variedColumns() map[*column]int {
	free, tested := oneOf(c.random, 0, 50, 100, 100), oneOf(c.random, 0, 0, 30, 100)
	steps := map[*column]int{}
	for _, col := range c.read {
		percent := free
		if col.tested {
			percent = min(free, tested)
		}
		if col.linked() || !c.chance(percent) {
			continue
		}
		steps[col] = 1
		if col.Type != types.Text && col.Type != types.Bool {
			steps[col] = oneOf(c.random, 1, 1, -1, 2, 100, 370)
		}
	}
	return steps
}

func (c *cloning) copyOf(original rowPlace, number int, varied map[*column]int) row {
	r := slices.Clone(c.draft[original.table.index][original.at])
	for i, col := range original.table.columns {
		v, ok := r[i], false
		if renewed := c.renewalOf(col, v); renewed != nil && number < len(renewed.values) {
			v, ok = col.fit(renewed.values[number])
		} else if step := varied[col]; step != 0 {
			v, ok = col.neighbour(v, step*(number+1))
		}
		if ok {
			r[i] = v
		}
	}
	return r
}
