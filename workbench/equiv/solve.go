package equiv

import (
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// goal asks that an operand, which had one value, get another or one next to it.
type goal struct {
	origin
	observed, target types.Value
	// step is -1, 0 or 1, for a value below the target, on it or above it.
	step int
}

// solveOneOf changes a cell, or a number of rows, so that one of some atoms is likely to give another result.
// It reports whether there was any to try.
func (m *mutator) solveOneOf(atoms []*predicate) bool {
	if len(atoms) == 0 {
		return false
	}
	atom := oneOf(m.random, atoms...)
	if atom.sample == nil {
		return false
	}
	g := m.goalOf(atom)
	if g.counts && (len(g.sources) == 0 || m.chance(50)) {
		return m.solveCount(atom, g)
	}
	if len(g.sources) == 0 {
		return false
	}
	from := oneOf(m.random, g.sources...)
	rows := m.draft[from.table.index]
	if len(rows) == 0 {
		m.add(from.table, m.newRow(from.table))
		return true
	}
	at := m.rowOf(atom, from, g.observed)
	if g.target.IsNull() && (!from.nullable() || atom.scalar.Op.Def() != operators.IsNullDef || g.observed.IsNull()) {
		m.changeCell(from.column)
		return true
	}
	if v, ok := m.solveCell(g, from.column, rows[at][from.ordinal], atom.scalar.Op.Def() == operators.LikeDef); ok {
		m.assign(from.column, at, v)
	}
	return true
}

// goalOf picks an operand to change. The target is NULL where the atom suggests no value.
func (m *mutator) goalOf(atom *predicate) goal {
	g := goal{origin: oneOf(m.random, atom.operands...)}
	switch op := atom.scalar.Op.(type) {
	case *operators.Compare:
		side := m.random.IntN(2)
		if len(atom.operands[side].sources) == 0 && !atom.operands[side].counts {
			side = 1 - side
		}
		g = goal{atom.operands[side], atom.values[side], atom.values[1-side], m.random.IntN(3) - 1}
		if op.Op == types.Equal && m.chance(70) {
			g.step = 0
		}
	case *operators.In:
		g = goal{atom.operands[0], atom.values[0], oneOf(m.random, atom.values[1:]...), oneOf(m.random, 0, 0, 0, 1)}
	case *operators.Like:
		g = goal{atom.operands[0], atom.values[0], atom.values[1], oneOf(m.random, 0, 0, 0, 0, 1, -1)}
	case *operators.IsNull:
		g.observed = atom.values[0]
	}
	return g
}

// rowOf returns the row that an atom's sample came from. Past an aggregate or a union, it has to guess.
func (m *mutator) rowOf(atom *predicate, from source, observed types.Value) int {
	rows := m.draft[from.table.index]
	if position := atom.sample.Get(from.position); !position.IsNull() && int(position.Int()) < len(rows) {
		return int(position.Int())
	}
	first := m.random.IntN(len(rows))
	for i := range rows {
		if at := (first + i) % len(rows); equal(rows[at][from.ordinal], observed) {
			return at
		}
	}
	return first
}

func (m *mutator) solveCell(g goal, c *column, old types.Value, isPattern bool) (types.Value, bool) {
	if g.target.IsNull() {
		return types.Null, true
	}
	if isPattern {
		g.target = types.NewText(matchingLike(m.random, g.target.Text(), old.Text()))
	}
	v, ok := c.fit(g.target)
	switch {
	case !g.computed || ok && m.chance(20):
	case c.Type == types.Text:
		v, ok = c.fit(types.NewText(m.invertText(g, old.Text())))
		if g.target.Kind() != types.KindText {
			return v, ok
		}
	default:
		v, ok = m.invertNumber(g, c, old)
	}
	if !ok {
		return v, false
	}
	if m.chance(10) {
		// Well inside a range, a value has room to vary.
		g.step *= 1 + m.random.IntN(400)
	}
	return c.neighbour(v, g.step)
}

// invertNumber guesses that the operand adds something to the cell, multiplies it, or is a field of a date.
func (m *mutator) invertNumber(g goal, c *column, old types.Value) (types.Value, bool) {
	const year, month, hour = 365.25, 30.44, 1.0 / 24
	x, _ := numberOf(old)
	have, _ := numberOf(g.observed)
	want, ok := numberOf(g.target)
	switch {
	case !ok:
		return c.fit(g.target)
	case !c.Type.IsNumeric() && g.target.Type().IsNumeric():
		return c.at(x + (want-have)*oneOf(m.random, year, year, year/4, month, 7, 1, -1, hour, hour/60, 1.0/secondsPerDay))
	case c.Type.IsNumeric() && have != 0 && m.chance(50):
		return c.at(x * oneOf(m.random, want/have, want/have, want/have, have/want))
	}
	return c.at(x + (want-have)*oneOf(m.random, 1.0, 1, 1, -1, 2))
}

// invertText guesses that the operand is the cell's length, a part of it, a longer text, or the cell in another case.
func (m *mutator) invertText(g goal, old string) string {
	if want, isNumber := numberOf(g.target); isNumber {
		have, _ := numberOf(g.observed)
		lacking := int(max(-longestText, min(want-have, longestText)))
		return oneOf(m.random, resized(old, len(old)+lacking+g.step), resized("", lacking+g.step)+old, g.target.String())
	}
	have, want := g.observed.Text(), g.target.Text()
	if before, after, found := strings.Cut(have, old); found && len(have) > len(old) && m.chance(70) {
		return strings.TrimSuffix(strings.TrimPrefix(want, before), after)
	}
	return oneOf(m.random, want, strings.Replace(old, have, want, 1), want+old, old+want, strings.ToLower(want), strings.ToUpper(want))
}
