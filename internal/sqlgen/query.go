package sqlgen

import "slices"

// query gives columns of those kinds, named c1, c2 and so on. Outer is nil unless it may be correlated.
func (g *Generator) query(outer *scope, kinds []kind, depth int) *node {
	var body *node
	switch roll := g.random.IntN(100); {
	case roll < 8 && depth > 0:
		return g.with(outer, kinds, depth)
	case roll < 18 && depth > 0:
		operator := oneOf(g, "UNION ALL", "UNION ALL", "UNION ALL", "UNION", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
		body = syntax(queryKind, "(@) "+operator+" (@)", g.query(outer, kinds, depth-1), g.query(outer, kinds, depth-1))
	default:
		body = g.block(outer, kinds, depth)
	}
	if !g.chance(25) {
		return body
	}
	var keys []*node
	for _, position := range g.random.Perm(len(kinds)) {
		keys = append(keys, syntax(fixedKind, outputName(position)+g.direction()))
	}
	limit := oneOf(g, " LIMIT 1", " LIMIT 2", " LIMIT 5", " LIMIT 3 OFFSET 1", " OFFSET 2", " LIMIT 2500", oneOf(g, " LIMIT 0", " LIMIT 4"))
	if g.chance(35) {
		limit, keys = "", keys[:1+g.random.IntN(len(keys))]
	}
	return syntax(queryKind, "@ ORDER BY @@", body, list(keys), syntax(optionalKind, limit))
}

func (g *Generator) direction() string {
	return oneOf(g, "", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}

func outputs(kinds []kind) []column {
	columns := make([]column, len(kinds))
	for i, k := range kinds {
		columns[i] = column{name: outputName(i), kind: k, inexact: true}
	}
	return columns
}

func (g *Generator) with(outer *scope, kinds []kind, depth int) *node {
	sharedKinds := g.kinds()
	shared := g.query(outer, sharedKinds, depth-1)
	cte := &table{name: g.name("w"), columns: outputs(sharedKinds)}
	g.ctes, g.sources = append(g.ctes, cte), max(g.sources, 2)
	body := g.block(outer, kinds, depth)
	g.ctes = g.ctes[:len(g.ctes)-1]
	return syntax(queryKind, "WITH "+cte.name+" AS "+oneOf(g, "", "", "MATERIALIZED ")+"(@) @", shared, body)
}

// block is one SELECT, with no ORDER BY.
func (g *Generator) block(outer *scope, kinds []kind, depth int) *node {
	from, s := g.fromWhere(outer, depth)
	item := func(k kind) *node { return g.expression(s, k, g.random.IntN(3), depth) }
	grouping := nothing
	switch roll := g.random.IntN(100); {
	case roll < 30:
		grouping, item = g.groupBy(s, depth)
	case roll < 42:
		plain := item
		item = func(k kind) *node { return oneOf(g, plain, func(k kind) *node { return g.window(s, k) })(k) }
	}
	items := make([]*node, len(kinds))
	for i, k := range kinds {
		items[i] = syntax(fixedKind, "@ AS "+outputName(i), item(k))
	}
	distinct := nothing
	if g.chance(12) {
		distinct = syntax(optionalKind, "DISTINCT ")
	}
	return syntax(queryKind, "SELECT @@@@", distinct, list(items), from, grouping)
}

// fromWhere gives the FROM and WHERE clauses, and the columns that they bring into scope.
func (g *Generator) fromWhere(outer *scope, depth int) (*node, *scope) {
	count := 1 + g.random.IntN(max(g.sources, 1))
	if outer != nil || g.chance(40) {
		count = min(count, 1+g.random.IntN(2))
	}
	g.sources -= count
	listed := 0
	if g.chance(30) {
		listed = g.random.IntN(count)
	}
	from, s := g.joins(outer, count-listed, depth)
	var conds []*node
	for range listed {
		next, added := g.source(outer, depth)
		from, conds = syntax(fromKind, "@, @", from, next), append(conds, g.link(s, added))
		s = &scope{columns: slices.Concat(s.columns, added.columns), outer: outer}
	}
	for enclosing := outer; enclosing != nil; enclosing = enclosing.outer {
		if g.chance(60) {
			conds = append(conds, g.link(s, enclosing))
		}
	}
	if g.chance(55) {
		conds = append(conds, g.predicate(s, g.random.IntN(3), depth))
	}
	if len(conds) == 0 {
		return syntax(fixedKind, " FROM @", from), s
	}
	where := conds[0]
	for _, cond := range conds[1:] {
		where = syntax(boolKind, "@ AND @", where, cond)
	}
	return syntax(fixedKind, " FROM @@", from, syntax(optionalKind, " WHERE @", where)), s
}

// joins gives a tree of count sources, of any shape.
func (g *Generator) joins(outer *scope, count, depth int) (*node, *scope) {
	if count == 1 {
		return g.source(outer, depth)
	}
	onRight := oneOf(g, 1, 1+g.random.IntN(count-1))
	left, leftScope := g.joins(outer, count-onRight, depth)
	text := oneOf(g, "@ JOIN @", "@ JOIN @", "@ JOIN @", "@ LEFT JOIN @", "@ LEFT JOIN @", "@ LEFT JOIN @", "@ RIGHT JOIN @", "@ FULL JOIN @")
	var right *node
	var rightScope *scope
	if onRight == 1 && depth > 0 && g.chance(10) {
		text = oneOf(g, "@ JOIN LATERAL @", "@ LEFT JOIN LATERAL @")
		right, rightScope = g.derived(leftScope, depth-1)
	} else if right, rightScope = g.joins(outer, onRight, depth); onRight > 1 {
		right = syntax(fromKind, "(@)", right)
	}
	s := &scope{columns: slices.Concat(leftScope.columns, rightScope.columns), outer: outer}
	on := g.link(leftScope, rightScope)
	switch roll := g.random.IntN(100); {
	case roll < 22:
		on = syntax(boolKind, "@ AND @", on, g.predicate(s, 1, oneOf(g, 0, 0, depth)))
	case roll < 30:
		on = syntax(boolKind, oneOf(g, "@ AND @", "@ AND @", "(@ OR @)"), on, g.link(leftScope, rightScope))
	case roll < 36:
		on = g.predicate(s, 1, 0)
	}
	return syntax(fromKind, text+" ON @", left, right, on), s
}

func (g *Generator) source(outer *scope, depth int) (*node, *scope) {
	t := oneOf(g, g.tables...)
	switch {
	case len(g.ctes) > 0 && g.chance(60):
		t = oneOf(g, g.ctes...)
	case depth > 0 && g.chance(25):
		from, s := g.derived(oneOf(g, nil, outer), depth-1)
		return from, &scope{columns: s.columns, outer: outer}
	case g.chance(3):
		alias, k := g.name("v"), g.kind()
		rows := syntax(fromKind, "(VALUES (@, @), (@, NULL)) AS "+alias+" (c1, c2)", g.constant(intKind), g.constant(k), g.constant(intKind))
		return rows, &scope{columns: qualify(alias, outputs([]kind{intKind, k})), outer: outer}
	}
	alias := g.name("x")
	return syntax(fromKind, t.name+" "+alias), &scope{columns: qualify(alias, t.columns), outer: outer}
}

func (g *Generator) derived(outer *scope, depth int) (*node, *scope) {
	alias, query, kinds := g.name("q"), g.repeatable, g.repeatableKinds
	if query == nil || g.chance(60) {
		kinds = g.kinds()
		query = g.query(outer, kinds, depth)
	}
	if outer == nil && len(g.ctes) == 0 {
		g.repeatable, g.repeatableKinds = query, kinds
	}
	return syntax(fromKind, "(@) "+alias, query), &scope{columns: qualify(alias, outputs(kinds)), outer: outer}
}
