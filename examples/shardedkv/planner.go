package main

import (
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

//go:generate go run github.com/riffle/riffle/cmd/rulegen

// newOptimizer returns an optimizer whose plans hold only what executor.run knows.
func newOptimizer() (*optimizer.Optimizer, error) {
	return optimizer.New(optimizer.Pack{
		Host: &physical.Host{Operators: []*operators.Def{
			physical.IndexScanDef, physical.FilterDef, physical.ProjectDef, physical.SortDef, physical.LimitDef,
			physical.HashAggregateDef, physical.StreamAggregateDef, BroadcastJoinDef, RepartitionJoinDef, ExchangeDef,
		}},
		Rules:        Rules(),
		Requirements: requirements(),
		Costs: map[*operators.Def]cost.Func{
			ExchangeDef: func(e *memo.Expr) operators.Cost {
				if e.Op.(*Exchange).To.Spread == everywhere {
					return operators.Cost(nodes * e.Group().Rows() * sendRow)
				}
				return operators.Cost(e.Group().Rows() * sendRow)
			},
			BroadcastJoinDef:   func(e *memo.Expr) operators.Cost { return joinCost(e, e.Op.(*BroadcastJoin).On, nodes) },
			RepartitionJoinDef: func(e *memo.Expr) operators.Cost { return joinCost(e, e.Op.(*RepartitionJoin).On, 1) },
		},
	})
}

// Costs are nanoseconds, summed over the nodes.
const sendRow, holdRow, probeRow, testPair = 200, 30, 10, 5

// joinCost prices a join that holds some number of copies of its right input.
func joinCost(e *memo.Expr, on operators.Conds, copies float64) operators.Cost {
	left, right, pairs := e.Inputs[0], e.Inputs[1], e.Group().Rows()
	if len(equalities(on, left.Cols(), right.Cols())) == 0 {
		pairs = left.Rows() * right.Rows()
	}
	return operators.Cost(copies*right.Rows()*holdRow + left.Rows()*probeRow + pairs*testPair)
}

func typeOf(join operators.JoinLike) operators.JoinType {
	t, _ := operators.JoinTypeOf(join)
	return t
}

type equality struct{ Left, Right operators.ColID }

// equalities lists the conjuncts that equate a column of each input.
func equalities(on operators.Conds, left, right operators.ColSet) (found []equality) {
	for _, cond := range on {
		x, y, links := cond.AsJoinKey(left, right)
		if _, _, bare := cond.AsEquality(); links && bare {
			found = append(found, equality{x.AsColumn(), y.AsColumn()})
		}
	}
	return found
}
