package implementations_test

import (
	"context"
	"fmt"

	"github.com/riffle/riffle/implementations"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// The rules offer each physical operator that can do a group's work. The search picks among them.
func ExampleRules() {
	q := operators.NewQuery()
	x := q.NewColumn("x", types.Int32)
	firstTen := operators.NewNode(&operators.Limit{Ordering: operators.Ascending(x), Count: 10}, operators.NewNode(&operators.Values{Cols: operators.ColList{x}}))

	m := memo.New(context.Background(), q, memo.Config{Library: memo.NewLibrary(implementations.Rules(), operators.Derivations())})
	g := m.Normalize(firstTen)
	m.Implement(g)
	for _, e := range g.Physical() {
		fmt.Println(e.Op.Def().Name, "by", e.Rule.Name)
	}
	// Output:
	// Limit by ImplementLimit
	// TopN by ImplementTopN
}
