package joinorder_test

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/joinorder"
)

// sizes prices a join by its rows. Each is on the key of a table with 1,000 rows before any filter.
type sizes []float64

func (s sizes) Relation(index int) (rows, width float64) { return s[index], 1 }
func (sizes) Cost(join *joinorder.Plan) float64          { return join.Rows }
func (sizes) Budget() int                                { return 1000 }

func (sizes) Rows(join *joinorder.Plan) float64 {
	return join.Left.Rows * join.Right.Rows / 1000
}

// The query is (r0 LEFT JOIN r1) JOIN r2, and both conditions read r0. As r2 is small, it goes first.
func ExampleGraph_Order() {
	r0, r1, r2 := joinorder.Single(0), joinorder.Single(1), joinorder.Single(2)
	graph := joinorder.NewGraph(&joinorder.Tree{
		Left: &joinorder.Tree{
			Kind: joinorder.Left, Left: &joinorder.Tree{Relation: 0}, Right: &joinorder.Tree{Relation: 1},
			Condition: joinorder.Conjunct{Reads: r0.Union(r1), Keyed: true},
		},
		Right:     &joinorder.Tree{Relation: 2},
		Conjuncts: []*joinorder.Conjunct{{Reads: r0.Union(r2), Keyed: true}},
	})
	best := graph.Order(sizes{50_000, 1000, 10}, false)
	fmt.Println(slices.Collect(best.Left.Relations.All()), "and then", best.Right.Relation, "costs", best.Cost)
	// Output: [0 2] and then 1 costs 1000
}
