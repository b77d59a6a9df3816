package trial

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// Examples nearly always join, group and sort by integers. These types are stored, compared and hashed in other ways.
// Text gets several turns, since few databases hold texts that are nearly equal.
var keyTypes = []types.Type{types.Text, types.Text, types.Text, types.Text, types.Decimal(9, 2), types.Numeric, types.Float64, types.Date, types.Interval}

// sweepTypes tries each example with its integer columns given another type, a linked set of them at a time.
func (c *checker) sweepTypes(seeds []entry) *Failure {
	c.source.Seed(c.Seed, 4)
	var retyped []entry
	for _, e := range seeds {
		if e.first == nil {
			continue
		}
		for _, columns := range linkedColumns(e.first.q, e.catalog) {
			for _, to := range keyTypes {
				other, fired := c.withType(e, columns, to), c.fired
				if failure := c.tryUntilFired(other, 100, 0); failure != nil {
					return failure
				}
				if c.fired > fired {
					retyped = append(retyped, other)
				}
			}
		}
	}
	const share = 10
	for i := 0; i < c.Variations/share && retyped != nil && c.ctx.Err() == nil; i++ {
		e := c.varied(retyped)
		if failure := c.try(e, c.plan(c.drawTrial(e), e.stage, noLimit), usualDatabases); failure != nil {
			return failure
		}
	}
	return nil
}

func (c *checker) withType(e entry, columns []tableColumn, to types.Type) entry {
	tables := retypedCatalog{e.catalog, map[string]catalog.Table{}}
	for _, column := range columns {
		table, _ := tables.Table(column.table)
		schema := *table.Schema()
		schema.Columns = slices.Clone(schema.Columns)
		schema.Columns[column.ordinal].Type = to
		tables.changed[column.table] = retypedTable{&schema, table}
	}
	from := c.newOrigin(tables, e.first.uses)
	from.needed, from.budget, from.stage = e.needed, e.budget, e.stage
	e.origin = from
	return e
}

type tableColumn struct {
	table   string
	ordinal int
}

// columnSets holds sets of columns that must keep one type.
type columnSets [][]tableColumn

func (s *columnSets) link(columns ...tableColumn) {
	var apart columnSets
	merged := slices.Clone(columns)
	for _, set := range *s {
		if slices.ContainsFunc(set, func(column tableColumn) bool { return slices.Contains(columns, column) }) {
			merged = append(merged, set...)
		} else {
			apart = append(apart, set)
		}
	}
	*s = append(apart, merged)
}

// linkedColumns returns the integer columns that a query compares, groups or sorts by, each with
// those that a comparison or a foreign key links it to.
func linkedColumns(q *operators.Query, tables catalog.Catalog) columnSets {
	var sets columnSets
	var keys []tableColumn
	note := func(cols operators.ColSet) {
		var columns []tableColumn
		for col := range cols.All() {
			if info := q.Column(col); info.Table != nil && info.Type.IsInteger() {
				columns = append(columns, tableColumn{info.Table.Table.Schema().Name, info.Ordinal})
			}
		}
		keys = append(keys, columns...)
		sets.link(columns...)
	}
	plans.Walk(q.Root, func(node *operators.Node) {
		for col := range keysOf(node.Op).All() {
			note(operators.Cols(col))
		}
		for _, scalar := range plans.Scalars(q, node.Op) {
			eachComparison(scalar, note)
		}
	})
	for _, name := range tables.Names() {
		if table, ok := tables.Table(name); ok {
			sets.linkForeignKeys(table.Schema())
		}
	}
	return slices.DeleteFunc(sets, func(set []tableColumn) bool {
		isKey := func(column tableColumn) bool { return slices.Contains(keys, column) }
		isFixed := func(column tableColumn) bool { return !canRetype(tables, column.table) }
		return !slices.ContainsFunc(set, isKey) || slices.ContainsFunc(set, isFixed)
	})
}

func (s *columnSets) linkForeignKeys(schema *catalog.Schema) {
	for _, key := range schema.ForeignKeys {
		for i, ordinal := range key.Columns {
			s.link(tableColumn{schema.Name, ordinal}, tableColumn{key.Parent, key.ParentColumns[i]})
		}
	}
}

// keysOf returns the columns that an operator groups or sorts by.
func keysOf(op operators.Operator) operators.ColSet {
	switch op := op.(type) {
	case *operators.Output:
		return op.Ordering.Cols()
	case *operators.GroupingSets:
		return op.Grouping.Sources.Set()
	}
	keys, _ := tiesOf(op)
	return keys
}

func eachComparison(s *operators.Scalar, visit func(operators.ColSet)) {
	if s.Op.Def() == operators.CompareDef {
		visit(s.Cols())
		return
	}
	for _, arg := range s.Args {
		eachComparison(arg, visit)
	}
}

// canRetype is false for a table whose own code counts on its types.
func canRetype(tables catalog.Catalog, name string) bool {
	table, _ := tables.Table(name)
	_, isPartitioned := table.(catalog.Partitioned)
	_, isIndexed := table.(catalog.Indexed)
	return catalog.AccessOf(table) == nil && !isPartitioned && !isIndexed
}

type retypedCatalog struct {
	catalog.Catalog
	changed map[string]catalog.Table
}

// Table implements catalog.Catalog.
func (c retypedCatalog) Table(name string) (catalog.Table, bool) {
	if table, ok := c.changed[name]; ok {
		return table, true
	}
	return c.Catalog.Table(name)
}

type retypedTable struct {
	schema   *catalog.Schema
	original catalog.Table
}

// Schema implements catalog.Table.
func (t retypedTable) Schema() *catalog.Schema { return t.schema }

// Statistics leaves out the columns', whose values are of the old types.
func (t retypedTable) Statistics() *catalog.Statistics {
	return &catalog.Statistics{Rows: t.original.Statistics().Rows}
}

// Orderings implements catalog.Ordered.
func (t retypedTable) Orderings() [][]int {
	if ordered, ok := t.original.(catalog.Ordered); ok {
		return ordered.Orderings()
	}
	return nil
}
