package optimizer

import (
	"math"
	"slices"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// The enumerator prices joins from their sizes, by a cost model's Join method. These bring in the
// costs that do not go through that.

// nanosecond returns what a model charges for that much work, going by one ordinary join.
func nanosecond(model, inNanoseconds memo.JoinCosts) float64 {
	const rows = 10_000
	price := func(costs memo.JoinCosts) float64 {
		size := memo.Size{Rows: rows, Width: 1}
		return float64(costs.Join(operators.Inner, true, size, size, rows))
	}
	if ratio := price(model) / price(inNanoseconds); ratio > 0 && !math.IsInf(ratio, 1) {
		return ratio
	}
	return 1
}

func repricedJoins(packs []Pack) (defs []*operators.Def) {
	for _, pack := range packs {
		for def := range pack.Costs {
			if slices.Contains(def.Classes, physical.HashJoinDef.Classes[0]) {
				defs = append(defs, def)
			}
		}
	}
	return defs
}

// repricer returns memo.JoinOrdering's Reprice, given a model's prices with the packs' costs and without.
// As a ratio, it is exactly 1 for a pack that changes nothing.
func (o *Optimizer) repricer(withPacks, without cost.Prices) func([]*memo.Expr) (float64, bool) {
	return func(methods []*memo.Expr) (factor float64, applies bool) {
		if !slices.ContainsFunc(methods, func(e *memo.Expr) bool { return slices.Contains(o.repricedJoins, e.Op.Def()) }) {
			return 1, false
		}
		cheapest, cheapestBuiltin := math.Inf(1), math.Inf(1)
		for _, e := range methods {
			if _, isJoin := e.Op.(physical.Join); !isJoin || o.host != nil && o.host.lacksOperator(e.Op) != "" {
				continue
			}
			cheapest = min(cheapest, float64(withPacks.Cost(e)))
			switch e.Op.(type) {
			case *physical.HashJoin, *physical.MergeJoin, *physical.NestedLoopJoin, *physical.RangeJoin:
				cheapestBuiltin = min(cheapestBuiltin, float64(without.Cost(e)))
			}
		}
		if math.IsInf(cheapestBuiltin, 1) || !(cheapestBuiltin > 0) {
			return 1, false
		}
		return cheapest / cheapestBuiltin, true
	}
}

// joinsByIndex reports whether plans may have an IndexJoin.
func (o *Optimizer) joinsByIndex(disabled []bool) bool {
	if o.host != nil && !o.host.Has(physical.IndexJoinDef) {
		return false
	}
	if disabled == nil {
		return true
	}
	at := slices.IndexFunc(o.library.Rules(), func(rule *memo.Rule) bool { return rule.Name == "ImplementIndexJoin" })
	return at < 0 || !disabled[at]
}
