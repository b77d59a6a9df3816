package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/build"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

type unnest struct{ each float64 }

func (*unnest) String() string                  { return "unnest" }
func (u *unnest) Rows(inputs []float64) float64 { return u.each * inputs[0] }

func TestHostsOperatorPassesThroughUnread(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	from := func(name string) build.Rel {
		table, _ := db.Catalog().Table(name)
		return build.From(table)
	}
	step := &unnest{each: 100}
	below := from("b").Join(from("d")).Where(build.Col("b.k").Eq(build.Col("d.k"))).Select(build.Col("b.s"), build.Col("d.y"))
	query := build.Opaque(step, []catalog.Column{{Name: "item", Type: types.Int32}, {Name: "unread", Type: types.Text}}, below).
		Join(from("a"), build.Col("unnest.item").Eq(build.Col("a.k"))).
		Where(build.Col("item").Gt(build.Int(2))).
		Select(build.Col("a.x"))
	plan := func(host *physical.Host) (*optimizer.Result, error) {
		opt, err := optimizer.New(optimizer.Pack{Host: host})
		require.NoError(t, err)
		q, err := query.Query()
		require.NoError(t, err)
		return opt.Optimize(t.Context(), q, optimizer.Settings{})
	}

	planned, err := plan(without(physical.NestedLoopJoinDef, physical.HashJoinDef, physical.OpaqueDef))
	require.NoError(t, err)
	require.NoError(t, physical.Check(planned.Plan))
	// The filter stops above it, and the join below it is planned.
	assert.Regexp(t, `(?s)Filter.*item.*Opaque.*step: unnest.*cols: item#\d+, unread#\d+.*sources: \(s, y\).*HashJoin inner`,
		explain.Describe(planned.Plan, nil).Shape())
	node := find(planned.Plan.Root, physical.OpaqueDef)
	assert.Same(t, step, node.Op.(*physical.Opaque).Step)
	assert.InEpsilon(t, 100*node.Inputs[0].Rows, node.Rows, 1e-9)

	_, err = plan(minimalHost())
	require.EqualError(t, err, "the query needs Opaque, which the host has not declared")
}

func find(node *operators.PlanNode, def *operators.Def) *operators.PlanNode {
	if node.Op.Def() == def {
		return node
	}
	for _, input := range node.Inputs {
		if found := find(input, def); found != nil {
			return found
		}
	}
	return nil
}
