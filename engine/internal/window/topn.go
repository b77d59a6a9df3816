package window

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/engine/internal/stream"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

const (
	// maxLeaders is the highest rank up to which rows are ruled out as they arrive.
	maxLeaders = 1 << 12
	// A worker goes over the rows that it holds again when they have doubled, and number minReviewRows.
	minReviewRows = 1 << 15
	// growth is the memory that a worker needs for each byte that it holds, since its tables double.
	growth = 3
)

// TopN implements physical.PartitionTopN. Each worker turns away the rows whose first sort key shows
// that they rank too low, and the window runs on the rest.
func TopN(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, input := node.Op.(*physical.PartitionTopN), node.Inputs[0]
	most, err := x.Given.Value(op.Most)
	if err != nil || most.IsNull() || most.Int() < 1 {
		return err
	}
	if most.Int() <= maxLeaders {
		ranking := op.Calls[slices.IndexFunc(op.Calls, func(c operators.WindowCall) bool { return c.Call.Col == op.Ranked })]
		all, empty := input, leaders{count: int32(most.Int()), distinct: ranking.Func == operators.DenseRank}
		input = exec.NodeOf(all.Cols, int(node.Rows), func(in exec.Sink) error { return contenders(x, op, all, empty, in) })
	}
	cols := node.Cols.Union(op.Conds.Cols())
	whole := &physical.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: op.Calls}
	return runOn(x, whole, input, cols, stream.Filtering(x, cols.List(), op.Conds, node.Cols.List(), out))
}

// contest is one worker's partitions, with the rows that are still in the running.
type contest struct {
	x        *exec.Context
	account  *exec.Account
	layout   operators.ColList
	ordering operators.Ordering
	leaders
	partitions *keys.Table
	columns    []*vector.Vector
	numbers    []int64
	rows       []int32
	picked     vector.Batch

	entries                 []entrants
	kept, reviewed, charged int
}

// entrants is some kept rows, with the partition and the number of each.
type entrants struct {
	exec.Chunk
	ids     []int32
	numbers []int64
}

// contenders gives the rows that may rank high enough. A worker that runs short of memory gives those that it holds, and starts again.
func contenders(x *exec.Context, op *physical.PartitionTopN, input *operators.PlanNode, empty leaders, out exec.Sink) error {
	account, layout, partition := x.NewAccount("a window"), input.Cols.List(), op.Partition.List()
	defer account.Close()
	slots := x.Slots(layout, partition)
	newContest := func() *contest {
		forecast := keys.Forecast{Rows: input.Rows, Room: max(account.Allowance()/growth/x.Threads, 1)}
		return &contest{x: x, account: account, layout: layout, ordering: op.Ordering, leaders: empty, partitions: keys.NewTable(x.Types(partition), forecast)}
	}
	contests := exec.NewLocal(x, newContest)
	err := x.Run(input, func(worker int, seq int64, batch *vector.Batch) error {
		c := contests.Get(worker)
		if err := c.add(seq, batch, slots); err != nil || growth*account.Bytes() <= account.Allowance() {
			return err
		}
		defer func() { *c = *newContest() }()
		return c.give(worker, out)
	})
	if err != nil {
		return err
	}
	all := contests.All()
	return x.Parallel(len(all), func(worker, i int) error { return all[i].give(worker, out) })
}

// give hands over the rows that are still in the running.
func (c *contest) give(worker int, out exec.Sink) error {
	if err := c.review(); err != nil {
		return err
	}
	c.account.Release(c.charged)
	for i, e := range c.entries {
		c.entries[i] = entrants{}
		c.account.Release(e.Bytes)
		if err := out(worker, e.Seq, e.Batch); err != nil {
			return err
		}
	}
	return nil
}

func (c *contest) add(seq int64, batch *vector.Batch, partitionSlots []int) error {
	n := batch.Len()
	c.columns, c.numbers, c.rows = c.columns[:0], vector.Resize(c.numbers, n), vector.Resize(c.rows, n)
	for _, slot := range partitionSlots {
		c.columns = append(c.columns, batch.Column(slot))
	}
	ids := c.partitions.Insert(c.columns, n)
	sorting.KeysOf(c.x, batch, c.layout, c.ordering[:1])[0].Coarse(c.numbers)
	if err := c.keep(seq, batch, ids, c.numbers, c.admit(ids, c.numbers, c.partitions.Len(), c.rows)); err != nil {
		return err
	}
	if c.kept >= max(2*c.reviewed, minReviewRows) {
		return c.review()
	}
	return c.charge()
}

func (c *contest) charge() error {
	return c.account.Track(&c.charged, c.partitions.Size()+c.size()+12*c.kept)
}

func (c *contest) keep(seq int64, batch *vector.Batch, ids []int32, numbers []int64, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	e := entrants{Chunk: exec.Chunk{Seq: seq}, ids: make([]int32, len(rows)), numbers: make([]int64, len(rows))}
	for i, row := range rows {
		e.ids[i], e.numbers[i] = ids[row], numbers[row]
	}
	c.picked.Pick(batch, rows)
	e.Batch, e.Bytes = c.x.Retain(&c.picked)
	c.entries, c.kept = append(c.entries, e), c.kept+len(rows)
	return c.account.Grow(e.Bytes)
}

// review drops the kept rows that later ones have beaten.
func (c *contest) review() error {
	entries := c.entries
	c.entries, c.kept = nil, 0
	for _, e := range entries {
		c.rows = vector.Resize(c.rows, len(e.ids))
		rows := c.within(e.ids, e.numbers, c.rows)
		if len(rows) == len(e.ids) {
			c.entries, c.kept = append(c.entries, e), c.kept+len(rows)
			continue
		}
		c.account.Release(e.Bytes)
		if err := c.keep(e.Seq, e.Batch, e.ids, e.numbers, rows); err != nil {
			return err
		}
	}
	c.reviewed = c.kept
	return c.charge()
}
