package join

import (
	"math"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// sortedChains lays out each chain of a join's index as a sorted run of one array.
type sortedChains struct {
	// rows holds the build rows, and runs says where each head's chain is in that.
	rows []int32
	runs []run
}

// run is the positions from start up to end.
type run struct{ start, end int32 }

// sortChains sorts each chain by some keys. It leaves out the rows in which any of some vectors is NULL.
func (j *join) sortChains(by []sorting.Key, needed ...*vector.Vector) (c sortedChains, err error) {
	const bytesPerRow = 4 + 1 + 8
	if err := j.account.Grow(j.size * bytesPerRow); err != nil {
		return c, err
	}
	heads, absent := make([]int32, j.size), slices.Repeat([]bool{true}, j.size)
	finders := exec.NewLocal(j.x, func() *finder { return new(j.index.newFinder()) })
	err = j.x.EachBatch(j.size, func(worker int, _ int64, start, end int) error {
		rows, found := j.findBuildRows(*finders.Get(worker), start, end)
		for i, row := range rows {
			at := start + int(row)
			heads[at] = found[i]
			absent[at] = slices.ContainsFunc(needed, func(v *vector.Vector) bool { return v.IsNull(at) })
		}
		return nil
	})
	if err != nil {
		return c, err
	}
	c.rows, err = sorting.Rows(j.x, slices.Insert(by, 0, sorting.Key{Values: vector.FromInts(types.Int32, heads, absent)}), j.size, j.account)
	if err != nil {
		return c, err
	}

	c.runs = make([]run, j.size)
	for at, row := range c.rows {
		if absent[row] {
			c.rows = c.rows[:at]
			break
		}
		r := &c.runs[heads[row]]
		if r.end == 0 {
			r.start = int32(at)
		}
		r.end = int32(at + 1)
	}
	return c, nil
}

// arrange returns the numbers of the build rows by position, each times sign.
func (c sortedChains) arrange(numbers []int64, sign int64) []int64 {
	arranged := make([]int64, len(c.rows))
	for at, row := range c.rows {
		arranged[at] = sign * numbers[row]
	}
	return arranged
}

// buildValues computes a scalar for all the build rows.
func (j *join) buildValues(s *operators.Scalar) (*vector.Vector, error) {
	if slot := slices.Index(j.buildCols, s.AsColumn()); slot >= 0 {
		return j.buildRows.Column(slot).Slice(0, j.size), nil
	}
	parts := make([]*vector.Vector, (j.size+vector.BatchRows-1)/vector.BatchRows)
	programs := exec.NewLocal(j.x, func() *eval.Program { return eval.NewProgram(j.x.Input(j.buildCols), s) })
	err := j.x.Parallel(len(parts), func(worker, part int) error {
		var rows vector.Batch
		rows.Cut(j.buildRows, part*vector.BatchRows, min((part+1)*vector.BatchRows, j.size))
		values, err := programs.Get(worker).Eval(&rows)
		if err == nil {
			parts[part] = values[0].Retain()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	whole := vector.Concat(s.Type, parts...)
	return whole, j.account.Grow(whole.Size())
}

// gallop returns the first position of a run whose number is at least x, or the run's end. It is quick if that is near the start.
func gallop(numbers []int64, r run, x int64) int32 {
	step := int32(1)
	for step < r.end-r.start && numbers[r.start+step-1] < x {
		r.start += step
		step *= 2
	}
	for r.end = r.start + min(step, r.end-r.start); r.start < r.end; {
		if middle := r.start + (r.end-r.start)/2; numbers[middle] < x {
			r.start = middle + 1
		} else {
			r.end = middle
		}
	}
	return r.start
}

// maxima finds the next number that reaches a threshold, in logarithmic time.
type maxima struct {
	// levels[0] has the numbers, and each later level the greatest of each block of the one before.
	levels [][]int64
	// onwards has the greatest number from each position to the end of its run.
	onwards []int64
}

const maximaBlock = 16

func newMaxima(numbers []int64, runs []run) *maxima {
	m := &maxima{levels: [][]int64{numbers}, onwards: make([]int64, len(numbers))}
	for _, r := range runs {
		greatest := int64(math.MinInt64)
		for at := r.end - 1; at >= r.start; at-- {
			greatest = max(greatest, numbers[at])
			m.onwards[at] = greatest
		}
	}
	for level := numbers; len(level) > maximaBlock; {
		var above []int64
		for block := range slices.Chunk(level, maximaBlock) {
			above = append(above, slices.Max(block))
		}
		m.levels, level = append(m.levels, above), above
	}
	return m
}

// next returns the first position within a part of one run whose number is at least x, or any position from its end on.
func (m *maxima) next(r run, x int64) int32 {
	if r.start >= r.end || m.onwards[r.start] < x {
		return r.end
	}
	return m.find(0, r.start, x)
}

// find needs a level that has such a number, at the position or later.
func (m *maxima) find(level int, at int32, x int64) int32 {
	for numbers := m.levels[level]; numbers[at] < x; {
		at++
		if at%maximaBlock == 0 && level+1 < len(m.levels) {
			at = m.find(level+1, at/maximaBlock, x) * maximaBlock
		}
	}
	return at
}
