package join

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// prepareBuildSide collects and indexes the build rows. Within a loop, a constant build side is made once.
func (j *join) prepareBuildSide(newIndex func(*buildKeys) (*index, error)) (err error) {
	build := func(account *exec.Account) (buildSide, error) {
		if err := j.transferring(func() error { return j.collectToCheckpoint(account) }); err != nil || j.spilled != nil || j.givesNothing() {
			return j.buildSide, err
		}
		all := j.buildKeys()
		all.account = account
		built, err := newIndex(&all)
		j.index = built
		return j.buildSide, err
	}
	if j.keepsBuild && j.walksChains() && !j.kind.GivesRight() {
		// Probing unlinks rows from this one's chains, so it serves once.
		j.buildSide, err = build(j.account)
	} else {
		j.buildSide, err = exec.Keep(j.x, j.build, j.account, build)
	}
	return err
}

// givesNothing reports whether the build side's being empty settles the join.
func (j *join) givesNothing() bool { return j.size == 0 && (!j.keepsProbe || j.kind == operators.Semi) }

func (j *join) collectToCheckpoint(account *exec.Account) error {
	if err := j.collect(account); err != nil || j.spilled != nil || j.givesNothing() {
		return err
	}
	return j.x.BuildFinished(j.build, j.size, j.wholeBuildSide)
}

// keyed says how to keep an input's rows with their keys.
type keyed struct {
	// cols names the kept slots, with 0 for a computed key.
	cols     operators.ColList
	types    []types.Type
	keySlots []int
	// slots places the kept columns among the input's, which the computed keys follow.
	layout   operators.ColList
	slots    []int
	computed []*operators.Scalar
}

// keyed keeps all the columns of one side, with some first.
func (j *join) keyed(side physical.Side, first operators.ColList) keyed {
	input := j.node.Inputs[side]
	k := keyed{layout: input.Cols.List(), cols: slices.Concat(first, input.Cols.Minus(first.Set()).List())}
	k.types, k.slots = j.x.Types(k.cols), exec.Find(k.layout, k.cols)
	for _, key := range j.op.Keys {
		s := key.Of(side)
		slot := slices.Index(k.cols[:len(k.layout)], s.AsColumn())
		if slot < 0 {
			slot = len(k.cols)
			k.cols, k.types = append(k.cols, 0), append(k.types, s.Type)
			k.slots, k.computed = append(k.slots, len(k.layout)+len(k.computed)), append(k.computed, s)
		}
		k.keySlots = append(k.keySlots, slot)
	}
	return k
}

// sink returns the sink for the input's batches, which gives out the kept slots.
func (k *keyed) sink(x *exec.Context, out exec.Sink) exec.Sink {
	return x.Extend(k.layout, k.computed, x.Rearrange(k.slots, out))
}

// collect runs the build side, and keeps its rows: in memory, or else in parts on disk.
func (j *join) collect(account *exec.Account) error {
	kept := j.keyed(j.op.Build, j.buildCols)
	j.collected = kept.slots
	var partitioner *exec.Partitioner
	overflow := j.x.NewOverflow(account, j.need, func(*exec.Rows) (exec.Sink, error) {
		partitioner = j.newPartitioner(account, kept.keySlots)
		return partitioner.Add, nil
	})
	if err := j.x.Run(j.build, kept.sink(j.x, overflow.Add)); err != nil {
		return err
	}
	rows, err := overflow.Finish()
	if err != nil {
		return err
	} else if rows == nil {
		parts, err := partitioner.Finish()
		j.spilled = &spilledInput{cols: kept.cols, keySlots: kept.keySlots, parts: parts}
		return err
	}

	j.size = rows.Rows
	if j.keepsProbe && j.kind.GivesRight() {
		rows.Chunks = append(rows.Chunks, exec.Nulls(kept.types, 1))
		rows.Rows++
	}
	j.buildRows, err = j.x.Flatten(rows, kept.types, account)
	if err != nil {
		return err
	}
	j.keys = exec.Columns(j.buildRows, kept.keySlots)
	return nil
}

// need is the exec.Need of a build side: it is flattened, and then indexed.
func (j *join) need(rows, bytes int) int {
	if j.inMemory {
		return 0
	}
	const linksAndOutcomes, sorted, totals = 8, 64, 64
	perRow := linksAndOutcomes + sorted*vector.Count(j.searches) + totals*vector.Count(j.folder != nil)
	return bytes + max(bytes, 8*keys.SlotsFor(rows)+perRow*rows)
}

// wholeBuildSide is the exec.Hold of the build rows.
func (j *join) wholeBuildSide(account *exec.Account) ([]*vector.Batch, error) {
	columns, size := make([]*vector.Vector, j.build.Cols.Len()), 0
	for at, slot := range j.collected {
		if slot < len(columns) {
			columns[slot] = j.buildRows.Column(at).Slice(0, j.size)
			size += columns[slot].Size()
		}
	}
	j.account.Release(size)
	return []*vector.Batch{vector.NewBatch(j.size, columns...)}, account.Grow(size)
}

func (j *join) buildKeys() buildKeys {
	s := buildKeys{x: j.x, account: j.account, keys: j.keys, rows: j.size, probes: mostRows(j.probe, probeDepth)}
	s.keysOnly = !j.kind.GivesRight() && !j.keepsBuild && !j.walksChains()
	s.nullsMatch = make([]bool, len(j.keys))
	for i := range j.keys {
		s.nullsMatch[i] = j.op.Keys[i].Nulls == physical.NullsMatch
	}
	return s
}

// probeDepth is how far down the probe side to look for the rows that runtime filters will test.
const probeDepth = 8

func mostRows(node *operators.PlanNode, depth int) float64 {
	rows := node.Rows
	if scan, ok := node.Op.(*physical.Scan); ok && len(scan.Filters) > 0 {
		if statistics := scan.Table.Table.Statistics(); statistics != nil {
			rows = max(rows, statistics.Rows)
		}
	}
	for i := 0; i < len(node.Inputs) && depth > 0; i++ {
		rows = max(rows, mostRows(node.Inputs[i], depth-1))
	}
	return rows
}
