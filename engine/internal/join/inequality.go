package join

import (
	"cmp"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// inequality is a conjunct "probe op build" in the residual of a semi, anti or mark join with long
// chains. Some row of a chain satisfies it exactly when the least or the greatest does, so a row
// without a match need not walk its chain to find that out.
type inequality struct {
	op           types.CompareOp
	probe, build *operators.Scalar
	// alone is set when it is the whole residual.
	alone bool
	// rough is set for numerics, which are measured by the nearest double. A tie then decides nothing.
	rough bool
	// ofProbes is set when spans hold the probe rows that have come to each chain, and not the chain's own.
	ofProbes bool
	// spans goes by a chain's head.
	spans []span
}

// span is the least and greatest of some numbers. They are stored such that each only grows, from a zero value that has none.
type span struct {
	lo, hi atomic.Uint64
}

func raise(slot *atomic.Uint64, to uint64) {
	for old := slot.Load(); to > old && !slot.CompareAndSwap(old, to); {
		old = slot.Load()
	}
}

func (s *span) add(x int64) {
	raise(&s.lo, uint64(x)^math.MaxInt64)
	raise(&s.hi, uint64(x^math.MinInt64))
}

// outcomeSet is a comparison, as the orders of its operands in which it holds.
type outcomeSet int

const (
	onLess outcomeSet = 1 << iota
	onEqual
	onGreater
)

func outcomesOf(op types.CompareOp) outcomeSet {
	return outcomeSet(vector.Count(op.Holds(-1)) | vector.Count(op.Holds(0))<<1 | vector.Count(op.Holds(1))<<2)
}

// admits reports whether "x op y" holds for some y in the span.
func (s *span) admits(x int64, op outcomeSet) bool {
	lo := int64(s.lo.Load() ^ math.MaxInt64)
	hi := int64(s.hi.Load()) ^ math.MinInt64
	return lo <= hi && (x < hi && op&onLess != 0 || x > lo && op&onGreater != 0 || (x == lo || x == hi) && op&onEqual != 0)
}

// A join has long chains if one of sampledChains goes on for tuning.LongChain rows.
const sampledChains = 64

func (j *join) hasLongChains() bool {
	for i := 0; i < sampledChains && j.index.next != nil; i++ {
		steps := 0
		for row := int32(i*j.size/sampledChains + 1); row != 0; row = j.index.next[row-1] {
			steps++
			if steps == tuning.LongChain {
				return true
			}
		}
	}
	return false
}

func (j *join) findInequality() error {
	if j.ranges != nil || j.kind.GivesRight() || j.test != nil || j.nullAware || len(j.op.Residual) == 0 || !j.hasLongChains() {
		return nil
	}
	for _, cond := range j.op.Residual {
		compare, ok := cond.Op.(*operators.Compare)
		if !ok || !cond.Safe() || !compare.Op.Strict() || compare.Op == types.Equal {
			continue
		}
		op, probe, build := compare.Op, cond.Args[0], cond.Args[1]
		if !probe.Cols().SubsetOf(j.probe.Cols) {
			op, probe, build = op.Mirror(), build, probe
		}
		rough := build.Type == types.Numeric && op != types.NotEqual
		numeric := rough || build.Type.IsFloat() || vector.EncodingOf(build.Type) == vector.Int64
		if numeric && probe.Cols().SubsetOf(j.probe.Cols) && build.Cols().SubsetOf(j.build.Cols) {
			alone := len(j.op.Residual) == 1 && !rough
			return j.measureBuild(&inequality{op: op, probe: probe, build: build, alone: alone, rough: rough, ofProbes: alone && j.keepsBuild})
		}
	}
	return nil
}

// measurer turns a scalar's values into numbers that compare as they do. It serves one goroutine.
type measurer struct {
	program *eval.Program
	numbers []int64
	doubles vector.Buffer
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
		for i, x := range vector.Data[types.Int128](v) {
			m.numbers[i] = x.Int64()
			if !x.IsInt64() && !v.IsNull(i) {
				return nil, nil //nolint:nilnil // too wide is no error
			}
		}
	case vector.Float64, vector.Scaled, vector.Numbers:
		for i, x := range m.doubles.Floats(v) {
			m.numbers[i] = types.OrderedFloat(x)
		}
	default:
		v.CopyInts(m.numbers)
	}
	return v, nil
}

// buildMeasurer is a measurer of build rows.
type buildMeasurer struct {
	*measurer
	find finder
}

func (j *join) newBuildMeasurer(q *inequality) *buildMeasurer {
	return &buildMeasurer{j.newMeasurer(j.buildCols, q.build), j.index.newFinder()}
}

// measureBuild makes q the join's inequality, unless a build value is too wide.
func (j *join) measureBuild(q *inequality) error {
	if err := j.account.Grow(j.size * int(unsafe.Sizeof(span{}))); err != nil {
		return err
	}
	q.spans = make([]span, j.size)
	var wide atomic.Bool
	measurers := exec.NewLocal(j.x, func() *buildMeasurer { return j.newBuildMeasurer(q) })
	err := j.x.EachBatch(j.size, func(worker int, _ int64, start, end int) error {
		m := measurers.Get(worker)
		m.batch.Cut(j.buildRows, start, end)
		v, err := m.measure(&m.batch)
		if v == nil {
			wide.Store(true)
		} else if !q.ofProbes {
			rows, heads := j.findBuildRows(m.find, start, end)
			for i, row := range rows {
				if !v.IsNull(int(row)) {
					q.spans[heads[i]].add(m.numbers[row])
				}
			}
		}
		return err
	})
	if !wide.Load() {
		j.inequality = q
	}
	return err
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
	op := outcomesOf(q.op)
	if q.rough {
		op |= onEqual
	}
	m.found.clear()
	for i, x := range m.numbers {
		switch head := found.build[i]; {
		case v.IsNull(i):
		case q.ofProbes:
			q.spans[head].add(x)
		case q.spans[head].admits(x, op):
			m.found.add(found.probe[i], head)
		}
	}
	return m.found, q.alone, nil
}

// compareWithProbes finds which of some build rows have a match, once the spans have all the probe rows.
func (j *join) compareWithProbes(m *buildMeasurer, start int, outcomes []int32) error {
	q, op := j.inequality, outcomesOf(j.inequality.op.Mirror())
	m.batch.Cut(j.buildRows, start, start+len(outcomes))
	v, err := m.measure(&m.batch)
	if v == nil {
		return cmp.Or(err, error(types.Errorf(types.InternalError, "a join's build values have changed their width")))
	}
	rows, heads := j.findBuildRows(m.find, start, start+len(outcomes))
	for i, row := range rows {
		if !v.IsNull(int(row)) && q.spans[heads[i]].admits(m.numbers[row], op) {
			outcomes[row] = matched
		}
	}
	return nil
}
