package equiv

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/riffle/riffle/types"
)

// mutator makes databases that obey the schema, each from another.
type mutator struct {
	*layout
	seen   *watcher
	random *rand.Rand
	// observe has the watcher see a database.
	observe func(contents)
	// blocking holds the atoms that stopped the parent's rows.
	blocking []*predicate

	// staysSmall is set while large databases have had their share of the effort.
	staysSmall bool
	// uniform has new rows take the same value in all columns of a type, which shows where duplicates are dropped.
	uniform bool

	// draft is the database being changed. It has to be mended if a key, or the set of rows, has changed.
	draft      contents
	keyChanged bool
}

func (m *mutator) chance(percent int) bool { return m.random.IntN(100) < percent }

// start returns a database with one row in each table that is read. Linked columns agree, so the rows join.
func (m *mutator) start(uniform bool) contents {
	m.uniform = uniform
	m.draft = make(contents, len(m.tables))
	for _, t := range m.scanned {
		m.add(t, m.newRow(t))
	}
	m.mend()
	return m.draft
}

// mutated returns a database with one or a few changes.
func (m *mutator) mutated(parent contents) contents {
	m.draft = slices.Clone(parent)
	if len(m.scanned) == 0 {
		return m.draft
	}
	for range oneOf(m.random, 1, 1, 1, 2, 2, 3, 5) {
		m.change()
		m.mend()
	}
	return m.draft
}

func (m *mutator) change() {
	switch roll := m.random.IntN(100); {
	case roll < 20 && m.solveOneOf(m.blocking):
	case roll < 32 && m.solveOneOf(m.seen.unshared):
	case roll < 45 && m.solveOneOf(m.seen.atoms):
	case roll < 66 && len(m.read) > 0:
		m.changeCell(oneOf(m.random, m.read...))
	case roll < 74:
		m.repoint(oneOf(m.random, m.scanned...))
	case roll < 90:
		m.clone(oneOf(m.random, 1, 1, 1, 1, 2, 3))
	case roll < 92:
		m.exceedLimit()
	case roll < 95:
		t := oneOf(m.random, m.scanned...)
		m.add(t, m.newRow(t))
	default:
		m.remove(oneOf(m.random, m.scanned...))
	}
}

func (m *mutator) newRow(t *table) row {
	r := make(row, len(t.columns))
	for i, c := range t.columns {
		switch {
		case len(c.small) == 0 || c.refers && !c.read && c.nullable():
		case c.linked() || c.inKey:
			r[i] = c.small[min(1, len(c.small)-1)]
		case c.read && m.uniform:
			r[i] = c.small[min(2, len(c.small)-1)]
		case c.read:
			r[i] = m.ordinary(c)
		default:
			r[i] = c.small[0]
		}
	}
	return r
}

// ordinary returns a value that hides few mistakes: not 0, 1 or that of the next column.
func (m *mutator) ordinary(c *column) types.Value {
	var v types.Value
	ok := false
	switch {
	case c.Type.IsNumeric():
		v, ok = c.at(float64(2+m.random.IntN(8)) + oneOf(m.random, 0, 0, 0.25, 0.5))
	case c.Type == types.Text:
		start := m.random.IntN(len(letters) - 3)
		v, ok = c.fit(types.NewText(strings.TrimSpace(letters[start : start+2+m.random.IntN(2)])))
	case c.Type.HasDate():
		first, _ := numberOf(c.small[0])
		v, ok = c.at(first + float64(m.random.IntN(800)))
	}
	if !ok {
		return oneOf(m.random, c.small...)
	}
	return v
}

func (m *mutator) add(t *table, rows ...row) {
	m.draft[t.index] = slices.Concat(m.draft[t.index], rows)
	m.keyChanged = true
}

// remove drops a row, and the rows that refer to it.
func (m *mutator) remove(t *table) {
	rows := m.draft[t.index]
	if len(rows) == 0 {
		return
	}
	at := m.random.IntN(len(rows))
	m.draft[t.index] = slices.Concat(rows[:at], rows[at+1:])
	m.repair()
}

