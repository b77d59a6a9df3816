package vary

import (
	"fmt"
	"slices"
	"strings"
)

// changeSource puts another relation with the same columns in a source's place.
func (v *Varier) changeSource(s sourcePlace) string {
	if v.chance(25) {
		return v.with(s.span, aliased(v.anyTable(), s.alias))
	}
	own := &scope{own: qualified(s.alias, s.columns)}
	in := &scope{own.own, s.outer}
	all, from := s.alias+".*", " FROM "+v.at(s.span)
	var query string
	switch roll := v.random.IntN(100); {
	case roll < 22:
		query = all + from + " WHERE " + v.predicateOn(in)
	case roll < 42:
		query = v.replacing(s, func(old string) string { return v.computed(old, in) }) + from
	case roll < 64:
		table, added := v.newSource(in)
		if v.chance(50) {
			all = v.replacing(s, func(string) string { return v.column(added, Number) })
		}
		query = fmt.Sprintf("%s%s %s %s ON %s", all, from, oneOf(v, joinWords...), table, v.link(added, own))
	case roll < 76:
		query = v.grouped(s, own)
	case roll < 80:
		query = "DISTINCT " + all + from
	case roll < 88:
		query = all + from + v.orderBy(len(s.columns)) + v.limit()
	case roll < 92:
		query = v.replacing(s, func(string) string { return v.window(own) }) + from
	case roll < 96:
		query = all + from + " UNION ALL SELECT " + all + from + " WHERE " + v.predicateOn(in)
	default:
		query = all + from + oneOf(v, " WHERE false", " WHERE "+v.column(own, Number)+" = 1")
	}
	return v.with(s.span, "(SELECT "+query+") "+s.alias)
}

// anyTable returns a table or, now and then, a WITH query.
func (v *Varier) anyTable() string {
	if v.chance(25) {
		if s := oneOf(v, append(v.sources, sourcePlace{})...); v.places.tables[v.at(s.body)] != nil {
			return v.at(s.body)
		}
	}
	return oneOf(v, v.names...)
}

// replacing lists a source's columns, with a number among them defined anew.
func (v *Varier) replacing(s sourcePlace, define func(old string) string) string {
	items := make([]string, len(s.columns))
	target := v.column(&scope{own: s.columns}, Number)
	for i, c := range s.columns {
		items[i] = s.alias + "." + c.Name
		if c.Name == target {
			items[i] = define(items[i]) + " AS " + c.Name
		}
	}
	return strings.Join(items, ", ")
}

// grouped aggregates a source by none, one or two of its columns.
func (v *Varier) grouped(s sourcePlace, own *scope) string {
	var keys, items []string
	for range v.random.IntN(3) {
		keys = append(keys, v.column(own, Number))
	}
	for i, c := range own.own {
		item := c.Name
		switch {
		case slices.Contains(keys, c.Name):
		case c.Class == Number:
			item = oneOf(v, "count", "min", "max", "sum") + "(" + c.Name + ") AS " + s.columns[i].Name
		default:
			item = "min(" + c.Name + ") AS " + s.columns[i].Name
		}
		items = append(items, item)
	}
	query := strings.Join(items, ", ") + " FROM " + v.at(s.span)
	if len(keys) > 0 {
		query += " GROUP BY " + fmt.Sprintf(oneOf(v, "%s", "%s", "%s", "ROLLUP (%s)"), strings.Join(keys, ", "))
	}
	return query
}

// newSource returns a table under new names, which make no other name ambiguous.
func (v *Varier) newSource(outer *scope) (string, *scope) {
	table, suffix := v.anyTable(), v.fresh()
	columns, names := slices.Clone(v.places.tables[table]), []string(nil)
	for i := range columns {
		columns[i].Name += suffix
		names = append(names, columns[i].Name)
	}
	return fmt.Sprintf("%s t%s(%s)", table, suffix, strings.Join(names, ", ")), &scope{qualified("t"+suffix, columns), outer}
}
