// Package sqlgen makes random schemas, data, queries and changes from a seed, and shrinks the ones that fail.
package sqlgen

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Generator makes one database, and then any number of queries on it.
type Generator struct {
	random                *rand.Rand
	size                  Size
	tables, views, hosted []*table
	// addedScalars and addedAggregates hold the forms of a rule pack's functions, by the kind of their result.
	addedScalars, addedAggregates [queryKind][]string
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
	// empty has the database, and no query.
	empty *Case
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
func New(seed uint64, size Size, functions ...Function) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0)), size: size}
	for _, f := range functions {
		g.addFunction(f)
	}
	g.makeTables()
	g.makeViews()
	g.makeHosted()
	g.empty = newCase(slices.Concat(g.tables, g.views, g.hosted), nothing)
	return g
}

// Case is a query, or a change, with its database.
type Case struct {
	tables      []*table
	query       *node
	setup, text string
}

func newCase(tables []*table, query *node) *Case {
	c := &Case{tables: tables, query: query, text: query.String()}
	for _, t := range tables {
		c.setup += t.script
	}
	return c
}

// parameter is the only one that a query may have. Its value is ParameterValue.
const parameter = "CAST($1 AS integer)"

// ParameterValue is the integer to give for $1.
const ParameterValue = 2

// begin readies the generator for another statement.
func (g *Generator) begin() {
	const mostSources = 6
	g.names, g.sources, g.risky = 0, 1+g.random.IntN(mostSources), g.chance(15)
	g.repeatable = nil
}

// Next returns another query.
func (g *Generator) Next() *Case {
	const deepest = 3
	g.begin()
	query := g.query(nil, g.kinds(), 1+g.random.IntN(deepest))
	return &Case{tables: g.empty.tables, setup: g.empty.setup, query: query, text: query.String()}
}

// Query returns the query's SQL.
func (c *Case) Query() string { return c.text }

// Setup returns the statements that create and fill the tables.
func (c *Case) Setup() string { return c.setup }

// Sorts reports whether the query has an ORDER BY of its own.
func (c *Case) Sorts() bool {
	_, rest, found := strings.Cut(c.text, "ORDER BY")
	for ; found; _, rest, found = strings.Cut(rest, "ORDER BY") {
		if strings.Count(rest, "(") == strings.Count(rest, ")") {
			return true
		}
	}
	return false
}

// HasFallibleKey reports whether the query has a join key that may divide by zero.
func (c *Case) HasFallibleKey() bool { return strings.Contains(c.text, fallibleKey) }

// HasArithmetic reports whether the query, or a view, has a +, - or * that may overflow.
func (c *Case) HasArithmetic() bool {
	text := c.text + c.setup
	return strings.Contains(text, " + ") || strings.Contains(text, "- ") || strings.Contains(text, " * ")
}

func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *Generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func oneOf[T any](g *Generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }
