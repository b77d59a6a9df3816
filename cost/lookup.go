package cost

import (
	"math"

	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators/physical"
)

// evenShare is what a conjunct is taken to pass where nothing better is known.
const evenShare = 0.5

// fetch prices an operator that reads a connector, by the costs that the connector declares.
func (p *prices) fetch(e *memo.Expr, read, rows float64) float64 {
	table := physical.SourceOf(e.Op).Table
	switch op := e.Op.(type) {
	case *physical.Lookup:
		keys := float64(len(op.Values))
		return access.LookupCost(table, p.query.Ordinals(op.Key), keys, keys)
	case *physical.LookupJoin:
		stream := e.Inputs[0]
		probes, distinct := read, read
		if detail := stream.Estimate().Detail; detail != nil {
			probes = max(probes*detail.Selectivity(op.Gate), 1)
			distinct = min(probes, detail.Distinct(op.Values.Usage().Reads))
		}
		return access.LookupCost(table, p.query.Ordinals(op.Key), probes, distinct) +
			read*p.condsWork(e.Inputs, op.Gate, evenShare) + rows*(p.matchRow+p.condsWork(e.Inputs, op.Residual, evenShare))
	}
	op, given := e.Op.(*physical.SourceScan), e.Group().Rows()
	if stored := access.StoredRows(table); !op.Conds.Empty() {
		// Each conjunct is taken to do an equal part of the filtering.
		given = stored * math.Pow(given/stored, float64(len(op.Sent))/float64(len(op.Sent)+len(op.Conds)))
	}
	return access.ScanCost(table, given) + given*p.condsWork(nil, op.Conds, evenShare)
}
