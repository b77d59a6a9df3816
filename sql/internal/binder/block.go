package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
)

// clause is a part of a query, as errors name it.
type clause string

const (
	inSelect   clause = "the select list"
	inFrom     clause = "FROM"
	inOn       clause = "JOIN conditions"
	inWhere    clause = "WHERE"
	inGroupBy  clause = "GROUP BY"
	inHaving   clause = "HAVING"
	inOrderBy  clause = "ORDER BY"
	inWindow   clause = "a window function's arguments or definition"
	inLimit    clause = "LIMIT"
	inValues   clause = "VALUES"
	unnamedCol        = "?column?"
)

func (c clause) allowsWindows() bool { return c == inSelect || c == inOrderBy }

func (c clause) allowsAggregates() bool { return c.allowsWindows() || c == inHaving || c == inWindow }

// block is one SELECT, or anything else that has expressions of its own, while it is being bound.
// Its expressions are first bound over the columns of FROM. Subqueries, aggregates and window calls
// leave a column in the expression and are noted here, until the plan is put together.
type block struct {
	parent *block
	// outside is the scope around the block, and ctes the WITH queries that it can read.
	outside *scope
	ctes    *cte
	// inside is the scope of its clauses after FROM.
	inside scope
	depth  int
	clause clause
	// firstReference is where the block's entries in binder.references start.
	firstReference int

	// relations is in the order in which * lists them. nextRelation numbers them as they are made.
	relations    []*relation
	nextRelation int
	// tables counts what its FROM names, without the merged columns of USING.
	tables int
	// outer holds the columns of enclosing blocks that this one's own expressions read.
	outer operators.ColSet

	// inputOrder is the order that a subquery gives the rows of FROM, when it is the only item.
	inputOrder operators.Ordering

	guards []guard
	// steps belong to the clause being bound.
	steps     []step
	stepCount int

	grouping      *grouping
	aggs          operators.AggCalls
	aggsByArgs    map[operators.Hash][]int
	beforeAggs    []step
	windows       []*window
	beforeWindows []step
	namedWindows  []ast.NamedWindow
	// targets is the select list, once it is bound, followed by whatever else ORDER BY needs.
	targets []target
}

// reference is one mention of a column.
type reference struct {
	block *block
	// relation is nil for the result of an aggregate.
	relation *relation
	pos      int
	col      operators.ColID
	// nested is set when the mention is in a subquery of the block that owns the column.
	nested bool
}

func (b *binder) openBlock(pos int, first clause) *block {
	b.expand(pos, 1)
	opened := &block{parent: b.block, outside: b.scope, ctes: b.ctes, clause: first, firstReference: len(b.references)}
	if b.block != nil {
		opened.depth = b.block.depth + 1
	}
	opened.inside = scope{block: opened, parent: b.scope}
	b.block, b.scope = opened, &opened.inside
	return opened
}

func (b *binder) closeBlock() {
	b.forget(b.block, b.block.firstReference)
	b.block, b.scope = b.block.parent, b.block.outside
}

// forget drops the references to a block's columns from a position in the log onwards.
func (b *binder) forget(owner *block, from int) {
	kept := slices.DeleteFunc(b.references[from:], func(r reference) bool { return r.block == owner })
	b.references = b.references[:from+len(kept)]
}

// mention logs a reference.
func (b *binder) mention(r reference) {
	r.nested = r.block != b.block
	if r.nested {
		b.block.outer = b.block.outer.Add(r.col)
	}
	if b.references == nil {
		const usualReferences = 16
		b.references = make([]reference, 0, usualReferences)
	}
	b.references = append(b.references, r)
}

// takeSteps removes and returns the current block's steps from a position onwards.
func (b *binder) takeSteps(from int) []step {
	if len(b.block.steps) == from {
		return nil
	}
	taken := slices.Clone(b.block.steps[from:])
	b.block.steps = b.block.steps[:from]
	return taken
}
