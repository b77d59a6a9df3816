package sqlgen

import "slices"

// query gives columns of those kinds, named c1, c2 and so on. Outer is nil unless it may be correlated.
func (g *Generator) query(outer *scope, kinds []kind, depth int) *node {
	var body *node
	switch roll := g.random.IntN(100); {
	case roll < 8 && depth > 0:
		return g.with(outer, kinds, depth)
	case roll >= 94:
		return g.sortedBlock(outer, kinds, depth)
	case roll < 18 && depth > 0:
		operator := oneOf(g, "UNION ALL", "UNION ALL", "UNION ALL", "UNION", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
		body = syntax(queryKind, "(@) "+operator+" (@)", g.query(outer, kinds, depth-1), g.query(outer, kinds, depth-1))
	default:
		body = g.block(outer, kinds, depth)
	}
	if !g.chance(25) {
		return body
	}
	return g.limited(body, kinds)
}

// limited sorts a query, and most often limits it.
func (g *Generator) limited(body *node, kinds []kind) *node {
	var keys []*node
	for _, position := range g.random.Perm(len(kinds)) {
		keys = append(keys, syntax(fixedKind, outputName(position)+g.direction()))
	}
	limit := oneOf(g, " LIMIT 1", " LIMIT 2", " LIMIT 5", " LIMIT 3 OFFSET 1", " OFFSET 2", " LIMIT 2500", oneOf(g, " LIMIT 0", " LIMIT 4"))
	if g.chance(3) {
		limit = oneOf(g, " LIMIT "+parameter, " LIMIT (SELECT count(*) FROM "+oneOf(g, g.tables...).name+")", " LIMIT ALL", " FETCH FIRST ROW ONLY")
	} else if g.chance(35) {
		limit, keys = oneOf(g, "", "", "", " FETCH FIRST 2 ROWS WITH TIES"), keys[:1+g.random.IntN(len(keys))]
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
	sharedKinds, cte, keyword := g.kinds(), &table{name: g.name("w")}, "WITH "
	var shared *node
	if g.chance(25) {
		sharedKinds, keyword = []kind{intKind, g.kind(), intKind}, "WITH RECURSIVE "
		shared = g.recursive(outer, cte.name, sharedKinds[1], depth-1)
	} else {
		shared = g.query(outer, sharedKinds, depth-1)
	}
	cte.columns = outputs(sharedKinds)
	g.ctes, g.sources = append(g.ctes, cte), max(g.sources, 2)
	second := g.maybe(15, ", "+cte.name+"b AS (@)", func() *node {
		query := g.query(outer, sharedKinds, depth-1)
		g.ctes = append(g.ctes, &table{name: cte.name + "b", columns: cte.columns})
		return query
	})
	body := g.block(outer, kinds, depth)
	if g.chance(20) {
		body = g.limited(body, kinds)
	}
	g.ctes = g.ctes[:slices.Index(g.ctes, cte)]
	return syntax(queryKind, keyword+cte.name+" AS "+oneOf(g, "", "", "MATERIALIZED ")+"(@)@ @", shared, second, body)
}

// recursive is the definition of a recursive query with three columns: a number that each step computes
// from a join, a value that is carried along, and a count of the steps, which ends it.
func (g *Generator) recursive(outer *scope, name string, carried kind, depth int) *node {
	seed := g.query(outer, []kind{intKind, carried}, depth)
	alias := g.name("r")
	own := &scope{columns: qualify(alias, outputs([]kind{intKind, carried, intKind})), outer: outer}
	other, joined := g.source(outer, depth)
	both := &scope{columns: slices.Concat(own.columns, joined.columns), outer: outer}
	filter := g.maybe(40, " AND @", func() *node { return g.predicate(both, 1, depth) })
	text := "SELECT CAST(c1 AS bigint) AS c1, c2, 0 AS c3 FROM (@) seed " + oneOf(g, "UNION", "UNION ALL") +
		" SELECT CAST(@ AS bigint), " + alias + ".c2, " + alias + ".c3 + 1 FROM " + name + " " + alias +
		oneOf(g, " JOIN", " JOIN", " LEFT JOIN") + " @ ON @ WHERE " + alias + ".c3 < 2@"
	return syntax(fixedKind, text, seed, g.expression(both, intKind, 1, 0), other, g.link(own, joined), filter)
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
	distinct := nothing
	if g.chance(12) {
		distinct = syntax(optionalKind, "DISTINCT ")
	}
	return syntax(queryKind, "SELECT @@@@", distinct, selectList(kinds, item), from, grouping)
}

func selectList(kinds []kind, item func(kind) *node) *node {
	items := make([]*node, len(kinds))
	for i, k := range kinds {
		items[i] = syntax(fixedKind, "@ AS "+outputName(i), item(k))
	}
	return list(items)
}

// sortedBlock is a SELECT of a rarer form, most of which sort by columns that they do not give.
func (g *Generator) sortedBlock(outer *scope, kinds []kind, depth int) *node {
	if g.chance(12) {
		alone := &scope{outer: outer}
		return syntax(queryKind, "SELECT @", selectList(kinds, func(k kind) *node { return g.expression(alone, k, 2, depth) }))
	}
	from, s := g.fromWhere(outer, depth)
	item := func(k kind) *node { return g.expression(s, k, g.random.IntN(3), 0) }
	order := g.totalOrder(s)
	switch g.random.IntN(5) {
	case 0:
		key := oneOf(g, s.columns...).node()
		return syntax(queryKind, "SELECT DISTINCT ON (@) @@ ORDER BY @, @", key, selectList(kinds, item), from, key, list(order))
	case 1:
		items := selectList(kinds, func(k kind) *node {
			if k == intKind && g.chance(60) {
				return syntax(k, oneOf(g, "rank() OVER w", "row_number() OVER w", "count(*) OVER (w ROWS 1 PRECEDING)"))
			}
			return item(k)
		})
		return syntax(queryKind, "SELECT @@ WINDOW w AS (ORDER BY @) ORDER BY @ LIMIT 3", items, from, list(order), list(order))
	case 2:
		// The first rows of each group, by a filter on their rank.
		partition, alias := oneOf(g, s.columns...).node(), g.name("r")
		ranked := oneOf(g, syntax(intKind, "row_number() OVER (PARTITION BY @ ORDER BY @)", partition, list(order)),
			syntax(intKind, oneOf(g, "rank", "dense_rank")+"() OVER (@ORDER BY @)", syntax(optionalKind, oneOf(g, "", "PARTITION BY "+partition.text+" ")), order[0]))
		return syntax(queryKind, "SELECT @ FROM (SELECT @, @ AS place@) "+alias+" WHERE place "+oneOf(g, "= 1", "<= 2", "< 4", "= 2"),
			columnList(kinds), selectList(kinds, item), ranked, from)
	}
	return syntax(queryKind, "SELECT @@ ORDER BY @ LIMIT "+oneOf(g, "1", "3", "4 OFFSET 2"), selectList(kinds, item), from, list(order))
}

func columnList(kinds []kind) *node {
	var columns []*node
	for _, c := range outputs(kinds) {
		columns = append(columns, c.node())
	}
	return list(columns)
}
