package vary

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/sql/outline"
)

// places lists where a query can be changed, with the columns that can be read there.
type places struct {
	text   string
	tables map[string][]Column

	queries    []queryPlace
	blocks     []*block
	sources    []sourcePlace
	joins      []joinPlace
	predicates []place
	tests      []subqueryTest
	columns    []place
	calls      []place
	// computations are the calls and other expressions that have operands.
	computations []place
	literals     []span
	// phrases are runs of keywords and symbols, such as LEFT JOIN or IS NOT NULL.
	phrases []span
	// optional spans can be left out.
	optional []span
}

type span struct{ start, end int }

func (s span) holds(inner span) bool { return s.start <= inner.start && inner.end <= s.end }

func spanOf(p outline.Part) span { return span{p.Start, p.End} }

func (o *places) at(s span) string { return o.text[s.start:s.end] }

// scope holds the columns that can be read at a place, by their qualified names.
type scope struct {
	own   []Column
	outer *scope
}

type place struct {
	span
	scope *scope
}

type queryPlace struct {
	span
	outputs          []Column
	ordered, limited bool
}

// block is one SELECT. Its clauses' spans are without their keywords, and empty where absent.
type block struct {
	scope                             *scope
	items, from, where, group, having span
	list                              outline.Part
}

// sourcePlace is an item of FROM. Its body is a table's name or a subquery.
type sourcePlace struct {
	span
	body    span
	alias   string
	columns []Column
	outer   *scope
}

type joinPlace struct {
	span
	right, on span
	block     *block
}

// subqueryTest is a predicate that ends in a subquery.
type subqueryTest struct {
	place
	query span
}

func bare(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func (s *scope) find(name string) (Column, bool) {
	for ; s != nil; s = s.outer {
		for _, c := range s.own {
			if c.Name == name || bare(c.Name) == name {
				return c, true
			}
		}
	}
	return Column{}, false
}

func qualified(alias string, columns []Column) []Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Name = alias + "." + columns[i].Name
	}
	return columns
}

// renamed gives columns the names in a list, which may be longer than they are.
func renamed(columns []Column, names outline.Part) []Column {
	columns = slices.Clone(columns)
	for i, name := range names.Of(outline.Item) {
		if i == len(columns) {
			columns = append(columns, Column{})
		}
		columns[i].Name = name.Word
	}
	return columns
}
