package join

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Folder takes the rows of a join, each with the number of its build row.
type Folder interface {
	// Start comes before any row, and again for each part of a join that has spilled. BuildRows has that many rows of the columns cols.
	Start(buildRows *vector.Batch, cols operators.ColList, rows int)
	// Add is a Sink. The last slot holds the numbers, in 32 bits.
	Add(worker int, seq int64, batch *vector.Batch) error
	// Finish comes after the last row, while the build rows are still valid.
	Finish() error
}

// Fold runs a hash join that pads no build row for a node's inputs, and also holds the columns kept.
// It does not call the folder if there is no row to hold.
func Fold(x *exec.Context, node *operators.PlanNode, op *physical.HashJoin, kept operators.ColSet, folder Folder) error {
	j := newJoin(x, node, op, folder.Add)
	j.foldInto(folder, kept)
	return j.run((*buildKeys).index)
}

func (j *join) foldInto(folder Folder, kept operators.ColSet) {
	j.folder, j.out = folder, folder.Add
	j.keepColumns(kept)
	j.given.probe = append(j.given.probe, -1)
	j.given.build = append(j.given.build, -1)
}

// number fills the last slot of a batch for a folder.
func (j *join) number(batch *vector.Batch, buf *vector.Buffer, buildRows []int32) {
	if j.folder != nil {
		copy(vector.Reserve[int32](buf, types.Int32, vector.Int32, len(buildRows)), buildRows)
		batch.Set(batch.Width()-1, buf.FinishInts(0, int64(j.size-1), nil))
	}
}
