package sqlgen

// groupBy gives the GROUP BY and HAVING clauses, and a maker of expressions that are valid above them.
func (g *Generator) groupBy(s *scope, depth int) (*node, func(kind) *node) {
	grouped := &scope{outer: s.outer}
	var keys []*node
	for _, i := range g.random.Perm(len(s.columns))[:min(len(s.columns), oneOf(g, 0, 1, 1, 1, 2, 2, 3))] {
		grouped.columns, keys = append(grouped.columns, s.columns[i]), append(keys, s.columns[i].node())
	}
	clause := nothing
	if len(keys) > 0 {
		clause = syntax(optionalKind, " GROUP BY @", list(keys))
		if g.chance(15) {
			clause.text = " GROUP BY " + oneOf(g, "ROLLUP (@)", "CUBE (@)", "GROUPING SETS (@, ())")
		}
	}
	having := g.maybe(25, " HAVING @", func() *node {
		test := syntax(boolKind, "(@ "+g.comparison()+" @)", g.aggregate(s, intKind), g.expression(grouped, intKind, 1, depth))
		return oneOf(g, test, test, g.predicate(grouped, 1, 0))
	})
	return syntax(fixedKind, "@@", clause, having), func(k kind) *node {
		if len(grouped.having(func(c column) bool { return c.kind == k })) > 0 && g.chance(55) {
			return g.expression(grouped, k, g.random.IntN(2), depth)
		}
		return g.aggregate(s, k)
	}
}

// aggregate reads only the query's own columns, or it might belong to an enclosing query.
func (g *Generator) aggregate(s *scope, k kind) *node {
	call := g.aggregateCall(s.local(), k, g.chance(12))
	if k == intKind && g.chance(10) {
		return syntax(k, oneOf(g, "coalesce(@, 0)", "(@ + 1)"), call)
	}
	return call
}

func (g *Generator) aggregateCall(s *scope, k kind, distinct bool) *node {
	name, argKind := oneOf(g, "min", "max"), k
	switch k {
	case intKind:
		if name = oneOf(g, name, "sum", "count"); name == "count" {
			argKind = g.kind()
		}
	case decimalKind:
		name = oneOf(g, name, "sum")
	case floatKind:
		if name = oneOf(g, name, "sum", "avg"); name == "avg" {
			argKind = oneOf(g, intKind, decimalKind)
		}
	case boolKind:
		name = oneOf(g, "bool_and", "bool_or")
	}
	arg := g.expression(s, argKind, g.random.IntN(2), 0)
	if k == floatKind && name == "sum" {
		arg = g.column(&scope{columns: s.having(func(c column) bool { return !c.inexact })}, k)
	}
	if distinct {
		arg = syntax(argKind, "DISTINCT @", arg)
	} else if name == "count" && g.chance(50) {
		arg = syntax(fixedKind, "*")
	}
	return syntax(k, name+"(@)@", arg, g.maybe(10, " FILTER (WHERE @)", func() *node { return g.predicate(s, 0, 0) }))
}

func (g *Generator) window(s *scope, k kind) *node {
	s = s.local()
	partition := g.maybe(65, "PARTITION BY @", func() *node { return oneOf(g, s.columns...).node() })
	sortKey := func(c column) *node { return syntax(fixedKind, c.name+g.direction()) }
	// Ordering by every column leaves no ties among rows that differ.
	var everyColumn []*node
	for _, i := range g.random.Perm(len(s.columns)) {
		everyColumn = append(everyColumn, sortKey(s.columns[i]))
	}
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
		call, order, frame = syntax(k, text, g.column(s, k)), list(everyColumn), oneOf(g, "", g.frame("ROWS"))
	case roll < 65:
		call, order, frame = g.aggregateCall(s, k, false), list(everyColumn), g.frame("ROWS")
	case roll < 75:
		order = syntax(fixedKind, "@"+g.direction(), g.safeValue(s, intKind))
		call, frame = g.aggregateCall(s, k, false), g.frame(oneOf(g, "RANGE", "GROUPS"))
	default:
		call = g.aggregateCall(s, k, false)
		if g.chance(50) {
			return syntax(k, "@ OVER (@)", call, partition)
		}
	}
	return syntax(k, "@ OVER (@ ORDER BY @@)", call, partition, order, syntax(optionalKind, frame))
}

func (g *Generator) frame(unit string) string {
	bounds := []string{"UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING", "3 FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := g.random.IntN(len(bounds) - 1)
	return " " + unit + " BETWEEN " + bounds[start] + " AND " + oneOf(g, bounds[max(start, 1):]...)
}
