package lookup

import (
	"context"
	"errors"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// ReadFunc is engine.RangeReader's method.
type ReadFunc func(ctx context.Context, request *catalog.RangeRequest, emit func(*vector.Batch) error) error

var errLimitReached = errors.New("the scan has reached its limit")

// Ranges implements physical.IndexScan and physical.PartitionScan.
func Ranges(x *exec.Context, node *operators.PlanNode, read ReadFunc, out exec.Sink) (err error) {
	value := func(s *operators.Scalar) (types.Value, error) { return x.Given.Value(s) }
	r := reader{x: x, name: physical.TableOf(node.Op).Table.Schema().Name}
	var request *catalog.RangeRequest
	switch op := node.Op.(type) {
	case *physical.IndexScan:
		r.conds, out = op.Conds, limited(op.Limit, out)
		request, err = op.Request(x.Query, value)
	case *physical.PartitionScan:
		r.conds = op.Conds
		request, err = op.Request(x.Query, value)
	}
	if err != nil || len(request.Partitions) == 0 || request.Index != nil && len(request.Ranges) == 0 {
		return err
	}
	r.cols = node.Cols.Union(r.conds.Cols()).List()
	request.Columns, out = x.Query.Ordinals(r.cols), x.Rearrange(x.Slots(r.cols, node.Cols.List()), out)
	err = r.read(
		func(emit func(*vector.Batch) error) error { return read(x.Ctx, request, emit) },
		func(batch *vector.Batch) error { return out(0, 0, batch) })
	if errors.Is(err, errLimitReached) {
		return nil
	}
	return err
}

// limited applies a limit to the batches of one worker.
func limited(limit physical.ScanLimit, out exec.Sink) exec.Sink {
	if limit.Count == 0 {
		return out
	}
	var part vector.Batch
	return func(worker int, seq int64, batch *vector.Batch) error {
		skipped := min(limit.Offset, int64(batch.Len()))
		kept := min(limit.Count, int64(batch.Len())-skipped)
		limit.Offset, limit.Count = limit.Offset-skipped, limit.Count-kept
		if kept == 0 {
			return nil
		}
		part.Cut(batch, int(skipped), int(skipped+kept))
		if err := out(worker, seq, &part); err != nil || limit.Count > 0 {
			return err
		}
		return errLimitReached
	}
}
