package memo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func limit(count int64, input *operators.Node) *operators.Node {
	return operators.NewNode(&operators.Limit{Count: count}, input)
}

func distinct(input *operators.Node) *operators.Node {
	return operators.NewNode(&operators.Aggregate{Keys: operators.Cols(1)}, input)
}

func TestEqualExpressionsAreInternedOnce(t *testing.T) {
	m := newMemo()
	x := relation(m.Query(), "x")
	assert.Same(t, m.Normalize(limit(5, x)), m.Normalize(limit(5, x)))
	assert.NotSame(t, m.Normalize(limit(5, x)), m.Normalize(limit(6, x)))
	assert.Len(t, m.Normalize(limit(5, x)).Logical(), 1)
}

func TestAGroupHasTheLogicalPropertiesOfItsExpression(t *testing.T) {
	m := newMemo()
	q := m.Query()
	x := relation(q, "x")
	one := q.Const(types.NewInt(1), types.Int32)
	x.Op.(*operators.Values).Rows = operators.Rows{{one}, {one}, {q.Const(types.NewInt(2), types.Int32)}}
	assert.False(t, m.Normalize(x).Props().IsKey(operators.Cols(1)))
	props := m.Normalize(limit(2, distinct(x))).Props()
	assert.True(t, props.IsKey(operators.Cols(1)))
	assert.Equal(t, operators.Cols(1), props.NotNull)
	assert.EqualValues(t, 2, props.MaxRows)
}

func TestMergingTwoGroupsMergesThoseAboveThem(t *testing.T) {
	m := newMemo(&memo.Rule{
		Name: "DropLimit", Roots: []*operators.Def{operators.LimitDef}, Depth: 1,
		Explore: func(c *memo.Context, e *memo.Expr) { c.YieldGroup(e.Inputs[0]) },
	})
	x := relation(m.Query(), "x")
	union := &operators.UnionAll{Cols: operators.ColList{m.Query().NewColumn("u", types.Int32)}, Sources: operators.ColLists{{1}, {1}}}
	root := m.Normalize(operators.NewNode(union, distinct(x), distinct(limit(5, x))))
	plain, limited := root.Normal().Inputs[0], root.Normal().Inputs[1]
	m.BeginSearch(root)
	require.NotEqual(t, plain.ID(), limited.ID())

	m.Explore(limited.Normal().Inputs[0].Normal(), 100)
	assert.Equal(t, plain.ID(), limited.ID())
	assert.Len(t, plain.Logical(), 1, "the two aggregates have become one")
	// The limit is now its own input, but the normal form does not go through it.
	assert.Equal(t, operators.ValuesDef, plain.Normal().Inputs[0].Normal().Op.Def())
	assert.Len(t, root.Reachable(), 3)
}

func TestNormalizationThatComesRoundEnds(t *testing.T) {
	m := newMemo(&memo.Rule{
		Name: "Swap", Roots: []*operators.Def{operators.InnerJoinDef},
		Normalize: func(c *memo.Context, e *memo.Expr) *memo.Group { return c.Build(e.Op, e.Inputs[1], e.Inputs[0]) },
	})
	root := m.Normalize(operators.NewNode(&operators.InnerJoin{}, relation(m.Query(), "x"), relation(m.Query(), "y")))
	assert.Equal(t, operators.InnerJoinDef, root.Normal().Op.Def())
	assert.Equal(t, map[string]int{"Swap": 2}, m.Fired())
}
