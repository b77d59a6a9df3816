package join

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// inequality is a conjunct "probe op held" in the residual of a semi, anti or mark join with long
// chains. Some row of a chain satisfies it exactly when the least or the greatest does, so a row
// without a match need not walk its chain to find that out.
type inequality struct {
	op    types.CompareOp
	probe *operators.Scalar
	// alone is set when it is the whole residual.
	alone bool
	// ofProbes is set when spans hold the probe rows that have come to each chain, and not the chain's own.
	ofProbes bool
	// spans goes by a chain's head. The others go by held row.
	spans   []span
	numbers []int64
	nulls   []bool
}

// span is the least and greatest of some numbers. With none, lo > hi.
type span struct {
	lo, hi atomic.Int64
}

func (s *span) add(x int64) {
	for lo := s.lo.Load(); x < lo && !s.lo.CompareAndSwap(lo, x); {
		lo = s.lo.Load()
	}
	for hi := s.hi.Load(); x > hi && !s.hi.CompareAndSwap(hi, x); {
		hi = s.hi.Load()
	}
}

// admits reports whether "x op y" holds for some y in the span.
func (s *span) admits(x int64, op types.CompareOp) bool {
	lo, hi := s.lo.Load(), s.hi.Load()
	return lo <= hi && (op.Holds(cmp.Compare(x, lo)) || op.Holds(cmp.Compare(x, hi)))
}

// A join has long chains if one of sampledChains goes on for longChain rows.
const sampledChains, longChain = 64, 32

func (j *join) hasLongChains() bool {
	for i := 0; i < sampledChains && j.index.next != nil; i++ {
		steps := 0
		for row := int32(i*j.size/sampledChains + 1); row != 0; row = j.index.next[row-1] {
			if steps++; steps == longChain {
				return true
			}
		}
	}
	return false
}

func (j *join) findInequality() error {
	if j.kind.GivesRight() || j.test != nil || j.nullAware || len(j.op.Residual) == 0 || !j.hasLongChains() {
		return nil
	}
	for _, cond := range j.op.Residual {
		compare, ok := cond.Op.(*operators.Compare)
		if !ok || !cond.Safe() || !compare.Op.Strict() || compare.Op == types.Equal {
			continue
		}
		op, probe, held := compare.Op, cond.Args[0], cond.Args[1]
		if !probe.Cols().SubsetOf(j.probe.Cols) {
			op, probe, held = op.Mirror(), held, probe
		}
		numeric := held.Type.IsFloat() || vector.EncodingOf(held.Type) == vector.Int64
		if numeric && probe.Cols().SubsetOf(j.probe.Cols) && held.Cols().SubsetOf(j.build.Cols) {
			alone := len(j.op.Residual) == 1
			return j.measureHeld(&inequality{op: op, probe: probe, alone: alone, ofProbes: alone && j.keepsBuild}, held)
		}
	}
	return nil
}

// measurer turns a scalar's values into numbers that compare as they do. It serves one goroutine.
type measurer struct {
	program *eval.Program
	numbers []int64
	batch   vector.Batch
	found   pairs
}

func (j *join) newMeasurer(layout operators.ColList, s *operators.Scalar) *measurer {
	return &measurer{program: eval.NewProgram(j.x.Input(layout), s)}
}

// measure fills numbers, and returns the values. It returns nil if those are too wide.
func (m *measurer) measure(batch *vector.Batch) (*vector.Vector, error) {
	values, err := m.program.Eval(batch)
	if err != nil {
		return nil, err
	}
	v := values[0]
	m.numbers = vector.Resize(m.numbers, v.Len())
	switch v.Encoding() {
	case vector.Int128:
		v = nil
	case vector.Float64:
		for i, x := range vector.Data[float64](v) {
			m.numbers[i] = keys.OrderedFloat(x)
		}
	default:
		v.CopyInts(m.numbers)
	}
	return v, nil
}

// measureHeld makes q the join's inequality, unless a held value is too wide.
func (j *join) measureHeld(q *inequality, held *operators.Scalar) error {
	const bytesPerRow = 16 + 8 + 1
	if err := j.account.Grow(j.size * bytesPerRow); err != nil {
		return err
	}
	q.spans, q.numbers, q.nulls = make([]span, j.size), make([]int64, j.size), make([]bool, j.size)
	var wide atomic.Bool
	measurers := exec.NewLocal(j.x, func() *measurer { return j.newMeasurer(j.heldCols, held) })
	err := j.x.EachBatch(j.size, func(worker int, _ int64, start, end int) error {
		m := measurers.Get(worker)
		m.batch.Cut(j.held, start, end)
		v, err := m.measure(&m.batch)
		if v == nil {
			wide.Store(true)
			return err
		}
		copy(q.numbers[start:], m.numbers)
		copy(q.nulls[start:], v.Nulls())
		for row := start; row < end; row++ {
			q.spans[row].lo.Store(math.MaxInt64)
			q.spans[row].hi.Store(math.MinInt64)
		}
		return nil
	})
	if err != nil || wide.Load() {
		return err
	}
	if j.inequality = q; q.ofProbes {
		return nil
	}
	finders := exec.NewLocal(j.x, func() *finder { return new(j.index.newFinder()) })
	return j.x.EachBatch(j.size, func(worker int, _ int64, start, end int) error {
		rows, heads := j.findHeld(*finders.Get(worker), start, end)
		for i, row := range rows {
			if !q.nulls[start+int(row)] {
				q.spans[heads[i]].add(q.numbers[start+int(row)])
			}
		}
		return nil
	})
}

// screen drops the found rows that fail the inequality with all of their chains. Decided says that
// no chain need be walked: the rows that are left have a match, or the spans have taken them in.
func (p *prober) screen(found pairs) (left pairs, decided bool, err error) {
	q, m := p.inequality, p.measurer
	if q == nil || found.len() == 0 {
		return found, false, nil
	}
	m.batch.Pick(p.in, found.probe)
	v, err := m.measure(&m.batch)
	if v == nil {
		return found, false, err
	}
	m.found.clear()
	for i, x := range m.numbers {
		switch head := found.build[i]; {
		case v.IsNull(i):
		case q.ofProbes:
			q.spans[head].add(x)
		case q.spans[head].admits(x, q.op):
			m.found.add(found.probe[i], head)
		}
	}
	return m.found, q.alone, nil
}

// compareWithProbes finds which of some held rows have a match, once the spans have all the probe rows.
func (j *join) compareWithProbes(find finder, start int, outcomes []int32) {
	q, op := j.inequality, j.inequality.op.Mirror()
	rows, heads := j.findHeld(find, start, start+len(outcomes))
	for i, row := range rows {
		if held := start + int(row); !q.nulls[held] && q.spans[heads[i]].admits(q.numbers[held], op) {
			outcomes[row] = matched
		}
	}
}
