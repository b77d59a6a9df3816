package cardinality

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/operators"
)

// link is a set of equalities between two sources, or between the tables that columns of those came from.
type link struct {
	sources [2]*baseRelation
	// tables are nil for a link between the sources as wholes.
	tables     [2]*sample
	pairs      [][2]*column
	cols       [2]operators.ColSet
	correction float64
}

// composite corrects for inputs that are joined on several columns. Those are not independent:
// they have no more combinations than a sample shows, or than the table that they are a key of has rows.
func (r *relation) composite(classes operators.Classes, left, right operators.ColSet) float64 {
	links := make([]link, 0, 8)
	add := func(class operators.ColSet, x, y *column, tables [2]*sample) {
		sources := [2]*baseRelation{x.source, y.source}
		i := slices.IndexFunc(links, func(l link) bool { return l.sources == sources && l.tables == tables })
		if i < 0 {
			i = len(links)
			links = append(links, link{sources: sources, tables: tables})
		}
		if l := &links[i]; !l.cols[0].Intersects(class) && !l.cols[1].Intersects(class) {
			l.pairs = append(l.pairs, [2]*column{x, y})
			l.cols = [2]operators.ColSet{l.cols[0].Add(x.id), l.cols[1].Add(y.id)}
		}
	}
	for _, class := range classes {
		for a := range class.Intersect(left).All() {
			for b := range class.Intersect(right).All() {
				x, y := r.column(a), r.column(b)
				add(class, x, y, [2]*sample{})
				if x.sample != nil && y.sample != nil && (!x.fromTable() || !y.fromTable()) {
					add(class, x, y, [2]*sample{x.sample.all, y.sample.all})
				}
			}
		}
	}
	links = slices.DeleteFunc(links, func(l link) bool { return l.cols[0].Len() < 2 })
	for i := range links {
		links[i].correction = links[i].correct(r.estimation)
	}
	// An equality counts in one link only, that which explains most.
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.correction, a.correction) })
	correction, used := 1.0, operators.ColSet{}
	for _, l := range links {
		if !used.Intersects(l.cols[0]) {
			correction = correction * l.correction
			used = used.Union(classes.Expand(l.cols[0]))
		}
	}
	return correction
}

// fromTable reports whether the column's source is its table, perhaps filtered.
func (c *column) fromTable() bool { return c.sample != nil && c.sample == c.source.sample }

func (l *link) correct(x *estimation) float64 {
	independent, widest := 1.0, 1.0
	for _, pair := range l.pairs {
		values := max(pair[0].domain, pair[1].domain)
		independent, widest = independent*values, max(widest, values)
	}
	// Groupings of different tables are separate draws from the keys' combinations, and neither holds the other.
	if a, b := l.sources[0], l.sources[1]; a.derived && b.derived && a.largest != b.largest && l.tables[0] == nil {
		return 1
	}
	a, keyA := l.combinations(0)
	b, keyB := l.combinations(1)
	// A table knows its number of keys, where an aggregate only has a bound.
	if derivedA, derivedB := l.sources[0].derived, l.sources[1].derived; keyA && keyB && derivedA != derivedB && l.tables[0] == nil {
		keyA, keyB = derivedB, derivedA
	}
	joint := max(a, b)
	if keyA && !keyB {
		joint = a
	} else if keyB && !keyA {
		joint = b
	}
	correction := max(independent/max(joint, widest), 1)
	if keyA || keyB {
		// A row matches one row of a key at most, however skewed the key's parts are.
		for _, pair := range l.pairs {
			correction /= skew(pair[0], pair[1])
		}
		return correction
	}
	return max(correction*x.containment(l), 1)
}

func (l *link) columns(side int) []*column {
	columns := make([]*column, len(l.pairs))
	for i, pair := range l.pairs {
		columns[i] = pair[side]
	}
	return columns
}

// table returns the whole table that all of one side's columns are from, or nil.
func (l *link) table(side int) *sample {
	if l.tables[side] == nil && !slices.ContainsFunc(l.columns(side), func(c *column) bool { return !c.fromTable() }) {
		return l.sources[side].sample.all
	}
	return l.tables[side]
}

// combinations bounds those of one side's columns before other columns are filtered, and reports whether they are a key.
func (l *link) combinations(side int) (combinations float64, isKey bool) {
	from, table, columns := l.sources[side], l.table(side), l.columns(side)
	combinations, isKey = from.unfiltered, from.props.IsKey(l.cols[side])
	if l.tables[side] != nil {
		combinations, isKey = table.stats.Rows, table.isKey(columns)
	}
	if table == nil {
		return min(combinations, groupsBelow(columns)), isKey
	}
	if !isKey {
		combinations = min(combinations, table.distinct(columns))
	}
	narrowing := 1.0
	for _, c := range columns {
		narrowing = min(narrowing, c.narrowing())
	}
	return combinations * narrowing, isKey
}

func (s *sample) isKey(columns []*column) bool {
	ordinals := ordinalsOf(columns)
	for _, key := range s.table.Table.Schema().Keys {
		if !slices.ContainsFunc(key.Columns, func(ordinal int) bool { return !ordinals.Contains(operators.ColID(ordinal + 1)) }) {
			return true
		}
	}
	return false
}

// skew returns how many times as often two columns agree as evenly spread ones would, filters aside.
func skew(x, y *column) float64 {
	pair := []*column{new(*x), new(*y)}
	for _, c := range pair {
		if c.sample == nil || c.narrowed {
			return 1
		}
		c.sample, c.nulls = c.sample.all, c.stats.Nulls/max(c.sample.stats.Rows, 1)
	}
	return max(newClass(pair).share/evenShare(pair, false), 1)
}

// dropImplied drops the classes that follow from the others. Where two inputs hold the same table,
// and agree on columns that determine one of its columns, they agree on that too.
func (m *matching) dropImplied() {
	inBoth := func(class operators.ColSet) bool {
		return m.shareColumn(class.Intersect(m.left.props.Cols), class.Intersect(m.right.props.Cols))
	}
	for i := len(m.classes) - 1; i >= 0 && len(m.classes) > 1; i-- {
		if !inBoth(m.classes[i]) {
			continue
		}
		var same operators.ColSet
		for j, class := range m.classes {
			if j != i && inBoth(class) {
				same = same.Union(class)
			}
		}
		if !same.Empty() && m.left.determines(same, m.classes[i]) && m.right.determines(same, m.classes[i]) {
			if i >= len(m.classes)-m.withNulls {
				m.withNulls--
			}
			m.classes = slices.Delete(m.classes, i, i+1)
		}
	}
}

func (r *relation) determines(from, to operators.ColSet) bool {
	return r.props.Closure(from.Intersect(r.props.Cols)).Intersects(to)
}

// shareColumn reports whether one column of one table is in both sets.
func (r *relation) shareColumn(a, b operators.ColSet) bool {
	for x := range a.All() {
		for y := range b.All() {
			if stats := r.column(x).stats; stats != nil && stats == r.column(y).stats {
				return true
			}
		}
	}
	return false
}
