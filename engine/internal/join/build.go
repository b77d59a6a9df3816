package join

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// prepareBuildSide collects and indexes the build rows. Within a loop, a constant build side is made once.
func (j *join) prepareBuildSide(newIndex func(*buildKeys) (*index, error)) (err error) {
	build := func(account *exec.Account) (buildSide, error) {
		if err := j.transferring(func() error { return j.collectToCheckpoint(account) }); err != nil || j.givesNothing() {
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
	if err := j.collect(account); err != nil || j.givesNothing() {
		return err
	}
	return j.x.BuildFinished(j.build, j.size, j.wholeBuildSide)
}

// collect runs the build side, and keeps its keys and the columns that are read later.
func (j *join) collect(account *exec.Account) error {
	layout := j.build.Cols.List()
	slots := exec.Find(layout, j.buildCols)
	columns := j.x.Types(j.buildCols)
	keySlots := make([]int, len(j.op.Keys))
	var computed []*operators.Scalar
	for i, key := range j.op.Keys {
		s := key.Of(j.op.Build)
		slot := slices.Index(layout, s.AsColumn())
		if slot < 0 {
			slot, computed = len(layout)+len(computed), append(computed, s)
		}
		keySlots[i] = slices.Index(slots, slot)
		if keySlots[i] < 0 {
			keySlots[i] = len(slots)
			slots = append(slots, slot)
			columns = append(columns, s.Type)
		}
	}
	if j.x.MayReoptimize() {
		// Another plan may need the columns that only a computed key reads here.
		for slot, col := range layout {
			if !slices.Contains(slots, slot) {
				slots = append(slots, slot)
				columns = append(columns, j.x.Query.Column(col).Type)
			}
		}
	}
	j.collected = slots
	collector := j.x.NewCollector(account)
	err := j.x.Run(j.build, j.x.Extend(layout, computed, j.x.Rearrange(slots, collector.Add)))
	if err != nil {
		return err
	}
	rows := collector.Finish()
	j.size = rows.Rows
	if j.keepsProbe && j.kind.GivesRight() {
		rows.Chunks = append(rows.Chunks, exec.Nulls(columns, 1))
		rows.Rows = rows.Rows + 1
	}
	j.buildRows, err = j.x.Flatten(rows, columns, account)
	if err != nil {
		return err
	}
	j.keys = exec.Columns(j.buildRows, keySlots)
	return nil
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
