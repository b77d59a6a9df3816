package exec

import "github.com/riffle/riffle/vector"

// poisoning returns a Sink that lends out a copy of each batch, and destroys that after the call. An
// operator that keeps a borrowed vector without Retain then gives wrong rows, whatever lies below it.
func (x *Context) poisoning(out Sink) Sink {
	return func(worker int, seq int64, batch *vector.Batch) error {
		buffers := make([]vector.Buffer, batch.Width())
		columns := make([]*vector.Vector, batch.Width())
		for slot := range columns {
			columns[slot] = buffers[slot].Gather(batch.Column(slot), vector.Sequence(batch.Len()))
		}
		lent := vector.NewBatch(batch.Len(), columns...)
		err := out(worker, seq, lent)
		for slot := range buffers {
			buffers[slot].Poison()
		}
		lent.Reset(0, 0)
		return err
	}
}
