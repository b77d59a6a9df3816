package cost

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// prices is the Default model for one query.
type prices struct {
	*coefficients
	query      *operators.Query
	added      map[*operators.Def]Func
	unfiltered bool
	// payload holds the columns that are carried through joins, as opposed to used up by a filter or
	// a join. It knows of the columns up to bound.
	payload operators.ColSet
	bound   operators.ColID

	// These remember what was worked out, the first three by ID.
	groups  []groupFacts
	columns []column
	scalars []float64
	joins   map[*memo.Expr]*keyedJoin
	placed  placedJoin
}

type groupFacts struct {
	// width is 1 more than Width, or 0.
	width      float64
	filterable operators.ColSet
	traced     bool
}

// group returns a record that is valid until the next call.
func (p *prices) group(g *memo.Group) *groupFacts {
	if grow := g.ID() + 1 - len(p.groups); grow > 0 {
		p.groups = append(p.groups, make([]groupFacts, grow+8)...)
	}
	return &p.groups[g.ID()]
}

// Cost implements Prices.
func (p *prices) Cost(e *memo.Expr) operators.Cost { return p.CostIn(e, 0) }

// CostIn implements memo.SituatedCosts.
func (p *prices) CostIn(e *memo.Expr, at memo.Situation) operators.Cost {
	if price, ok := p.added[e.Op.Def()]; ok {
		return price(e)
	}
	above := unpack(at)
	if j := p.joinAt(e, above); j != nil {
		return operators.Cost(p.startup + p.join(j))
	}
	read := 0.0
	for i, input := range e.Inputs {
		read += p.through(e, above, i).rows(input)
	}
	return operators.Cost(p.startup + p.work(e, above, read))
}

func (p *prices) work(e *memo.Expr, above filters, read float64) float64 {
	g := e.Group()
	rows := above.rows(g)
	switch op := e.Op.(type) {
	case *physical.Scan:
		return p.scan(op, g, above)
	case *physical.SourceScan, *physical.Lookup, *physical.LookupJoin:
		return p.fetch(e, read, rows)
	case *physical.IndexScan:
		return p.indexScan(op, g)
	case *physical.PartitionScan:
		return p.partitionScan(op, g)
	case *physical.Filter:
		// A filter here costs a little more than one in a scan, which skips zones and unread columns.
		return p.startup + read*p.condsWork(e.Inputs, op.Conds, math.Pow(rows/max(read, 1), 1/float64(len(op.Conds)))) + rows*p.Width(g)*p.selectWord
	case *physical.Project:
		work := 0.0
		for _, item := range op.Items {
			work += p.scalarWork(e.Inputs, item.Expr)
		}
		return read * work
	case *physical.HashAggregate:
		return p.grouping(e.Inputs[0], read, rows, op.Keys, op.Aggs)
	case *physical.PartialAggregate:
		return p.partial(op, e, read, rows)
	case *physical.GroupingSets:
		// The input is grouped by all the keys, and each set is made from the groups of a finer one.
		return p.grouping(e.Inputs[0], read+rows, rows, op.Grouping.Sources.Set(), op.Aggs)
	case *physical.StreamAggregate:
		return p.streaming(op, e, read, rows)
	case *physical.Sort:
		return p.sorting(g, read, op.Ordering.Cols())
	case *physical.Window:
		return p.window(op, e, read)
	case *physical.PartitionTopN:
		return p.partitionTopN(op, e, read)
	case *physical.TopN:
		return p.topN(op, g, read)
	case *physical.CTEProducer, *physical.Output:
		return read * p.copyWord * p.Width(e.Inputs[0])
	case *physical.CTEAnchor, *physical.Limit, *physical.UnionAll:
		return 0
	}
	return (read + rows) * p.passWord
}
