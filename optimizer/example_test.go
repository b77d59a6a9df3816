package optimizer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/build"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// hostTable is a host's table, of which no statistics are known.
type hostTable struct{ schema catalog.Schema }

func (t *hostTable) Schema() *catalog.Schema         { return &t.schema }
func (t *hostTable) Statistics() *catalog.Statistics { return nil }

// A system with its own executor declares its operators, builds a query, and walks the plan.
func Example() {
	opt, err := optimizer.New(optimizer.Pack{Host: &physical.Host{Operators: []*operators.Def{
		physical.ScanDef, physical.FilterDef, physical.ProjectDef, physical.SortDef, physical.HashAggregateDef, physical.NestedLoopJoinDef,
	}}})
	if err != nil {
		log.Fatal(err)
	}
	users := &hostTable{catalog.Schema{Name: "users", Columns: []catalog.Column{{Name: "id", Type: types.Int64}, {Name: "name", Type: types.Text}}}}
	posts := &hostTable{catalog.Schema{Name: "posts", Columns: []catalog.Column{{Name: "author", Type: types.Int64}, {Name: "likes", Type: types.Int32}}}}

	liked := build.From(users).
		LeftJoin(build.From(posts), build.Col("author").Eq(build.Col("id"))).
		Where(build.Col("likes").Gt(build.Int(100))).
		Select(build.Col("name"))
	query, err := liked.Query()
	if err != nil {
		log.Fatal(err)
	}
	result, err := opt.Optimize(context.Background(), query, optimizer.Settings{})
	if err != nil {
		log.Fatal(err)
	}

	var walk func(node *operators.PlanNode, indent string)
	walk = func(node *operators.PlanNode, indent string) {
		switch op := node.Op.(type) {
		case *physical.Scan:
			fmt.Println(indent+"scan", op.Table.Alias)
		case *physical.Filter:
			fmt.Println(indent+"keep", op.Conds.Describe(query))
		case *physical.NestedLoopJoin:
			fmt.Println(indent+op.Join.Kind.String(), "join on", op.On.Describe(query))
		case *physical.Output:
			fmt.Println(indent+"give", op.Cols.Describe(query))
		}
		for _, input := range node.Inputs {
			walk(input, indent+"  ")
		}
	}
	walk(result.Plan.Root, "")

	query, _ = liked.Limit(10).Query()
	_, err = opt.Optimize(context.Background(), query, optimizer.Settings{})
	fmt.Println(err)
	// Output:
	// give name
	//   inner join on id = author
	//     scan users
	//     keep likes > 100
	//       scan posts
	// the query needs Limit, which the host has not declared
}
