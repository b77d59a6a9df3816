package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// referencedKey defines the parent's key columns as the child's, if on is just the equalities of a
// foreign key from a table in child to parent.
func referencedKey(q *operators.Query, child rel, parent *operators.TableRef, on operators.Conds) operators.Projections {
	var key operators.Projections
	var from *operators.TableRef
	var pairs [][2]int
	for _, cond := range on {
		own, referenced, ok := cond.AsEquality()
		if ok && q.Column(own).Table == parent {
			own, referenced = referenced, own
		}
		source, target := q.Column(own), q.Column(referenced)
		if !ok || source.Table == nil || target.Table != parent || source.Type != target.Type || from != nil && source.Table != from {
			return nil
		}
		// The child's value cannot stand for the parent's if equal values may differ, as 1.0 and 1.00 do.
		if target.Type.HasVariants() {
			return nil
		}
		from = source.Table
		pairs = append(pairs, [2]int{source.Ordinal, target.Ordinal})
		key = append(key, operators.Projection{Col: referenced, Expr: q.Col(own)})
	}
	if from == nil || !key.Usage().Reads.SubsetOf(child.Cols()) {
		return nil
	}
	for _, foreign := range from.Table.Schema().ForeignKeys {
		matches := foreign.Parent == parent.Table.Schema().Name && len(foreign.Columns) == len(pairs)
		for i, ordinal := range foreign.Columns {
			matches = matches && slices.Contains(pairs, [2]int{ordinal, foreign.ParentColumns[i]})
		}
		if matches {
			return key
		}
	}
	return nil
}

// alwaysMatched reports whether a foreign key gives each row of child a match in parent.
func alwaysMatched(q *operators.Query, child, parent rel, on operators.Conds) bool {
	referenced := on.Cols().Intersect(parent.Cols())
	if referenced.Empty() {
		return false
	}
	table := q.Column(referenced.First()).Table
	if table == nil {
		return false
	}
	key := referencedKey(q, child, table, on)
	return !key.Empty() && key.Usage().Reads.SubsetOf(child.Props().NotNull) && hasEveryRow(q, parent, table)
}

// hasEveryRow reports whether each row of a table is part of some row of r.
func hasEveryRow(q *operators.Query, r rel, table *operators.TableRef) bool {
	switch e := r.Normal(); op := e.Op.(type) {
	case *operators.Scan:
		return op.Table == table
	case *operators.Project, *operators.LeftJoin:
		return hasEveryRow(q, e.Inputs[0], table)
	case *operators.InnerJoin:
		for side, input := range e.Inputs {
			if hasEveryRow(q, input, table) {
				return alwaysMatched(q, input, e.Inputs[1-side], op.On)
			}
		}
	}
	return false
}

// notNull tests the values of items.
func notNull(q *operators.Query, items operators.Projections) operators.Conds {
	tests := make([]scalar, len(items))
	for i, item := range items {
		tests[i] = q.Not(q.IsNull(item.Expr))
	}
	return operators.NewConds(tests...)
}

// filteredScan returns the scan that r is, and the filter on it, or nil.
func filteredScan(r rel) (*operators.Scan, operators.Conds) {
	var conds operators.Conds
	if filter, ok := r.Normal().Op.(*operators.Filter); ok {
		r, conds = r.Normal().Inputs[0], filter.Conds
	}
	scan, _ := r.Normal().Op.(*operators.Scan)
	return scan, conds
}

// sameRow returns a mention in r of twin's table whose key on equates with twin's, or nil.
func sameRow(q *operators.Query, r rel, twin *operators.Scan, on operators.Conds) *operators.TableRef {
	var original *operators.TableRef
	var equated []int
	for _, cond := range on {
		a, b, ok := cond.AsEquality()
		x, y := q.Column(a), q.Column(b)
		if x.Table == twin.Table {
			x, y = y, x
		}
		if ok && y.Table == twin.Table && x.Table != nil && x.Table != twin.Table && x.Ordinal == y.Ordinal &&
			x.Table.Table.Schema() == twin.Table.Table.Schema() && (original == nil || original == x.Table) {
			original, equated = x.Table, append(equated, x.Ordinal)
		}
	}
	if original == nil || !scansDirectly(r, original) {
		return nil
	}
	for _, key := range twin.Table.Table.Schema().Keys {
		if !slices.ContainsFunc(key.Columns, func(ordinal int) bool { return !slices.Contains(equated, ordinal) }) {
			return original
		}
	}
	return nil
}

// scansDirectly reports whether a table's rows reach the top of r through filters and inner joins alone.
func scansDirectly(r rel, table *operators.TableRef) bool {
	switch e := r.Normal(); op := e.Op.(type) {
	case *operators.Scan:
		return op.Table == table
	case *operators.Filter, *operators.InnerJoin:
		return slices.ContainsFunc(e.Inputs, func(input rel) bool { return scansDirectly(input, table) })
	}
	return false
}

// twinColumns defines each of twin's columns as the same column of another mention of its table.
func twinColumns(q *operators.Query, original *operators.TableRef, twin *operators.Scan) operators.Projections {
	var items operators.Projections
	for col := range twin.Cols.All() {
		items = append(items, operators.Projection{Col: col, Expr: q.Col(original.Column(q.Column(col).Ordinal))})
	}
	return items
}

// reading returns r with its scan of a table widened to the columns that items read.
func reading(c *memo.Context, r rel, table *operators.TableRef, items operators.Projections) rel {
	if !scansDirectly(r, table) {
		return r
	}
	if scan, ok := r.Normal().Op.(*operators.Scan); ok {
		return c.Build(&operators.Scan{Table: table, Cols: scan.Cols.Union(items.Usage().Reads)})
	}
	return plan.MapInputs(c, r, func(input rel) rel { return reading(c, input, table, items) })
}
