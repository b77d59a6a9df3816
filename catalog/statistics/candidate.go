package statistics

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// candidate is a column that could be a join key.
type candidate struct {
	*column
	table   Summarized
	ordinal int
	stats   *catalog.ColumnStatistics
	// name and stem are the column's and its table's names, reduced to what a related name would contain.
	name, stem string
	// matches are the unique columns that it may refer to, and parents the likely ones. Both have the likeliest first.
	matches []match
	parents []*candidate
	// compared is set once it has met the other candidates, and gone once its table has changed.
	compared, gone bool
	keys           *keyCounts
}

func (c *candidate) columnName() catalog.ColumnName {
	return catalog.ColumnName{Table: c.table.Schema.Name, Column: c.table.Schema.Columns[c.ordinal].Name}
}

func (c *candidate) declaredKey() bool { return isKey(c.table.Schema, c.ordinal) }

func (c *candidate) looksUnique() bool {
	return c.declaredKey() || c.stats.Nulls == 0 && c.stats.Distinct >= uniqueShare*float64(c.rows)
}

func candidatesOf(table Summarized) (all []*candidate) {
	for ordinal, c := range table.Summary.columns {
		stats := &table.Summary.stats.Columns[ordinal]
		keyed := c.typ.IsInteger() || c.typ == types.Date || c.isText()
		if keyed && stats.Distinct > 1 && !stats.Min.IsNull() {
			all = append(all, &candidate{
				column: c, table: table, ordinal: ordinal, stats: stats,
				name: plainName(table.Schema.Columns[ordinal].Name), stem: stemOf(table.Schema.Name),
			})
		}
	}
	return all
}

// plainName drops case, underscores, and a short prefix that stands for the table.
func plainName(name string) string {
	const longestPrefix = 2
	if prefix, rest, ok := strings.Cut(name, "_"); ok && len(prefix) <= longestPrefix && len(rest) > longestPrefix {
		name = rest
	}
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func stemOf(table string) string {
	stem := strings.ToLower(strings.ReplaceAll(table, "_", ""))
	for _, ending := range []string{"ies", "es", "s"} {
		if singular, ok := strings.CutSuffix(stem, ending); ok && len(singular) > 2 {
			return singular
		}
	}
	return stem
}

// namedAfter reports whether c's name mentions the parent's table, or ends with the parent's name.
func (c *candidate) namedAfter(parent *candidate) bool {
	return len(parent.stem) > 2 && c.table != parent.table && strings.Contains(c.name, parent.stem) ||
		len(parent.name) > 2 && strings.HasSuffix(c.name, parent.name)
}

// mostMembers bounds the work on one domain, in a schema whose columns all look alike.
const mostMembers = 64

// groupsOf returns the sets of columns that are likely to be joined with each other: those that
// refer to one column, and those that refer to none but have one name.
func groupsOf(all []*candidate) (groups [][]*candidate) {
	members := map[*candidate][]*candidate{}
	for _, c := range all {
		for _, parent := range c.parents {
			for steps := 0; len(parent.parents) > 0 && steps < len(all); steps++ {
				parent = parent.parents[0]
			}
			if parent != c && !slices.Contains(members[parent], c) {
				members[parent] = append(members[parent], c)
			}
		}
	}
	namesakes := map[string]*candidate{}
	for _, c := range all {
		if len(c.parents) > 0 || len(members[c]) > 0 || c.looksUnique() || c.rows < leastLinkedRows || len(c.table.Schema.ForeignKeys) > 0 {
			continue
		}
		if first := namesakes[c.name]; first == nil {
			namesakes[c.name] = c
		} else if first.typ.ComparableWith(c.typ) && (c.counted != nil || len(c.stats.Common) > 0) {
			members[first] = append(members[first], c)
		}
	}
	for _, c := range all {
		if others := members[c]; len(others) > 0 {
			groups = append(groups, append([]*candidate{c}, others[:min(len(others), mostMembers)]...))
		}
	}
	return groups
}
