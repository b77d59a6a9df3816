package unparse

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// sharedPlan is a WITH query.
type sharedPlan struct {
	name    string
	columns map[operators.ColID]string
}

// define writes a block as a WITH query with the given columns. Unless once is set, the system may compute it at each use.
func (p *printer) define(b *block, cols operators.ColList, once bool) (sharedPlan, string) {
	shared, names := sharedPlan{name: p.withName(), columns: map[operators.ColID]string{}}, p.columnNames(cols)
	for i, col := range cols {
		shared.columns[col] = names[i]
	}
	as := " AS "
	if once && p.dialect != Spark {
		as = " AS MATERIALIZED "
	}
	return shared, shared.name + as + nested(p.render(b, cols, names))
}

// anchor puts a shared subplan at the head of the statement, unless it may read an enclosing query or a
// recursive one.
func (p *printer) anchor(node *operators.Node, id operators.CTEID, needed operators.ColSet) *block {
	var read operators.ColSet
	walk(node.Inputs[1], func(op operators.Operator) {
		if consumer, ok := op.(*operators.CTEConsumer); ok && consumer.ID == id {
			read = read.Union(consumer.Sources.Set())
		}
	})
	producer := node.Inputs[0].Inputs[0]
	once := p.ordered
	walk(producer, func(op operators.Operator) {
		usage := operators.UsageOf(op)
		if usage.Volatile && p.dialect == Spark {
			panic(p.refuse("a volatile subplan that is read twice"))
		}
		once = once || usage.Volatile
	})
	shared, definition := p.define(p.relation(producer, read), read.List(), once)
	p.shared[id] = shared
	if len(p.outer) == 0 && p.recursions == 0 {
		p.with = append(p.with, definition)
		return p.relation(node.Inputs[1], needed)
	}
	b := p.relation(node.Inputs[1], needed)
	b.with = append([]string{definition}, b.with...)
	return b
}

func (p *printer) consumer(op *operators.CTEConsumer) *block {
	shared, ok := p.shared[op.ID]
	if !ok {
		panic(p.refuse("a reader of a shared subplan, without that subplan,"))
	}
	return p.read(shared, op.Cols, op.Sources)
}

func (p *printer) read(shared sharedPlan, cols, sources operators.ColList) *block {
	names := make([]string, len(cols))
	for i, source := range sources {
		names[i] = shared.columns[source]
	}
	return p.derive(shared.name, shared.name, cols, names)
}

// totalAsValues writes an inner join with an aggregate that has no keys, or returns nil. PostgreSQL could only loop over
// that one row, which its settings discourage. So the row is a WITH query, and each of its columns a subquery.
func (p *printer) totalAsValues(node *operators.Node, needed operators.ColSet) *block {
	join, ok := node.Op.(*operators.InnerJoin)
	side := slices.IndexFunc(node.Inputs, isTotal)
	if !ok || side < 0 || !p.ordered || p.dialect != PostgreSQL || len(p.outer) > 0 || p.recursions > 0 {
		return nil
	}
	needed = needed.Union(join.On.Cols())
	row := p.relation(node.Inputs[side], needed)
	cols := row.columns()
	shared, definition := p.define(row, cols, true)
	p.with = append(p.with, definition)
	b := p.joinable(p.relation(node.Inputs[1-side], needed))
	for _, col := range cols {
		b.cols[col] = expr{text: "(SELECT " + p.quote(shared.columns[col]) + " FROM " + shared.name + ")", level: atomLevel, constant: true}
	}
	p.restrict(b, join.On, scope{b})
	return b
}

func isTotal(node *operators.Node) bool {
	switch op := node.Op.(type) {
	case *operators.Project:
		return isTotal(node.Inputs[0])
	case *operators.Aggregate:
		return op.Keys.Empty()
	}
	return false
}
