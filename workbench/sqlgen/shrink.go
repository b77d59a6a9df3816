package sqlgen

import (
	"iter"
	"slices"
	"strings"
)

// Shrink returns a smaller case that still fails. Many of the cases that it tries are not valid
// SQL, and fails must reject those.
func (c *Case) Shrink(fails func(*Case) bool) *Case {
	for {
		smaller := c.shrinkTables(fails).shrinkQuery(fails).shrinkRows(fails).shrinkColumns(fails)
		if smaller == c {
			return c
		}
		c = smaller
	}
}

func (c *Case) shrinkQuery(fails func(*Case) bool) *Case {
	// After a success it goes on from the same place, since what came before has been tried.
	tried := 0
	for shrunk := true; shrunk; {
		shrunk = false
		position := 0
		for query := range c.query.simpler() {
			position++
			if position <= tried {
				continue
			}
			if candidate := newCase(c.tables, query); fails(candidate) {
				c, shrunk = candidate, true
				break
			}
			tried++
		}
	}
	return c
}

func (c *Case) shrinkTables(fails func(*Case) bool) *Case {
	for i := len(c.tables) - 1; i >= 0; i-- {
		if candidate := newCase(slices.Delete(slices.Clone(c.tables), i, i+1), c.query); fails(candidate) {
			c = candidate
		}
	}
	return c
}

// shrinkRows drops ever smaller runs of rows. It gives up on a table whose size is what matters.
func (c *Case) shrinkRows(fails func(*Case) bool) *Case {
	const mostRuns = 32
	for i := len(c.tables) - 1; i >= 0; i-- {
		for run := len(c.tables[i].rows); run > 0 && len(c.tables[i].rows) <= run*mostRuns; run /= 2 {
			for at := 0; at < len(c.tables[i].rows); {
				t := *c.tables[i]
				t.rows = slices.Concat(t.rows[:at], t.rows[min(at+run, len(t.rows)):])
				if candidate := c.withTable(i, t); fails(candidate) {
					c = candidate
				} else {
					at += run
				}
			}
		}
	}
	return c
}

// shrinkColumns drops the indexes and columns of small tables. A view has no definitions.
func (c *Case) shrinkColumns(fails func(*Case) bool) *Case {
	for i := range c.tables {
		if c.tables[i].definitions == nil || len(c.tables[i].rows) >= pastVector {
			continue
		}
		if t := *c.tables[i]; t.indexes != "" {
			t.indexes = ""
			if candidate := c.withTable(i, t); fails(candidate) {
				c = candidate
			}
		}
		for at := len(c.tables[i].columns) - 1; at > 0; at-- {
			if candidate := c.withTable(i, c.tables[i].withoutColumn(at)); fails(candidate) {
				c = candidate
			}
		}
	}
	return c
}

func (t *table) withoutColumn(at int) table {
	less := *t
	less.columns = slices.Delete(slices.Clone(t.columns), at, at+1)
	less.definitions = slices.DeleteFunc(slices.Clone(t.definitions), func(d string) bool { return strings.HasPrefix(d, t.columns[at].name+" ") })
	less.rows = make([][]string, len(t.rows))
	for i, row := range t.rows {
		less.rows[i] = slices.Delete(slices.Clone(row), at, at+1)
	}
	return less
}

func (c *Case) withTable(i int, t table) *Case {
	t.writeScript()
	tables := slices.Clone(c.tables)
	tables[i] = &t
	return newCase(tables, c.query)
}

// simpler yields n with one of its nodes replaced by a shorter one, outermost first.
func (n *node) simpler() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, replacement := range n.replacements() {
			if len(replacement.String()) < len(n.String()) && !yield(replacement) {
				return
			}
		}
		for i, part := range n.parts {
			for simpler := range part.simpler() {
				changed := syntax(n.kind, n.text, slices.Clone(n.parts)...)
				changed.parts[i] = simpler
				if !yield(changed) {
					return
				}
			}
		}
	}
}

func (n *node) replacements() []*node {
	switch n.kind {
	case fixedKind:
		return nil
	case optionalKind:
		return []*node{nothing}
	case queryKind, fromKind:
		return n.nearest(n.kind)
	}
	constants := [...]string{intKind: "1", decimalKind: "1.0", floatKind: "1::float", textKind: "text 'a'", dateKind: "DATE '2020-01-31'", boolKind: "true",
		timestampKind: "TIMESTAMP '2020-01-31'", intervalKind: "INTERVAL '1 day'", bytesKind: "'a'::bytea", numericKind: "1::numeric",
		timeKind: "TIME '09:00'", instantKind: "TIMESTAMPTZ '2020-01-31Z'", uuidKind: "md5('')::uuid"}
	return append([]*node{syntax(n.kind, constants[n.kind])}, n.nearest(n.kind)...)
}

// nearest returns the outermost nodes of a kind below n.
func (n *node) nearest(k kind) []*node {
	var found []*node
	for _, part := range n.parts {
		if part.kind == k {
			found = append(found, part)
		} else {
			found = append(found, part.nearest(k)...)
		}
	}
	return found
}
