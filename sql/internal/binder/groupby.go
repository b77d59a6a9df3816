package binder

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// grouping is a block's GROUP BY.
type grouping struct {
	keys []groupKey
	// byScalar finds a key's position from its expression.
	byScalar map[*operators.Scalar]int
	// subqueries holds the columns of the keys' subqueries, by their text.
	subqueries map[string]operators.ColID
	// sets lists positions in keys. A plain GROUP BY has one set.
	sets [][]int
	// setIndex is 0 when there is one set.
	setIndex  operators.ColID
	projector projector
	// hasSets is set when ROLLUP, CUBE or GROUPING SETS is written.
	hasSets bool
}

type groupKey struct {
	// source is the key's column below the grouping, and result its column above.
	source, result operators.ColID
}

func (b *binder) groupBy(sel *ast.Select, items []selectItem) {
	g := &grouping{byScalar: map[*operators.Scalar]int{}, subqueries: map[string]operators.ColID{}, sets: [][]int{nil}}
	b.block.grouping, b.block.clause = g, inGroupBy
	g.hasSets = slices.ContainsFunc(sel.GroupBy, func(e ast.Expr) bool { _, ok := e.(*ast.GroupingSets); return ok })
	for _, e := range sel.GroupBy {
		g.sets = crossSets(g.sets, b.groupingSets(e, items), e.Pos())
	}
	for _, item := range items {
		if _, known := g.byScalar[item.key]; item.key != nil && !known {
			g.byScalar[item.key] = item.keyAt
		}
	}
	for i, set := range g.sets {
		slices.Sort(set)
		g.sets[i] = slices.Compact(set)
	}
	if sel.GroupDistinct {
		slices.SortFunc(g.sets, slices.Compare)
		g.sets = slices.CompactFunc(g.sets, slices.Equal)
	}
	if len(g.sets) > 1 {
		g.setIndex = b.q.NewColumn("grouping_set", types.Int32)
		for i := range g.keys {
			g.keys[i].result = b.copyColumn(g.keys[i].source)
		}
	}
	b.block.beforeAggs = b.takeSteps(0)
}

// crossSets joins each set of one list with each set of another. It may reuse the first list.
func crossSets(left, right [][]int, pos int) [][]int {
	if len(right) == 1 {
		for i := range left {
			left[i] = append(left[i], right[0]...)
		}
		return left
	}
	checkSets(len(left)*len(right), pos)
	product := make([][]int, 0, len(left)*len(right))
	for _, l := range left {
		for _, r := range right {
			product = append(product, slices.Concat(l, r))
		}
	}
	return product
}

func checkSets(count, pos int) {
	if count > limits.GroupingSets {
		panic(diagnose.PastLimit(pos, limits.GroupingSets, "grouping sets"))
	}
}

// groupingSets returns the sets that one item of GROUP BY stands for.
func (b *binder) groupingSets(e ast.Expr, items []selectItem) [][]int {
	construct, ok := e.(*ast.GroupingSets)
	if !ok {
		return [][]int{b.groupKeys(e, items)}
	}
	sets := [][]int{nil}
	if construct.Kind == "sets" {
		sets = nil
	}
	for _, item := range construct.Items {
		switch construct.Kind {
		case "rollup":
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], b.groupKeys(item, items)))
		case "cube":
			sets = crossSets(sets, [][]int{b.groupKeys(item, items), nil}, e.Pos())
		default:
			sets = append(sets, b.groupingSets(item, items)...)
		}
		checkSets(len(sets), e.Pos())
	}
	return sets
}

// groupKeys binds an expression, or a list of them in parentheses.
func (b *binder) groupKeys(e ast.Expr, items []selectItem) []int {
	if row, ok := e.(*ast.Row); ok {
		var keys []int
		for _, item := range row.Items {
			keys = append(keys, b.groupKeys(item, items)...)
		}
		return keys
	}
	i := b.groupedItem(e, items)
	if i == missing {
		return []int{b.addKey(b.scalar(b.expr(e)), "key")}
	}
	item := &items[i]
	if item.key == nil {
		item.key = b.scalar(b.selectItem(item))
		item.keyAt = b.addItemKey(items, i)
	}
	return []int{item.keyAt}
}

// addItemKey makes a key of a select item. As in PostgreSQL, one that repeats another is a key of
// its own, which a grouping set may lack while it has the other.
func (b *binder) addItemKey(items []selectItem, at int) int {
	g, item := b.block.grouping, &items[at]
	for i := range items {
		other := items[i].key
		if _, isColumn := items[i].expr.(*ast.Column); isColumn && i < at && other == nil && g.hasSets {
			other = b.selectItem(&items[i]).scalar
		}
		if i != at && other == item.key && g.hasSets && (i < at || g.byScalar[other] == items[i].keyAt) {
			col := b.newColumn(item.name, item.key)
			g.projector.items = append(g.projector.items, operators.Projection{Col: col, Expr: item.key})
			g.keys = append(g.keys, groupKey{col, col})
			return len(g.keys) - 1
		}
	}
	return b.addKey(item.key, item.name)
}

// groupedItem returns the select item that a key names, or missing. A column of FROM comes before
// an output name.
func (b *binder) groupedItem(e ast.Expr, items []selectItem) int {
	switch e := e.(type) {
	case *ast.Literal:
		return position(e, len(items), inGroupBy)
	case *ast.Column:
		if e.Table != "" || findColumn(b.block.relations, e.Name, false).relation != nil {
			return missing
		}
		found := missing
		for i := range items {
			if items[i].name != e.Text {
				continue
			}
			if found != missing {
				panic(diagnose.At(e.Pos(), types.AmbiguousColumn, "GROUP BY %q is ambiguous", e.Text))
			}
			found = i
		}
		return found
	}
	return missing
}

func (b *binder) addKey(s *operators.Scalar, name string) int {
	g := b.block.grouping
	i, ok := g.byScalar[s]
	if !ok {
		col := b.project(&g.projector, s, name)
		i, g.keys = len(g.keys), append(g.keys, groupKey{col, col})
		g.byScalar[s] = i
	}
	return i
}

// groupingCall binds GROUPING(keys), which has a bit for each key that the row's set lacks.
func (b *binder) groupingCall(e *ast.Call) operand {
	const maxArgs = 31
	firstReference := len(b.references)
	args := b.exprs(e.Args)
	if len(args) == 0 || len(args) > maxArgs {
		panic(diagnose.At(e.Pos(), types.SyntaxError, "GROUPING takes from 1 to %d arguments", maxArgs))
	}
	owner := b.claim(e, firstReference)
	g := cmp.Or(owner.grouping, &grouping{})
	masks := make([]int64, len(g.sets))
	for _, arg := range args {
		key, ok := g.byScalar[b.scalar(arg)]
		if !ok {
			panic(diagnose.At(arg.pos, types.GroupingError, "the arguments of GROUPING must be expressions of GROUP BY"))
		}
		for i, set := range g.sets {
			masks[i] <<= 1
			if !slices.Contains(set, key) {
				masks[i]++
			}
		}
	}
	number := func(n int64) *operators.Scalar { return b.q.Const(types.NewInt(n), types.Int32) }
	var branches []*operators.Scalar
	for i, mask := range masks {
		if mask != 0 {
			branches = append(branches, b.q.Compare(types.Equal, b.q.Col(g.setIndex), number(int64(i))), number(mask))
		}
	}
	if branches == nil {
		return computed(number(0), e.Pos())
	}
	b.mention(reference{block: owner, col: g.setIndex, pos: e.Pos()})
	return computed(b.q.Scalar(&operators.Case{}, append(branches, number(0))...), e.Pos())
}
