// Package scan reads tables.
package scan

import (
	"context"
	"math"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/pool"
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
	// account has the columns that are read from outside memory.
	account *exec.Account
}

type morsel struct {
	segment    *openSegment
	start, end int
}

// Run executes a Scan node over its table's segments.
func Run[S Segment](x *exec.Context, node *operators.PlanNode, segments []S, out exec.Sink) error {
	s := newScan(x, node, out)
	defer s.account.Close()
	zones := s.zoneTests()
	var live []*openSegment
	rows := 0
	for _, segment := range segments {
		if !slices.ContainsFunc(zones, func(z zoneTest) bool { return !z.mayMatch(segment.Zone(z.ordinal)) }) {
			live, rows = append(live, &openSegment{Segment: segment, scan: s}), rows+segment.Rows()
		}
	}
	size, workers := x.MorselRows(rows), x.Threads
	if largest := s.largestRead(live); largest > 0 {
		// Each worker holds the columns of one segment, and with enough of those need not wait for another's.
		const share, segmentsPerWorker = 4, 3
		workers = int(min(int64(workers), max(max(x.Claim.Limit(), pool.Working)/share/int64(largest), 2)))
		if len(live) >= segmentsPerWorker*workers {
			size = math.MaxInt32
		}
	}
	var morsels []morsel
	for _, segment := range live {
		for start := 0; start < segment.Rows(); start += size {
			morsels = append(morsels, morsel{segment, start, min(start+size, segment.Rows())})
			segment.users.Add(1)
		}
	}
	if rows <= x.MorselRows(rows) {
		workers = 1
	}
	readers := exec.NewLocal(x, s.newReader)
	return x.ParallelOn(workers, len(morsels), func(worker, task int) error {
		return readers.Get(worker).run(worker, int64(task), morsels[task])
	})
}

func newScan(x *exec.Context, node *operators.PlanNode, out exec.Sink) *scan {
	s := &scan{x: x, op: node.Op.(*physical.Scan), out: out, account: x.NewAccount("a scan")}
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
	defer m.segment.close()
	columns, err := m.segment.columns(0, r.tested)
	if err != nil {
		return err
	}
	r.pending = r.pending[:0]
	tested := vector.NewBatch(m.segment.Rows(), columns[:r.tested]...)
	// The other columns are asked for once a row has passed.
	var given *vector.Batch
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
		if len(passed) > 0 && given == nil {
			columns, err := m.segment.columns(r.tested, len(r.read))
			if err != nil {
				return err
			}
			given = vector.NewBatch(m.segment.Rows(), exec.Columns(vector.NewBatch(0, columns...), r.given)...)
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
