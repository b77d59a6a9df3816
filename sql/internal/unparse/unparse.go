// Package unparse prints plans as SQL. Each operator adds to the SELECT that its input has begun,
// and starts a new one around it only where SQL's order of clauses demands that.
package unparse

import (
	"fmt"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Dialect is the system that is to run the SQL.
type Dialect uint8

// The dialects.
const (
	PostgreSQL Dialect = iota
	DuckDB
	Spark
)

func (d Dialect) String() string { return [...]string{"PostgreSQL", "DuckDB", "Spark"}[d] }

// pick returns the dialect's spelling.
func (p *printer) pick(s types.Spellings) string {
	return [...]string{s.PostgreSQL, s.DuckDB, s.Spark}[p.dialect]
}

// among returns whichever of three spellings is the dialect's.
func (p *printer) among(postgreSQL, duckDB, spark string) string {
	return p.pick(types.Spellings{PostgreSQL: postgreSQL, DuckDB: duckDB, Spark: spark})
}

type printer struct {
	q       *operators.Query
	dialect Dialect
	// ordered is set for a chosen plan, whose joins are written as a tree and not as a list.
	ordered bool
	builds  map[*operators.Node]build

	aliases namer
	// with holds the statement's WITH queries, each after those that it reads.
	with   []string
	shared map[operators.CTEID]sharedPlan
	// outer holds the enclosing blocks whose columns a subquery may read.
	outer scope
	// recursions counts the recursive queries that are being written.
	recursions int

	// approximates is set once a numeric has been written as a double.
	approximates bool
	// exposed holds the quotients whose operands a subquery must also select.
	exposed operators.ColSet
}

// Logical prints a logical plan. Unless its root is an Output, the result has all its columns.
func Logical(q *operators.Query, root *operators.Node, dialect Dialect) (text string, err error) {
	defer catch(&err)
	p := &printer{q: q, dialect: dialect}
	if root == q.Root {
		return p.statement(root, q.Names), nil
	}
	return p.statement(root, nil), nil
}

// Physical prints a chosen plan.
func Physical(plan *operators.Plan, dialect Dialect) (text string, err error) {
	defer catch(&err)
	p := &printer{q: plan.Query, dialect: dialect, ordered: true, builds: map[*operators.Node]build{}}
	return p.statement(p.raise(plan.Root), plan.Query.Names), nil
}

// Unordered prints a chosen plan without the order and the methods of its joins.
func Unordered(plan *operators.Plan, dialect Dialect) (text string, err error) {
	defer catch(&err)
	p := &printer{q: plan.Query, dialect: dialect}
	return p.statement(p.raise(plan.Root), plan.Query.Names), nil
}

// statement prints the plan, and does so again for as long as that finds more quotients to expose.
func (p *printer) statement(root *operators.Node, names []string) string {
	before := p.exposed
	text := p.query(root, names)
	switch {
	case p.exposed != before:
		return p.statement(root, names)
	case p.approximates:
		return layOut(approximationNote + text)
	}
	return layOut(text)
}

func (p *printer) query(root *operators.Node, names []string) string {
	p.aliases, p.shared, p.with = namer{}, map[operators.CTEID]sharedPlan{}, nil
	p.reserveTableNames(root)
	var b *block
	var cols operators.ColList
	if output, ok := root.Op.(*operators.Output); ok {
		b, cols = p.relation(root.Inputs[0], output.Cols.Set().Union(output.Ordering.Cols())), output.Cols
		if !output.Ordering.Empty() && !output.Ordering.Equal(b.order) {
			b = p.sorted(b, output.Ordering)
		}
	} else {
		var all operators.ColSet
		for id := range p.q.ColumnCount() {
			all = all.Add(operators.ColID(id + 1))
		}
		b = p.relation(root, all)
		cols = b.columns()
	}
	if len(names) != len(cols) {
		names = p.columnNames(cols)
	}
	return withClause(p.with) + p.render(b, cols, names)
}

// refuse gives up on something that the dialect cannot express.
func (p *printer) refuse(format string, args ...any) *types.Error {
	return types.Errorf(types.FeatureNotSupported, "%s cannot be written in SQL for %s", fmt.Sprintf(format, args...), p.dialect)
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *types.Error:
		*err = cause
	default:
		*err = types.Errorf(types.InternalError, "printing the plan as SQL failed: %v", cause)
	}
}
