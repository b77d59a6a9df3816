package binder

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// sortKey is an item of ORDER BY or DISTINCT ON, as a position among the block's targets.
type sortKey struct {
	ast.SortItem
	target int
}

func (b *binder) orderBy(items []ast.SortItem) []sortKey {
	b.block.clause = inOrderBy
	keys := make([]sortKey, len(items))
	for i, item := range items {
		keys[i] = sortKey{item, b.sortTarget(item.Expr)}
	}
	return keys
}

func (b *binder) distinctOn(exprs []ast.Expr) []sortKey {
	var keys []sortKey
	for _, e := range exprs {
		keys = append(keys, sortKey{ast.SortItem{Expr: e}, b.sortTarget(e)})
	}
	return keys
}

// sortTarget returns the target that a key names, or adds one. An output name comes before a column
// of FROM.
func (b *binder) sortTarget(e ast.Expr) int {
	here := b.block
	switch e := e.(type) {
	case *ast.Literal:
		width := slices.IndexFunc(here.targets, func(t target) bool { return t.name == "" })
		if width < 0 {
			width = len(here.targets)
		}
		return position(e, width, inOrderBy)
	case *ast.Column:
		if e.Table == "" {
			if i := b.findTarget(e.Name); i != missing {
				return i
			}
		}
	}
	if len(here.targets) >= 2*limits.Columns {
		panic(diagnose.PastLimit(e.Pos(), limits.Columns, "columns"))
	}
	o := b.expr(e)
	here.targets = append(here.targets, target{operand: o})
	return len(here.targets) - 1
}

// findTarget returns the position of an output name, or missing.
func (b *binder) findTarget(name ast.Name) int {
	found, targets := missing, b.block.targets
	for i := range targets {
		switch {
		case targets[i].name != name.Text:
		case found == missing:
			found = i
		case targets[i].scalar != targets[found].scalar || targets[i].value != targets[found].value:
			panic(diagnose.At(name.Pos(), types.AmbiguousColumn, "ORDER BY %q is ambiguous", name.Text))
		}
	}
	return found
}

// position reads a literal as a place in a select list, and returns it counted from 0.
func position(l *ast.Literal, width int, in clause) int {
	n, err := strconv.Atoi(l.Text)
	switch {
	case l.Kind != ast.Number || err != nil:
		panic(diagnose.At(l.Pos(), types.SyntaxError, "a constant in %s must be an integer, the position of an output column", in))
	case n < 1 || n > width:
		panic(diagnose.At(l.Pos(), diagnose.InvalidColumnReference, "%s position %d is not in the select list", in, n))
	}
	return n - 1
}

func (b *binder) ordering(keys []sortKey) operators.Ordering {
	var ordering operators.Ordering
	for _, key := range keys {
		if col := b.block.targets[key.target].col; col != 0 {
			ordering = appendKey(ordering, operators.SortKey{Col: col, Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
	}
	return ordering
}

// appendKey adds a key, unless the ordering already has its column.
func appendKey(ordering operators.Ordering, key operators.SortKey) operators.Ordering {
	if slices.ContainsFunc(ordering, func(other operators.SortKey) bool { return other.Col == key.Col }) {
		return ordering
	}
	return append(ordering, key)
}

// distinctRows binds SELECT DISTINCT.
func (b *binder) distinctRows(rows rowset, keys []sortKey) *operators.Node {
	cols := rows.cols()
	for _, key := range keys {
		if col := b.block.targets[key.target].col; col != 0 && !slices.Contains(cols, col) {
			panic(diagnose.At(key.Expr.Pos(), diagnose.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in the select list"))
		}
	}
	return b.distinct(rows.node, cols)
}

// firstOfEach binds DISTINCT ON.
func (b *binder) firstOfEach(rows rowset, on, keys []sortKey) *operators.Node {
	partition := b.ordering(on).Cols()
	unsorted := partition
	for _, key := range keys {
		col := b.block.targets[key.target].col
		if col != 0 && !partition.Contains(col) && !unsorted.Empty() {
			panic(diagnose.At(key.Expr.Pos(), diagnose.InvalidColumnReference, "ORDER BY must begin with the expressions of DISTINCT ON"))
		}
		unsorted = unsorted.Remove(col)
	}
	within := slices.DeleteFunc(slices.Clone(rows.ordering), func(key operators.SortKey) bool { return partition.Contains(key.Col) })
	node, number := b.numberRows(rows.node, operators.RowNumber, partition, within)
	return where(node, b.q.Compare(types.Equal, number, b.q.Const(types.NewInt(1), types.Int64)))
}
