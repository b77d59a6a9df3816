package join

import (
	"cmp"
	"math"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// Range implements physical.RangeJoin.
func Range(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.RangeJoin)
	j := newJoin(x, node, &physical.HashJoin{Join: op.Join, Residual: op.On, Build: op.Build}, out)
	j.searches = true
	return j.run((*buildKeys).crossIndex)
}

// TopN implements physical.TopNJoin.
func TopN(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.TopNJoin)
	j := newJoin(x, node, &physical.HashJoin{Join: op.Join, Keys: op.Keys, Residual: op.Bounds.And(op.Residual), Build: physical.Right}, out)
	j.searches, j.first = true, op
	// Without keys, every probe row must see all the build rows at once.
	j.inMemory = len(op.Keys) == 0
	j.keepColumns(op.Ordering.Cols())
	return j.run((*buildKeys).index)
}

// ranges finds the build rows of a chain that lie within a probe row's bounds, without walking it.
//
// With the bounds lo <= x AND hi >= x, the rows are sorted by lo, descending. A binary search finds the first
// with lo <= x, and all after it have that too. Among those, the maxima of hi lead to each that has hi >= x.
type ranges struct {
	sortedChains
	bounds physical.Bounds
	// residual is what the bounds leave to test.
	residual operators.Conds
	limit    physical.ScanLimit

	// sorted has the number of each position's sorted scalar, and others that of the other bound's.
	// A sign of -1 makes the first ascend, and makes the other bound a lower one.
	sorted                  []int64
	others                  *maxima
	sortedRuler, otherRuler ruler
	sortedSign, otherSign   int64
}

// searchable returns the bounds to search by, or none if walking chains will do as well.
func (j *join) searchable() physical.Bounds {
	if j.first != nil {
		return physical.BoundsOf(j.first.Bounds, j.build.Cols, j.probe.Cols, j.first.Ordering)
	}
	// An existence join that is built on the left unlinks its rows as they match.
	if len(j.op.Residual) == 0 || j.nullAware || j.keepsBuild && !j.kind.GivesRight() {
		return physical.Bounds{}
	}
	bounds := physical.BoundsOf(j.op.Residual, j.build.Cols, j.probe.Cols, nil)
	if j.searches || len(j.keys) > 0 && bounds.Len() > 1 && j.hasLongChains() && tuning.SortsChains(float64(j.size), j.probe.Rows, j.chainLength()) {
		return bounds
	}
	return physical.Bounds{}
}

// chainLength estimates the length of the chain that a build row is in. On average, half of it follows the row.
func (j *join) chainLength() float64 {
	const samples = 8
	steps := 0
	for i := range samples {
		for row := int32((2*i+1)*j.size/(2*samples) + 1); row != 0; row = j.index.next[row-1] {
			steps++
		}
	}
	return 2 * float64(steps) / samples
}

// prepareRanges sets j.ranges, if the join has bounds to search by.
func (j *join) prepareRanges() error {
	r := &ranges{bounds: j.searchable(), sortedSign: 1, otherSign: 1}
	if r.bounds.Len() == 0 && j.first == nil || j.size == 0 {
		return nil
	}
	_, r.residual = r.bounds.Split(j.op.Residual)
	var by []sorting.Key
	if j.first != nil {
		r.residual, r.limit = j.first.Residual, j.first.Limit
		var rows vector.Batch
		rows.Cut(j.buildRows, 0, j.size)
		by = sorting.KeysOf(j.x, &rows, j.buildCols, j.first.Ordering)
	}

	var needed []*vector.Vector
	var sorted, others []int64
	if len(r.bounds.Sorted) > 0 {
		values, err := j.buildValues(r.bounds.Sorted[0].Build)
		if err != nil {
			return err
		}
		if len(by) == 0 {
			// The rows nearest to the bound then come first.
			by = []sorting.Key{{Values: values, Descending: !r.bounds.Sorted[0].IsLower()}}
		}
		r.sortedSign = signOf(!by[0].Descending)
		needed = append(needed, values)
		r.sortedRuler, sorted, err = newRuler(j.x, j.account, values)
		if err != nil {
			return err
		}
	}
	if len(r.bounds.Other) > 0 {
		values, err := j.buildValues(r.bounds.Other[0].Build)
		if err != nil {
			return err
		}
		r.otherSign = signOf(r.bounds.Other[0].IsLower())
		needed = append(needed, values)
		r.otherRuler, others, err = newRuler(j.x, j.account, values)
		if err != nil {
			return err
		}
	}

	var err error
	r.sortedChains, err = j.sortChains(by, needed...)
	if err := cmp.Or(err, j.account.Grow(8*(len(sorted)+2*len(others)))); err != nil {
		return err
	}
	if sorted != nil {
		r.sorted = r.arrange(sorted, r.sortedSign)
	}
	if others != nil {
		r.others = newMaxima(r.arrange(others, r.otherSign), r.runs)
	}
	j.ranges = r
	return nil
}

func signOf(positive bool) int64 { return int64(2*vector.Count(positive) - 1) }

// cursor is what is left of one probe row's candidates.
type cursor struct {
	run
	row int32
	// least is the threshold for the other bound, and left counts the rows that the limit still allows.
	least, left int64
}

// searcher is one worker's part of ranges.
type searcher struct {
	*ranges
	program *eval.Program
	batch   vector.Batch
	numbers []int64
	cursors []cursor
}

func (j *join) newSearcher() *searcher {
	var scalars []*operators.Scalar
	for _, bounds := range [][]physical.Bound{j.ranges.bounds.Sorted, j.ranges.bounds.Other} {
		for _, b := range bounds {
			scalars = append(scalars, b.Probe)
		}
	}
	return &searcher{ranges: j.ranges, program: eval.NewProgram(j.x.Input(j.probeCols), scalars...)}
}

