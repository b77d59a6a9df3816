package tour

import (
	"slices"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Clustered is the physical property that rows which agree on Keys are adjacent.
type Clustered struct{ Keys operators.ColSet }

// SameProperty implements operators.Property.
func (c Clustered) SameProperty(other operators.Property) bool { return other == operators.Property(c) }

// Describe implements operators.Property.
func (c Clustered) Describe(q *operators.Query) string { return "clusters of " + c.Keys.Describe(q) }

// requireClustered says that SkipRepeats provides no property, and needs one of its input.
func requireClustered(e *memo.Expr, required operators.Required) ([]operators.Required, bool) {
	return []operators.Required{{Clustered{e.Op.(*SkipRepeats).Keys}}}, len(required) == 0
}

// provideClustered says that Cluster provides just its property, and needs nothing.
func provideClustered(e *memo.Expr, required operators.Required) ([]operators.Required, bool) {
	return nil, required.Same(operators.Required{Clustered{e.Op.(*Cluster).Keys}})
}

// compareRows compares two rows of a batch on some slots, with NULL first and equal to NULL.
func compareRows(batch *vector.Batch, slots []int, a, b int32) int {
	for _, slot := range slots {
		column := batch.Column(slot)
		x, y := column.Value(int(a)), column.Value(int(b))
		order := vector.Count(y.IsNull()) - vector.Count(x.IsNull())
		if !x.IsNull() && !y.IsNull() {
			order = types.Compare(x, y)
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

func runCluster(t *engine.Task) error {
	input, err := t.Collect(0)
	if err != nil {
		return err
	}
	keys, rows := t.Slots(0, t.Node.Op.(*Cluster).Keys), make([]int32, input.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	slices.SortFunc(rows, func(a, b int32) int { return compareRows(input, keys, a, b) })
	return emitRows(t, input, rows)
}

func runSkipRepeats(t *engine.Task) error {
	input, err := t.Collect(0)
	if err != nil {
		return err
	}
	keys, rows := t.Slots(0, t.Node.Op.(*SkipRepeats).Keys), []int32{}
	for i := range int32(input.Len()) {
		if i == 0 || compareRows(input, keys, i-1, i) != 0 {
			rows = append(rows, i)
		}
	}
	return emitRows(t, input, rows)
}

// emitRows gives some rows of the input, with the columns that the plan reads.
func emitRows(t *engine.Task, input *vector.Batch, rows []int32) error {
	var out vector.Batch
	out.Reset(len(rows), t.Node.Cols.Len())
	out.Take(input, t.Slots(0, t.Node.Cols), rows)
	return t.Emit(&out)
}
