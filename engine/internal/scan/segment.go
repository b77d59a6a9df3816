package scan

import (
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// openSegment shares a segment's columns among its morsels, and lets go of them after the last.
type openSegment struct {
	Segment
	once    sync.Once
	columns []*vector.Vector
	err     error
	users   atomic.Int32
}

func (o *openSegment) open(s *scan) ([]*vector.Vector, error) {
	o.once.Do(func() {
		defer blame.Panic(&o.err, "table", s.op.Table.Table.Schema().Name)
		o.columns, o.err = o.load(s)
	})
	return o.columns, o.err
}

func (o *openSegment) load(s *scan) ([]*vector.Vector, error) {
	columns := make([]*vector.Vector, len(s.read))
	for i, col := range s.read {
		info := s.x.Query.Column(col)
		v, err := o.Column(s.x.Ctx, info.Ordinal)
		if err != nil {
			return nil, err
		}
		if v.Len() != o.Rows() || v.Type() != info.Type {
			return nil, types.Errorf(types.InternalError, "a segment of table %s has %d values of type %s in column %s, not %d of type %s",
				s.op.Table.Table.Schema().Name, v.Len(), v.Type(), info.Name, o.Rows(), info.Type)
		}
		columns[i] = v
	}
	return columns, nil
}

func (o *openSegment) close() {
	if o.users.Add(-1) == 0 {
		o.columns = nil
	}
}