// open returns a cursor for each of the rows of a batch that have been found, with their heads.
func (s *searcher) open(in *vector.Batch, found pairs) ([]cursor, error) {
	if found.len() == 0 || len(s.rows) == 0 {
		return nil, nil
	}
	s.batch.Pick(in, found.probe)
	values, err := s.program.Eval(&s.batch)
	if err != nil {
		return nil, err
	}
	s.cursors = vector.Resize(s.cursors, found.len())
	for i, row := range found.probe {
		s.cursors[i] = cursor{run: s.runs[found.build[i]], row: row, left: cmp.Or(s.limit.Count, math.MaxInt64)}
	}

	// The start is searched for first, so that the end, which is mostly near it, is quick to find.
	for _, fromStart := range [...]bool{true, false} {
		for i, b := range s.bounds.Sorted {
			if b.IsLower() == (s.sortedSign > 0) == fromStart {
				s.narrow(s.thresholds(s.sortedRuler, values[i], s.sortedSign, b.Op.Holds(0) != fromStart), fromStart)
			}
		}
	}
	for _, b := range s.bounds.Other {
		for i, x := range s.thresholds(s.otherRuler, values[len(values)-1], s.otherSign, !b.Op.Holds(0)) {
			s.cursors[i].least = x
		}
	}
	for _, v := range values {
		for i, null := range v.Nulls() {
			if null {
				s.cursors[i].run = run{}
			}
		}
	}
	for i := 0; i < len(s.cursors) && s.limit.Offset > 0; i++ {
		s.skip(&s.cursors[i], s.limit.Offset)
	}
	return s.cursors, nil
}

// thresholds returns the signed numbers of some probe values, or with beyond, the numbers after those.
func (s *searcher) thresholds(r ruler, values *vector.Vector, sign int64, beyond bool) []int64 {
	s.numbers = r.measure(values, s.numbers)
	step := int64(vector.Count(beyond))
	for i, x := range s.numbers {
		s.numbers[i] = sign*x + step
	}
	return s.numbers
}

// narrow moves the start or the end of each cursor to the first position that reaches its threshold.
func (s *searcher) narrow(thresholds []int64, start bool) {
	cursors, sorted := s.cursors[:len(thresholds)], s.sorted
	if !start {
		for i := range cursors {
			cursors[i].end = gallop(sorted, cursors[i].run, thresholds[i])
		}
		return
	}
	// All the searches take each step together, so that their cache misses overlap. Least holds the rows left to search.
	longest := int64(0)
	for i := range cursors {
		cursors[i].least = int64(cursors[i].end - cursors[i].start)
		longest = max(longest, cursors[i].least)
	}
	for ; longest > 1; longest -= longest / 2 {
		for i := range cursors {
			c := &cursors[i]
			half := int32(c.least / 2)
			c.start += half & -int32(vector.Count(sorted[c.start+half] < thresholds[i]))
			c.least -= int64(half)
		}
	}
	for i := range cursors {
		c := &cursors[i]
		c.start += int32(c.least) & int32(vector.Count(sorted[c.start] < thresholds[i]))
	}
}

func (s *searcher) skip(c *cursor, rows int64) {
	if s.others == nil {
		c.start += int32(min(rows, int64(c.end-c.start)))
		return
	}
	for ; rows > 0 && c.start < c.end; rows-- {
		c.start = min(s.others.next(c.run, c.least)+1, c.end)
	}
}

// take adds up to some of a cursor's candidates to pairs, and reports whether it may have more.
func (s *searcher) take(c *cursor, most int, into *pairs) bool {
	allowed := int32(min(int64(most), c.left))
	taken := int32(0)
	if s.others == nil {
		taken = min(allowed, c.end-c.start)
		for _, row := range s.rows[c.start : c.start+taken] {
			into.add(c.row, row)
		}
		c.start += taken
	}
	for ; s.others != nil && taken < allowed; taken++ {
		c.start = s.others.next(c.run, c.least)
		if c.start >= c.end {
			break
		}
		into.add(c.row, s.rows[c.start])
		c.start++
	}
	c.left -= int64(taken)
	return c.start < c.end && c.left > 0
}

// searchAll is expand for a join with ranges.
func (p *prober) searchAll(found pairs, visit func(pairs) error) error {
	cursors, err := p.searcher.open(p.in, found)
	if err != nil {
		return err
	}
	p.candidates.clear()
	for i := range cursors {
		for more := true; more; {
			more = p.searcher.take(&cursors[i], vector.BatchRows-p.candidates.len(), &p.candidates)
			if p.candidates.len() < vector.BatchRows {
				continue
			}
			if err := cmp.Or(p.x.Check(), visit(p.candidates)); err != nil {
				return err
			}
			p.candidates.clear()
		}
	}
	return visit(p.candidates)
}

// searchFirsts is firstMatches for a join with ranges.
func (p *prober) searchFirsts(found pairs) error {
	open, err := p.searcher.open(p.in, found)
	record := func(row, _, outcome int32) {
		if p.results[row] != matched {
			p.results[row] = outcome
		}
	}
	for stride := 1; len(open) > 0 && err == nil; stride = min(2*stride, vector.BatchRows) {
		p.candidates.clear()
		most, n := min(stride, vector.BatchRows/len(open)), 0
		for _, c := range open {
			if !p.settled(p.results[c.row]) && p.searcher.take(&c, most, &p.candidates) {
				open[n] = c
				n++
			}
		}
		open = open[:n]
		err = cmp.Or(p.x.Check(), p.judge(p.candidates, record))
	}
	return err
}
