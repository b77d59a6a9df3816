package lookup

import (
	"errors"
	"fmt"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// reader checks and filters the batches of some columns that a table of that name gives.
type reader struct {
	x     *exec.Context
	name  string
	cols  operators.ColList
	conds operators.Conds
}

// read makes a request, and gives take the rows that pass conds, in batches valid during the call.
func (r *reader) read(request func(emit func(*vector.Batch) error) error, take func(*vector.Batch) error) error {
	filter := eval.NewFilter(r.x.Input(r.cols), r.conds)
	var part, passed vector.Batch
	receive := func(batch *vector.Batch) error {
		if err := r.check(batch); err != nil {
			return r.blame(err)
		}
		for start := 0; start < batch.Len(); start += vector.BatchRows {
			part.Cut(batch, start, min(start+vector.BatchRows, batch.Len()))
			rows, err := filter.Select(&part)
			if err == nil && len(rows) > 0 {
				passed.Pick(&part, rows)
				err = take(&passed)
			}
			if err != nil {
				return err
			}
		}
		return r.x.Check()
	}
	// What stops a request on this side is not the source's failure, however the source reports it.
	var stopped error
	err := parallel.Catch(func() error {
		return request(func(batch *vector.Batch) error {
			if stopped == nil {
				stopped = parallel.Catch(func() error { return receive(batch) })
			}
			return stopped
		})
	})
	if stopped == nil {
		stopped = r.x.Check()
	}
	if stopped != nil || err == nil {
		return stopped
	}
	return r.blame(err)
}

func (r *reader) check(batch *vector.Batch) error {
	if batch == nil || batch.Width() != len(r.cols) {
		return fmt.Errorf("a batch does not have the %d columns that were asked for", len(r.cols))
	}
	for slot, col := range r.cols {
		info := r.x.Query.Column(col)
		if v := batch.Column(slot); v == nil || v.Type() != info.Type || v.Len() != batch.Len() {
			return fmt.Errorf("column %q of a batch is not %d values of type %s", info.Name, batch.Len(), info.Type)
		}
	}
	return nil
}

// blame returns an error that names the source.
func (r *reader) blame(err error) error {
	state := types.IOError
	if stated, ok := errors.AsType[*types.Error](err); ok {
		state = stated.State
	}
	return &types.Error{State: state, Message: fmt.Sprintf("source %q failed: %v", r.name, err), Cause: err}
}
