package sqlgen

// expression nests operators up to size deep, and subqueries up to depth.
func (g *Generator) expression(s *scope, k kind, size, depth int) *node {
	if k == boolKind && size > 0 {
		return g.predicate(s, size, depth)
	}
	sub := func(k kind) *node { return g.expression(s, k, size-1, depth) }
	switch roll := g.random.IntN(100); {
	case roll < 1 && k == intKind:
		return syntax(k, oneOf(g, parameter, "CAST(NULL AS integer)"))
	case roll < 7:
		return g.constant(k)
	case roll < 60 || size <= 0:
		return g.column(s, k)
	case roll < 61:
		tested := g.kind()
		return syntax(k, "CASE @ WHEN @ THEN @ WHEN @ THEN @ END", sub(tested), g.constant(tested), sub(k), g.column(s, tested), sub(k))
	case roll < 66:
		return syntax(k, "CASE WHEN @ THEN @@ END", g.predicate(s, size-1, depth), sub(k), g.maybe(70, " ELSE @", func() *node { return sub(k) }))
	case roll < 73:
		return syntax(k, oneOf(g, "coalesce", "coalesce", "coalesce", "nullif", "nullif", "greatest", "least")+"(@, @)", sub(k), sub(k))
	case roll < 85 && depth > 0 && g.sources > 0:
		return g.scalarSubquery(s, k, depth-1)
	}
	return g.operation(s, k, sub)
}

func (g *Generator) predicate(s *scope, size, depth int) *node {
	k := g.kind()
	value := func() *node { return g.expression(s, k, min(size-1, 1), depth) }
	sub := func() *node { return g.predicate(s, size-1, depth) }
	switch roll := g.random.IntN(100); {
	case roll < 30 && depth > 0 && g.sources > 0:
		return g.subqueryPredicate(s, depth-1)
	case roll < 55 && size > 0:
		return g.connective(sub)
	case g.risky && g.chance(25):
		divisor := g.column(s, intKind)
		guard := g.maybe(60, "@ <> 0 AND ", func() *node { return divisor })
		return syntax(boolKind, "(@@ / @ < 2)", guard, g.column(s, intKind), divisor)
	}
	switch g.random.IntN(15) {
	case 0, 1:
		return syntax(boolKind, "(@ IS "+oneOf(g, "", "NOT ", "NOT ")+"NULL)", value())
	case 2:
		return syntax(boolKind, "(@ "+oneOf(g, "", "NOT ")+"IN (@, @, "+oneOf(g, null, g.literal(k), g.literal(k))+"))", value(), g.constant(k), g.constant(k))
	case 3:
		return syntax(boolKind, "(@ BETWEEN @ AND @)", g.column(s, intKind), syntax(intKind, oneOf(g, "0", "1")), g.column(s, intKind))
	case 4:
		return syntax(boolKind, "(@ "+oneOf(g, "", "NOT ")+"LIKE "+oneOf(g, "'a%'", "'%b'", "'_'", "'%o%e%'", "'%'")+")", g.column(s, textKind))
	case 5:
		return g.column(s, boolKind)
	case 6, 7, 8:
		return syntax(boolKind, "(@ "+g.comparison()+" @)", value(), g.constant(k))
	case 10, 11:
		return g.operation(s, boolKind, func(k kind) *node { return g.expression(s, k, 0, 0) })
	case 12:
		return syntax(boolKind, "(@ "+g.comparison()+" @)", g.constant(k), g.column(s, k))
	case 9:
		return syntax(boolKind, "(@ "+g.comparison()+" @)", g.column(s, intKind), g.column(s, oneOf(g, decimalKind, floatKind)))
	}
	return syntax(boolKind, "(@ "+oneOf(g, g.comparison(), g.comparison(), "IS DISTINCT FROM", "IS NOT DISTINCT FROM")+" @)", value(), value())
}

func (g *Generator) connective(sub func() *node) *node {
	switch g.random.IntN(9) {
	case 0, 8:
		return syntax(boolKind, oneOf(g, "(NOT @)", "(NOT @)", "(NOT @)", "(NOT NOT @)"), sub())
	case 1:
		return syntax(boolKind, "(@ IS "+oneOf(g, "TRUE", "NOT TRUE", "NOT FALSE", "NULL")+")", sub())
	case 2:
		common := sub()
		return syntax(boolKind, "(@ AND @ OR @ AND @)", common, sub(), sub(), common)
	case 3, 4:
		return syntax(boolKind, "(@ AND @)", sub(), sub())
	}
	return syntax(boolKind, "(@ OR @)", sub(), sub())
}

func (g *Generator) comparison() string { return oneOf(g, "=", "<>", "<>", "<", "<=", ">", ">=") }

// maybe gives an optional piece of syntax that often.
func (g *Generator) maybe(percent int, text string, parts ...func() *node) *node {
	if !g.chance(percent) {
		return nothing
	}
	n := syntax(optionalKind, text)
	for _, part := range parts {
		n.parts = append(n.parts, part())
	}
	return n
}

func (g *Generator) subqueryPredicate(s *scope, depth int) *node {
	k := g.kind()
	switch g.random.IntN(7) {
	case 0, 1:
		return syntax(boolKind, oneOf(g, "EXISTS (@)", "(NOT EXISTS (@))"), g.query(s, []kind{k}, depth))
	case 2, 3:
		return syntax(boolKind, "(@ "+oneOf(g, "", "NOT ")+"IN (@))", g.column(s, k), g.query(s, []kind{k}, depth))
	case 4:
		return syntax(boolKind, "(@ "+g.comparison()+oneOf(g, " ANY", " ALL")+" (@))", g.column(s, k), g.query(s, []kind{k}, depth))
	case 5:
		return syntax(boolKind, "((@, @) "+oneOf(g, "", "NOT ")+"IN (@))", g.column(s, intKind), g.column(s, k), g.query(s, []kind{intKind, k}, depth))
	}
	return syntax(boolKind, "(@ "+g.comparison()+" @)", g.column(s, k), g.scalarSubquery(s, k, depth))
}

func (g *Generator) scalarSubquery(s *scope, k kind, depth int) *node {
	switch {
	case g.risky && g.chance(50):
		return syntax(k, "(@)", g.query(s, []kind{k}, depth))
	case g.chance(25):
		return syntax(k, "(@ ORDER BY c1"+g.direction()+" LIMIT 1)", g.block(s, []kind{k}, depth))
	}
	from, inner := g.fromWhere(s, depth)
	value := g.aggregate(inner, k)
	if k == intKind && g.chance(15) {
		value = syntax(k, "(@ + @)", value, g.column(s, k))
	}
	return syntax(k, "(SELECT @@)", value, from)
}
