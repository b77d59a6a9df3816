package cost

import (
	"maps"
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Operators returns the costs of the built-in physical operators, which are registered as a pack's
// are. A pack's Func may call one of these, and change what it returns.
func Operators() map[*operators.Def]Func { return maps.Clone(builtinCosts) }

var builtinCosts = map[*operators.Def]Func{
	physical.ScanDef:             builtinCost(Pricing.scan),
	physical.IndexScanDef:        builtinCost(Pricing.indexScan),
	physical.IndexJoinDef:        builtinCost(Pricing.indexJoin),
	physical.PartitionScanDef:    builtinCost(Pricing.partitionScan),
	physical.SourceScanDef:       builtinCost(Pricing.sourceScan),
	physical.LookupDef:           builtinCost(Pricing.lookup),
	physical.LookupJoinDef:       builtinCost(Pricing.lookupJoin),
	physical.SeriesDef:           builtinCost(Pricing.passing),
	physical.ValuesDef:           builtinCost(Pricing.passing),
	physical.FilterDef:           builtinCost(Pricing.filter),
	physical.ProjectDef:          builtinCost(Pricing.project),
	physical.HashJoinDef:         builtinCost(Pricing.hashJoin),
	physical.MergeJoinDef:        builtinCost(Pricing.mergeJoin),
	physical.NestedLoopJoinDef:   builtinCost(Pricing.nestedLoopJoin),
	physical.RangeJoinDef:        builtinCost(Pricing.rangeJoin),
	physical.TopNJoinDef:         builtinCost(Pricing.topNJoin),
	physical.IntersectJoinDef:    builtinCost(Pricing.intersectJoin),
	physical.GroupJoinDef:        builtinCost(Pricing.groupJoin),
	physical.HashAggregateDef:    builtinCost(Pricing.hashAggregate),
	physical.StreamAggregateDef:  builtinCost(Pricing.streamAggregate),
	physical.PartialAggregateDef: builtinCost(Pricing.partialAggregate),
	physical.GroupingSetsDef:     builtinCost(Pricing.groupingSets),
	physical.WindowDef:           builtinCost(Pricing.window),
	physical.PartitionTopNDef:    builtinCost(Pricing.partitionTopN),
	physical.SortDef:             builtinCost(Pricing.sort),
	physical.TopNDef:             builtinCost(Pricing.topN),
	physical.LimitDef:            builtinCost(Pricing.free),
	physical.UnionAllDef:         builtinCost(Pricing.free),
	physical.CTEAnchorDef:        builtinCost(Pricing.free),
	physical.CTEProducerDef:      builtinCost(Pricing.storing),
	physical.CTEConsumerDef:      builtinCost(Pricing.passing),
	physical.RecursiveUnionDef:   builtinCost(Pricing.recursiveUnion),
	physical.OutputDef:           builtinCost(Pricing.storing),
}

// builtinCost returns the Func of an operator that starts up and then does some work.
func builtinCost(work func(Pricing) float64) Func {
	return func(e *memo.Expr) operators.Cost {
		p := Of(e)
		return operators.Cost(p.startup + work(p))
	}
}

func (Pricing) free() float64 { return 0 }

// passing is the work of an operator that hands rows on as they are.
func (p Pricing) passing() float64 { return (p.read() + p.Rows()) * p.passWord }

func (p Pricing) storing() float64 {
	words := p.read() * p.Width(p.expr.Inputs[0])
	return words*p.copyWord + p.spilling(words, words)
}

// filter costs a little more than one in a scan, which skips zones and unread columns.
func (p Pricing) filter() float64 {
	conds := p.expr.Op.(*physical.Filter).Conds
	read := p.read()
	rows := min(p.Rows(), read)
	eachPasses := math.Pow(rows/max(read, 1), 1/float64(len(conds)))
	return p.startup + read*p.condsWork(p.expr.Inputs, conds, eachPasses) + rows*p.Width(p.expr.Group())*p.selectWord
}

func (p Pricing) project() float64 {
	work := 0.0
	for _, item := range p.expr.Op.(*physical.Project).Items {
		work += p.scalarWork(p.expr.Inputs, item.Expr)
	}
	return p.read() * work
}
