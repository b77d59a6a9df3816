package sqlgen

// groupBy gives the GROUP BY and HAVING clauses, and a maker of expressions that are valid above them.
func (g *Generator) groupBy(s *scope, depth int) (*node, func(kind) *node) {
	grouped := &scope{outer: s.outer}
	var keys []*node
	for _, i := range g.random.Perm(len(s.columns))[:min(len(s.columns), oneOf(g, 0, 1, 1, 1, 2, 2, 3))] {
		key := s.columns[i]
		if ids := s.having(func(c column) bool { return c.key }); len(ids) > 0 && g.chance(25) {
			key = oneOf(g, ids...)
		} else if key.kind == intKind && g.chance(10) {
			// A subquery cannot read a computed key.
			key, depth = column{name: "(" + key.name + " % 2)", kind: intKind}, 0
		}
		grouped.columns, keys = append(grouped.columns, key), append(keys, key.node())
	}
	clause, sets := nothing, len(keys) > 0 && g.chance(15)
	if sets {
		first, last := grouped.columns[0].name, grouped.columns[len(keys)-1].name
		clause = syntax(optionalKind, " GROUP BY "+oneOf(g, "ROLLUP (@)", "CUBE (@)", "GROUPING SETS (@, ())", first+", ROLLUP (@)",
			"GROUPING SETS ((@), "+last+")", "DISTINCT CUBE (@), ROLLUP ("+last+")"), list(keys))
	} else if len(keys) > 0 {
		clause = syntax(optionalKind, " GROUP BY @", list(keys))
	}
	having := g.maybe(25, " HAVING @", func() *node {
		test := syntax(boolKind, "(@ "+g.comparison()+" @)", g.aggregate(s, intKind), g.expression(grouped, intKind, 1, depth))
		return oneOf(g, test, g.predicate(grouped, 1, 0))
	})
	return syntax(fixedKind, "@@", clause, having), func(k kind) *node {
		switch {
		case sets && k == intKind && g.chance(25):
			return syntax(k, "grouping(@)", list(keys))
		case grouped.count(k) > 0 && g.chance(55):
			return g.expression(grouped, k, g.random.IntN(2), depth)
		case k == intKind && g.chance(6):
			return syntax(k, oneOf(g, "rank() OVER (ORDER BY @)", "sum(@) OVER ()"), g.aggregate(s, k))
		}
		return g.aggregate(s, k)
	}
}

// aggregate reads only the query's own columns, or it might belong to an enclosing query.
func (g *Generator) aggregate(s *scope, k kind) *node {
	s = s.local()
	if g.chance(8) {
		return g.rareAggregate(s, k)
	}
	call := g.aggregateCall(s, k, g.chance(12))
	switch {
	case k == intKind && g.chance(10):
		return syntax(k, oneOf(g, "coalesce(@, 0)", "(@ + 1)"), call)
	case k == numericKind && g.chance(50):
		return syntax(k, "round(avg(@), 2)", g.expression(s, oneOf(g, intKind, decimalKind), 0, 0))
	case k == floatKind && g.chance(40):
		// The cast makes PostgreSQL's average a float too.
		return syntax(k, "CAST(avg("+oneOf(g, "", "", "", "DISTINCT ")+"@) AS float)", g.expression(s, oneOf(g, intKind, decimalKind), 0, 0))
	}
	return call
}

// aggregateCall gives an aggregate that may also be used over a window.
func (g *Generator) aggregateCall(s *scope, k kind, distinct bool) *node {
	if len(g.addedAggregates[k]) > 0 && g.chance(30) {
		return fill(k, oneOf(g, g.addedAggregates[k]...), func(k kind) *node { return g.column(s, k) })
	}
	name, argKind := oneOf(g, "min", "max"), k
	switch k {
	case intKind:
		name = oneOf(g, name, "sum", "count")
		if name == "count" {
			argKind = g.kind()
		}
	case decimalKind, floatKind, intervalKind, numericKind:
		name = oneOf(g, name, "sum")
	case boolKind:
		name = oneOf(g, "bool_and", "bool_or")
	case bytesKind, uuidKind:
		name = "min"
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

func (g *Generator) rareAggregate(s *scope, k kind) *node {
	operand := func(k kind) *node { return g.column(s, k) }
	// The last digits of a statistic depend on the order of the rows. The offset keeps it from a tie in rounding.
	settled := func(form string) *node { return fill(k, "CAST("+form+" + 0.0000123 AS decimal(30,2))", operand) }
	switch {
	case k == intKind && g.chance(50):
		return fill(k, oneOf(g, "count(DISTINCT (@i, @s))", "bit_and(CAST(@i AS bigint))", "bit_or(length(@s))", "bit_xor(length(@s))", "regr_count(@i, @d)"), operand)
	case k == decimalKind && g.size == Small && g.chance(70):
		return settled(oneOf(g, "stddev(@i % 7)", "stddev_pop(@d % 7)", "var_samp(@i % 7)", "var_pop(@d % 7)", "covar_pop(@i % 7, @i % 5)", "regr_sxx(@i, @i % 7)", "regr_avgy(@i % 7, @d)"))
	case k == floatKind:
		return fill(k, "percentile_cont(0.5) WITHIN GROUP (ORDER BY @i"+oneOf(g, "", " DESC")+")", operand)
	case k == textKind && g.chance(70):
		value := operand(k)
		return oneOf(g, syntax(k, "string_agg(DISTINCT @, '|' ORDER BY @ DESC)", value, value),
			syntax(k, "string_agg(@, ',' ORDER BY @"+g.direction()+", @)", value, operand(intKind), value))
	}
	return syntax(k, oneOf(g, "percentile_disc(0.25)", "mode()")+" WITHIN GROUP (ORDER BY @)", operand(k))
}
