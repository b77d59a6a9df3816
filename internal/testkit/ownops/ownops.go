// Package ownops is a pack for testing that an added operator can do all that a built-in one can.
package ownops

//go:generate go run ../../../cmd/rulegen

import (
	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/vector"
)

// Pack returns the rules and their operators. A TableJoin is nearly free, so that it is always chosen.
func Pack() riffle.Pack {
	asInput := func(_ operators.Operator, inputs []*operators.Props, _ operators.PropsEnv) operators.Props {
		return *inputs[0]
	}
	byBuildRows := func(e *memo.Expr) operators.Cost { return operators.Cost(cost.Of(e).InputRows(1) / 1000) }
	return riffle.Pack{
		Optimizer: optimizer.Pack{
			Rules:      Rules(),
			Properties: map[*operators.Def]operators.PropsFunc{HoldDef: asInput},
			Costs:      map[*operators.Def]cost.Func{TableJoinDef: byBuildRows},
		},
		Execution: map[*operators.Def]engine.Operator{HoldingDef: hold, TableJoinDef: join},
	}
}

// Narrow implements operators.Narrower.
func (op *Hold) Narrow(operators.ColSet) operators.Operator { return op }

// LogicalForm implements operators.Shorthand.
func (*Hold) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return inputs[0]
}

// LogicalForm implements operators.Shorthand.
func (*Holding) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return inputs[0]
}

// PassFilter implements operators.FilterPasser.
func (*Holding) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet { return filter.Cols }

func (op *TableJoin) asHashJoin() *physical.HashJoin {
	return &physical.HashJoin{Join: op.Join, Keys: op.Keys, Build: physical.Right}
}

// LogicalForm implements operators.Shorthand.
func (op *TableJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	return op.asHashJoin().LogicalForm(q, inputs)
}

// OfferFilters implements physical.FilterSource.
func (op *TableJoin) OfferFilters() []physical.FilterOffer { return op.asHashJoin().OfferFilters() }

// WithFilters implements physical.FilterSource.
func (op *TableJoin) WithFilters(filters physical.RuntimeFilters) operators.Operator {
	return &TableJoin{Join: op.Join, Keys: op.Keys, Filters: filters}
}

func onlyKey(on operators.Conds, left, right *memo.Group) physical.JoinKeys {
	if len(on) != 1 {
		return nil
	}
	if _, _, ok := on[0].AsEquality(); !ok {
		return nil
	}
	x, y, ok := on[0].AsJoinKey(left.Cols(), right.Cols())
	if !ok {
		return nil
	}
	return physical.JoinKeys{{Left: x, Right: y}}
}

func hold(t *engine.Task) error {
	input, err := t.Collect(0)
	if err != nil {
		return err
	}
	var columns []*vector.Vector
	for _, slot := range t.Slots(0, t.Node.Cols) {
		columns = append(columns, input.Column(slot))
	}
	return t.Emit(vector.NewBatch(input.Len(), columns...))
}

func join(t *engine.Task) error {
	op := t.Node.Op.(*TableJoin)
	build, err := t.Collect(1)
	if err != nil {
		return err
	}
	keys := build.Column(t.Slots(1, op.Keys[0].Right.Cols())[0])
	table, err := t.NewJoinTable([]*vector.Vector{keys}, t.Node.Inputs[0].Rows)
	if err != nil {
		return err
	}
	for _, filter := range op.Filters {
		if err := t.PublishKeys(filter, keys); err != nil {
			return err
		}
	}

	keySlot := t.Slots(0, op.Keys[0].Left.Cols())[0]
	return t.StreamWorkers(0, func(emit engine.Emit) engine.Worker {
		probe := table.NewProber()
		var joined []*vector.Batch
		take := func(batch *vector.Batch) error {
			var probeRows, buildRows []int32
			matched, firsts := probe([]*vector.Vector{batch.Column(keySlot)})
			for i, row := range matched {
				for match := firsts[i]; match >= 0; match = table.Next(match) {
					probeRows, buildRows = append(probeRows, row), append(buildRows, match)
				}
			}
			joined = append(joined, pairs(t, batch, probeRows, build, buildRows))
			return nil
		}
		finish := func() error {
			for _, batch := range joined {
				if err := emit(batch); err != nil {
					return err
				}
			}
			return nil
		}
		return engine.Worker{Take: take, Finish: finish}
	})
}

// pairs returns a batch that outlives the one from the probe side.
func pairs(t *engine.Task, probe *vector.Batch, probeRows []int32, build *vector.Batch, buildRows []int32) *vector.Batch {
	var borrowed vector.Batch
	borrowed.Reset(len(probeRows), t.Node.Cols.Len())
	borrowed.Take(probe, t.Slots(0, t.Node.Cols), probeRows)
	borrowed.Take(build, t.Slots(1, t.Node.Cols), buildRows)
	columns := make([]*vector.Vector, borrowed.Width())
	for slot := range columns {
		columns[slot] = borrowed.Retain(slot)
	}
	return vector.NewBatch(len(probeRows), columns...)
}

func inner() operators.JoinType { return operators.JoinType{Kind: operators.Inner} }
