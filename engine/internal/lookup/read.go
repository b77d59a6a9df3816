package lookup

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Scan implements physical.SourceScan.
func Scan(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.SourceScan)
	s := newRequester(x, op.Table, node.Cols, nil, op.Sent, op.Conds)
	defer s.report(node)
	out = x.Rearrange(x.Slots(s.cols, node.Cols.List()), out)
	return s.fetch(x.Ctx, nil, func(batch *vector.Batch) error { return out(0, 0, batch) })
}

// Listed implements physical.Lookup.
func Listed(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.Lookup)
	s := newRequester(x, op.Table, node.Cols, op.Key, op.Sent, op.Conds)
	defer s.report(node)
	c := newCache(s, op.Key, node.Cols.List())
	defer c.close()
	distinct, err := listedKeys(x, op)
	if err != nil {
		return err
	}
	for start := 0; start < distinct.Len(); start += c.windowKeys {
		found, err := c.find(sliced(distinct.Keys(), start, min(start+c.windowKeys, distinct.Len())))
		if err != nil {
			return err
		}
		err = found.emit(out)
		c.account.Release(found.bytes)
		if err != nil {
			return err
		}
	}
	return nil
}

// listedKeys returns the distinct keys, with NULL for a value that its column cannot hold.
func listedKeys(x *exec.Context, op *physical.Lookup) (*keys.Table, error) {
	columns := x.Types(op.Key)
	builders := newBuilders(columns)
	for _, row := range op.Values {
		for i, item := range row {
			value, err := x.Given.Value(item)
			if err != nil {
				return nil, err
			}
			if !fits(value, columns[i]) {
				value = types.Null
			}
			builders[i].Append(value)
		}
	}
	distinct := keys.NewTable(columns, keys.Forecast{})
	insertAll(distinct, finish(builders))
	return distinct, nil
}

func (f *found) emit(out exec.Sink) error {
	var part vector.Batch
	for start := 0; start < int(f.padding); start += vector.BatchRows {
		part.Cut(f.rows, start, min(start+vector.BatchRows, int(f.padding)))
		if err := out(0, 0, &part); err != nil {
			return err
		}
	}
	return nil
}
