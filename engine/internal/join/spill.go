package join

import (
	"math"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// When the build side does not fit in memory, both inputs go to disk in parts, by the hash of their keys, and
// each pair of parts is joined by itself. Where a part of the build side is still too large, the first of these that applies is done:
//
//  1. The other side's part fits, so the join is built on that.
//  2. The part is much smaller than what it came from, so it is divided again.
//  3. Its rows mostly share a key, or there is no key. One side is cut into runs that fit, and each meets all of the other.

// spilledInput is an input on disk.
type spilledInput struct {
	cols     operators.ColList
	keySlots []int
	parts    []*exec.Rows
}

// spill is a join whose inputs are on disk. Its arrays are by side.
type spill struct {
	*join
	inputs [2]*spilledInput
	// cols are the columns to give.
	cols   operators.ColSet
	phases *exec.Phases
}

// pair is some rows of each side.
type pair [2]*exec.Rows

// dividingKeys returns how many of the first keys divide the rows. A NULL in those of a test may match any row.
func (j *join) dividingKeys() int {
	if j.nullAware {
		return j.firstUnknown
	}
	return len(j.op.Keys)
}

func (j *join) newPartitioner(account *exec.Account, keySlots []int) *exec.Partitioner {
	return j.x.NewHashPartitioner(account, keySlots[:j.dividingKeys()])
}

func (j *join) runSpilled() error {
	x := j.x
	x.HoldBack()
	ordering, _ := operators.Extract[operators.Ordering](j.node.Required)
	kept := j.keyed(1-j.op.Build, nil)
	partitioner := j.newPartitioner(j.account, kept.keySlots)
	parts, err := partitioner.Partition(func(in exec.Sink) error {
		if !ordering.Empty() {
			in = numbering(x, in)
		}
		return x.Run(j.probe, kept.sink(x, in))
	})
	if err != nil {
		return err
	}

	s := &spill{join: j, cols: j.node.Cols}
	probe := &spilledInput{cols: kept.cols, keySlots: kept.keySlots, parts: parts}
	s.inputs[j.op.Build], s.inputs[1-j.op.Build] = j.spilled, probe
	if ordering.Empty() {
		return s.give(j.out)
	}
	// The probe side's order is restored by a sort on the numbers of its rows.
	defer x.WithOwnQuery()()
	numbers := operators.ColList{x.Query.NewColumn("morsel", types.Int64), x.Query.NewColumn("row", types.Int64)}
	probe.cols, s.cols = append(probe.cols, numbers...), s.cols.Union(numbers.Set())
	return sorting.Input(x, exec.NodeOf(s.cols, 0, s.give), operators.Ascending(numbers...), 0, math.MaxInt, j.givenCols, j.out)
}

// numbering returns a sink that adds two columns, by which the rows ascend.
func numbering(x *exec.Context, out exec.Sink) exec.Sink {
	type numberer struct {
		next          int64
		morsels, rows vector.Buffer
		columns       []*vector.Vector
	}
	numberers := exec.NewLocal[numberer](x, nil)
	return func(worker int, seq int64, in *vector.Batch) error {
		w := numberers.Get(worker)
		morsels := vector.Reserve[int64](&w.morsels, types.Int64, vector.Int64, in.Len())
		rows := vector.Reserve[int64](&w.rows, types.Int64, vector.Int64, in.Len())
		for i := range rows {
			morsels[i], rows[i] = seq, w.next
			w.next++
		}
		w.columns = append(exec.AllColumns(in, w.columns), w.morsels.Finish(nil), w.rows.Finish(nil))
		return out(worker, seq, vector.NewBatch(in.Len(), w.columns...))
	}
}

func (s *spill) give(out exec.Sink) error {
	s.phases = s.x.NewPhases(out)
	return s.joinParts([2][]*exec.Rows{s.inputs[0].parts, s.inputs[1].parts}, s.account)
}

func (s *spill) joinParts(parts [2][]*exec.Rows, above *exec.Account) error {
	total := 0
	for _, rows := range parts[s.op.Build] {
		total += rows.Len
	}
	for i := range parts[0] {
		rows, account := pair{parts[0][i], parts[1][i]}, above.Below()
		err := s.joinPair(rows, account, rows[s.op.Build].Len <= total/2)
		account.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *spill) joinPair(rows pair, account *exec.Account, divisible bool) error {
	build := s.op.Build
	switch {
	case rows[1-build].Len == 0 && (!s.keepsBuild || rows[build].Len == 0):
		return nil
	case account.Fits(s.need, rows[build].Len, rows[build].Bytes):
		return s.joinInMemory(s.builtOn(build), s.replay(rows), s.cols, account, s.phases.Next())
	case s.eitherSideBuilds() && account.Fits(s.need, rows[1-build].Len, rows[1-build].Bytes):
		return s.joinInMemory(s.builtOn(1-build), s.replay(rows), s.cols, account, s.phases.Next())
	case !divisible:
		return s.joinInRuns(rows, account)
	}
	var parts [2][]*exec.Rows
	for side, input := range s.inputs {
		var err error
		parts[side], err = s.newPartitioner(account, input.keySlots).Partition(func(in exec.Sink) error { return s.x.Give(rows[side], in) })
		if err != nil {
			return err
		}
	}
	return s.joinParts(parts, account)
}

func (s *spill) eitherSideBuilds() bool { return s.folder == nil && s.first == nil && !s.nullAware }

// builtOn returns the join without its runtime filters, which have no scans left to filter.
func (s *spill) builtOn(side physical.Side) *physical.HashJoin {
	return &physical.HashJoin{Join: s.op.Join, Keys: s.op.Keys, Residual: s.op.Residual, Build: side}
}

func (s *spill) replay(rows pair) []*operators.PlanNode {
	return []*operators.PlanNode{s.x.Replay(rows[0], s.inputs[0].cols), s.x.Replay(rows[1], s.inputs[1].cols)}
}

func (s *spill) joinInMemory(op *physical.HashJoin, inputs []*operators.PlanNode, cols operators.ColSet, account *exec.Account, out exec.Sink) error {
	j := newJoin(s.x, &operators.PlanNode{Inputs: inputs, Cols: cols}, op, out)
	j.account, j.inMemory = account.Another(), true
	j.searches, j.first = s.searches, s.first
	if s.folder != nil {
		j.foldInto(s.folder, s.buildCols.Set())
	} else if s.first != nil {
		j.keepColumns(s.buildCols.Set())
	}
	return j.run((*buildKeys).index)
}
