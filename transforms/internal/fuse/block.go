// Package fuse has the rewrites that let one scan of some tables do the work of several.
package fuse

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/toolkit"
	"github.com/riffle/riffle/types"
)

// block is some relations under inner joins and filters, whatever their order.
type block struct {
	// tables holds the scan of each relation that is a filtered table, and nil for any other.
	relations []*memo.Group
	tables    []*operators.Scan
	classes   operators.Classes
	// conds holds all the other conjuncts, the tables' filters included.
	conds operators.Conds
}

func readBlock(g *memo.Group) *block {
	graph := toolkit.ReadJoins(g)
	b := &block{relations: graph.Relations, classes: graph.Classes, conds: graph.Others}
	for i, r := range b.relations {
		e := r.Normal()
		if filter, ok := e.Op.(*operators.Filter); ok && e.Inputs[0].Normal().Op.Def() == operators.ScanDef {
			b.conds = b.conds.And(filter.Conds)
			b.relations[i] = e.Inputs[0]
		}
		scan, _ := b.relations[i].Normal().Op.(*operators.Scan)
		b.tables = append(b.tables, scan)
	}
	return b
}

// isPlain reports whether the block is of tables alone, and may be read for any of their rows.
func (b *block) isPlain() bool { return !slices.Contains(b.tables, nil) && b.conds.Safe() }

// within finds a mention in another block for each of a plain block's tables. It returns their
// positions there, and the rewriter to their columns.
func (b *block) within(q *operators.Query, other *block) (at []int, rewriter *operators.Rewriter, ok bool) {
	twins := map[*operators.TableRef]*operators.TableRef{}
	for _, own := range b.tables {
		found := -1
		for i, scan := range other.tables {
			same := scan != nil && scan.Table.Table.Schema() == own.Table.Table.Schema() && !slices.Contains(at, i)
			if same && (found < 0 || scan.Table.Alias == own.Table.Alias) {
				found = i
			}
		}
		if found < 0 {
			return nil, nil, false
		}
		at = append(at, found)
		twins[own.Table] = other.tables[found].Table
	}
	return at, retarget(q, twins), true
}

// retarget returns the rewriter from the columns of some mentions of tables to those of others.
func retarget(q *operators.Query, twins map[*operators.TableRef]*operators.TableRef) *operators.Rewriter {
	return &operators.Rewriter{Query: q, Column: func(id operators.ColID) operators.ColID {
		if info := q.Column(id); twins[info.Table] != nil {
			return twins[info.Table].Column(info.Ordinal)
		}
		return id
	}}
}

// rewritten returns the block's classes and conjuncts with other columns.
func (b *block) rewritten(c *memo.Context, r *operators.Rewriter) (classes operators.Classes, conds operators.Conds) {
	for _, class := range b.classes {
		classes = append(classes, class.Rewrite(r))
	}
	return classes, b.conds.Rewrite(&operators.Rewriter{Query: c.Query, Scalar: func(s *operators.Scalar) *operators.Scalar {
		return c.Simplify(s.Rewrite(r))
	}})
}

// implies reports whether all the columns that some classes make equal are equal under others.
func implies(classes, weaker operators.Classes) bool {
	return !slices.ContainsFunc(weaker, func(class operators.ColSet) bool { return !class.SubsetOf(classes.Of(class.First())) })
}

// join builds the rows of some relations' cross product in which classes and conds hold. Normalization then puts each conjunct in its place.
func join(c *memo.Context, relations []*memo.Group, classes operators.Classes, conds operators.Conds) *memo.Group {
	product := relations[0]
	for _, r := range relations[1:] {
		product = c.Build(&operators.InnerJoin{}, product, r)
	}
	for _, class := range classes {
		members := class.Intersect(product.Cols()).List()
		for i := 1; i < len(members); i++ {
			conds = conds.With(c.Query.Compare(types.Equal, c.Query.Col(members[i-1]), c.Query.Col(members[i])))
		}
	}
	return c.Build(&operators.Filter{Conds: conds}, product)
}

// rescan builds a scan of a table that has those of some columns which are the table's.
func rescan(c *memo.Context, table *operators.TableRef, cols operators.ColSet) *memo.Group {
	scan := &operators.Scan{Table: table}
	for col := range cols.All() {
		if c.Query.Column(col).Table == table {
			scan.Cols = scan.Cols.Add(col)
		}
	}
	return c.Build(scan)
}

// Aggregates counts the relations of a block of inner joins that are aggregates.
var Aggregates = memo.NewProperty(func(e *memo.Expr, inputs []int) int {
	switch e.Op.(type) {
	case *operators.Aggregate:
		return 1
	case *operators.InnerJoin:
		return inputs[0] + inputs[1]
	}
	return 0
})
