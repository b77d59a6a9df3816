package cost

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/operators/physical"
)

// evenShare is what a conjunct is taken to pass where nothing better is known.
const evenShare = 0.5

// orderedRequestRows is the input rows for each request that an ordered lookup join is taken to make.
const orderedRequestRows = 256

// The operators that read a connector are priced by the costs that it declares.

func (p Pricing) lookup() float64 {
	op := p.expr.Op.(*physical.Lookup)
	keys := float64(len(op.Values))
	return access.LookupCost(op.Table.Table, p.query.Ordinals(op.Key), keys, keys)
}

func (p Pricing) lookupJoin() float64 {
	e, read := p.expr, p.read()
	op := e.Op.(*physical.LookupJoin)
	probes, distinct := read, read
	if detail := e.Inputs[0].Estimate().Detail; detail != nil {
		probes = max(probes*detail.Selectivity(op.Gate), 1)
		distinct = min(probes, detail.Distinct(op.Values.Usage().Reads))
	}
	work := access.LookupCost(op.Table.Table, p.query.Ordinals(op.Key), probes, distinct)
	if op.Ordered {
		// Its requests start small, and then hold what is left of one batch of the input.
		requests := math.Log2(read+1) + read/orderedRequestRows
		work += p.startup + requests*catalog.AccessOf(op.Table.Table).Costs.Request
	}
	return work +
		read*p.condsWork(e.Inputs, op.Gate, evenShare) + p.Rows()*(p.matchRow+p.condsWork(e.Inputs, op.Residual, evenShare))
}

func (p Pricing) sourceScan() float64 {
	op, given := p.expr.Op.(*physical.SourceScan), p.expr.Group().Rows()
	if stored := access.StoredRows(op.Table.Table); !op.Conds.Empty() {
		// Each conjunct is taken to do an equal part of the filtering.
		given = stored * math.Pow(given/stored, float64(len(op.Sent))/float64(len(op.Sent)+len(op.Conds)))
	}
	return access.ScanCost(op.Table.Table, given) + given*p.condsWork(nil, op.Conds, evenShare)
}
