package reshape

import (
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// wrap puts an operator between the place and the one above.
func (p *place) wrap() {
	cols := columnsOf(p.node)
	numbers := p.numbers(cols)
	if p.above == nil || p.isFixed() || numbers == nil {
		return
	}
	x := numbers[0]
	// Some hazards show only in a column that the operator above reads.
	read := append(p.numbers(cols.Intersect(operators.UsageOf(p.above.Op).Reads)), x)[0]
	filters := append(p.tests(x)[:2], p.compare(types.Less, read, p.volatile(p.number(1, read))), p.coin(), p.q.Bool(false))
	for _, outer := range p.numbers(p.outer) {
		filters = append(filters, p.compare(types.Equal, x, outer), p.compare(types.Less, x, outer))
	}
	for _, cond := range filters {
		p.put(&operators.Filter{Conds: operators.NewConds(cond)}, p.node)
	}
	p.put(&operators.Limit{Count: 1}, p.node)
	p.put(&operators.Limit{Ordering: p.totalOrder(x, cols), Count: 2}, p.node)
	p.put(&operators.Aggregate{Keys: cols}, p.node)
	summary, from, to := p.summary(cols)
	p.changes = append(p.changes, change{operators.NewNode(summary, p.node), from, to})
	for _, value := range p.values(read) {
		item := p.define(value)
		project := operators.NewNode(&operators.Project{Items: operators.Projections{item}}, p.node)
		p.changes = append(p.changes, change{project, read.Cols().List(), operators.ColList{item.Col}})
	}
	var copies operators.Projections
	for col := range cols.All() {
		copies = append(copies, p.define(p.q.Col(col)))
	}
	p.put(&operators.Project{Items: copies}, p.node)
	if consumer, ok := p.Op.(*operators.CTEConsumer); ok {
		second := &operators.CTEConsumer{ID: consumer.ID, Sources: consumer.Sources}
		for _, col := range consumer.Cols {
			second.Cols = append(second.Cols, p.define(p.q.Col(col)).Col)
		}
		p.put(&operators.InnerJoin{}, p.node, operators.NewNode(second))
	}
}

// summary returns an aggregate without keys, and the columns of it that stand for some of cols.
func (p *place) summary(cols operators.ColSet) (op *operators.Aggregate, from, to operators.ColList) {
	op = &operators.Aggregate{}
	for col := range cols.All() {
		if x := p.q.Col(col); x.Type.IsNumeric() || x.Type == types.Text {
			call := p.call(builtin.Max, x)
			op.Aggs, from, to = append(op.Aggs, call), append(from, col), append(to, call.Col)
		}
	}
	return op, from, to
}

// wrapInJoin lets a new table drop, repeat and pad the place's rows, or take the place of a scan.
func (p *place) wrapInJoin() {
	numbers := p.numbers(columnsOf(p.node))
	if p.above == nil || p.isFixed() || numbers == nil || p.Tables == nil {
		return
	}
	added := p.scan(p.Tables[p.Random.IntN(len(p.Tables))])
	for _, y := range p.numbers(columnsOf(added)) {
		on := operators.NewConds(p.compare(types.Equal, numbers[0], y))
		p.put(&operators.InnerJoin{On: on}, p.node, added)
		p.put(&operators.LeftJoin{On: on}, p.node, added)
		p.put(&operators.LeftJoin{On: on}, added, p.node)
		p.put(&operators.FullJoin{On: on}, p.node, added)
		p.put(&operators.SemiJoin{On: on}, p.node, added)
	}
	old, ok := p.Op.(*operators.Scan)
	if !ok {
		return
	}
	for _, table := range p.Tables {
		c := change{node: p.scan(table)}
		for i, col := range leading(c.Op.(*operators.Scan).Table) {
			if was := leading(old.Table); i < len(was) && p.q.Column(was[i]).Type == p.q.Column(col).Type {
				c.from, c.to = append(c.from, was[i]), append(c.to, col)
			}
		}
		p.changes = append(p.changes, c)
	}
}

func (p *place) scan(table catalog.Table) node {
	ref := p.q.NewTable(table, "t"+strconv.Itoa(p.q.ColumnCount()))
	return operators.NewNode(&operators.Scan{Table: ref, Cols: leading(ref).Set()})
}
