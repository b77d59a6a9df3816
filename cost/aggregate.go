package cost

import (
	"math"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

func (p *prices) grouping(read, groups float64, keys operators.ColSet, aggs operators.AggCalls) float64 {
	work := read * p.aggregatesWork(aggs)
	if keys.Empty() {
		return work / 2
	}
	t, words := p.groupTable(keys), p.words(keys)
	return work + read*(t.group+p.compute*(words-1)+t.slowdown(groups)) + groups*(p.newGroup+p.copyWord*(words+float64(len(aggs))))
}

// The engine addresses groups directly when their keys have up to denseKeys combinations. Text
// counts as a number when it has so few values that it is stored as dictionary codes.
const denseKeys, dictionaryValues = 1 << 23, 1 << 14

func (p *prices) groupTable(keys operators.ColSet) *table {
	combinations := 1.0
	for id := range keys.All() {
		info, values := p.query.Column(id), math.Sqrt(denseKeys)
		if info.Table != nil {
			if stats := info.Table.Table.Statistics(); stats != nil && len(stats.Columns) > 0 {
				values = stats.Columns[info.Ordinal].Distinct
			}
		}
		if info.Type.Kind == types.KindText && values > dictionaryValues {
			return &p.text
		}
		combinations *= values
	}
	if combinations <= denseKeys {
		return &p.dense
	}
	return &p.number
}

func (p *prices) streaming(read, groups float64, op *physical.StreamAggregate) float64 {
	work := read*(p.streamRow*float64(len(op.Keys))+p.aggregatesWork(op.Aggs)) + groups*(p.streamGroup+p.copyWord*float64(len(op.Keys)+len(op.Aggs)))
	for _, agg := range op.Aggs {
		if agg.Distinct {
			// The engine then hashes after all, and sorts the groups.
			return work + read*p.number.group + groups*(p.newGroup+p.sortStep*math.Log2(groups+1))
		}
	}
	return work
}

func (p *prices) aggregatesWork(aggs operators.AggCalls) (work float64) {
	for _, agg := range aggs {
		if work += p.updateRow; agg.Distinct {
			work += p.distinctRow
		}
		for _, arg := range agg.Args {
			work += p.scalarWork(arg)
		}
	}
	return work
}
