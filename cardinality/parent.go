package cardinality

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// parentLift returns how many times as many rows two filtered tables give as their class would by its counts
// alone. A filter on a parent's dates follows those on its child, as an order's date does its items'.
func (k *class) parentLift(x *estimation) float64 {
	lift := 1.0
	for _, child := range k.columns {
		if !child.fromTable() || child.sample == child.sample.all || len(child.stats.ParentTimes) == 0 {
			continue
		}
		for _, parent := range k.columns {
			if parent.fromTable() && parent.name() == child.stats.Parent {
				lift *= k.measureParentLift(x, child, parent)
			}
		}
	}
	return lift
}

func (c *column) name() catalog.ColumnName {
	schema := c.sample.table.Table.Schema()
	return catalog.ColumnName{Table: schema.Name, Column: schema.Columns[c.ordinal].Name}
}

func (k *class) measureParentLift(x *estimation, child, parent *column) float64 {
	times := map[operators.ColID]*vector.Vector{}
	var known operators.ColSet
	for id := range parent.sample.conds.Cols().All() {
		column := x.query.Column(id)
		for _, time := range child.stats.ParentTimes {
			if time.Name == parent.sample.table.Table.Schema().Columns[column.Ordinal].Name && time.Sample.Type() == column.Type {
				times[id], known = time.Sample.Gather(child.sample.passing), known.Add(id)
			}
		}
	}
	conds, _ := parent.sample.conds.Split(func(cond *operators.Scalar) bool { return cond.Cols().SubsetOf(known) })
	if conds.Empty() || child.sample.size() < leastPaired {
		return 1
	}
	all := parent.sample.all
	dated := all.filter(x, conds, func() float64 { return parent.sample.rows / all.rows })
	hits, err := eval.Select(x.ctx, conds, func(id operators.ColID) *vector.Vector { return times[id] }, child.sample.size())
	if dated == nil || err != nil {
		return 1
	}

	// The counts explain a part already, where keys are handed out in the order of time.
	rateOf := func(int) float64 { return dated.rows / all.rows }
	if own, other := child.countsIn(k.domain), parent.countsIn(k.domain); own != nil && other != nil && own.Cells != nil {
		shares := dated.spread(other)
		rateOf = func(row int) float64 {
			return shares[own.Cells[row]] * dated.rows / max(float64(other.Rows[own.Cells[row]]), 1)
		}
	}
	// Half a row on each side keeps a sample without hits from meaning no rows.
	expected := child.sample.evenWeight() / 2
	found := expected
	for _, row := range child.sample.passing {
		expected += child.sample.weight(int(row)) * rateOf(int(row))
	}
	for _, hit := range hits {
		found += child.sample.weight(child.sample.row(int(hit)))
	}
	return believed(found/expected, 1/(float64(len(hits))+0.5))
}
