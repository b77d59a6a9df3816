package engine

import (
	"github.com/riffle/riffle/engine/internal/aggregate"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/join"
	"github.com/riffle/riffle/engine/internal/lookup"
	"github.com/riffle/riffle/engine/internal/scan"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/engine/internal/stream"
	"github.com/riffle/riffle/engine/internal/window"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// builtinOperators is never changed. A run that has more operators takes a registry of its own.
var builtinOperators = exec.Registry{
	physical.ScanDef:             scanTable,
	physical.IndexScanDef:        scanRanges,
	physical.PartitionScanDef:    scanRanges,
	physical.ValuesDef:           stream.Values,
	physical.FilterDef:           stream.Filter,
	physical.ProjectDef:          stream.Project,
	physical.HashJoinDef:         join.Hash,
	physical.MergeJoinDef:        join.Merge,
	physical.NestedLoopJoinDef:   join.NestedLoop,
	physical.SourceScanDef:       lookup.Scan,
	physical.LookupDef:           lookup.Listed,
	physical.LookupJoinDef:       lookup.Join,
	physical.HashAggregateDef:    aggregate.Hash,
	physical.StreamAggregateDef:  aggregate.Stream,
	physical.PartialAggregateDef: aggregate.Partial,
	physical.GroupingSetsDef:     aggregate.GroupingSets,
	physical.WindowDef:           window.Run,
	physical.PartitionTopNDef:    window.TopN,
	physical.GroupJoinDef:        aggregate.GroupJoin,
	physical.UnionAllDef:         stream.UnionAll,
	physical.SortDef:             sorting.Sort,
	physical.TopNDef:             sorting.TopN,
	physical.LimitDef:            stream.Limit,
	physical.CTEAnchorDef:        stream.CTEAnchor,
	physical.CTEProducerDef:      stream.CTEProducer,
	physical.CTEConsumerDef:      stream.CTEConsumer,
	physical.OutputDef:           stream.Output,
}

func scanTable(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	scanned := node.Op.(*physical.Scan).Table.Table
	table, ok := scanned.(Table)
	if !ok {
		return types.Errorf(types.FeatureNotSupported, "table %s has no rows that the engine can read", scanned.Schema().Name)
	}
	return scan.Run(x, node, table.Segments(), out)
}

func scanRanges(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	scanned := physical.TableOf(node.Op).Table
	table, ok := scanned.(RangeReader)
	if !ok {
		return types.Errorf(types.FeatureNotSupported, "table %s declares indexes or partitions, and is no engine.RangeReader", scanned.Schema().Name)
	}
	return lookup.Ranges(x, node, table.ReadRanges, out)
}
