package vary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/sql/outline"
)

var (
	aggregates  = []string{"sum", "count", "min", "max", "avg", "var_pop"}
	comparisons = []string{"=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}
	joinWords   = []string{"JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"}
	// A phrase can be swapped for another in its list.
	swaps = [][]string{
		comparisons, joinWords, {"AND", "OR"}, {"IN", "NOT IN"}, {"EXISTS", "NOT EXISTS"}, {"IS NULL", "IS NOT NULL"},
		{"LIKE", "NOT LIKE"}, {"UNION ALL", "UNION", "INTERSECT", "EXCEPT"}, {"ROLLUP", "CUBE"}, {"+", "-", "*", "/"},
		{"TRUE", "FALSE", "NULL"},
	}
)

// change returns the query with one change, or "" if the kind of change that it drew has no place.
func (v *Varier) change() string {
	if len(v.pattern) > 0 && v.chance(25) {
		return v.changeOperator(oneOf(v, v.pattern...))
	}
	switch roll := v.random.IntN(100); {
	case roll < 22:
		return atOne(v, v.sources, v.changeSource)
	case roll < 38:
		return atOne(v, v.predicates, v.changePredicate)
	case roll < 54:
		return atOne(v, v.blocks, v.changeBlock)
	case roll < 65:
		return atOne(v, v.columns, v.changeColumn)
	case roll < 68:
		return atOne(v, v.literals, v.changeLiteral)
	case roll < 73:
		return atOne(v, v.phrases, v.changePhrase)
	case roll < 81:
		return atOne(v, v.joins, v.changeJoin)
	case roll < 86:
		return atOne(v, v.tests, v.changeTest)
	case roll < 92:
		return atOne(v, v.calls, v.changeCall)
	case roll < 96:
		return atOne(v, v.queries, v.changeQuery)
	}
	return atOne(v, v.optional, func(s span) string { return v.with(s, "") })
}

// changeOperator changes a part of the query that becomes an operator of that name.
func (v *Varier) changeOperator(name string) string {
	switch {
	case strings.Contains(name, "Join") && v.chance(50):
		if v.random.IntN(len(v.joins)+len(v.tests)+1) > len(v.joins) {
			return atOne(v, v.tests, v.changeTest)
		}
		return atOne(v, v.joins, v.changeJoin)
	case slices.Contains([]string{"Aggregate", "Grouped", "GroupingSets", "Window"}, name):
		if v.chance(50) {
			return atOne(v, v.calls, v.changeCall)
		}
		return atOne(v, v.blocks, v.changeBlock)
	case name == "Limit":
		return atOne(v, v.queries, v.changeQuery)
	case name == "Project":
		return atOne(v, v.columns, v.changeColumn)
	case name == "Filter" || strings.Contains(name, "Join"):
		return atOne(v, v.predicates, v.changePredicate)
	}
	return ""
}

func (v *Varier) changeTest(t subqueryTest) string {
	return v.with(t.span, v.testOf(t.scope, v.at(t.query)))
}

func (v *Varier) changePredicate(p place) string {
	old, added := v.at(p.span), v.predicateOn(p.scope)
	switch roll := v.random.IntN(100); {
	case roll < 45:
		return v.with(p.span, oneOf(v, old+" AND "+added, added+" AND "+old))
	case roll < 70:
		return v.with(p.span, added)
	case roll < 85:
		return v.with(p.span, "("+old+" OR "+added+")")
	}
	return v.with(p.span, oneOf(v, "NOT ("+old+")", "("+old+") IS NOT FALSE", "("+old+") IS NULL", "true"))
}

func (v *Varier) changeColumn(p place) string {
	old := v.at(p.span)
	c, _ := p.scope.find(strings.ToLower(old))
	if c.Class == Number && v.chance(50) {
		return v.with(p.span, v.computed(old, p.scope))
	}
	// An alias often has the columns of another, so this also moves a condition to another table.
	return v.with(p.span, v.column(p.scope, c.Class))
}

func (v *Varier) isNumber(literal span) bool { return v.text[literal.end-1] != '\'' }

func (v *Varier) changeLiteral(s span) string {
	if v.isNumber(s) {
		return v.with(s, oneOf(v, v.number(), v.at(s)+" + 1", v.at(s)+" - 1"))
	}
	return v.with(s, oneOf(v, "NULL", "'a'", "'%'", "'1'", "'36 hours'"))
}

func (v *Varier) changePhrase(s span) string {
	for _, phrases := range swaps {
		if slices.Contains(phrases, strings.ToUpper(v.at(s))) {
			return v.with(s, oneOf(v, phrases...))
		}
	}
	return ""
}

func (v *Varier) changeCall(p place) string {
	if strings.Contains(strings.ToLower(v.at(p.span)), " over") {
		return v.with(p.span, v.window(p.scope))
	}
	return v.with(p.span, v.aggregate(p.scope))
}

// changeJoin gives a join another kind. Some kinds can only be written as subqueries.
func (v *Varier) changeJoin(j joinPlace) string {
	if v.chance(50) {
		return v.with(span{j.start, j.right.start}, oneOf(v, joinWords...)+" ")
	}
	return v.asSubquery(j, func(subquery string) string { return v.testOf(j.block.scope, subquery) })
}

// asSubquery makes a join's right side and condition a subquery, and filters by a test of that.
func (v *Varier) asSubquery(j joinPlace, test func(subquery string) string) string {
	selected := "1"
	for _, s := range v.sources {
		if s.end == j.right.end {
			selected = v.column(&scope{own: qualified(s.alias, s.columns)}, Number)
		}
	}
	filtered := v.filtered(j.block, test(fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", selected, v.at(j.right), v.at(j.on))))
	return filtered[:j.start-1] + filtered[j.end:]
}

func (v *Varier) filtered(b *block, predicate string) string {
	if b.where.end == 0 {
		return v.after(b.from, " WHERE "+predicate)
	}
	return v.after(b.where, " AND "+predicate)
}

func (v *Varier) changeBlock(b *block) string {
	s := b.scope
	last := span{end: max(b.from.end, b.where.end)}
	switch roll := v.random.IntN(100); {
	case roll < 35:
		return v.filtered(b, v.predicateOn(s))
	case roll < 50:
		table, added := v.newSource(s)
		return v.after(b.from, fmt.Sprintf(" %s %s ON %s", oneOf(v, joinWords...), table, v.link(added, s)))
	case roll < 57 && b.group.end > 0:
		return v.ungrouped(b)
	case roll < 65 && b.group.end > 0:
		return oneOf(v, v.after(b.group, ", "+v.column(s, Number)), v.with(b.group, "ROLLUP ("+v.at(b.group)+")"),
			v.after(b.group, " HAVING "+v.aggregate(s)+" > "+v.number()), v.after(b.items, ", "+v.aggregate(s)))
	case roll < 60:
		return v.after(last, " GROUP BY "+v.column(s, Number))
	case roll < 65:
		key := v.column(s, Number)
		grouped := v.after(last, " GROUP BY "+key)
		return grouped[:b.items.start] + key + ", " + v.aggregate(s) + grouped[b.items.end:]
	case roll < 70:
		return v.with(b.items, "DISTINCT "+v.at(b.items))
	}
	item := oneOf(v, v.column(s, Number), v.value(s), v.aggregate(s), v.aggregate(s), oneOf(v, v.window(s), v.predicateOn(s)))
	return oneOf(v, v.with(b.items, oneOf(v, "*", item, item)), v.after(b.items, ", "+item+" AS z"+v.fresh()))
}

// ungrouped drops a block's GROUP BY. Its keys are dropped from the select list, or become aggregates.
func (v *Varier) ungrouped(b *block) string {
	keep := v.chance(40)
	var items []string
	for _, item := range b.list.Of(outline.Item) {
		switch text := v.at(spanOf(item)); {
		case len(item.Parts) > 1 || item.Last().Kind != outline.Column:
			items = append(items, text)
		case keep:
			items = append(items, "max("+text+") AS "+bare(text))
		}
	}
	if items == nil {
		items = []string{v.aggregate(b.scope)}
	}
	last := max(b.from.end, b.where.end)
	if b.items.end == 0 || b.items.end > last || last > b.group.end {
		return ""
	}
	return v.text[:b.items.start] + strings.Join(items, ", ") + v.text[b.items.end:last] + v.text[b.group.end:]
}

func (v *Varier) changeQuery(q queryPlace) string {
	switch {
	case len(q.outputs) == 0:
		return ""
	case !q.ordered && v.chance(50):
		return v.after(q.span, oneOf(v, v.orderBy(len(q.outputs)), v.orderBy(len(q.outputs))+v.limit(), v.limit()))
	case q.ordered && v.chance(50):
		return v.after(q.span, oneOf(v, " OFFSET 1", " DESC", v.limit()))
	}
	alias := "q" + v.fresh()
	renamed, names := slices.Clone(q.outputs), make([]string, len(q.outputs))
	for i := range renamed {
		names[i] = fmt.Sprint("c", i+1)
		renamed[i].Name = names[i]
	}
	inner, s := fmt.Sprintf("(%s) %s(%s)", v.at(q.span), alias, strings.Join(names, ", ")), &scope{own: qualified(alias, renamed)}
	table, _ := v.newSource(nil)
	return v.with(q.span, oneOf(v,
		"SELECT * FROM "+inner+" WHERE "+v.predicateOn(s), "SELECT "+v.aggregate(s)+" FROM "+inner,
		"SELECT * FROM "+table+", LATERAL "+inner, "("+v.at(q.span)+") UNION ALL ("+v.at(q.span)+")"))
}
