package sqlgen

// window gives a call whose result does not depend on the order of tied rows.
func (g *Generator) window(s *scope, k kind) *node {
	s = s.local()
	partition := g.maybe(65, "PARTITION BY @@", func() *node { return g.keyValueOrColumn(s) }, func() *node {
		return g.maybe(20, ", @", func() *node { return oneOf(g, s.columns...).node() })
	})
	everyColumn := g.totalOrder(s)
	order, frame := everyColumn[0], ""
	var call *node
	switch roll := g.random.IntN(100); {
	case roll < 20 && k == intKind:
		call, order = syntax(k, oneOf(g, "row_number()", "row_number()", "ntile(3)")), list(everyColumn)
	case roll < 40 && k == intKind:
		call = syntax(k, oneOf(g, "rank()", "dense_rank()"))
	case roll < 30 && k == floatKind:
		call = syntax(k, oneOf(g, "percent_rank()", "cume_dist()"))
	case roll < 55:
		text := oneOf(g, "lag(@)", "lead(@, 2)", "lag(@, 1, "+g.literal(k)+")", "first_value(@)", "last_value(@)", "nth_value(@, 2)")
		call, order, frame = syntax(k, text, g.column(s, k)), list(everyColumn), oneOf(g, "", g.frame("ROWS", "1", "2"))
	case roll < 65:
		call, order, frame = g.aggregateCall(s, k, false), list(everyColumn), g.frame("ROWS", "1", "3")
	case roll < 73:
		order = syntax(fixedKind, "@"+g.direction(), g.column(s, intKind))
		call, frame = g.aggregateCall(s, k, false), g.frame(oneOf(g, "RANGE", "GROUPS"), "1", "2")
	case roll < 76:
		order = syntax(fixedKind, "@"+g.direction(), g.column(s, oneOf(g, dateKind, timestampKind, instantKind)))
		call, frame = g.aggregateCall(s, k, false), g.frame("RANGE", "INTERVAL '1 day'", "INTERVAL '1 month'")
	case roll < 78:
		order = syntax(fixedKind, "@"+g.direction(), g.column(s, oneOf(g, decimalKind, floatKind, numericKind)))
		call, frame = g.aggregateCall(s, k, false), g.frame("RANGE", "0.5", "1.25")
	default:
		call = g.aggregateCall(s, k, false)
		if g.chance(50) {
			return syntax(k, "@ OVER (@)", call, partition)
		}
	}
	return syntax(k, "@ OVER (@ ORDER BY @@)", call, partition, order, syntax(optionalKind, frame))
}

func (g *Generator) keyValueOrColumn(s *scope) *node {
	c := oneOf(g, s.columns...)
	if g.chance(15) {
		return syntax(c.kind, "coalesce(@, @)", c.node(), g.constant(c.kind))
	}
	return c.node()
}

// totalOrder gives sort keys that leave no ties among rows that differ.
func (g *Generator) totalOrder(s *scope) []*node {
	var keys []*node
	for _, i := range g.random.Perm(len(s.columns)) {
		keys = append(keys, syntax(fixedKind, s.columns[i].name+g.direction()))
	}
	return keys
}

func (g *Generator) frame(unit, near, far string) string {
	bounds := []string{"UNBOUNDED PRECEDING", far + " PRECEDING", near + " PRECEDING", "CURRENT ROW", near + " FOLLOWING", far + " FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := g.random.IntN(len(bounds) - 1)
	text := " " + unit + " BETWEEN " + bounds[start] + " AND " + oneOf(g, bounds[max(start, 1):]...)
	if g.chance(20) {
		text += " EXCLUDE " + oneOf(g, "CURRENT ROW", "GROUP", "TIES", "NO OTHERS")
	}
	return text
}
