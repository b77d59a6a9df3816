package unparse

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// relation returns a block that has those of the needed columns that a node gives, and no others.
func (p *printer) relation(node *operators.Node, needed operators.ColSet) *block {
	b := p.operator(node, needed)
	needed = needed.Union(b.order.Cols())
	maps.DeleteFunc(b.cols, func(col operators.ColID, _ expr) bool { return !needed.Contains(col) })
	return b
}

func (p *printer) operator(node *operators.Node, needed operators.ColSet) *block {
	if join, on, ok := joinOf(node.Op); ok {
		return p.join(node, join, on, needed)
	}
	switch op := node.Op.(type) {
	case *operators.Scan:
		return p.scan(op.Table, op.Cols.Intersect(needed).List())
	case *operators.Values:
		return p.values(op)
	case *operators.Filter:
		return p.filter(p.relation(node.Inputs[0], needed.Union(op.Conds.Cols())), op.Conds)
	case *operators.Project:
		return p.project(node.Inputs[0], op.Items, needed)
	case *operators.Trim:
		return p.relation(node.Inputs[0], needed.Intersect(op.Cols))
	case *operators.Aggregate:
		return p.aggregate(node.Inputs[0], op.Keys, op.Aggs, needed)
	case *operators.PartialAggregate:
		b := p.aggregate(node.Inputs[0], op.Keys, op.Aggs, needed)
		if op.Keys.Empty() {
			b.having = append(b.having, predicate("count(*) > 0"))
		}
		return b
	case *operators.GroupingSets:
		return p.groupingSets(node.Inputs[0], op, needed)
	case *operators.Window:
		return p.window(node.Inputs[0], op, needed)
	case *operators.UnionAll:
		return p.union(node.Inputs, op, needed)
	case *operators.Limit:
		return p.limit(p.relation(node.Inputs[0], needed.Union(op.Ordering.Cols())), op)
	case *operators.CTEAnchor:
		return p.anchor(node, op.ID, needed)
	case *operators.RecursiveUnion:
		return p.recursive(node, op)
	case *operators.CTEConsumer:
		return p.consumer(op)
	}
	return p.operator(p.logicalForm(node.Op, node.Inputs), needed)
}

func (p *printer) scan(table *operators.TableRef, cols operators.ColList) *block {
	schema, names := table.Table.Schema(), make([]string, len(cols))
	for i, col := range cols {
		ordinal := p.q.Column(col).Ordinal
		names[i] = schema.Columns[ordinal].Name
		if t := schema.Columns[ordinal].Type; t.Kind != types.KindOpaque {
			p.typeName(t)
		}
	}
	if p.dialect != PostgreSQL {
		seen := map[string]bool{}
		for _, column := range schema.Columns {
			name := strings.ToLower(column.Name)
			if seen[name] {
				panic(p.refuse("table %s, with two columns named %q but for case,", schema.Name, name))
			}
			seen[name] = true
		}
	}
	return p.derive(p.tableName(table.Table), table.Alias, cols, names)
}

func (p *printer) values(op *operators.Values) *block {
	row := func(scalars []*operators.Scalar) *block {
		b := &block{cols: map[operators.ColID]expr{}}
		for i, col := range op.Cols {
			if scalars == nil {
				b.cols[col] = p.null(p.q.Column(col).Type)
			} else {
				b.cols[col] = p.value(scalars[i], nil)
			}
		}
		return b
	}
	switch len(op.Rows) {
	case 0:
		b := row(nil)
		b.where = []expr{atom("false")}
		return b
	case 1:
		return row(op.Rows[0])
	}
	names, rows := p.columnNames(op.Cols), make([]string, len(op.Rows))
	// Only PostgreSQL takes any expression in VALUES.
	if usage := op.Rows.Usage(); p.dialect != PostgreSQL && (usage.Volatile || usage.CanFail || !usage.Reads.Empty()) {
		for i := range rows {
			rows[i] = p.render(row(op.Rows[i]), op.Cols, names)
		}
		return p.derive(unionOf(rows), "t", op.Cols, names)
	}
	for i := range rows {
		rows[i] = "(1)"
		if len(op.Cols) > 0 {
			rows[i] = "(" + list(p.each(op.Rows[i], nil, p.scalar)) + ")"
		}
	}
	return p.listed(rows, op.Cols, names)
}

// listed starts a block that reads a VALUES list.
func (p *printer) listed(rows []string, cols operators.ColList, names []string) *block {
	b := p.derive("(VALUES "+commas(rows)+")", "t", cols, names)
	quoted := []string{"one"}[:1-min(len(names), 1)]
	for _, name := range names {
		quoted = append(quoted, p.quote(name))
	}
	b.from[0].text += " (" + strings.Join(quoted, ", ") + ")"
	return b
}

func (p *printer) project(input *operators.Node, items operators.Projections, needed operators.ColSet) *block {
	items = slices.DeleteFunc(slices.Clone(items), func(item operators.Projection) bool { return !needed.Contains(item.Col) })
	usage := items.Usage()
	b := p.relation(input, needed.Minus(usage.Defines).Union(usage.Reads))
	if b.limit != "" && (usage.CanFail || usage.Volatile) || b.has(usage.Reads, expr.isCostly) {
		b = p.wrap(b)
	}
	for _, item := range items {
		b.cols[item.Col] = p.value(item.Expr, scope{b})
	}
	return b
}

func (p *printer) union(inputs []*operators.Node, op *operators.UnionAll, needed operators.ColSet) *block {
	pick := func(from operators.ColList) (picked operators.ColList) {
		for j, col := range op.Cols {
			if needed.Contains(col) {
				picked = append(picked, from[j])
			}
		}
		return picked
	}
	cols, branches := pick(op.Cols), make([]string, len(inputs))
	names := p.columnNames(cols)
	for i, input := range inputs {
		sources := pick(op.Sources[i])
		b := p.relation(input, sources.Set())
		branches[i] = p.render(b, sources, names)
		if b.limit != "" || b.with != nil {
			branches[i] = nested(branches[i])
		}
	}
	return p.derive(unionOf(branches), "t", cols, names)
}

func unionOf(branches []string) string {
	return nested(strings.Join(branches, newline+"UNION ALL"+newline))
}

func (p *printer) limit(b *block, op *operators.Limit) *block {
	if op.Count == operators.NoLimit && op.Offset == 0 {
		return b
	}
	if p.dialect == Spark && (op.Count > math.MaxInt32 || op.Offset > math.MaxInt32-max(op.Count, 0)) {
		panic(p.refuse("a LIMIT and OFFSET of over %d rows", math.MaxInt32))
	}
	b = p.sorted(b, op.Ordering)
	if op.Count != operators.NoLimit {
		b.limit = newline + "LIMIT " + strconv.FormatInt(op.Count, 10)
	}
	if op.Offset > 0 {
		b.limit += newline + "OFFSET " + strconv.FormatInt(op.Offset, 10)
	}
	return b
}
