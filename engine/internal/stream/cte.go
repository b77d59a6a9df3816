package stream

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// CTEAnchor implements physical.CTEAnchor. It holds the producer's rows while the body runs.
func CTEAnchor(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	id, producer, body := node.Op.(*physical.CTEAnchor).ID, node.Inputs[0], node.Inputs[1]
	account := x.NewAccount("a shared subquery")
	defer account.Close()
	rows, err := x.Shelve(producer, account)
	if err != nil {
		return err
	}
	rows.Cols = producer.Inputs[0].Cols.List()
	defer x.Share(id, rows)()
	return x.Run(body, x.Rearrange(x.Slots(body.Cols.List(), node.Cols.List()), out))
}

// CTEProducer implements physical.CTEProducer. It gives all its input's columns to the anchor.
func CTEProducer(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	return x.Run(node.Inputs[0], out)
}

// CTEConsumer implements physical.CTEConsumer.
func CTEConsumer(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.CTEConsumer)
	rows, ok := x.Shared[op.ID]
	if !ok {
		return types.Errorf(types.InternalError, "the plan reads shared subplan %d outside its anchor", op.ID)
	}
	out = x.Rearrange(x.Slots(rows.Cols, sources(x, node, op.Cols, op.Sources)), out)
	for rows.Rows > 0 {
		err := x.Emit(rows, out)
		if err != nil || rows.Refill == nil {
			return err
		}
		if err := rows.Refill(); err != nil {
			return err
		}
	}
	return nil
}

// Consumed returns the rows that a CTEConsumer gives, whose producer has finished and not spilled.
func Consumed(x *exec.Context, node *operators.PlanNode) []*vector.Batch {
	op := node.Op.(*physical.CTEConsumer)
	rows := x.Shared[op.ID]
	slots := x.Slots(rows.Cols, sources(x, node, op.Cols, op.Sources))
	chunks := make([]*vector.Batch, len(rows.Chunks))
	for i, chunk := range rows.Chunks {
		chunks[i] = vector.NewBatch(chunk.Len(), exec.Columns(chunk, slots)...)
	}
	return chunks
}
