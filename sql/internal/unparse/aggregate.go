package unparse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func neededCalls(aggs operators.AggCalls, needed operators.ColSet) operators.AggCalls {
	return slices.DeleteFunc(slices.Clone(aggs), func(agg operators.AggCall) bool { return !needed.Contains(agg.Col) })
}

func (p *printer) aggregate(input *operators.Node, keys operators.ColSet, aggs operators.AggCalls, needed operators.ColSet) *block {
	aggs = neededCalls(aggs, needed)
	return p.group(p.relation(input, keys.Union(aggs.Usage().Reads)), keys, aggs)
}

// own returns an open block in which the given columns belong to its own FROM. SQL takes a constant
// key for a position, and gives an aggregate of an enclosing query's columns to that query.
func (p *printer) own(b *block, reads operators.ColSet) *block {
	for col := range reads.All() {
		b.cols[col] = p.value(p.q.Col(col), scope{b})
	}
	if b.has(reads, expr.isConstant) {
		return p.wrap(b)
	}
	return p.opened(b, reads)
}

func (p *printer) group(b *block, keys operators.ColSet, aggs operators.AggCalls) *block {
	b = p.own(b, keys.Union(aggs.Usage().Reads))
	cols := map[operators.ColID]expr{}
	var by []string
	for col := range keys.All() {
		key := b.cols[col].asKey()
		by = append(by, key.text)
		// A system may not recognize a computed key inside a larger expression.
		key.costly = !key.plain
		cols[col] = key
	}
	for _, agg := range aggs {
		cols[agg.Col] = p.aggregateCall(agg, scope{b}, "")
	}
	b.cols, b.grouped, b.groupBy = cols, true, commas(by)
	return b
}

