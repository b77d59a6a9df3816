package joinsuite

import (
	"fmt"
	"strings"
)

// Shape is a join of many tables of varied sizes, with the script that makes them.
type Shape struct {
	Query
	Script string
}

// Shapes returns a chain of 200 tables, a star of 100 and a clique of 20.
func Shapes() []Shape {
	return []Shape{
		shape("chain", 200, func(a, b int) bool { return b == a+1 }),
		shape("star", 100, func(a, _ int) bool { return a == 0 }),
		shape("clique", 20, func(_, _ int) bool { return true }),
	}
}

// shape gives each link its own column on both sides, so that no equality follows from the others.
func shape(name string, tables int, linked func(lower, higher int) bool) Shape {
	var script strings.Builder
	var from, conds []string
	for a := range tables {
		rows := 20 + a*a*7919%2000
		var columns, values []string
		for b := range tables {
			if a == b || !linked(min(a, b), max(a, b)) {
				continue
			}
			columns, values = append(columns, fmt.Sprintf("c%d int", b)), append(values, fmt.Sprintf("i %% %d", rows/(1+b%3)))
			if a < b {
				conds = append(conds, fmt.Sprintf("%[1]s%[2]d.c%[3]d = %[1]s%[3]d.c%[2]d", name, a, b))
			}
		}
		from = append(from, fmt.Sprint(name, a))
		fmt.Fprintf(&script, "CREATE TABLE %[1]s (%[2]s); INSERT INTO %[1]s SELECT %[3]s FROM generate_series(1, %[4]d) g(i);\n",
			from[a], strings.Join(columns, ", "), strings.Join(values, ", "), rows)
	}
	query := "SELECT count(*) FROM " + strings.Join(from, ", ") + " WHERE " + strings.Join(conds, " AND ")
	return Shape{Query{fmt.Sprintf("%s of %d", name, tables), query}, script.String()}
}
