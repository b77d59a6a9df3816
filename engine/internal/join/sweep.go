package join

import (
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// sweep is how a join without keys tests its pairs without listing them: one row of a side is made a
// constant, and the condition runs over a batch of the other. What reads only one side is computed
// once for each of that side's rows.
type sweep struct {
	// input has the columns that the condition reads, and then its parts that read one side.
	input eval.Input
	// probe and build list the scalars of each side, and their slots in input.
	probe, build half
	// blocks has the scalars of the build rows, a batch at a time.
	blocks [][]*vector.Vector
	// failure is an error from those scalars. It counts only once there is a pair to test.
	failure atomic.Pointer[error]
}

type half struct {
	scalars []*operators.Scalar
	slots   []int
}

func (j *join) prepareSweep() error {
	if j.ranges != nil || len(j.keys) > 0 || len(j.op.Residual) == 0 || j.size == 0 || j.test != nil {
		return nil
	}
	s := &sweep{input: j.x.Input(j.pairCols), blocks: make([][]*vector.Vector, (j.size+vector.BatchRows-1)/vector.BatchRows)}
	j.hoist(j.op.Residual, len(j.op.Residual) == 1, map[*operators.Scalar]bool{}, &s.input.Computed)
	var scalars []*operators.Scalar
	for _, col := range j.pairCols {
		scalars = append(scalars, columnIn(j.op.Residual, col))
	}
	for slot, scalar := range append(scalars, s.input.Computed...) {
		side := &s.build
		if scalar.Cols().SubsetOf(j.probe.Cols) {
			side = &s.probe
		}
		side.scalars = append(side.scalars, scalar)
		side.slots = append(side.slots, slot)
	}
	j.sweep = s
	programs := exec.NewLocal(j.x, func() *eval.Program { return eval.NewProgram(j.x.Input(j.buildCols), s.build.scalars...) })
	return j.x.Parallel(len(s.blocks), func(worker, block int) error {
		var rows vector.Batch
		var tight vector.Buffer
		rows.Cut(j.buildRows, block*vector.BatchRows, min((block+1)*vector.BatchRows, j.size))
		values, err := programs.Get(worker).Eval(&rows)
		if err != nil {
			s.failure.Store(new(err))
			return nil
		}
		for i := 0; i < len(values) && err == nil; i++ {
			// With a block's own bounds, a comparison can often be decided for all of it.
			v := tight.Tighten(values[i]).Retain()
			s.blocks[block] = append(s.blocks[block], v)
			err = j.account.Grow(v.Size() * vector.Count(s.build.scalars[i].AsColumn() == 0))
		}
		return err
	})
}

// columnIn finds the scalar for a column that one of some scalars reads. The query must not be asked for it, as others may be running it.
func columnIn(scalars []*operators.Scalar, col operators.ColID) *operators.Scalar {
	s := scalars[slices.IndexFunc(scalars, func(s *operators.Scalar) bool { return s.Cols().Contains(col) })]
	if s.AsColumn() == col {
		return s
	}
	return columnIn(s.Args, col)
}

// hoist lists the largest parts of some scalars that read one side, and may run on any of its rows.
// With unguarded set, the scalars run on every pair, so even those that can fail may.
func (j *join) hoist(scalars []*operators.Scalar, unguarded bool, seen map[*operators.Scalar]bool, parts *[]*operators.Scalar) {
	for _, s := range scalars {
		if seen[s] || s.AsColumn() != 0 || s.Cols().Empty() {
			continue
		}
		switch seen[s] = true; {
		case (s.Safe() || unguarded && !s.Volatile()) && (s.Cols().SubsetOf(j.probe.Cols) || s.Cols().SubsetOf(j.build.Cols)):
			*parts = append(*parts, s)
		case s.Op.Def() != operators.CaseDef && s.Op.Def() != operators.CoalesceDef:
			j.hoist(s.Args, unguarded && s.Op.Def() != operators.AndDef && s.Op.Def() != operators.OrDef, seen, parts)
		}
	}
}

// sweeper is one worker's part of a sweep.
type sweeper struct {
	*sweep
	program *eval.Program
	filter  *eval.Filter
	// values has the scalars of the probe batch, and constants those of the one row that is being tested.
	values, constants []*vector.Vector
	spread, cut       []vector.Buffer
	batch             vector.Batch

	matches, ordered pairs
	starts           []int32
}

func (j *join) newSweeper() *sweeper {
	s, width := j.sweep, len(j.sweep.probe.slots)+len(j.sweep.build.slots)
	return &sweeper{
		sweep: s, program: eval.NewProgram(j.x.Input(j.probeCols), s.probe.scalars...), filter: eval.NewFilter(s.input, j.op.Residual),
		spread: make([]vector.Buffer, width), cut: make([]vector.Buffer, width),
	}
}

// start computes the scalars of a probe batch.
func (s *sweeper) start(in *vector.Batch) (err error) {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	s.values, err = s.program.Eval(in)
	return err
}

// fix makes one row of some values the constants, for up to n rows.
func (s *sweeper) fix(values []*vector.Vector, row, n int) {
	s.constants = s.constants[:0]
	for i, v := range values {
		s.constants = append(s.constants, s.spread[i].Spread(v, row, n))
	}
}

// testRows returns which of the n rows of one side's values pass with the constants of the other.
func (p *prober) testRows(side *half, values []*vector.Vector, n int, fixed *half) ([]int32, error) {
	if err := p.x.Check(); err != nil {
		return nil, err
	}
	s := p.sweeper
	s.batch.Reset(n, len(s.spread))
	for i, slot := range side.slots {
		s.batch.Set(slot, values[i])
	}
	for i, slot := range fixed.slots {
		s.batch.Set(slot, s.cut[i].Slice(s.constants[i], 0, n))
	}
	return s.filter.Select(&s.batch)
}

// matchesOfBuildRow returns the probe rows that match one of the first block's build rows.
func (p *prober) matchesOfBuildRow(buildRow int) ([]int32, error) {
	s := p.sweeper
	s.fix(s.blocks[0], buildRow, p.in.Len())
	return p.testRows(&s.probe, s.values, p.in.Len(), &s.build)
}

// matchesInBlock returns the rows of a block that match the probe row that is fixed.
func (p *prober) matchesInBlock(block int) ([]int32, error) {
	s := p.sweeper
	return p.testRows(&s.build, s.blocks[block], min(p.size-block*vector.BatchRows, vector.BatchRows), &s.probe)
}
