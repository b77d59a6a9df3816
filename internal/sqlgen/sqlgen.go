// Package sqlgen makes random schemas, data and queries from a seed, and shrinks the ones that fail.
package sqlgen

import (
	"math/rand/v2"
	"strconv"
)

// Generator makes one database, and then any number of queries on it.
type Generator struct {
	random *rand.Rand
	size   Size
	tables []*table
	// ctes are the WITH queries that are in scope.
	ctes  []*table
	names int
	// repeatable is a subquery that is valid anywhere, to be written again.
	repeatable      *node
	repeatableKinds []kind
	// sources is how many more tables the query may read.
	sources int
	// risky queries may divide by zero, or hold a scalar subquery with several rows.
	risky bool
}

// Size says how many rows the tables have.
type Size uint8

const (
	// Small tables have a few rows, though now and then one has more than a vector holds.
	Small Size = iota
	// Large tables have from hundreds of rows to more than a segment holds.
	Large
)

// New returns a generator whose database and queries depend only on its arguments. A query has
// one right answer, up to the order of rows that its ORDER BY leaves open.
func New(seed uint64, size Size) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0)), size: size}
	g.makeTables()
	return g
}

// Case is a query with its database.
type Case struct {
	tables []*table
	query  *node
}

// Next returns another query.
func (g *Generator) Next() *Case {
	const mostSources, deepest = 6, 3
	g.names, g.sources, g.risky = 0, 1+g.random.IntN(mostSources), g.chance(15)
	g.repeatable = nil
	return &Case{tables: g.tables, query: g.query(nil, g.kinds(), 1+g.random.IntN(deepest))}
}

// Query returns the query's SQL.
func (c *Case) Query() string { return c.query.String() }

// Setup returns the statements that create and fill the tables.
func (c *Case) Setup() string {
	var script string
	for _, t := range c.tables {
		script += t.script
	}
	return script
}

func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *Generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func oneOf[T any](g *Generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }
