package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

// hostWith returns a host with the operators that every target has, and some more.
func hostWith(more ...*operators.Def) *physical.Host {
	common := []*operators.Def{
		physical.ScanDef, physical.ValuesDef, physical.FilterDef, physical.ProjectDef, physical.HashJoinDef, physical.NestedLoopJoinDef,
		physical.HashAggregateDef, physical.PartialAggregateDef, physical.GroupingSetsDef, physical.WindowDef, physical.UnionAllDef,
		physical.SortDef, physical.TopNDef, physical.LimitDef,
		physical.CTEAnchorDef, physical.CTEProducerDef, physical.CTEConsumerDef, physical.RecursiveUnionDef,
	}
	return &physical.Host{Operators: slices.Concat(common, more), FilteredScans: true}
}

// rowTables holds what a system's hash tables cost, in nanoseconds. Unlike Riffle's, they are the same for any kind of key.
type rowTables struct{ build, probe, group, newGroup, miss float64 }

// profileOf returns a cost profile with some coefficients, and those of the tables.
func profileOf(system string, t rowTables, others map[string]float64) *cost.Profile {
	all := maps.Clone(others)
	for _, kind := range []string{"dense", "packed", "general"} {
		all[kind+"_build"], all[kind+"_probe"], all[kind+"_join_miss"] = t.build, t.probe, t.miss
		all[kind+"_group"], all[kind+"_new_group"], all[kind+"_group_miss"] = t.group, t.newGroup, t.miss
	}
	profile, err := cost.NewProfile(system, all)
	if err != nil {
		panic(err) // the coefficients are constants of this package
	}
	return profile
}

// searchBudget lets exploration go on for some tens of milliseconds, which is little beside a query that is worth rewriting.
const searchBudget = 3000

// tuned returns a target's tune.
func tuned(profile *cost.Profile, model cost.Model) func(*optimizer.Settings) {
	return func(s *optimizer.Settings) {
		s.SearchBudget = cmp.Or(s.SearchBudget, searchBudget)
		s.CostProfile = cmp.Or(s.CostProfile, profile)
		if s.CostModel == nil {
			s.CostModel = model
		}
	}
}
