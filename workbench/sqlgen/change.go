package sqlgen

import (
	"slices"
	"strconv"
	"strings"
)

// NextChange returns an UPDATE or a DELETE, which may break a constraint. It has no parameter, and reads no hosted table.
func (g *Generator) NextChange() *Case {
	hosted := g.hosted
	g.hosted = nil
	defer func() { g.hosted = hosted }()
	for {
		g.begin()
		statement := g.change(oneOf(g, g.tables...), g.random.IntN(3))
		if text := statement.String(); !strings.Contains(text, parameter) {
			return &Case{tables: g.empty.tables, setup: g.empty.setup, query: statement, text: text}
		}
	}
}

// Keep adds a change from NextChange to the setup of the cases that follow.
func (g *Generator) Keep(change *Case) {
	g.empty = newCase(append(slices.Clip(g.empty.tables), &table{script: change.text + ";\n"}), nothing)
}

func (g *Generator) change(target *table, depth int) *node {
	alias := g.name("x")
	s := &scope{columns: qualify(alias, target.columns)}
	deletes, others, condition := g.chance(35), nothing, (*node)(nil)
	switch roll := g.random.IntN(100); {
	case roll < 25:
		from, joined := g.joins(nil, 1+g.random.IntN(2), depth)
		others, condition = syntax(optionalKind, map[bool]string{true: " USING @", false: " FROM @"}[deletes], from), g.link(s, joined)
		s = &scope{columns: slices.Concat(s.columns, joined.columns)}
	case roll < 45:
		condition = syntax(boolKind, "(@ = "+strconv.Itoa(g.random.IntN(len(target.rows)+1))+")", s.columns[0].node())
	case roll < 95 || deletes:
		condition = g.predicate(s, g.random.IntN(3), depth)
	}
	where := nothing
	if condition != nil {
		where = syntax(optionalKind, " WHERE @", condition)
	}
	if deletes {
		return syntax(fixedKind, "DELETE FROM "+target.name+" "+alias+"@@", others, where)
	}
	return syntax(fixedKind, "UPDATE "+target.name+" "+alias+" SET @@@", g.assignments(target, alias, s, depth), others, where)
}

func (g *Generator) assignments(target *table, alias string, s *scope, depth int) *node {
	var assignments []*node
	for _, ordinal := range g.random.Perm(len(target.columns))[:min(oneOf(g, 1, 1, 2, 3), len(target.columns))] {
		c := target.columns[ordinal]
		value := g.expression(s, c.kind, g.random.IntN(3), depth)
		switch {
		case g.chance(5):
			value = syntax(c.kind, "DEFAULT")
		case c.key && g.chance(60):
			// These most often keep a key unique.
			value = syntax(c.kind, oneOf(g, "(@ + 1)", "(@ + 1000)", "(3 - @)"), syntax(c.kind, alias+"."+c.name))
		case c.kind == floatKind:
			// A sum of floats is the same in any order only while they are small sums of powers of two.
			value = g.constant(c.kind)
		}
		assignments = append(assignments, syntax(fixedKind, c.name+" = @", value))
	}
	return list(assignments)
}
