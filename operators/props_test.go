package operators_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// table is a relation's rows, with a value for each of its columns in ascending order.
type table struct {
	q    *operators.Query
	cols operators.ColList
	rows [][]types.Value
}

func (r table) value(row int, col operators.ColID) types.Value {
	return r.rows[row][slices.Index(r.cols, col)]
}

func (r table) same(x, y types.Value, col operators.ColID) bool {
	if x.IsNull() || y.IsNull() {
		return x.IsNull() == y.IsNull()
	}
	return r.q.Column(col).Type.Compare(x, y) == 0
}

// agreed returns the columns on which two rows agree, and those of them that are not NULL.
func (r table) agreed(a, b int) (agreed, known operators.ColSet) {
	for _, col := range r.cols {
		if x := r.value(a, col); r.same(x, r.value(b, col), col) {
			agreed = agreed.Add(col)
			if !x.IsNull() {
				known = known.Add(col)
			}
		}
	}
	return agreed, known
}

// violation names a property that the rows do not have, or returns "".
func (r table) violation(p *operators.Props) string {
	if rows := int64(len(r.rows)); rows < p.MinRows || rows > p.MaxRows {
		return "the bounds on rows"
	}
	for a := range r.rows {
		if _, known := r.agreed(a, a); !p.NotNull.Intersect(p.Cols).SubsetOf(known) {
			return "NotNull"
		}
		for _, class := range p.Equal {
			members := class.Intersect(p.Cols).List()
			if slices.ContainsFunc(members, func(col operators.ColID) bool { return !r.same(r.value(a, col), r.value(a, members[0]), col) }) {
				return "Equal"
			}
		}
		for b := range a {
			agreed, known := r.agreed(a, b)
			switch {
			case p.IsKey(agreed):
				return "Keys"
			case slices.ContainsFunc(p.LaxKeys, func(key operators.ColSet) bool { return key.SubsetOf(known) }):
				return "LaxKeys"
			case !p.Closure(agreed).Union(p.Constant).Intersect(p.Cols).SubsetOf(agreed):
				return "a dependency"
			}
		}
	}
	return ""
}

func tree(g *memo.Group) *operators.Node {
	node := operators.NewNode(g.Normal().Op)
	for _, input := range g.Normal().Inputs {
		node.Inputs = append(node.Inputs, tree(input))
	}
	return node
}

func TestEachGroupsPropertiesHoldOfItsRows(t *testing.T) {
	const mostRows = 200
	checked := 0
	for seed := range uint64(20) {
		generator := sqlgen.New(seed, sqlgen.Small)
		db, err := riffle.Open()
		require.NoError(t, err)
		require.NoError(t, db.Exec(t.Context(), generator.Next().Setup()))
		for range 25 {
			text := generator.Next().Query()
			plan, err := db.Plan(t.Context(), text, func(s *optimizer.Settings) { s.SearchBudget = 20 })
			require.NoError(t, err, text)
			q := plan.Search.Plan.Query
			for _, g := range plan.Search.Root.Reachable()[1:] {
				if !g.Props().Outer.Empty() {
					continue
				}
				r := table{q: q, cols: g.Cols().List()}
				q.Root = operators.NewNode(&operators.Output{Cols: r.cols}, tree(g))
				// Some groups cannot run alone: they fail, or read a shared subplan.
				r.rows, err = reference.Run(t.Context(), q, nil)
				if err != nil || len(r.rows) > mostRows {
					continue
				}
				checked++
				require.Empty(t, r.violation(g.Props()), fmt.Sprintf("seed %d, %s of: %s", seed, g.Normal().Op.Def().Name, text))
			}
		}
		db.Close()
	}
	require.Greater(t, checked, 2000)
}
