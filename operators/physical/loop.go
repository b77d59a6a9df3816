package physical

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// LoopInvariants returns the largest parts of an operators.Loop's body that give the same rows in each
// iteration. The engine runs each of them once. It returns nil for any other operator.
func LoopInvariants(node *operators.PlanNode) []*operators.PlanNode {
	loop, ok := node.Op.(operators.Loop)
	if !ok {
		return nil
	}
	f := invariantFinder{varying: map[operators.CTEID]bool{loop.LoopFields(): true}}
	if !f.varies(node.Inputs[1]) {
		return node.Inputs[1:]
	}
	return f.parts
}

type invariantFinder struct {
	// varying holds the shared subplans whose rows change. A producer is visited before its consumers.
	varying map[operators.CTEID]bool
	parts   []*operators.PlanNode
}

// varies reports whether a node's rows may change between iterations. If so, it notes the inputs whose rows do not.
func (f *invariantFinder) varies(node *operators.PlanNode) bool {
	var constant []*operators.PlanNode
	for _, input := range node.Inputs {
		if !f.varies(input) {
			constant = append(constant, input)
		}
		// A loop within the body refills its own table, whatever that starts with.
		if inner, ok := node.Op.(operators.Loop); ok {
			f.varying[inner.LoopFields()] = true
		}
	}
	varies := len(constant) < len(node.Inputs) || operators.UsageOf(node.Op).Volatile
	switch op := node.Op.(type) {
	case operators.Producer:
		f.varying[op.ProducerFields()] = varies
	case operators.Consumer:
		id, _, _ := op.ConsumerFields()
		varies = f.varying[id]
	}
	if varies {
		f.parts = append(f.parts, constant...)
	}
	return varies
}

// Pipeliner is an operator that gives all that comes of a batch of one input before it takes the
// next batch, and nothing at the input's end.
type Pipeliner interface {
	// PipelinedInput returns that input, or -1 if there is none.
	PipelinedInput() int
}

// PipelinedInput implements Pipeliner.
func (*Filter) PipelinedInput() int { return 0 }

// PipelinedInput implements Pipeliner.
func (*Project) PipelinedInput() int { return 0 }

// PipelinedInput implements Pipeliner.
func (op *HashJoin) PipelinedInput() int { return probeInput(op.Join.Kind, op.Build) }

// PipelinedInput implements Pipeliner.
func (op *NestedLoopJoin) PipelinedInput() int { return probeInput(op.Join.Kind, Right) }

// probeInput returns a join's probe side, or -1 if the join gives build rows after that has ended.
func probeInput(kind operators.JoinKind, build Side) int {
	if kind == operators.Full || kind != operators.Inner && build == Left {
		return -1
	}
	return int(1 - build)
}

// LoopIsPipeline reports whether an operators.Loop's body is one pipeline from a consumer of the
// loop's table, whose other inputs are all constant.
func LoopIsPipeline(node *operators.PlanNode) bool {
	constant := LoopInvariants(node)
	for step := node.Inputs[1]; ; {
		if consumer, ok := step.Op.(operators.Consumer); ok {
			id, _, _ := consumer.ConsumerFields()
			return id == node.Op.(operators.Loop).LoopFields()
		}
		pipeliner, ok := step.Op.(Pipeliner)
		if !ok || pipeliner.PipelinedInput() < 0 {
			return false
		}
		below := step.Inputs[pipeliner.PipelinedInput()]
		for _, input := range step.Inputs {
			if input != below && !slices.Contains(constant, input) {
				return false
			}
		}
		step = below
	}
}
