package engine

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Loop runs the body of the task's operator, which must be an operators.Loop, until no rows are left to give it.
//
// The body's consumers read rows, whose slots hold the producer's columns cols. Next is given all the
// body's rows, as Collect would return them, and returns those for the next iteration. It may call Emit.
//
// The body's constant parts run once, and the hash joins that build on them keep their tables.
func (t *Task) Loop(rows *vector.Batch, cols operators.ColList, next func(result *vector.Batch) (*vector.Batch, error)) error {
	body := t.Node.Inputs[1]
	l := &loop{Task: t, cols: cols, next: next, resultTypes: t.x.Types(body.Cols.List()), rows: t.x.NewAccount(t.Node.Op.Def().Name)}
	l.collector = t.x.NewCollector(l.rows)
	defer l.rows.Close()
	defer t.x.BeginLoop(physical.LoopInvariants(t.Node))()
	defer t.x.Share(t.Node.Op.(operators.Loop).LoopFields(), &l.table)()

	// A body that is one pipeline is set up once. Its consumer then asks for each iteration's rows.
	if physical.LoopIsPipeline(t.Node) {
		l.table.Refill = l.advance
	}
	l.fill(rows)
	for l.table.Rows > 0 {
		err := t.x.Run(body, l.collector.Add)
		if err != nil || l.table.Rows == 0 {
			return err
		}
		if err := l.advance(); err != nil {
			return err
		}
	}
	return nil
}

type loop struct {
	*Task
	cols        operators.ColList
	next        func(*vector.Batch) (*vector.Batch, error)
	resultTypes []types.Type

	// table is what the body reads, and collector takes what it gives.
	table     exec.Relation
	collector *exec.Collector
	// rows accounts for both. Of that, tableBytes is the table's.
	rows       *exec.Account
	tableBytes int
}

// advance ends an iteration, and fills the table for the next.
func (l *loop) advance() error {
	l.rows.Release(l.tableBytes)
	result, err := l.x.Flatten(l.collector.Finish(), l.resultTypes, l.rows)
	if err != nil {
		return err
	}
	l.tableBytes = l.rows.Bytes()
	rows, err := l.next(result)
	if err != nil {
		return err
	}
	l.fill(rows)
	return nil
}

func (l *loop) fill(rows *vector.Batch) {
	l.table.Cols = l.cols
	l.table.Rows = rows.Len()
	l.table.Chunks = l.table.Chunks[:0]
	for start := 0; start < rows.Len(); start += vector.BatchRows {
		chunk := rows
		if rows.Len() > vector.BatchRows {
			chunk = new(vector.Batch)
			chunk.Cut(rows, start, min(start+vector.BatchRows, rows.Len()))
		}
		l.table.Chunks = append(l.table.Chunks, chunk)
	}
}
