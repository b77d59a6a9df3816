package vary

import (
	"fmt"
	"slices"
	"strings"
)

// In a template, @ is what stood in the place, and # and & are columns. Each is a case that a
// rule's guard often has to rule out.
var (
	valueHazards     = []string{"coalesce(@, 1)", "(2 / @)", "(@ + (random() * 2)::int)", "1", "(@ * 0.5)"}
	predicateHazards = []string{"@ AND # + random() < 1.5", "@ AND 2 / # > 0", "@ AND # > 0", "@ AND # IS NULL", "(@ OR # IS NULL)", "# = 1", "coalesce(#, 1) = 1"}
	linkHazards      = []string{"@ AND # = &", "@ AND # < &", "@ AND 2 / # > &", "@ AND # + random() < & + 0.5", "# IS NOT DISTINCT FROM &", "coalesce(#, 1) = coalesce(&, 1)"}
	plainHazards     = []string{"@ AND random() < 0.5", "@ AND 1 / 0 = 1", "(@) IS NOT FALSE", "true", "false"}
	aggregateHazards = []string{
		"count(*)", "count(#)", "sum(#)", "avg(#)", "max(#)", "var_pop(#)", "sum(DISTINCT #)", "sum(2 / #)", "sum(coalesce(#, 1))",
		"max(# + (random() * 2)::int)", "sum(#) FILTER (WHERE # > 0)", "sum(# * 0.5)", "sum(#::float)",
		"any_value(#)", "string_agg(abs(#)::text, '')::bigint", "extract(day FROM sum(# * interval '1 day'))",
	}
	testHazards = []string{
		"EXISTS @", "NOT EXISTS @", "# IN @", "# NOT IN @", "# = @", "# > ALL @", "(# IN @) IS NULL", "(# IN @) IS NOT TRUE", "(# = @) IS NULL",
		"(2 / # IN @) IS NOT TRUE", "2 / # NOT IN @", "(# + (random() * 2)::int IN @) IS NOT TRUE", "# + (random() * 2)::int NOT IN @",
	}
	sourceHazards = []string{
		"@ WHERE random() < 0.5", "@ WHERE 2 / # > 0", "@ WHERE # > 0", "@ WHERE false", "@ WHERE # = 1", "DISTINCT @", "@ UNION ALL SELECT @",
	}
	// These casts round, or sort values another way.
	castHazards = map[Class][]string{
		Number: {"#::int >= 2", "(# * 0.5)::int = 1", "(# * 0.25)::decimal(20, 1) = 0.3", "#::text < '10'", "#::boolean = true", "#::real > 1", "#::bigint < 1.5"},
		Text:   {"('0' || length(#))::int = 1"},
		Other: {
			"#::text < '2020-01-03'", "#::text::timestamp = '2020-01-02'", "(# + interval '1 hour')::date = '2020-01-02'", "#::timestamp < '2020-01-02 12:00:00'",
		},
	}
	// These tell equal values apart, such as a day and 24 hours.
	spellingHazards = []string{"@ AND length(#::text) < 6", "@ AND (length(#::text) < 6 OR # IS NULL)", "@ AND # = CASE WHEN length(#::text) < 6 THEN # END"}
	limitHazards    = []string{" LIMIT 0", " LIMIT 1", " LIMIT 1 OFFSET 1", " OFFSET 1"}
)

// Sweep returns the query with each hazard at each place that can take it. Random changes seldom
// put just that one in just that place.
func (v *Varier) Sweep(query string) []string {
	v.read(query)
	var forms []string
	put := func(s span, templates []string, old, column, other string) {
		for _, template := range templates {
			forms = append(forms, v.with(s, strings.NewReplacer("@", old, "#", column, "&", other).Replace(template)))
		}
	}
	for _, p := range v.columns {
		if c, _ := p.scope.find(strings.ToLower(v.at(p.span))); c.Class == Number {
			put(p.span, valueHazards, v.at(p.span), "", "")
		}
	}
	for _, p := range v.predicates {
		put(p.span, plainHazards, v.at(p.span), "", "")
		for _, c := range p.scope.own {
			if c.Class == Interval {
				put(p.span, spellingHazards, v.at(p.span), c.Name, "")
			}
			if slices.Contains(v.pattern, "Cast") {
				put(p.span, castHazards[c.Class], "", c.Name, "")
			}
		}
		columns := v.oneOfEach(p.scope)
		for i, column := range columns {
			put(p.span, predicateHazards, v.at(p.span), column, "")
			for _, other := range columns[:i] {
				put(p.span, linkHazards, v.at(p.span), column, other)
			}
		}
	}
	for _, literal := range v.literals {
		if v.isNumber(literal) {
			put(literal, []string{"NULL", "0", "(1 / 0)"}, "", "", "")
		}
	}
	for _, p := range v.calls {
		columns := v.oneOfEach(&scope{own: p.scope.own})
		_, argument, _ := strings.Cut(strings.TrimSuffix(v.at(p.span), ")"), "(")
		if c, ok := p.scope.find(strings.ToLower(argument)); ok && c.Class == Number {
			columns = append(columns, c.Name)
		}
		for _, column := range columns {
			put(p.span, aggregateHazards, "", column, "")
		}
	}
	for _, t := range v.tests {
		put(t.span, testHazards, v.at(t.query), v.column(&scope{own: t.scope.own}, Number), "")
	}
	for _, s := range v.sources {
		forms = append(forms, v.sweepSource(s)...)
	}
	for _, b := range v.blocks {
		forms = append(forms, v.sweepBlock(b)...)
	}
	for _, j := range v.joins {
		forms = append(forms, v.sweepJoin(j)...)
	}
	for _, q := range v.queries {
		for _, limit := range limitHazards {
			if len(q.outputs) > 0 && !q.ordered {
				forms = append(forms, v.after(q.span, totalOrder(len(q.outputs))+limit))
			}
		}
	}
	for _, s := range v.optional {
		forms = append(forms, v.with(s, ""))
	}
	repeated := v.repeated()
	for _, form := range slices.Clone(forms) {
		forms = append(forms, v.inBoth(form, repeated))
	}
	forms = append(forms, v.sweepTwinJoins()...)
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == "" })
}

