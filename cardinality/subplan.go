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
	if def := g.Normal().Op.Def(); !g.Props().Outer.Empty() || def == operators.OutputDef || def == operators.CTEProducerDef {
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
		producer := g.Memo().Producer(id)
		node := b.node(producer, producer.Cols())
		for _, inner := range b.read {
			anchor(inner)
		}
		producers = append(producers, node)
	}
	for _, id := range b.read {
		anchor(id)
	}
	for _, producer := range slices.Backward(producers) {
		root = operators.NewNode(&operators.CTEAnchor{ID: producer.Op.(*operators.CTEProducer).ID}, producer, root)
	}
	return &Subplan{Root: root}
}

type subplanBuilder struct{ read, anchored []operators.CTEID }

// node leaves out the aggregates and computed columns that nothing needs.
func (b *subplanBuilder) node(g *memo.Group, needed operators.ColSet) *operators.Node {
	e := g.Normal()
	op := e.Op
	switch old := op.(type) {
	case *operators.Trim:
		return b.node(e.Inputs[0], needed)
	case *operators.Project:
		items := slices.DeleteFunc(slices.Clone(old.Items), func(item operators.Projection) bool { return !needed.Contains(item.Col) })
		if items.Empty() {
			return b.node(e.Inputs[0], needed)
		}
		op = &operators.Project{Items: items}
	case *operators.Aggregate:
		op = &operators.Aggregate{Keys: old.Keys, Aggs: neededCalls(old.Aggs, needed)}
	case *operators.PartialAggregate:
		op = &operators.Aggregate{Keys: old.Keys, Aggs: neededCalls(old.Aggs, needed)}
	case *operators.CTEConsumer:
		b.read = append(b.read, old.ID)
	case *operators.CTEAnchor:
		b.anchored = append(b.anchored, old.ID)
	case *operators.CTEProducer:
		needed = g.Cols()
	}
	needed = needed.Union(operators.UsageOf(op).Reads)
	for _, input := range e.Inputs {
		needed = needed.Union(input.Props().Outer)
	}
	node := &operators.Node{Op: op}
	for _, input := range e.Inputs {
		node.Inputs = append(node.Inputs, b.node(input, needed))
	}
	return node
}

func neededCalls(aggs operators.AggCalls, needed operators.ColSet) operators.AggCalls {
	return slices.DeleteFunc(slices.Clone(aggs), func(agg operators.AggCall) bool { return !needed.Contains(agg.Col) })
}
