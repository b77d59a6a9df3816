package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Subplan is a question to a Counter. It can be run alone: it reads no column from outside.
type Subplan struct {
	// Root is a logical plan with no Output. A partial aggregate appears in it as a complete one.
	Root *operators.Node
	// Guess is the default estimator's figure. If there is no answer, the default estimator works
	// out another from the answers for the subplan's inputs.
	Guess float64

	rows     float64
	answered bool
}

// Answer gives the subplan's rows. A negative or infinite number is no answer.
func (s *Subplan) Answer(rows float64) {
	s.rows, s.answered = rows, rows >= 0 && !math.IsInf(rows, 1)
}

// Rows returns the answer, if there is one.
func (s *Subplan) Rows() (rows float64, answered bool) { return s.rows, s.answered }

// SubplanOf returns a plan with as many rows as a group, and no Guess. It returns nil for a group
// that cannot be run alone.
func SubplanOf(g *memo.Group) *Subplan {
	op := g.Normal().Op
	if _, isProducer := op.(operators.Producer); isProducer || op.Def() == operators.OutputDef || !g.Props().Outer.Empty() {
		return nil
	}
	var b subplanBuilder
	root := b.node(g, operators.ColSet{})

	// Each shared subplan is anchored above all that read it, its own producer's readers included.
	var anchor func(id operators.CTEID)
	var producers []*operators.Node
	anchor = func(id operators.CTEID) {
		if slices.Contains(b.anchored, id) {
			return
		}
		b.anchored, b.read = append(b.anchored, id), nil
		producer := g.Producer(id)
		node := b.node(producer, producer.Cols())
		for _, inner := range b.read {
			anchor(inner)
		}
		producers = append(producers, node)
	}
	for _, id := range b.read {
		anchor(id)
	}
	for _, node := range slices.Backward(producers) {
		producer, ok := node.Op.(*operators.CTEProducer)
		if !ok {
			return nil // its rows depend on an anchor that is not a part of the subplan
		}
		root = operators.NewNode(&operators.CTEAnchor{ID: producer.ID}, node, root)
	}
	return &Subplan{Root: root}
}

type subplanBuilder struct {
	trimmer        operators.Trimmer
	read, anchored []operators.CTEID
}

// node leaves out the columns that nothing needs.
func (b *subplanBuilder) node(g *memo.Group, needed operators.ColSet) *operators.Node {
	e := g.Normal()
	op := e.Op
	switch old := op.(type) {
	case *operators.PartialAggregate:
		op = &operators.Aggregate{Keys: old.Keys, Aggs: old.Aggs}
	case operators.Consumer:
		id, _, _ := old.ConsumerFields()
		b.read = append(b.read, id)
	case operators.Anchor:
		b.anchored = append(b.anchored, old.AnchorFields())
	}
	inputs := make([]*operators.Node, len(e.Inputs))
	op = b.trimmer.Trim(op, needed, e.InputCols, len(inputs), func(i int, needed operators.ColSet) {
		inputs[i] = b.node(e.Inputs[i], needed)
	})
	if project, ok := op.(*operators.Project); op == nil || ok && project.Items.Empty() {
		return inputs[0]
	}
	return operators.NewNode(op, inputs...)
}
