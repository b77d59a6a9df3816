package cost

import (
	"cmp"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// grouping prices the hashing of rows that are read from input.
func (p *prices) grouping(input *memo.Group, read, groups float64, keys operators.ColSet, aggs operators.AggCalls) float64 {
	if keys.Empty() {
		return read * p.aggregatesWork([]*memo.Group{input}, aggs, p.totalRow)
	}
	work := read * p.aggregatesWork([]*memo.Group{input}, aggs, p.updateRow)
	groups = min(groups, read)
	span := 1.0
	keyWork := p.extraKey * float64(keys.Len()-1)
	far := uncached(groups)
	for id := range keys.All() {
		c := p.column(input, id)
		span *= c.span
		if c.plain {
			keyWork += p.textKey
		}
		// The rows of a group arrive together, so only the first misses the caches.
		if c.clustered {
			far = uncached(groups) * groups / max(read, 1)
		}
	}
	// The engine chooses by the estimates, which know of no runtime filter.
	unfiltered := input.Rows() / max(read, 1)
	t := p.tableOf(tuning.GroupTable(span, unfiltered*read, unfiltered*groups))
	carried, computed := split(aggs)
	words := float64(keys.Len() + len(aggs))
	work += p.spilling(groups*(words+groupRowWords), read*words)
	return work + read*(t.group+keyWork+far*(t.groupMiss+p.stateMiss*(computed+carried/2))) +
		groups*(t.newGroup+2*keyWork+p.newState*computed+p.carryWord*carried)
}

// A partial aggregate is optional, and is a loss when there are more groups than expected. So it is
// priced for partialMargin times as many, and has to save partialStartups operators' startup as well.
const partialMargin, partialStartups = 2, 20

func (p Pricing) partialAggregate() float64 {
	op := p.expr.Op.(*physical.PartialAggregate)
	return partialStartups*p.startup + p.grouping(p.expr.Inputs[0], p.read(), partialMargin*p.Rows(), op.Keys, op.Aggs)
}

func (p Pricing) hashAggregate() float64 {
	op := p.expr.Op.(*physical.HashAggregate)
	return p.grouping(p.expr.Inputs[0], p.read(), p.Rows(), op.Keys, op.Aggs)
}

// groupingSets groups the input by all the keys, and makes each set from the groups of a finer one.
func (p Pricing) groupingSets() float64 {
	op := p.expr.Op.(*physical.GroupingSets)
	return p.grouping(p.expr.Inputs[0], p.read()+p.Rows(), p.Rows(), op.Grouping.Sources.Set(), op.Aggs)
}

// split counts the aggregates that only carry a value along with its group, and the others.
func split(aggs operators.AggCalls) (carried, computed float64) {
	for _, agg := range aggs {
		if agg.Func == builtin.AnyValue {
			carried++
		}
	}
	return carried, float64(len(aggs)) - carried
}

func (p Pricing) streamAggregate() float64 {
	e, read, groups := p.expr, p.read(), p.Rows()
	op := e.Op.(*physical.StreamAggregate)
	for _, agg := range op.Aggs {
		if agg.Distinct {
			// The engine then hashes after all, and sorts the groups.
			return p.grouping(e.Inputs[0], read, groups, op.Keys.Cols(), op.Aggs) + p.sorting(e.Group(), groups, op.Keys.Cols())
		}
	}
	each := p.aggregatesWork(e.Inputs, op.Aggs, p.totalRow)
	for _, key := range op.Keys {
		each += p.streamRow
		if p.column(e.Inputs[0], key.Col).plain {
			each += p.compareText
		}
	}
	carried, computed := split(op.Aggs)
	return read*each + min(groups, read)*(p.streamGroup*(float64(len(op.Keys))+computed)+p.carryWord*carried)
}

// aggregatesWork is for each row.
func (p *prices) aggregatesWork(inputs []*memo.Group, aggs operators.AggCalls, update float64) (work float64) {
	for _, agg := range aggs {
		// Counting rows reads no column.
		if len(agg.Args) > 0 {
			work += update * cmp.Or(agg.Func.Cost, 1)
		}
		if agg.Distinct {
			work += p.distinctRow
		}
		for _, arg := range agg.Args {
			work += p.scalarWork(inputs, arg)
		}
		if agg.Filter != nil {
			work += p.scalarWork(inputs, agg.Filter)
		}
	}
	return work
}
