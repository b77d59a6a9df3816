// Package vary makes queries that resemble a given one, and simpler ones. Some are not valid SQL,
// and the caller has to let the binder decide.
package vary

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/sql/outline"
)

// Column is a column of a table.
type Column struct {
	Name  string
	Class Class
}

// Class says what a column can be compared with.
type Class uint8

// The classes of column.
const (
	Number Class = iota
	Text
	Interval
	Other
)

// Varier varies queries on a set of tables. It serves one goroutine.
type Varier struct {
	random *rand.Rand
	tables map[string][]Column
	names  []string
	// pattern names the operators that a share of the changes are aimed at.
	pattern []string
	// places are those of the query being changed.
	*places
}

// New returns a Varier whose output depends only on its arguments. It favours changes to what
// becomes one of the operators that pattern names.
func New(random *rand.Rand, tables map[string][]Column, pattern ...string) *Varier {
	return &Varier{random: random, tables: tables, pattern: pattern, names: slices.Sorted(maps.Keys(tables))}
}

// read finds the places in a query. Text that does not parse has none.
func (v *Varier) read(query string) {
	v.places = &places{text: query, tables: maps.Clone(v.tables)}
	parts, err := sql.Outline(query)
	if err == nil && parts[0].Kind == outline.Query {
		v.query(parts[0], nil)
	}
}

func parses(query string) bool {
	_, err := sql.ParseOne(query)
	return err == nil
}

// Vary returns the query with one change.
func (v *Varier) Vary(query string) string {
	v.read(query)
	const tries = 8
	repeated := v.repeated()
	for range tries {
		changed := v.change()
		if both := v.inBoth(changed, repeated); both != "" && v.chance(50) {
			changed = both
		}
		if changed != query && parses(changed) {
			return changed
		}
	}
	return query
}

func aliased(table, alias string) string {
	if table == alias {
		return table
	}
	return table + " " + alias
}

// with returns the query with a span replaced.
func (o *places) with(s span, text string) string { return o.text[:s.start] + text + o.text[s.end:] }

func (o *places) after(s span, text string) string { return o.with(span{s.end, s.end}, text) }

func (v *Varier) chance(percent int) bool { return v.random.IntN(100) < percent }

func oneOf[T any](v *Varier, choices ...T) T { return choices[v.random.IntN(len(choices))] }

// atOne changes one of the places, if there is any.
func atOne[T any](v *Varier, places []T, change func(T) string) string {
	if len(places) == 0 {
		return ""
	}
	return change(oneOf(v, places...))
}

// fresh returns a suffix that few names in the query are likely to have.
func (v *Varier) fresh() string { return strconv.Itoa(1 + v.random.IntN(99)) }
