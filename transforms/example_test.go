package transforms_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/transforms"
)

// A memo with just four of the rules makes the left join inner, and moves the filter below it.
func ExampleRules() {
	ctx := context.Background()
	db, err := riffle.Open()
	if err == nil {
		err = db.Exec(ctx, "CREATE TABLE a (k int); CREATE TABLE b (j int, x int)")
	}
	if err != nil {
		log.Fatal(err)
	}
	query, err := sql.BindQuery("SELECT * FROM a LEFT JOIN b ON k = j WHERE x > 1", db.Catalog())
	if err != nil {
		log.Fatal(err)
	}
	rules := slices.DeleteFunc(transforms.Rules(), func(rule *memo.Rule) bool {
		return !slices.Contains([]string{"SimplifyLeftJoin", "PushFilterIntoInnerJoin", "PushConditionIntoRight", "RemoveTrueFilter"}, rule.Name)
	})
	m := memo.New(ctx, query.Plan, memo.Config{Library: memo.NewLibrary(rules, operators.Derivations())})
	var normalForm func(g *memo.Group) *operators.Node
	normalForm = func(g *memo.Group) *operators.Node {
		node := operators.NewNode(g.Normal().Op)
		for _, input := range g.Normal().Inputs {
			node.Inputs = append(node.Inputs, normalForm(input))
		}
		return node
	}
	fmt.Print(explain.Logical(query.Plan, normalForm(m.Normalize(query.Plan.Root)).Inputs[0]))
	// Output:
	// InnerJoin
	// │  on: k = j
	// ├─ Scan a
	// │     cols: k
	// └─ Filter
	//    │  conds: x > 1
	//    └─ Scan b
	//          cols: j, x
}
