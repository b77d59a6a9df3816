// Package bandjoin adds a join for conditions such as b.time BETWEEN a.time - 5 AND a.time + 5.
// It shows how a pack adds a physical operator. Turn off the tag rangejoin to see it win.
package bandjoin

import (
	"math"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
)

// Pack returns the rule and its operator.
func Pack() riffle.Pack {
	return riffle.Pack{
		Optimizer: optimizer.Pack{
			Rules:        Rules(),
			Requirements: map[*operators.Def]search.RequireFunc{BandJoinDef: require},
			Costs:        map[*operators.Def]cost.Func{BandJoinDef: price},
		},
		Execution: map[*operators.Def]engine.Operator{BandJoinDef: run},
	}
}

// require asks for the right input in order. The search sorts it, unless it is stored that way.
func require(e *memo.Expr, required operators.Required) ([]operators.Required, bool) {
	wanted, others := operators.Extract[operators.Ordering](required)
	sorted := operators.Ascending(e.Op.(*BandJoin).Key).Simplify(e.Inputs[1].Props())
	return []operators.Required{wanted.Required(), sorted.Required()}, len(others) == 0 && wanted.Cols().SubsetOf(e.Inputs[0].Cols())
}

// The operator's times in nanoseconds, the unit of the default cost model.
const (
	startup      = 2000
	buildRow     = 15
	searchStep   = 10
	matchedPair  = 1.5
	residualTest = 4
)

func price(e *memo.Expr) operators.Cost {
	// These are the rows that are left after any runtime filters from above.
	pricing := cost.Of(e)
	left, right, pairs := pricing.InputRows(0), pricing.InputRows(1), pricing.Rows()
	perPair := matchedPair
	if residual := e.Op.(*BandJoin).Residual; !residual.Empty() {
		// The band's pairs are all made, however few of them pass the rest of the condition.
		pairs, perPair = min(pairs/max(e.Group().Estimate().Detail.Selectivity(residual), 1e-18), left*right), matchedPair+residualTest
	}
	return operators.Cost(startup + right*buildRow + left*2*math.Log2(right+2)*searchStep + pairs*perPair)
}