// set changes one cell, if the column can take the value.
func (m *mutator) set(c *column, at int, v types.Value) {
	v, ok := c.fit(v)
	if !ok {
		return
	}
	rows := slices.Clone(m.draft[c.table.index])
	rows[at] = slices.Clone(rows[at])
	rows[at][c.ordinal] = v
	m.draft[c.table.index] = rows
	m.keyChanged = m.keyChanged || c.inKey || c.refers
}

// assign changes a cell. It often changes the cells that join with it too, or the rest of its column.
func (m *mutator) assign(c *column, at int, v types.Value) {
	old := m.draft[c.table.index][at][c.ordinal]
	m.set(c, at, v)
	switch {
	case c.linked() && !v.IsNull() && m.chance(50):
		for _, other := range c.class.columns {
			for i, r := range m.draft[other.table.index] {
				if equal(r[other.ordinal], old) {
					m.set(other, i, v)
				}
			}
		}
	case !c.inKey && m.chance(15):
		for i := range m.draft[c.table.index] {
			m.set(c, i, v)
		}
	}
}

func (m *mutator) changeCell(c *column) {
	rows := m.draft[c.table.index]
	if len(rows) == 0 || len(c.small) == 0 {
		return
	}
	at := m.random.IntN(len(rows))
	if v, ok := m.otherValue(c, rows[at][c.ordinal]); ok {
		m.assign(c, at, v)
	}
}

func (m *mutator) otherValue(c *column, old types.Value) (types.Value, bool) {
	switch roll := m.random.IntN(100); {
	case roll < 15 && c.nullable():
		return types.Null, true
	case roll < 35 && len(c.constants) > 0:
		return m.fromConstant(c, oneOf(m.random, c.constants...), old)
	case roll < 55:
		other := oneOf(m.random, c.class.columns...)
		if stranger := oneOf(m.random, m.read...); stranger.Type.Kind == c.Type.Kind && !c.linked() {
			other = stranger
		}
		if rows := m.draft[other.table.index]; len(rows) > 0 {
			return oneOf(m.random, rows...)[other.ordinal], true
		}
	case roll < 67:
		return c.neighbour(old, oneOf(m.random, -1, 1, 2))
	case roll < 77:
		return oneOf(m.random, c.small...), true
	case roll < 87 && c.Type == types.Text:
		return types.NewText(oneOf(m.random, resized("", m.random.IntN(60)), " "+old.Text()+" ", strings.ToUpper(old.Text()))), true
	case roll < 87:
		x, _ := numberOf(old)
		return c.at(oneOf(m.random, -x, x*10, x/10, x/3, x*1000, x+m.random.Float64()))
	}
	return m.ordinary(c), true
}

// fromConstant returns a value that a constant may single out, as an operand of some function.
func (m *mutator) fromConstant(c *column, constant, old types.Value) (types.Value, bool) {
	step := m.random.IntN(3) - 1
	x, isNumber := numberOf(constant)
	switch {
	case c.Type == types.Text && isNumber:
		return types.NewText(resized(old.Text(), int(min(x, longestText))+1+step)), true
	case c.Type == types.Text:
		text := oneOf(m.random, constant.Text(), matchingRegexp(m.random, constant.Text()))
		return types.NewText(oneOf(m.random, text, old.Text()+text, text+old.Text(), "a"+text+"b"+text+"c")), true
	}
	v, ok := c.fit(constant)
	if !ok {
		return v, false
	}
	return c.neighbour(v, step)
}

// repoint has a row refer to another parent.
func (m *mutator) repoint(t *table) {
	keys := t.Schema().ForeignKeys
	if len(keys) == 0 || len(m.draft[t.index]) == 0 {
		return
	}
	key := oneOf(m.random, keys...)
	parents := m.draft[m.named(key.Parent).index]
	if len(parents) == 0 || !t.columns[key.Columns[0]].read {
		return
	}
	at, parent := m.random.IntN(len(m.draft[t.index])), oneOf(m.random, parents...)
	for i, ordinal := range key.Columns {
		m.set(t.columns[ordinal], at, parent[key.ParentColumns[i]])
	}
}
