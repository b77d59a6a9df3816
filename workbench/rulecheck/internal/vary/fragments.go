package vary

import (
	"fmt"
	"strconv"
	"strings"
)

// The fragments are what rewrites most often get wrong: expressions that accept NULLs, can fail,
// are volatile or read no column, and subqueries of each kind.

func (v *Varier) number() string { return oneOf(v, "0", "0", "1", "1", "2", "2", "3", "1.5", "NULL") }

// column picks a column, most often an early one of a table, as keys are, and now and then an enclosing query's.
func (v *Varier) column(s *scope, class Class) string {
	if s.outer != nil && v.chance(25) {
		return v.column(s.outer, class)
	}
	var names []string
	for i, c := range s.own {
		if c.Class != class {
			continue
		}
		names = append(names, c.Name)
		if i == 0 || qualifier(s.own[i-1].Name) != qualifier(c.Name) {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 {
		return [...]string{Number: "1", Text: "'a'", Interval: "NULL", Other: "NULL"}[class]
	}
	return oneOf(v, names...)
}

func qualifier(name string) string { return strings.TrimSuffix(name, bare(name)) }

// computed returns a number that is computed from x, or stands in for it.
func (v *Varier) computed(x string, s *scope) string {
	form := oneOf(v, "coalesce(@, 1)", "coalesce(@, 0)", "(@ + 1)", "(@ % 2)", "(2 / @)", "(2 / @)", "(@ + #)", "coalesce(@, #)", "(@ / #)",
		"(@ + (random() * 2)::int)", "(random() * 2)::int", "1", "nullif(@, 1)", "CASE WHEN @ > 1 THEN # ELSE 1 END",
		oneOf(v, "@::bigint", "@::decimal(5, 1)", "@::float", "(@ * 0.5)::int", "(@ * 0.25)::decimal(5, 1)", "@::smallint", "(@ * 0.5)"))
	return strings.NewReplacer("@", x, "#", v.column(s, Number)).Replace(form)
}

func (v *Varier) value(s *scope) string { return v.computed(v.column(s, Number), s) }

func (v *Varier) operand(s *scope) string {
	if v.chance(20) {
		return v.value(s)
	}
	return v.column(s, Number)
}

// link compares a column of one scope with one of another, most often for equality.
func (v *Varier) link(one, other *scope) string {
	return v.operand(&scope{own: one.own}) + " " + oneOf(v, "=", "=", oneOf(v, comparisons...)) + " " + v.operand(other)
}

func (v *Varier) predicateOn(s *scope) string {
	x := v.column(s, Number)
	switch roll := v.random.IntN(100); {
	case roll < 22:
		return v.link(s, s)
	case roll < 40:
		return v.operand(s) + " " + oneOf(v, comparisons...) + " " + v.number()
	case roll < 50:
		return x + oneOf(v, " IS NULL", " IS NULL", " IS NOT NULL", " IN (1, 2)", " NOT IN (0, 2)")
	case roll < 62:
		return oneOf(v, "", x+" <> 0 AND ") + "2 / " + x + " " + oneOf(v, ">", "<", "=") + " " + oneOf(v, "1", v.column(s, Number))
	case roll < 69:
		return oneOf(v, "random() < 0.5", x+" + random() < 1.5", x+" + random() < "+v.column(s, Number)+" + 0.5")
	case roll < 73:
		return oneOf(v, "false", "NULL", "1 / 0 = 1", v.column(s, Text)+" LIKE 'a%'", v.column(s, Text)+" = "+v.column(s, Text))
	case roll < 79:
		return "(" + v.predicateOn(s) + oneOf(v, "", " AND "+v.link(s, s)) + " OR " + v.predicateOn(s) + ")"
	}
	table, inner := v.newSource(s)
	where := oneOf(v, "", " WHERE "+v.link(inner, s), " WHERE "+v.link(inner, s))
	return v.testOf(s, "(SELECT "+oneOf(v, v.column(inner, Number), v.operand(inner), v.aggregate(inner))+" FROM "+table+where+")")
}

// testOf returns a predicate on a subquery. Between them they become every kind of join that a subquery can.
func (v *Varier) testOf(s *scope, subquery string) string {
	x := v.column(s, Number)
	test := oneOf(v, "EXISTS ", "NOT EXISTS ", x+" IN ", x+" NOT IN ", x+" = ", oneOf(v, x+" > ANY ", x+" > ALL ", x+" IS DISTINCT FROM ")) + subquery
	if v.chance(25) {
		return fmt.Sprintf(oneOf(v, "(%[2]s = 1 OR %[1]s)", "CASE WHEN %[2]s > 0 THEN %[1]s END", "(%[1]s) IS NOT FALSE AND %[2]s < 3"), test, v.column(s, Number))
	}
	return test
}

func (v *Varier) aggregate(s *scope) string {
	s = &scope{own: s.own}
	call := oneOf(v, aggregates...) + "(" + oneOf(v, "", "", "", "", "DISTINCT ") + oneOf(v, v.operand(s), v.operand(s), v.value(s)) + ")"
	if v.chance(20) {
		call = "count(*)"
	}
	if v.chance(15) {
		call += " FILTER (WHERE " + v.operand(s) + " > 1)"
	}
	return call
}

func (v *Varier) window(s *scope) string {
	x := v.column(s, Number)
	call := oneOf(v, "rank()", "dense_rank()", "row_number()", "count(*)", "sum("+x+")", "lead("+x+")", "cume_dist()")
	return call + " OVER (" + oneOf(v, "", "PARTITION BY "+v.column(s, Number)+" ") + "ORDER BY " + v.column(s, Number) + v.direction() + ")"
}

func (v *Varier) direction() string { return oneOf(v, "", "", "", " DESC", " NULLS FIRST") }

// orderBy sorts by one column, or by all so that there are no ties.
func (v *Varier) orderBy(columns int) string {
	var keys []string
	for _, i := range v.random.Perm(columns)[:oneOf(v, 1, columns, columns)] {
		keys = append(keys, strconv.Itoa(i+1)+v.direction())
	}
	return " ORDER BY " + strings.Join(keys, ", ")
}

func (v *Varier) limit() string {
	return oneOf(v, " LIMIT 1", " LIMIT 1", " LIMIT 2", " LIMIT 1 OFFSET 1", " OFFSET 1", " LIMIT 0")
}
