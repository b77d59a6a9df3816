package explain

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

type table struct{ name string }

func (t table) Schema() *catalog.Schema {
	return &catalog.Schema{Name: t.name, Columns: []catalog.Column{{Name: "x", Type: types.Int32}}}
}

func (table) Statistics() *catalog.Statistics { return nil }

func TestPhysicalPlan(t *testing.T) {
	q := operators.NewQuery()
	a, b := q.NewTable(table{"t"}, "a"), q.NewTable(table{"u"}, "u")
	left := &operators.PlanNode{Op: &physical.Scan{Table: a, Cols: operators.Cols(a.Column(0))}, Rows: 10, Cost: 20}
	right := &operators.PlanNode{Op: &physical.Scan{Table: b, Cols: operators.Cols(b.Column(0))}, Rows: 2.6, Cost: 5}
	on := operators.NewConds(q.Compare(types.Less, q.Col(a.Column(0)), q.Col(b.Column(0))))
	join := &physical.NestedLoopJoin{Join: operators.JoinType{Kind: operators.Semi}, On: on}
	plan := &operators.Plan{Query: q, Root: &operators.PlanNode{Op: join, Inputs: []*operators.PlanNode{left, right}, Rows: 4, Cost: 3e15}}

	assert.Equal(t, `NestedLoopJoin semi  (rows=4 cost=3.00e+15 actual=0)
│  on: a.x < x
├─ Scan t AS a  (rows=10 cost=20 actual=9)
│     cols: a.x
└─ Scan u  (rows=3 cost=5 actual=0)
      cols: x
`, Describe(plan, map[*operators.PlanNode]int64{left: 9}).Text())
	assert.NotContains(t, Describe(plan, nil).Shape(), "rows")

	plan.Root.Cost = operators.Cost(math.Inf(1))
	encoded, err := json.Marshal(Describe(plan, nil))
	require.NoError(t, err)
	assert.JSONEq(t, `{"op": "NestedLoopJoin", "join_type": "semi", "details": {"join": "semi", "on": "a.x < x"},
		"rows": 4, "cost": 1.7976931348623157e308, "children": [
		{"op": "Scan", "table": "t", "details": {"table": "t AS a", "cols": "a.x"}, "rows": 10, "cost": 20, "children": []},
		{"op": "Scan", "table": "u", "details": {"table": "u", "cols": "x"}, "rows": 2.6, "cost": 5, "children": []}]}`, string(encoded))
}

func TestLogicalPlan(t *testing.T) {
	q := operators.NewQuery()
	ref := q.NewTable(table{"t"}, "t")
	scan := operators.NewNode(&operators.Scan{Table: ref})
	filter := operators.NewNode(&operators.Filter{Conds: operators.NewConds(q.IsNull(q.Col(ref.Column(0))))}, scan)
	assert.Equal(t, "Filter\n│  conds: x IS NULL\n└─ Scan t\n", Logical(q, filter))
}
