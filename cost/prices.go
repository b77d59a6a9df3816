package cost

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

type prices struct {
	*coefficients
	query *operators.Query
	added map[*operators.Def]Func
	// payload holds the columns that are carried through joins, as opposed to used up by a filter or a join.
	payload operators.ColSet
	widths  []float64
}

func (p *prices) findPayload(node *operators.Node) {
	for stack := []*operators.Node{node}; len(stack) > 0; {
		node = stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], node.Inputs...)
		switch node.Op.(type) {
		case *operators.Scan, *operators.Filter, *operators.DependentJoin, operators.JoinLike:
		default:
			p.payload = p.payload.Union(operators.UsageOf(node.Op).Reads)
		}
	}
}

// Width implements memo.JoinCosts. It counts words of 8 bytes.
func (p *prices) Width(g *memo.Group) float64 {
	if grow := g.ID() + 1 - len(p.widths); grow > 0 {
		p.widths = append(p.widths, make([]float64, grow+32)...)
	}
	if p.widths[g.ID()] == 0 {
		p.widths[g.ID()] = 1 + p.words(g.Cols().Intersect(p.payload))
	}
	return p.widths[g.ID()] - 1
}

func (p *prices) words(cols operators.ColSet) (words float64) {
	for id := range cols.All() {
		if words++; p.query.Column(id).Type.Kind == types.KindText {
			words++
		}
	}
	return words
}

func (p *prices) size(g *memo.Group) memo.Size { return memo.Size{Rows: g.Rows(), Width: p.Width(g)} }

// Cost implements Prices.
func (p *prices) Cost(e *memo.Expr) operators.Cost {
	if price, ok := p.added[e.Op.Def()]; ok {
		return price(e)
	}
	if join, ok := e.Op.(physical.Join); ok {
		return operators.Cost(p.startup + p.join(join, p.size(e.Inputs[0]), p.size(e.Inputs[1]), e.Group().Rows()))
	}
	rows, read := e.Group().Rows(), 0.0
	for _, input := range e.Inputs {
		read += input.Rows()
	}
	return operators.Cost(p.startup + p.work(e, read, rows))
}

func (p *prices) work(e *memo.Expr, read, rows float64) float64 {
	switch op := e.Op.(type) {
	case *physical.Scan:
		stored := rows
		if stats := op.Table.Table.Statistics(); stats != nil {
			stored = stats.Rows
		}
		// Zone maps and unread columns make a filter cheaper here than above the scan.
		return stored * (p.scanRow + p.condsWork(op.Conds)/2)
	case *physical.Filter:
		return read * (p.scanRow + p.condsWork(op.Conds))
	case *physical.Project:
		work := 0.0
		for _, item := range op.Items {
			work += p.scalarWork(item.Expr)
		}
		return read * work
	case *physical.HashAggregate:
		return p.grouping(read, rows, op.Keys, op.Aggs)
	case *physical.PartialAggregate:
		return p.grouping(read, rows, op.Keys, op.Aggs)
	case *physical.GroupingSets:
		// The input is grouped by all the keys, and each set is made from the groups of a finer one.
		return p.grouping(read+rows, rows, op.Grouping.Sources.Set(), op.Aggs)
	case *physical.StreamAggregate:
		return p.streaming(read, rows, op)
	case *physical.Sort, *physical.Window:
		return read * (p.sortStep*math.Log2(read+1) + 2*p.copyWord*p.Width(e.Group()))
	case *physical.PartitionTopN:
		return p.partitionTopN(op, e)
	case *physical.GroupJoin:
		return p.groupJoin(op, e)
	case *physical.TopN:
		kept := min(float64(op.Count)+float64(op.Offset), read)
		return read*p.topNRow + kept*(p.sortStep*math.Log2(kept+1)+2*p.copyWord*p.Width(e.Group()))
	case *physical.CTEProducer, *physical.Output:
		return read * p.copyWord * float64(e.Group().Cols().Intersect(p.payload).Len())
	case *physical.CTEAnchor, *physical.Limit, *physical.UnionAll:
		return 0
	}
	return (read + rows) * p.scanRow
}

// condsWork takes each conjunct to halve the rows that the next one sees.
func (p *prices) condsWork(conds operators.Conds) (work float64) {
	for i := len(conds) - 1; i >= 0; i-- {
		work = work/2 + p.scalarWork(conds[i])
	}
	return work
}

// largestWalked is the size above which a scalar is priced by its size alone.
const largestWalked = 64

func (p *prices) scalarWork(s *operators.Scalar) float64 {
	work := p.compute
	switch s.Op.(type) {
	case *operators.Column, *operators.Const, *operators.Param:
		return 0
	case *operators.In:
		return 2*p.compute + p.scalarWork(s.Args[0])
	case *operators.Like, *operators.Call:
		work = p.computeText
	}
	if s.Size() > largestWalked {
		return p.compute * float64(s.Size()) / 2
	}
	for _, arg := range s.Args {
		work += p.scalarWork(arg)
	}
	return work
}
