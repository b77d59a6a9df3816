// Package scan reads tables.
package scan

import (
	"context"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Segment has the methods of engine.Segment.
type Segment interface {
	Rows() int
	Column(ctx context.Context, ordinal int) (*vector.Vector, error)
	Zone(ordinal int) (least, greatest types.Value)
}

type runtimeFilter struct {
	exec.RuntimeFilter
	col operators.ColID
}

type scan struct {
	x       *exec.Context
	op      *physical.Scan
	filters []runtimeFilter
	// read lists the columns that the filters test, and then the other ones that are given out.
	read   operators.ColList
	tested int
	given  []int
	out    exec.Sink
}

type morsel struct {
	segment    *openSegment
	start, end int
}

// Run executes a Scan node over its table's segments.
func Run[S Segment](x *exec.Context, node *operators.PlanNode, segments []S, out exec.Sink) error {
	s := newScan(x, node, out)
	zones := s.zoneTests()
	var live []*openSegment
	rows := 0
	for _, segment := range segments {
		if !slices.ContainsFunc(zones, func(z zoneTest) bool { return !z.mayMatch(segment.Zone(z.ordinal)) }) {
			live, rows = append(live, &openSegment{Segment: segment}), rows+segment.Rows()
		}
	}
	size := x.MorselRows(rows)
	var morsels []morsel
	for _, segment := range live {
		for start := 0; start < segment.Rows(); start += size {
			morsels = append(morsels, morsel{segment, start, min(start+size, segment.Rows())})
			segment.users.Add(1)
		}
	}
	parallel := x.Parallel
	if rows <= size {
		parallel = exec.Serially
	}
	readers := exec.NewLocal(x, s.newReader)
	return parallel(len(morsels), func(worker, task int) error {
		return readers.Get(worker).run(worker, int64(task), morsels[task])
	})
}

func newScan(x *exec.Context, node *operators.PlanNode, out exec.Sink) *scan {
	s := &scan{x: x, op: node.Op.(*physical.Scan), out: out}
	tested := s.op.Conds.Cols()
	for _, use := range s.op.Filters {
		if filter, ok := x.Filters[use.ID]; ok {
			s.filters, tested = append(s.filters, runtimeFilter{filter, use.Col}), tested.Add(use.Col)
		}
	}
	s.read, s.tested = append(tested.List(), node.Cols.Minus(tested).List()...), tested.Len()
	s.given = exec.Find(s.read, node.Cols.List())
	return s
}

// reader is one worker's part of a scan.
type reader struct {
	*scan
	filter                *eval.Filter
	tests, window, output vector.Batch
	// pending holds the segment's rows that have passed. They wait for a full batch, so that a
	// selective scan does not send many small ones up the pipeline.
	pending []int32
}

func (s *scan) newReader() *reader {
	r := &reader{scan: s}
	if len(s.op.Conds)+len(s.filters) > 0 {
		r.filter = eval.NewFilter(s.x.Input(s.read[:s.tested]), s.op.Conds)
	}
	for _, filter := range s.filters {
		sieve, cost := filter.NewSieve()
		r.filter.AddSieve(slices.Index(s.read, filter.col), cost, filter.Required(), sieve)
	}
	return r
}

func (r *reader) run(worker int, seq int64, m morsel) error {
	columns, err := m.segment.open(r.scan)
	if err != nil {
		return err
	}
	defer m.segment.close()
	r.pending = r.pending[:0]
	tested := vector.NewBatch(m.segment.Rows(), columns[:r.tested]...)
	given := vector.NewBatch(m.segment.Rows(), exec.Columns(vector.NewBatch(0, columns...), r.given)...)
	for start := m.start; start < m.end; start += vector.BatchRows {
		if err := r.x.Check(); err != nil {
			return err
		}
		end := min(start+vector.BatchRows, m.end)
		passed := vector.Sequence(end - start)
		if r.filter != nil {
			r.tests.Cut(tested, start, end)
			passed, err = r.filter.Select(&r.tests)
			if err != nil {
				return err
			}
		}
		if len(r.pending)+len(passed) > vector.BatchRows || len(passed) == end-start {
			if err := r.flush(worker, seq, given); err != nil {
				return err
			}
		}
		if len(passed) < end-start {
			r.pending = appendShifted(r.pending, passed, int32(start))
			continue
		}
		r.window.Cut(given, start, end)
		if err := r.out(worker, seq, &r.window); err != nil {
			return err
		}
	}
	return r.flush(worker, seq, given)
}

func appendShifted(list, rows []int32, shift int32) []int32 {
	list = slices.Grow(list, len(rows))
	simd.Shift(list[len(list):cap(list)], rows, shift)
	return list[:len(list)+len(rows)]
}

func (r *reader) flush(worker int, seq int64, given *vector.Batch) error {
	if len(r.pending) == 0 {
		return nil
	}
	r.output.Select(given, r.pending)
	r.pending = r.pending[:0]
	return r.out(worker, seq, &r.output)
}
