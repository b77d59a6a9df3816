package engine

import (
	"maps"

	"github.com/riffle/riffle/engine/internal/aggregate"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/join"
	"github.com/riffle/riffle/engine/internal/lookup"
	"github.com/riffle/riffle/engine/internal/scan"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/engine/internal/stream"
	"github.com/riffle/riffle/engine/internal/window"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// Operators returns the built-in operators, which are registered as a pack's are. A pack's Operator may
// call one of these, on a Task that has given no rows yet.
func Operators() map[*operators.Def]Operator { return maps.Clone(builtinOperators) }

var builtinOperators = map[*operators.Def]Operator{
	physical.ScanDef:             lowLevel(scanTable),
	physical.IndexScanDef:        readingRanges(lookup.Ranges),
	physical.PartitionScanDef:    readingRanges(lookup.Ranges),
	physical.IndexJoinDef:        readingRanges(lookup.IndexJoin),
	physical.SeriesDef:           lowLevel(stream.Series),
	physical.ValuesDef:           lowLevel(stream.Values),
	physical.FilterDef:           lowLevel(stream.Filter),
	physical.ProjectDef:          lowLevel(stream.Project),
	physical.HashJoinDef:         lowLevel(join.Hash),
	physical.MergeJoinDef:        lowLevel(join.Merge),
	physical.NestedLoopJoinDef:   lowLevel(join.NestedLoop),
	physical.RangeJoinDef:        lowLevel(join.Range),
	physical.TopNJoinDef:         lowLevel(join.TopN),
	physical.IntersectJoinDef:    lowLevel(join.Intersect),
	physical.SourceScanDef:       lowLevel(lookup.Scan),
	physical.LookupDef:           lowLevel(lookup.Listed),
	physical.LookupJoinDef:       lowLevel(lookup.Join),
	physical.HashAggregateDef:    lowLevel(aggregate.Hash),
	physical.StreamAggregateDef:  lowLevel(aggregate.Stream),
	physical.PartialAggregateDef: lowLevel(aggregate.Partial),
	physical.GroupingSetsDef:     lowLevel(aggregate.GroupingSets),
	physical.WindowDef:           lowLevel(window.Run),
	physical.PartitionTopNDef:    lowLevel(window.TopN),
	physical.GroupJoinDef:        lowLevel(aggregate.GroupJoin),
	physical.UnionAllDef:         lowLevel(stream.UnionAll),
	physical.SortDef:             lowLevel(sorting.Sort),
	physical.TopNDef:             lowLevel(sorting.TopN),
	physical.LimitDef:            lowLevel(stream.Limit),
	physical.CTEAnchorDef:        lowLevel(stream.CTEAnchor),
	physical.CTEProducerDef:      lowLevel(stream.CTEProducer),
	physical.CTEConsumerDef:      lowLevel(stream.CTEConsumer),
	physical.RecursiveUnionDef:   recursiveUnion,
	physical.OutputDef:           lowLevel(stream.Output),
}

// lowLevel returns the Operator of one that is written against package exec, on which Task is built.
func lowLevel(run exec.Operator) Operator {
	return func(t *Task) error { return run(t.x, t.Node, t.out) }
}

// dispatcher returns the function that runs any node: by its entry in added, or else by the built-in one.
func dispatcher(added map[*operators.Def]Operator) exec.Operator {
	return func(x *exec.Context, node *operators.PlanNode, out exec.Sink) (err error) {
		def := node.Op.Def()
		run, isAdded := added[def]
		if isAdded {
			defer blame.Panic(&err, "operator", def.Name)
		} else if run = builtinOperators[def]; run == nil {
			return types.Errorf(types.FeatureNotSupported, "the engine cannot run the operator %s", def.Name)
		}

		t := &Task{Query: x.Query, Node: node, x: x, out: out, account: x.NewAccount(def.Name)}
		defer t.close()
		return run(t)
	}
}

func scanTable(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	scanned := node.Op.(*physical.Scan).Table.Table
	table, ok := scanned.(Table)
	if !ok {
		return types.Errorf(types.FeatureNotSupported, "table %s has no rows that the engine can read", scanned.Schema().Name)
	}
	return scan.Run(x, node, table.Segments(), out)
}

// readingRanges returns the Operator of one that reads a RangeReader.
func readingRanges(run func(*exec.Context, *operators.PlanNode, lookup.ReadFunc, exec.Sink) error) Operator {
	return func(t *Task) error {
		scanned := physical.TableOf(t.Node.Op).Table
		table, ok := scanned.(RangeReader)
		if !ok {
			return types.Errorf(types.FeatureNotSupported, "table %s declares indexes or partitions, and is no engine.RangeReader", scanned.Schema().Name)
		}
		return run(t.x, t.Node, table.ReadRanges, t.out)
	}
}
