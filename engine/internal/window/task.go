package window

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// task is some whole partitions, or else a part of a long one. Positions count from its first row.
type task struct {
	*window
	sorted
	account *exec.Account
	// outside is what the call in hand must know of the rest of a long partition.
	outside outside
	// groups gives the position at which each group of peers starts, and then the end.
	groups     []int32
	partitions []partition
	// slots lists those of the input rows, and results has each call's value at each position.
	slots   []int
	results []*vector.Vector
	// parts is the memory of the last frame.
	parts [frameParts]run
}

// partition is the positions from start up to end, which are the groups from firstGroup up to endGroup.
type partition struct {
	start, end           int
	firstGroup, endGroup int
}

// place is a row's position, with its group of peers and its partition.
type place struct {
	*partition
	at, group int
}

// bytesPerValue is about what a task holds for each row and call: arguments, frames and results.
const bytesPerValue = 56

// newTask charges an account for that many calls.
func (w *window) newTask(rows sorted, calls int, account *exec.Account) (*task, error) {
	if err := account.Grow(len(rows.rows) * calls * bytesPerValue); err != nil {
		return nil, err
	}
	t := &task{window: w, sorted: rows, account: account, slots: exec.Find(w.layout, w.layout), results: make([]*vector.Vector, len(w.calls))}
	t.groups = make([]int32, 0, len(t.rows)+1)
	count := 1
	for _, starts := range t.newPartition {
		count += vector.Count(starts)
	}
	t.partitions = make([]partition, 0, count)
	for at := range t.rows {
		if at%vector.BatchRows == 0 && w.x.Check() != nil {
			return nil, w.x.Check()
		}
		if at == 0 || t.newPartition != nil && t.newPartition[at] {
			t.partitions = append(t.partitions, partition{start: at, firstGroup: len(t.groups)})
		}
		if at == 0 || t.newPeers[at] {
			t.groups = append(t.groups, int32(at))
		}
		last := &t.partitions[len(t.partitions)-1]
		last.end, last.endGroup = at+1, len(t.groups)
	}
	t.groups = append(t.groups, int32(len(t.rows)))
	return t, nil
}

// each visits every position in order.
func (t *task) each(visit func(place) error) error {
	for i := range t.partitions {
		p := &t.partitions[i]
		for group := p.firstGroup; group < p.endGroup; group++ {
			for at := int(t.groups[group]); at < int(t.groups[group+1]); at++ {
				if at%vector.BatchRows == 0 {
					if err := t.x.Check(); err != nil {
						return err
					}
				}
				if err := visit(place{p, at, group}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// arguments is a call's arguments on the rows that its FILTER picks.
type arguments struct {
	columns []*vector.Vector
	// index gives each position's row in columns, or -1. It is nil when there is no FILTER.
	index []int32
}

func (t *task) arguments(call operators.AggCall) (arguments, error) {
	var args arguments
	var filter *eval.Filter
	if call.Filter != nil {
		filter, args.index = eval.NewFilter(t.x.Input(t.layout), operators.NewConds(call.Filter)), make([]int32, len(t.rows))
	}
	program, builders := eval.NewProgram(t.x.Input(t.layout), call.Args...), make([]*vector.Builder, len(call.Args))
	for i, arg := range call.Args {
		builders[i] = vector.NewBuilder(arg.Type)
		builders[i].Grow(len(t.rows), 0)
		args.columns = append(args.columns, builders[i].View())
	}
	var all, picked vector.Batch
	count, charged := int32(0), 0
	for start := 0; start < len(t.rows); start += vector.BatchRows {
		if err := t.x.Check(); err != nil {
			return args, err
		}
		batch := &all
		all.Pick(t.input, t.rows[start:min(start+vector.BatchRows, len(t.rows))])
		if filter != nil {
			passed, err := filter.Select(&all)
			if err != nil {
				return args, err
			}
			for i := range all.Len() {
				args.index[start+i] = -1
			}
			for _, i := range passed {
				args.index[start+int(i)], count = count, count+1
			}
			batch = &picked
			if len(passed) == 0 {
				continue
			}
			picked.Pick(&all, passed)
		}
		err := program.Each(batch, func(_ *vector.Batch, _ int, values []*vector.Vector) error {
			text := 0
			for i, v := range values {
				builders[i].AppendVector(v)
				text += cap(args.columns[i].Bytes())
			}
			return t.account.Track(&charged, text)
		})
		if err != nil {
			return args, err
		}
	}
	return args, nil
}

// row returns a position's row in columns, or -1 if it is filtered out or has a NULL.
func (a *arguments) row(at int) int {
	if a.index != nil {
		at = int(a.index[at])
	}
	for i := 0; i < len(a.columns) && at >= 0; i++ {
		if a.columns[i].IsNull(at) {
			return -1
		}
	}
	return at
}