// oneOfEach picks a number of each source that a place can read.
func (v *Varier) oneOfEach(s *scope) (columns []string) {
	for ; s != nil; s = s.outer {
		for start := 0; start < len(s.own); {
			end := start + 1
			for end < len(s.own) && qualifier(s.own[end].Name) == qualifier(s.own[start].Name) {
				end++
			}
			columns, start = append(columns, v.column(&scope{own: s.own[start:end]}, Number)), end
		}
	}
	return columns
}

func totalOrder(columns int) string {
	keys := make([]string, columns)
	for i := range keys {
		keys[i] = fmt.Sprint(i + 1)
	}
	return " ORDER BY " + strings.Join(keys, ", ")
}

func (v *Varier) sweepSource(s sourcePlace) (forms []string) {
	own := &scope{own: qualified(s.alias, s.columns)}
	from := " FROM " + v.at(s.span)
	all, first := s.alias+".*"+from, own.own[0].Name
	each := func(item func(c Column) string) string {
		items := make([]string, len(own.own))
		for i, c := range own.own {
			items[i] = item(c) + " AS " + bare(c.Name)
		}
		return strings.Join(items, ", ")
	}
	table, added := v.newSource(nil)
	link := " ON " + added.own[0].Name + " = " + first
	queries := []string{
		all + totalOrder(len(s.columns)) + " LIMIT 1", all + " RIGHT JOIN " + table + link, all + " FULL JOIN " + table + link, all + " JOIN " + table + link,
		each(func(c Column) string { return "max(" + c.Name + ")" }) + from,
		// An aggregate with no keys, of which nothing is read.
		each(func(c Column) string { return v.column(&scope{}, c.Class) }) + " FROM (SELECT count(*)" + from + ") " + s.alias,
	}
	for _, template := range sourceHazards {
		queries = append(queries, strings.NewReplacer("@", all, "#", v.column(own, Number)).Replace(template))
	}
	for _, outer := range v.oneOfEach(s.outer) {
		queries = append(queries, all+" WHERE "+first+" = "+outer, all+" WHERE "+first+" < "+outer)
	}
	for _, target := range own.own[:min(2, len(own.own))] {
		for _, template := range valueHazards {
			queries = append(queries, each(func(c Column) string {
				if c != target {
					return c.Name
				}
				return strings.ReplaceAll(template, "@", c.Name)
			})+from)
		}
	}
	for _, query := range queries {
		forms = append(forms, v.with(s.span, "(SELECT "+query+") "+s.alias))
	}
	for _, name := range v.names {
		forms = append(forms, v.with(s.span, aliased(name, s.alias)), v.with(s.span, name+" "+s.alias+"("+bare(first)+")"))
	}
	return forms
}

func (v *Varier) sweepBlock(b *block) []string {
	if b.items.end == 0 || b.items.end > b.from.start {
		return nil
	}
	forms := []string{v.with(b.items, "count(*)"), v.with(b.items, "1"), v.with(b.items, "*")}
	last := span{end: max(b.from.end, b.where.end)}
	for _, column := range v.oneOfEach(&scope{own: b.scope.own}) {
		forms = append(forms, v.after(b.items, ", "+column+" AS z"), v.after(b.items, ", max("+column+") AS z"))
		if b.group.end > 0 {
			forms = append(forms, v.after(b.group, ", "+column), v.ungrouped(b), v.after(b.items, ", count(*) AS z"))
		} else if keys, distinct := strings.CutPrefix(v.at(b.items), "DISTINCT "); distinct {
			grouped := v.after(last, " GROUP BY "+keys)
			for _, call := range []string{"count(*)", "max(" + column + ")"} {
				forms = append(forms, grouped[:b.items.start]+keys+", "+call+" AS z"+grouped[b.items.end:])
			}
		}
		for _, template := range predicateHazards[:4] {
			forms = append(forms, v.filtered(b, strings.ReplaceAll(strings.TrimPrefix(template, "@ AND "), "#", column)))
		}
	}
	return forms
}

func (v *Varier) sweepJoin(j joinPlace) (forms []string) {
	for _, kind := range slices.Compact(slices.Clone(joinWords)) {
		forms = append(forms, v.with(span{j.start, j.right.start}, kind+" "))
	}
	if len(j.block.scope.own) == 0 {
		return forms
	}
	for _, template := range testHazards {
		forms = append(forms, v.asSubquery(j, func(subquery string) string {
			return strings.NewReplacer("@", subquery, "#", j.block.scope.own[0].Name).Replace(template)
		}))
	}
	return forms
}
