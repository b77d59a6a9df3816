package sqlgen

import (
	"slices"
	"strings"
)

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
		if roll := g.random.IntN(100); roll < 56 {
			conds = append(conds, g.link(s, enclosing))
		} else if roll < 62 {
			conds = append(conds, syntax(boolKind, "(@ OR @)", g.link(s, enclosing), g.link(s, enclosing)))
		}
	}
	if g.chance(50) {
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
	if count == 2 && g.chance(6) {
		return g.joinUsing(outer)
	}
	onRight := oneOf(g, 1, 1+g.random.IntN(count-1))
	left, leftScope := g.joins(outer, count-onRight, depth)
	text := oneOf(g, "@ JOIN @", "@ JOIN @", "@ JOIN @", "@ LEFT JOIN @", "@ LEFT JOIN @", "@ LEFT JOIN @", "@ RIGHT JOIN @", "@ FULL JOIN @")
	var right *node
	var rightScope *scope
	if onRight == 1 && depth > 0 && g.chance(10) {
		text = oneOf(g, "@ JOIN LATERAL @", "@ LEFT JOIN LATERAL @")
		right, rightScope = g.derived(leftScope, depth-1)
	} else if right, rightScope = g.joins(outer, onRight, depth); strings.HasPrefix(right.text, "@") {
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
	case roll < 38 && text == "@ JOIN @":
		return syntax(fromKind, "@ CROSS JOIN @", left, right), s
	case roll < 40:
		on = syntax(boolKind, "(@ AND @ OR @ AND @)", g.predicate(leftScope, 0, 0), g.predicate(rightScope, 0, 0), on, g.predicate(rightScope, 0, 0))
	}
	return syntax(fromKind, text+" ON @", left, right, on), s
}

// joinUsing joins two tables on the columns that all have, and names the result so that the merged columns can be read.
func (g *Generator) joinUsing(outer *scope) (*node, *scope) {
	left, right, alias := oneOf(g, g.tables...), oneOf(g, g.tables...), g.name("j")
	join := oneOf(g, "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	columns := []column{{name: "a", kind: intKind}, {name: "id", kind: intKind, key: true}, {name: "other", kind: intKind, key: true}}
	sides := []*node{syntax(fixedKind, "(SELECT a, id FROM "+left.name+") l"), syntax(fixedKind, "(SELECT id AS other, a FROM "+right.name+") r")}
	return syntax(fromKind, oneOf(g, "(@ "+join+" @ USING (a)) ", "(@ NATURAL "+join+" @) ")+alias, sides...), &scope{columns: qualify(alias, columns), outer: outer}
}

func (g *Generator) source(outer *scope, depth int) (*node, *scope) {
	t := oneOf(g, g.tables...)
	switch {
	case len(g.ctes) > 0 && g.chance(60):
		t = oneOf(g, g.ctes...)
	case depth > 0 && g.chance(25):
		from, s := g.derived(oneOf(g, nil, outer), depth-1)
		return from, &scope{columns: s.columns, outer: outer}
	case len(g.hosted) > 0 && g.chance(20):
		t = oneOf(g, g.hosted...)
	case len(g.views) > 0 && g.chance(4):
		t = oneOf(g, g.views...)
	case g.chance(1):
		alias := g.name("g")
		series := syntax(fromKind, "generate_series("+oneOf(g, "0, 3", "5, -1, -2", "1, 0", "600, -3, -2")+") AS "+alias+" (c1)")
		return series, &scope{columns: qualify(alias, outputs([]kind{intKind})), outer: outer}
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
