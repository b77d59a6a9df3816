package rulecheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/rulecheck"
)

func ExampleCheck() {
	// This is right on the example, where x > 1 drops the padded rows, and wrong in general.
	leftToInner := &memo.Rule{
		Name: "LeftToInner", Roots: []*operators.Def{operators.LeftJoinDef},
		Examples: []string{"SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.x > 1"},
		Normalize: func(c *memo.Context, e *memo.Expr) *memo.Group {
			return c.Build(&operators.InnerJoin{On: e.Op.(*operators.LeftJoin).On}, e.Inputs...)
		},
	}
	pack := riffle.Pack{Optimizer: optimizer.Pack{Rules: []*memo.Rule{leftToInner}}}
	results, err := rulecheck.Check(context.Background(), rulecheck.Options{
		Database: []riffle.Option{riffle.WithPack(pack)}, Rules: []string{"LeftToInner"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Rule, results[0].Problem)
	// Output: LeftToInner changes the result
}
