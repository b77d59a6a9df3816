package search_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// flatCosts gives each operator one cost, whatever lies above it.
type flatCosts map[*operators.Def]operators.Cost

func (c flatCosts) CostIn(e *memo.Expr, _ memo.Situation) operators.Cost { return c[e.Op.Def()] }
func (flatCosts) Below(*memo.Expr, memo.Situation, int) memo.Situation   { return 0 }

// The limit needs its input in order. It gets that from a sort, the enforcer, or else top-N does both.
func ExampleRun() {
	for _, topN := range []operators.Cost{1, 5} {
		q := operators.NewQuery()
		cols := operators.ColList{q.NewColumn("x", types.Int32)}
		rows := operators.Rows{{q.Const(types.NewInt(2), types.Int32)}, {q.Const(types.NewInt(1), types.Int32)}}
		limit := operators.NewNode(&operators.Limit{Ordering: operators.Ascending(cols...), Count: 1}, operators.NewNode(&operators.Values{Cols: cols, Rows: rows}))
		q.Root = operators.NewNode(&operators.Output{Cols: cols}, limit)

		m := memo.New(context.Background(), q, memo.Config{
			Library:  memo.NewLibrary(implementations.Rules(), operators.Derivations()),
			Estimate: func(*memo.Expr) operators.Estimate { return operators.Estimate{Rows: 2} },
		})
		costs := flatCosts{physical.TopNDef: topN, physical.SortDef: 3, physical.LimitDef: 1}
		result, err := search.Run(m, search.Config{
			Costs:        costs,
			Budget:       func(*memo.Group) int { return 100 },
			Requirements: implementations.Requirements(),
		})
		if err != nil {
			log.Fatal(err)
		}
		for w := result.Winner; len(w.Inputs) > 0; w = w.Inputs[0] {
			fmt.Print(w.Expr.Op.Def().Name, " ")
		}
		fmt.Println("costs", result.Winner.Cost)
	}
	// Output:
	// Output TopN costs 1
	// Output Limit Sort costs 4
}
