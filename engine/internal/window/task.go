package window

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// task is some whole partitions. Positions count from its first row.
type task struct {
	*window
	// rows gives the input row at each position.
	rows []int32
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

func (w *window) newTask(start, end int) (*task, error) {
	t := &task{window: w, rows: w.order[start:end], slots: exec.Find(w.layout, w.layout), results: make([]*vector.Vector, len(w.calls))}
	t.groups = make([]int32, 0, len(t.rows)+1)
	count := 0
	for _, starts := range w.newPartition[start:end] {
		count += vector.Count(starts)
	}
	t.partitions = make([]partition, 0, count)
	for at := range t.rows {
		if at%vector.BatchRows == 0 && w.x.Check() != nil {
			return nil, w.x.Check()
		}
		if w.newPartition[start+at] {
			t.partitions = append(t.partitions, partition{start: at, firstGroup: len(t.groups)})
		}
		if w.newPeers[start+at] {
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
	count := int32(0)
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
		values, err := program.Eval(batch)
		if err != nil {
			return args, err
		}
		for i, v := range values {
			builders[i].AppendVector(v)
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
