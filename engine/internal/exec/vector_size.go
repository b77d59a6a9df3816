package exec

import "github.com/riffle/riffle/vector"

// BatchRows returns the most rows that an operator is given at a time.
func (x *Context) BatchRows() int {
	if x.VectorSize <= 0 {
		return vector.BatchRows
	}
	return min(x.VectorSize, vector.BatchRows)
}

// cutting returns a Sink that passes batches on in pieces of at most BatchRows.
func (x *Context) cutting(out Sink) Sink {
	size, pieces := x.BatchRows(), NewLocal[vector.Batch](x, nil)
	return func(worker int, seq int64, batch *vector.Batch) error {
		if batch.Len() <= size {
			return out(worker, seq, batch)
		}
		piece := pieces.Get(worker)
		for start := 0; start < batch.Len(); start += size {
			piece.Cut(batch, start, min(start+size, batch.Len()))
			if err := out(worker, seq, piece); err != nil {
				return err
			}
		}
		return nil
	}
}
