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

// costlyTopN is the default model, with a top-N that costs a hundred times as much.
type costlyTopN struct{}

func (costlyTopN) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return costlyPrices{cost.Default{}.Begin(ctx, q, setup)}
}

type costlyPrices struct{ cost.Prices }

func (p costlyPrices) Cost(e *memo.Expr) operators.Cost {
	if e.Op.Def() == physical.TopNDef {
		return 100 * p.Prices.Cost(e)
	}
	return p.Prices.Cost(e)
}

func ExampleModel() {
	db, err := riffle.Open(riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{
		CostModels: map[string]optimizer.Choice[cost.Model]{"costly": optimizer.Fixed[cost.Model](costlyTopN{})},
	}}))
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range []string{"default", "costly"} {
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
	// costly Limit
}
