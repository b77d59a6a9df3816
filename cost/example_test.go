package cost_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

// dearTopN is the default model, with a top-N that costs a hundred times as much.
type dearTopN struct{}

func (dearTopN) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return dearPrices{cost.Default{}.Begin(ctx, q, setup)}
}

type dearPrices struct{ cost.Prices }

func (p dearPrices) Cost(e *memo.Expr) operators.Cost {
	if e.Op.Def() == physical.TopNDef {
		return 100 * p.Prices.Cost(e)
	}
	return p.Prices.Cost(e)
}

func ExampleModel() {
	db, err := riffle.Open(riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{
		CostModels: map[string]optimizer.Choice[cost.Model]{"dear": optimizer.Fixed[cost.Model](dearTopN{})},
	}}))
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range []string{"default", "dear"} {
		if err := db.Set("cost_model", model); err != nil {
			log.Fatal(err)
		}
		result, err := db.Query(context.Background(), "SELECT x FROM (VALUES (3), (1), (2)) AS v (x) ORDER BY x LIMIT 1")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(model, result.Plan.Root.Inputs[0].Op.Def().Name)
	}
	// Output:
	// default TopN
	// dear Limit
}