func (p *printer) groupingSets(input *operators.Node, op *operators.GroupingSets, needed operators.ColSet) *block {
	g, aggs := op.Grouping, neededCalls(op.Aggs, needed)
	b := p.groupingInput(input, g, aggs)
	hasEmpty, real := slices.ContainsFunc(g.Sets, operators.ColSet.Empty), operators.ColID(0)
	var sets []operators.ColSet
	var used operators.ColSet
	for _, set := range g.Sets {
		used = used.Union(set)
		if !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	if p.dialect == Spark && hasEmpty && !used.Empty() {
		b, aggs, real = p.neverEmpty(b, aggs)
	}
	cols := map[operators.ColID]expr{}
	for _, key := range g.Keys {
		cols[key] = b.cols[key].asKey()
		if !used.Contains(key) {
			cols[key] = p.null(p.q.Column(key).Type)
		}
	}
	for _, agg := range aggs {
		cols[agg.Col] = p.aggregateCall(agg, scope{b}, "")
	}
	cols[g.SetIndex] = setIndex(b, sets, used)
	if real != 0 {
		empty := strconv.Itoa(slices.IndexFunc(sets, operators.ColSet.Empty))
		var found expr
		b.groupBy = groupingClause(b, sets)
		count := atom("count(" + b.cols[real].text + ")")
		b.cols, b.grouped = cols, true
		b, found = p.wrapWith(b, "found", types.Int64, count)
		b.where = []expr{{text: found.text + " > 0 OR " + b.cols[g.SetIndex].text + " = " + empty, level: orLevel}}
		return p.repeatSets(b, g, sets)
	}
	if !used.Empty() {
		b.groupBy = groupingClause(b, sets)
	}
	if !needed.Contains(g.SetIndex) && len(sets) == len(g.Sets) {
		delete(cols, g.SetIndex)
	}
	b.cols, b.grouped = cols, true
	return p.repeatSets(p.wrap(b), g, sets)
}

// groupingInput gives each key a column of its own, apart from those that the aggregates read.
func (p *printer) groupingInput(input *operators.Node, g operators.Grouping, aggs operators.AggCalls) *block {
	reads := aggs.Usage().Reads
	b := p.own(p.relation(input, reads.Union(g.Sources.Set())), reads.Union(g.Sources.Set()))
	seen, distinct := map[string]bool{}, true
	for i, key := range g.Keys {
		e := b.cols[g.Sources[i]]
		b.cols[key], distinct = e, distinct && e.plain && !seen[e.text] && !reads.Contains(g.Sources[i])
		seen[e.text] = true
	}
	for col := range g.Sources.Set().Minus(reads).All() {
		delete(b.cols, col)
	}
	if distinct {
		return b
	}
	return p.wrap(b)
}

func groupingClause(b *block, sets []operators.ColSet) string {
	written := make([]string, len(sets))
	for i, set := range sets {
		var keys []expr
		for key := range set.All() {
			keys = append(keys, b.cols[key])
		}
		written[i] = "(" + list(keys) + ")"
	}
	return "GROUPING SETS (" + commas(written) + ")"
}

// setIndex numbers the distinct sets, by asking which keys each row was grouped by.
func setIndex(b *block, sets []operators.ColSet, used operators.ColSet) expr {
	if len(sets) == 1 {
		return atom("0")
	}
	text := "CASE" + indent
	for i, set := range sets[:len(sets)-1] {
		// Only the keys that tell this set from a later one are tested.
		var telling operators.ColSet
		for _, later := range sets[i+1:] {
			if differing := set.Minus(later).Union(later.Minus(set)); !differing.Intersects(telling) {
				telling = telling.Add(slices.Max(differing.List()))
			}
		}
		var tests []string
		for key := range telling.Intersect(used).All() {
			tests = append(tests, "grouping("+b.cols[key].text+") = "+map[bool]string{true: "0", false: "1"}[set.Contains(key)])
		}
		text += newline + "WHEN " + strings.Join(tests, " AND ") + " THEN " + strconv.Itoa(i)
	}
	return atom(text + newline + "ELSE " + strconv.Itoa(len(sets)-1) + outdent + newline + "END")
}

// repeatSets gives the rows of a set as often as it is listed, each time with its own index.
func (p *printer) repeatSets(b *block, g operators.Grouping, distinct []operators.ColSet) *block {
	if len(distinct) == len(g.Sets) {
		return b
	}
	rows := make([]string, len(g.Sets))
	for i, set := range g.Sets {
		rows[i] = "(" + strconv.Itoa(i) + ", " + strconv.Itoa(slices.Index(distinct, set)) + ")"
	}
	same := p.q.NewColumn("same", types.Int32)
	repeats := p.listed(rows, operators.ColList{g.SetIndex, same}, []string{"listed", "same"})
	return joined(b, "JOIN", repeats, []expr{predicate(b.cols[g.SetIndex].text + " = " + repeats.cols[same].text)})
}

// neverEmpty adds a row that the aggregates skip, since for no input Spark gives no row even for an
// empty set. The column that it returns is NULL in that row alone.
func (p *printer) neverEmpty(b *block, aggs operators.AggCalls) (*block, operators.AggCalls, operators.ColID) {
	present := p.q.NewColumn("present", types.Bool)
	b.cols[present] = atom("true")
	cols, blank := b.columns(), &block{cols: map[operators.ColID]expr{}}
	for _, col := range cols {
		blank.cols[col] = p.null(p.q.Column(col).Type)
	}
	for i, agg := range aggs {
		aggs[i].Filter = p.q.Col(present)
		if agg.Filter != nil {
			aggs[i].Filter = p.q.And(p.q.Col(present), agg.Filter)
		}
	}
	names := p.columnNames(cols)
	return p.derive(unionOf([]string{p.render(b, cols, names), p.render(blank, cols, names)}), "t", cols, names), aggs, present
}

// asKey forgets a quotient's operands, which cannot be read once the rows are grouped by it.
func (e expr) asKey() expr {
	e.exact, e.hiddenBy = nil, 0
	return e
}
