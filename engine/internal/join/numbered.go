package join

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Folder takes the rows of a join, each with the number of its held row.
type Folder interface {
	// Start comes before any row. Held has that many rows of the columns cols.
	Start(held *vector.Batch, cols operators.ColList, rows int)
	// Add is a Sink. The last slot holds the numbers, in 32 bits.
	Add(worker int, seq int64, batch *vector.Batch) error
	// Finish comes after the last row, while the held ones are still valid.
	Finish() error
}

// Fold runs a hash join that pads no held row for a node's inputs, and also holds the columns kept.
// It does not call the folder if there is no row to hold.
func Fold(x *exec.Context, node *operators.PlanNode, op *physical.HashJoin, kept operators.ColSet, folder Folder) error {
	j := newJoin(x, node, op, folder.Add)
	j.folder, j.heldCols = folder, j.heldCols.Set().Union(kept).List()
	j.given, j.pair = j.locate(j.givenCols), j.locate(j.pairCols)
	j.given.probe, j.given.build = append(j.given.probe, -1), append(j.given.build, -1)
	return j.run((*source).index)
}

// number fills the last slot of a batch for a folder.
func (j *join) number(batch *vector.Batch, buf *vector.Buffer, held []int32) {
	if j.folder != nil {
		copy(vector.Reserve[int32](buf, types.Int32, vector.Int32, len(held)), held)
		batch.Set(batch.Width()-1, buf.FinishInts(0, int64(j.size-1), nil))
	}
}
