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

// selectItem is one column of a select list, after * has been expanded.
type selectItem struct {
	name string
	expr ast.Expr
	// starred is set for a column that a * stands for.
	starred place
	// key is set once GROUP BY has bound the item.
	key *operators.Scalar
	// keyAt is then the position of its grouping key.
	keyAt int
}

// target is a bound select item. One with no name is there only for ORDER BY.
type target struct {
	operand
	name string
	col  operators.ColID
}

func (b *binder) selectBlock(sel *ast.Select, orderBy []ast.SortItem, need need) rowset {
	here := b.openBlock(sel.Pos(), inFrom)
	rows := b.from(sel.From)
	here.inside.relations, here.inputOrder = here.relations, rows.ordering
	rows.node = filter(rows.node, b.conjuncts(sel.Where, inWhere))

	// Under EXISTS, a * would only make the scans read columns that nothing uses.
	plain := !sel.Distinct && sel.DistinctOn == nil && sel.GroupBy == nil && sel.Having == nil && orderBy == nil
	items := b.expandStars(sel, need == rowsOnly && plain)
	if sel.GroupBy != nil {
		b.groupBy(sel, items)
	}
	firstReference := len(b.references)
	b.defineWindows(sel.Windows)
	b.bindTargets(items)
	having := b.conjuncts(sel.Having, inHaving)
	sortKeys, distinctOn := b.orderBy(orderBy), b.distinctOn(sel.DistinctOn)

	if sel.GroupBy != nil || having != nil || here.aggs != nil {
		node := filter(b.group(rows.node, firstReference, having), having)
		rows = rowset{node: node, atMostOne: sel.GroupBy == nil}
	}
	rows.node = applySteps(b.applyWindows(rows.node, rows.ordering), here.steps)
	rows = b.projectTargets(rows, len(items), sel.Distinct)
	if orderBy != nil || sel.Distinct {
		rows.ordering = b.ordering(sortKeys)
	}
	if sel.Distinct {
		rows.node = b.distinctRows(rows, sortKeys)
	} else if distinctOn != nil {
		rows.node = b.firstOfEach(rows, distinctOn, sortKeys)
	}
	b.closeBlock()
	return rows
}

func (b *binder) expandStars(sel *ast.Select, dropStars bool) []selectItem {
	items := make([]selectItem, 0, len(sel.Items))
	for _, written := range sel.Items {
		star, isStar := written.Expr.(*ast.Star)
		switch {
		case !isStar:
			items = append(items, selectItem{name: cmp.Or(written.Alias, columnName(written.Expr)), expr: written.Expr})
		case star.Table != "":
			r, _ := b.findRelation(star.Table, star.Pos())
			items = appendStar(items, star, r, dropStars)
		case sel.From == nil:
			panic(diagnose.At(star.Pos(), types.SyntaxError, "SELECT * needs a FROM"))
		default:
			for _, r := range b.block.relations {
				items = appendStar(items, star, r, dropStars)
			}
		}
		if len(items) > limits.Columns {
			panic(diagnose.PastLimit(written.Expr.Pos(), limits.Columns, "columns"))
		}
	}
	return items
}

func appendStar(items []selectItem, star *ast.Star, r *relation, drop bool) []selectItem {
	if drop {
		return items
	}
	items = slices.Grow(items, r.width())
	for i := range r.width() {
		if star.Table != "" || !r.merged[i] {
			items = append(items, selectItem{name: r.columnName(i), expr: star, starred: place{r, i}})
		}
	}
	return items
}

func (b *binder) selectItem(item *selectItem) operand {
	star, ok := item.expr.(*ast.Star)
	if !ok {
		return b.expr(item.expr)
	}
	owner := b.block
	if star.Table != "" {
		_, owner = b.findRelation(star.Table, star.Pos())
	}
	return b.read(owner, item.starred, star.Pos())
}

func (b *binder) bindTargets(items []selectItem) {
	here := b.block
	here.clause = inSelect
	here.targets = make([]target, len(items))
	for i := range items {
		item, t := &items[i], &here.targets[i]
		switch t.name = item.name; {
		case item.key == nil:
			t.operand = b.selectItem(item)
		case here.grouping.setIndex != 0:
			// Even a constant is NULL in the sets that lack it, and an equal item may be another key.
			t.operand = computed(b.q.Col(here.grouping.keys[item.keyAt].result), item.expr.Pos())
		default:
			t.operand = computed(item.key, item.expr.Pos())
		}
	}
}

// projectTargets gives the targets their columns, and makes the first count of them the outputs.
func (b *binder) projectTargets(rows rowset, count int, distinct bool) rowset {
	var p projector
	rows.outputs = make([]output, count)
	for i := range b.block.targets {
		t := &b.block.targets[i]
		if t.scalar != nil || distinct && i < count {
			t.col = b.project(&p, b.scalar(t.operand), cmp.Or(t.name, "order"))
		}
		if i < count {
			rows.outputs[i] = (output{name: t.name, pos: t.pos, col: t.col})
			if t.col == 0 {
				rows.outputs[i].pending = &t.operand
			}
		}
	}
	rows.node = p.over(rows.node)
	return rows
}
