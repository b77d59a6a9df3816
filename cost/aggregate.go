package cost

import (
	"cmp"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Groups are addressed directly when their keys span up to cachedDirect, or slotsPerGroup for each
// group, but no more than slotsPerRow for each row. They are hashed as one number up to wordSpan.
const cachedDirect, slotsPerGroup, slotsPerRow, wordSpan = 1 << 16, 32, 8, 1 << 63

// A span of over largeDirect may have only largeSlotsPerGroup for each group.
const largeDirect, largeSlotsPerGroup = 1 << 22, 8

// grouping prices the hashing of rows that are read from input.
func (p *prices) grouping(input *memo.Group, read, groups float64, keys operators.ColSet, aggs operators.AggCalls) float64 {
	if keys.Empty() {
		return read * p.aggregatesWork([]*memo.Group{input}, aggs, p.totalRow)
	}
	work := read * p.aggregatesWork([]*memo.Group{input}, aggs, p.updateRow)
	groups = min(groups, read)
	span, keyWork, far := 1.0, p.extraKey*float64(keys.Len()-1), uncached(groups)
	for id := range keys.All() {
		c := p.column(input, id)
		if span *= c.span; c.plain {
			keyWork += p.textKey
		}
		// The rows of a group arrive together, so only the first misses the caches.
		if c.clustered {
			far = uncached(groups) * groups / max(read, 1)
		}
	}
	// The engine chooses by the estimates, which know of no runtime filter.
	t, forecast := &p.general, input.Rows()/max(read, 1)
	filled := max(forecast*cachedDirect, min(forecast*slotsPerGroup*groups, largeDirect), forecast*largeSlotsPerGroup*groups)
	if span <= min(forecast*slotsPerRow*read, filled) {
		t = &p.dense
	} else if span <= wordSpan {
		t = &p.packed
	}
	carried, computed := split(aggs)
	return work + read*(t.group+keyWork+far*(t.groupMiss+p.stateMiss*(computed+carried/2))) +
		groups*(t.newGroup+2*keyWork+p.newState*computed+p.carryWord*carried)
}

// A partial aggregate is optional, and is a loss when there are more groups than expected. So it is
// priced for partialMargin times as many, and has to save partialStartups operators' startup as well.
const partialMargin, partialStartups = 2, 20

func (p *prices) partial(op *physical.PartialAggregate, e *memo.Expr, read, groups float64) float64 {
	return partialStartups*p.startup + p.grouping(e.Inputs[0], read, partialMargin*groups, op.Keys, op.Aggs)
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

func (p *prices) streaming(op *physical.StreamAggregate, e *memo.Expr, read, groups float64) float64 {
	for _, agg := range op.Aggs {
		if agg.Distinct {
			// The engine then hashes after all, and sorts the groups.
			return p.grouping(e.Inputs[0], read, groups, op.Keys.Cols(), op.Aggs) + p.sorting(e.Group(), groups, op.Keys.Cols())
		}
	}
	each := p.aggregatesWork(e.Inputs, op.Aggs, p.totalRow)
	for _, key := range op.Keys {
		if each += p.streamRow; p.column(e.Inputs[0], key.Col).plain {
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
