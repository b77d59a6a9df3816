package sqlgen

import "slices"

// scope holds the columns that an expression may read, by their qualified names.
type scope struct {
	columns []column
	outer   *scope
}

// local returns the scope without its enclosing queries.
func (s *scope) local() *scope { return &scope{columns: s.columns} }

func (s *scope) having(test func(column) bool) []column {
	var found []column
	for _, c := range s.columns {
		if test(c) {
			found = append(found, c)
		}
	}
	return found
}

func (s *scope) count(k kind) (n int) {
	for _, c := range s.columns {
		if c.kind == k {
			n++
		}
	}
	return n
}

func (c column) node() *node { return syntax(c.kind, c.name) }

// qualify returns columns as they are read through an alias.
func qualify(alias string, columns []column) []column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].name = alias + "." + columns[i].name
	}
	return columns
}

// column reads a column of a kind, now and then from an enclosing query, or gives a literal if there is none.
func (g *Generator) column(s *scope, k kind) *node {
	for ; s != nil; s = s.outer {
		candidates := s.having(func(c column) bool { return c.kind == k })
		if len(candidates) > 0 && (s.outer == nil || g.chance(85)) {
			return oneOf(g, candidates...).node()
		}
	}
	if k == textKind {
		return syntax(k, "text "+g.literal(k)) // PostgreSQL does not always infer the type
	}
	return g.constant(k)
}

func (g *Generator) constant(k kind) *node { return syntax(k, g.literal(k)) }

// link compares a column of each of two scopes, most often for equality.
func (g *Generator) link(left, right *scope) *node {
	var alongKeys []*node
	for _, a := range left.having(func(c column) bool { return c.idOf != "" }) {
		for _, b := range right.having(func(c column) bool { return c.idOf == a.idOf }) {
			alongKeys = append(alongKeys, syntax(boolKind, "(@ = @)", a.node(), b.node()))
		}
	}
	if len(alongKeys) > 0 && g.chance(50) {
		return oneOf(g, alongKeys...)
	}
	if g.chance(4) {
		return syntax(boolKind, "(@ = @)", g.column(left.local(), oneOf(g, intKind, decimalKind)), g.column(right.local(), oneOf(g, decimalKind, floatKind)))
	}
	k := oneOf(g, intKind, intKind, intKind, intKind, intKind, g.kind())
	side := func(s *scope) *node {
		if keys := s.having(func(c column) bool { return c.key }); k == intKind && len(keys) > 0 && g.chance(50) {
			return oneOf(g, keys...).node()
		}
		if g.chance(12) || g.risky && g.chance(20) {
			return g.keyValue(s.local(), k)
		}
		return g.column(s.local(), k)
	}
	op := "="
	if g.chance(20) {
		op = oneOf(g, "<", ">=", "<>", ">", "IS NOT DISTINCT FROM", "OR")
	}
	a, b := side(left), side(right)
	if op == "OR" {
		return syntax(boolKind, "(@ = @ OR @ IS NULL AND @ IS NULL)", a, b, a, b)
	}
	return syntax(boolKind, "(@ "+op+" @)", a, b)
}

func (g *Generator) kind() kind {
	if g.chance(12) {
		return oneOf(g, timestampKind, timestampKind, intervalKind, bytesKind, numericKind, numericKind, numericKind, timeKind, instantKind, uuidKind)
	}
	return oneOf(g, intKind, intKind, intKind, intKind, intKind, intKind, decimalKind, floatKind, textKind, textKind, dateKind, boolKind)
}

// kinds draws the types of a query's columns.
func (g *Generator) kinds() []kind {
	kinds := []kind{intKind}
	for range g.random.IntN(4) {
		kinds = append(kinds, g.kind())
	}
	return kinds
}
