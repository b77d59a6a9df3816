package scan

import (
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Stored has the method of engine.StoredSegment.
type Stored interface {
	ColumnBytes(ordinal int) int
}

// openSegment shares a segment's columns among its morsels, and lets go of them after the last.
type openSegment struct {
	Segment
	*scan
	once    sync.Once
	loads   []load
	vectors []*vector.Vector
	charged atomic.Int64
	users   atomic.Int32
}

// load is the reading of one column.
type load struct {
	mutex sync.Mutex
	done  bool
	err   error
}

// bytes returns what one of the scan's columns takes once it is read, or 0 if it is in memory anyway.
func (o *openSegment) bytes(slot int) int {
	if stored, ok := o.Segment.(Stored); ok {
		return stored.ColumnBytes(o.x.Query.Column(o.read[slot]).Ordinal)
	}
	return 0
}

// largestRead returns the most bytes that the scan reads from any segment.
func (s *scan) largestRead(segments []*openSegment) (largest int) {
	for _, segment := range segments {
		bytes := 0
		for slot := range s.read {
			bytes += segment.bytes(slot)
		}
		largest = max(largest, bytes)
	}
	return largest
}

// columns returns the scan's columns, of which it has read those from one slot up to another. Workers share out the reading.
func (o *openSegment) columns(from, to int) ([]*vector.Vector, error) {
	o.once.Do(func() { o.loads, o.vectors = make([]load, len(o.read)), make([]*vector.Vector, len(o.read)) })
	for slot := from; slot < to; slot++ {
		if l := &o.loads[slot]; l.mutex.TryLock() {
			_ = o.loadAndUnlock(slot) // the second pass reports it
		}
	}
	for slot := from; slot < to; slot++ {
		o.loads[slot].mutex.Lock()
		if err := o.loadAndUnlock(slot); err != nil {
			return nil, err
		}
	}
	return o.vectors[:to], nil
}

func (o *openSegment) loadAndUnlock(slot int) error {
	l := &o.loads[slot]
	defer l.mutex.Unlock()
	if !l.done {
		l.done = true
		o.vectors[slot], l.err = o.load(slot)
	}
	return l.err
}

func (o *openSegment) load(slot int) (v *vector.Vector, err error) {
	name, info := o.op.Table.Table.Schema().Name, o.x.Query.Column(o.read[slot])
	defer blame.Panic(&err, "table", name)
	bytes := o.bytes(slot)
	o.charged.Add(int64(bytes))
	if err := o.account.Grow(bytes); err != nil {
		return nil, err
	}
	v, err = o.Column(o.x.Ctx, info.Ordinal)
	if err == nil && (v.Len() != o.Rows() || v.Type() != info.Type) {
		return nil, types.Errorf(types.InternalError, "a segment of table %s has %d values of type %s in column %s, not %d of type %s",
			name, v.Len(), v.Type(), info.Name, o.Rows(), info.Type)
	}
	return v, err
}

func (o *openSegment) close() {
	if o.users.Add(-1) == 0 {
		o.vectors = nil
		o.account.Release(int(o.charged.Load()))
	}
}
