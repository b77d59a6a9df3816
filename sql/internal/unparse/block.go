package unparse

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// block is a SELECT in the making. Its select list is chosen last, from cols.
type block struct {
	cols  map[operators.ColID]expr
	with  []string
	hints []string
	from  []fromItem
	where []expr
	// known holds the conditions that every row has passed, in WHERE or in an inner join. The costly ones can fail.
	known []expr
	// pinned is set when WHERE has to be applied before any further join.
	pinned bool

	grouped bool
	groupBy string
	having  []expr

	windowed bool
	order    operators.Ordering
	limit    string
}

// fromItem is an item of FROM. It has an alias unless it is a join.
type fromItem struct{ text, alias string }

func (s fromItem) operand() string {
	if s.alias == "" {
		return nested(s.text)
	}
	return s.text
}

func (b *block) columns() operators.ColList { return slices.Sorted(maps.Keys(b.cols)) }

// open reports whether the block has no more than FROM and WHERE.
func (b *block) open() bool { return !b.grouped && !b.windowed && b.limit == "" && b.with == nil }

// has reports whether any of some columns is written as an expression that passes a test.
func (b *block) has(cols operators.ColSet, test func(expr) bool) bool {
	for col := range cols.All() {
		if e, ok := b.cols[col]; ok && test(e) {
			return true
		}
	}
	return false
}

// tree returns FROM as one item.
func (b *block) tree() fromItem {
	tree := b.from[0]
	for _, item := range b.from[1:] {
		tree = fromItem{text: tree.text + newline + "CROSS JOIN " + item.operand()}
	}
	return tree
}

// derive starts a block that reads a table with the given columns.
func (p *printer) derive(table, alias string, cols operators.ColList, names []string) *block {
	alias = p.quote(p.aliases.fresh(alias, "t"))
	if table != alias {
		table += " AS " + alias
	}
	b := &block{from: []fromItem{{table, alias}}, cols: make(map[operators.ColID]expr, len(cols))}
	for i, col := range cols {
		b.cols[col] = expr{text: alias + "." + p.quote(names[i]), level: atomLevel, plain: true}
	}
	return b
}

// wrap starts a block that reads b as a subquery.
func (p *printer) wrap(b *block) *block {
	rejoin := p.exposeFractions(b)
	cols := b.columns()
	names := p.columnNames(cols)
	wrapper := p.derive(nested(p.render(b, cols, names)), "t", cols, names)
	rejoin(wrapper)
	return wrapper
}

// opened returns an open block for b's rows, in which the given columns may be read freely.
func (p *printer) opened(b *block, reads operators.ColSet) *block {
	if !b.open() || b.has(reads, expr.isCostly) {
		return p.wrap(b)
	}
	return b
}

// sorted gives a block an ORDER BY.
func (p *printer) sorted(b *block, ordering operators.Ordering) *block {
	if b.limit != "" || b.has(ordering.Cols(), func(e expr) bool { return e.costly || e.constant }) {
		b = p.wrap(b)
	}
	b.order = ordering
	return b
}

// render finishes a block with a select list. Names may be nil.
func (p *printer) render(b *block, cols operators.ColList, names []string) string {
	items, aggregated := make([]string, len(cols)), false
	for i, col := range cols {
		e := p.column(col, scope{b})
		items[i], aggregated = e.text, aggregated || e.aggregated
		if names != nil && (!e.plain || !strings.HasSuffix(e.text, "."+p.quote(names[i]))) {
			items[i] += " AS " + p.quote(names[i])
		}
	}
	if len(items) == 0 {
		items = []string{"1 AS one"}
	}
	text := withClause(b.with) + "SELECT "
	if len(b.hints) > 0 {
		text += "/*+ " + strings.Join(b.hints, ", ") + " */ "
	}
	text += commas(items) + b.clauses(aggregated)
	if keys := p.sortKeys(b.order, b, cols); len(keys) > 0 {
		text += newline + "ORDER BY " + commas(keys)
	}
	return text + b.limit
}

// clauses writes from FROM to HAVING.
func (b *block) clauses(selectsAggregate bool) (text string) {
	if len(b.from) > 0 {
		items := make([]string, len(b.from))
		for i, item := range b.from {
			items[i] = item.text
		}
		text += newline + "FROM " + strings.Join(items, ", ")
	}
	if len(b.where) > 0 {
		text += newline + "WHERE " + conjunction(b.where)
	}
	having := b.having
	if b.groupBy != "" {
		text += newline + "GROUP BY " + b.groupBy
	} else if b.grouped && !selectsAggregate {
		// Nothing else would say that the rows are folded into one.
		having = append(slices.Clip(having), predicate("count(*) >= 0"))
	}
	if len(having) > 0 {
		text += newline + "HAVING " + conjunction(having)
	}
	return text
}

// sortKeys writes an ordering. A computed key that is among the selected columns is given by position.
func (p *printer) sortKeys(ordering operators.Ordering, b *block, selected operators.ColList) []string {
	var keys []string
	for _, key := range ordering {
		e, t := p.column(key.Col, scope{b}), p.q.Column(key.Col).Type
		text := p.bytewise(e, t).text
		if at := slices.Index(selected, key.Col); at >= 0 && !e.plain && text == e.text {
			text = strconv.Itoa(at + 1)
		}
		keys = append(keys, text+p.direction(key.Descending, key.NullsFirst))
	}
	return keys
}

// direction leaves out the place of NULLs only where no setting can change it.
func (p *printer) direction(descending, nullsFirst bool) (text string) {
	if descending {
		text = " DESC"
	}
	switch {
	case p.dialect == PostgreSQL && descending == nullsFirst:
		return text
	case nullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}

// bytewise makes text compare by its bytes. DuckDB and Spark do so by default.
func (p *printer) bytewise(e expr, t types.Type) expr {
	if p.dialect == PostgreSQL && t == types.Text {
		e.text, e.level, e.plain = e.above(collateLevel)+` COLLATE "C"`, collateLevel, false
	}
	return e
}

// ordinary undoes bytewise on a result, which would otherwise keep upper and lower to ASCII.
func (p *printer) ordinary(e expr, t types.Type) expr {
	if p.dialect == PostgreSQL && t == types.Text {
		e.text, e.level = e.above(collateLevel)+` COLLATE "default"`, collateLevel
	}
	return e
}
