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

func runCluster(t *engine.Task) error {
	input, err := t.Collect(0)
	if err != nil {
		return err
	}
	rows, err := t.Sort(input, t.Node.Inputs[0].Cols, operators.Ascending(t.Node.Op.(*Cluster).Keys.List()...))
	if err != nil {
		return err
	}
	return t.EmitRows(input, t.Slots(0, t.Node.Cols), rows)
}

func runSkipRepeats(t *engine.Task) error {
	input, err := t.Collect(0)
	if err != nil {
		return err
	}
	keys, rows := t.Slots(0, t.Node.Op.(*SkipRepeats).Keys), []int32{}
	for i := range int32(input.Len()) {
		if i == 0 || differ(input, keys, int(i-1), int(i)) {
			rows = append(rows, i)
		}
	}
	return t.EmitRows(input, t.Slots(0, t.Node.Cols), rows)
}

// differ reports whether two rows of a batch differ in some slots, with NULL equal to NULL.
func differ(batch *vector.Batch, slots []int, a, b int) bool {
	return slices.ContainsFunc(slots, func(slot int) bool {
		x, y := batch.Column(slot).Value(a), batch.Column(slot).Value(b)
		return x.IsNull() != y.IsNull() || !x.IsNull() && types.Compare(x, y) != 0
	})
}

// PassFilter implements operators.FilterPasser, so that runtime filters reach the scans below.
func (*Cluster) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet { return filter.Cols }

// PassFilter implements operators.FilterPasser. A filter on the keys drops whole runs.
func (op *SkipRepeats) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Folded(op.Keys)
}

// LogicalForm implements operators.Shorthand, for plan-to-SQL. SQL has no word for clustering.
func (*Cluster) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return inputs[0]
}

// LogicalForm implements operators.Shorthand.
func (op *SkipRepeats) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Aggregate{Keys: op.Keys}, inputs...)
}
