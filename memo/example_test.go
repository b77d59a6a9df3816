package memo_test

import (
	"context"
	"fmt"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// commute is a rule as the rule compiler would write it.
var commute = &memo.Rule{
	Name: "Commute", Roots: []*operators.Def{operators.InnerJoinDef}, Depth: 1,
	Explore: func(c *memo.Context, e *memo.Expr) { c.Yield(e.Op, e.Inputs[1], e.Inputs[0]) },
}

func newMemo(rules ...*memo.Rule) *memo.Memo {
	return memo.New(context.Background(), operators.NewQuery(), memo.Config{Library: memo.NewLibrary(rules, operators.Derivations())})
}

// relation returns a new relation of one column.
func relation(q *operators.Query, name string) *operators.Node {
	return operators.NewNode(&operators.Values{Cols: operators.ColList{q.NewColumn(name, types.Int32)}})
}

func Example() {
	m := newMemo(commute)
	root := m.Normalize(operators.NewNode(&operators.InnerJoin{}, relation(m.Query(), "x"), relation(m.Query(), "y")))
	m.BeginSearch(root)
	// The second member commutes back to the first, which the memo has already.
	for i := 0; i < len(root.Logical()); i++ {
		m.Explore(root.Logical()[i], 100)
	}
	for _, e := range root.Logical() {
		fmt.Printf("group %d: %s of groups %d and %d\n", root.ID(), e.Op.Def().Name, e.Inputs[0].ID(), e.Inputs[1].ID())
	}
	// Output:
	// group 2: InnerJoin of groups 0 and 1
	// group 2: InnerJoin of groups 1 and 0
}
