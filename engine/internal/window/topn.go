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
)

// TopN implements physical.PartitionTopN. Each worker turns away the rows whose first sort key shows
// that they rank too low, and the window runs on the rest.
func TopN(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, input := node.Op.(*physical.PartitionTopN), node.Inputs[0]
	most, err := x.Given.Value(op.Most)
	if err != nil || most.IsNull() || most.Int() < 1 {
		return err
	}
	w := newWindow(x, &physical.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: op.Calls}, input)
	defer w.account.Close()
	var rows *exec.Relation
	if most.Int() > maxLeaders {
		rows, err = x.Collect(input, w.account)
	} else {
		ranking := op.Calls[slices.IndexFunc(op.Calls, func(c operators.WindowCall) bool { return c.Call.Col == op.Ranked })]
		rows, err = w.contenders(input, leaders{count: int32(most.Int()), distinct: ranking.Func == operators.DenseRank})
	}
	if err != nil {
		return err
	}
	cols := node.Cols.Union(op.Conds.Cols())
	return w.run(rows, cols, stream.Filtering(x, cols.List(), op.Conds, node.Cols.List(), out))
}

// contest is one worker's partitions, with the rows that are still in the running.
type contest struct {
	*window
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

func (w *window) contenders(input *operators.PlanNode, empty leaders) (*exec.Relation, error) {
	partition := w.op.Partition.List()
	slots := w.x.Slots(w.layout, partition)
	contests := exec.NewLocal(w.x, func() *contest {
		return &contest{window: w, leaders: empty, partitions: keys.NewTable(w.x.Types(partition), keys.Forecast{Rows: input.Rows})}
	})
	err := w.x.Run(input, func(worker int, seq int64, batch *vector.Batch) error {
		return contests.Get(worker).add(seq, batch, slots)
	})
	if err != nil {
		return nil, err
	}
	all := contests.All()
	if err := w.x.Parallel(len(all), func(_, i int) error { return all[i].review() }); err != nil {
		return nil, err
	}
	var chunks []exec.Chunk
	for _, c := range all {
		w.account.Release(c.charged)
		for _, e := range c.entries {
			chunks = append(chunks, e.Chunk)
		}
	}
	return exec.InOrder(chunks), nil
}

func (c *contest) add(seq int64, batch *vector.Batch, partitionSlots []int) error {
	n := batch.Len()
	c.columns, c.numbers, c.rows = c.columns[:0], vector.Resize(c.numbers, n), vector.Resize(c.rows, n)
	for _, slot := range partitionSlots {
		c.columns = append(c.columns, batch.Column(slot))
	}
	ids := c.partitions.Insert(c.columns, n)
	sorting.KeysOf(c.x, batch, c.layout, c.op.Ordering[:1])[0].Coarse(c.numbers)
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
	e.Batch, e.Bytes = exec.Retain(&c.picked)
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
