package statistics

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// A column is taken to refer to a unique one when its values are among that one's, and either its
// name or its spread agrees. A wrong guess costs a little work, and harms no estimate.
const (
	// leastLinkedRows is the size below which two tables are not worth relating.
	leastLinkedRows = 100
	// uniqueShare allows for the error in counting distinct values.
	uniqueShare = 0.97
	// leastContained is the share of sampled values that the parent must have, or leastContainedByName if the names agree.
	leastContained, leastContainedByName = 0.95, 0.5
	// leastCovered is how much of the parent's range a column must span, if the names do not agree.
	leastCovered = 0.5
	// mostParents is how many equally likely parents a column is related to.
	mostParents = 3
	// mostUndeclared is how many columns of a table can be parents beside its keys. Without a bound, the work
	// would grow with the square of a table's width.
	mostUndeclared = 16
	// probedRows is how many sampled values are looked for in the parent.
	probedRows = 256
)

// findParents sets each candidate's parents. Two candidates are compared only once.
func findParents(all []*candidate) {
	var unique []*candidate
	undeclared := map[Summarized]int{}
	for _, c := range all {
		if c.looksUnique() && (c.declaredKey() || undeclared[c.table] < mostUndeclared) {
			unique = append(unique, c)
			undeclared[c.table] += vector.Count(!c.declaredKey())
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(unique), func(c *candidate) bool { return c.compared })
	for _, c := range all {
		c.matches = slices.DeleteFunc(c.matches, func(m match) bool { return m.parent.gone })
		if parent := c.declaredParent(all); parent != nil {
			c.parents = []*candidate{parent}
			continue
		}
		if c.compared {
			c.addMatches(fresh)
		} else {
			c.addMatches(unique)
		}
		c.parents = c.likelyParents()
	}
	for _, c := range all {
		c.compared, c.keys = true, nil
	}
}

// declaredParent prefers a foreign key of one column, since the parent of any other is not unique.
func (c *candidate) declaredParent(all []*candidate) (parent *candidate) {
	for _, key := range c.table.Schema.ForeignKeys {
		at := slices.Index(key.Columns, c.ordinal)
		if at < 0 || parent != nil && len(key.Columns) > 1 {
			continue
		}
		for _, other := range all {
			if other.table.Schema.Name == key.Parent && other.ordinal == key.ParentColumns[at] && other != c && other.typ.ComparableWith(c.typ) {
				parent = other
			}
		}
	}
	return parent
}

type match struct {
	parent *candidate
	score  float64
}

func (c *candidate) addMatches(unique []*candidate) {
	// A schema that declares foreign keys has few others, and a key refers to another table only if it says so.
	needsName := len(c.table.Schema.ForeignKeys) > 0 || c.looksUnique()
	for _, parent := range unique {
		if parent.column == c.column || !parent.typ.ComparableWith(c.typ) || max(c.rows, parent.rows) < leastLinkedRows || c.outranks(parent) {
			continue
		}
		named, covered, least := c.namedAfter(parent), c.covers(parent), leastContained
		switch {
		case c.isText() && !parent.declaredKey() && (!named || c.looksUnique()):
			continue
		case named:
			least = leastContainedByName
		case needsName || covered < leastCovered || c.stats.Distinct*uniqueShare*leastContained > parent.stats.Distinct:
			continue
		}
		if contained := c.containedIn(parent); contained >= least {
			c.matches = append(c.matches, match{parent, float64(vector.Count(named)) + contained*(1+covered)/2})
		}
	}
	slices.SortFunc(c.matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.parent.table.Schema.Name, b.parent.table.Schema.Name), a.parent.ordinal-b.parent.ordinal)
	})
}

func (c *candidate) likelyParents() (parents []*candidate) {
	const tie = 0.02
	for _, m := range c.matches[:min(len(c.matches), mostParents)] {
		if m.score >= c.matches[0].score-tie {
			parents = append(parents, m.parent)
		}
	}
	return parents
}

// outranks reports whether, of two unique columns, c is the better parent.
func (c *candidate) outranks(other *candidate) bool {
	return c.looksUnique() && cmp.Or(
		cmp.Compare(c.rows, other.rows), vector.Count(c.declaredKey())-vector.Count(other.declaredKey()),
		cmp.Compare(other.table.Schema.Name, c.table.Schema.Name), other.ordinal-c.ordinal) > 0
}

func (c *column) isText() bool { return c.typ.Storage() == types.AsBytes && c.typ.Opaque == nil }

// covers returns how much of the parent's range the column spans.
func (c *candidate) covers(parent *candidate) float64 {
	if c.isText() {
		inside := 0
		for _, bound := range parent.stats.Histogram {
			inside += vector.Count(types.Compare(bound, c.stats.Min) >= 0 && types.Compare(bound, c.stats.Max) <= 0)
		}
		return float64(inside) / float64(max(len(parent.stats.Histogram), 1))
	}
	lo, hi := float64(parent.stats.Min.Int()), float64(parent.stats.Max.Int())
	return max(min(hi, float64(c.stats.Max.Int()))-max(lo, float64(c.stats.Min.Int())), 0) / max(hi-lo, 1)
}

// containedIn returns the share of some of the column's different values that the parent has.
func (c *candidate) containedIn(parent *candidate) float64 {
	sample := c.table.Summary.stats.Sample[c.ordinal]
	var rows []int32
	seen, inRange := map[types.Value]bool{}, 0
	for row := 0; row < sample.Len(); row += max(sample.Len()/probedRows, 1) {
		if value := sample.Value(row); !value.IsNull() && !seen[value] {
			seen[value], rows = true, append(rows, int32(row))
			inRange += vector.Count(types.Compare(value, parent.stats.Min) >= 0 && types.Compare(value, parent.stats.Max) <= 0)
		}
	}
	if len(rows) == 0 {
		// The values are too rare for the sample, so the ends of their range stand for them.
		return float64(vector.Count(types.Compare(c.stats.Min, parent.stats.Min) >= 0 && types.Compare(c.stats.Max, parent.stats.Max) <= 0))
	}
	share := float64(inRange) / float64(len(rows))
	if share < leastContainedByName || !parent.countKeys() {
		return share
	}
	found := 0
	parent.keys.index.each([]*vector.Vector{sample.Gather(rows)}, false, func(positions []int32) {
		for _, position := range positions {
			found += vector.Count(parent.keys.counts[position] > 0)
		}
	})
	return float64(found) / float64(len(rows))
}

// countKeys sets c.keys, and reports false when its range has no gaps or is too large to be worth it.
func (c *candidate) countKeys() bool {
	if c.keys == nil {
		c.keys = c.counted
	}
	if c.keys == nil && (c.isText() || float64(c.stats.Max.Int())-float64(c.stats.Min.Int()) > c.stats.Distinct) {
		if index := newIndex([]*candidate{c}); index != nil {
			c.keys = &keyCounts{index, c.count(index)}
		}
	}
	return c.keys != nil
}
