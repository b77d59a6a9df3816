package join

import (
	"cmp"
	"slices"
	"sort"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/vector"
)

// sortedIndex finds ascending keys among ascending build rows, by moving forward through both.
// Dense keys need not even do that: a bitmap of them is written and read in order.
func (s *buildKeys) sortedIndex() (*index, error) {
	if frame := keys.NewProbeFrame(s.keys); s.table(frame) == tuning.Dense {
		return s.denseIndex(frame)
	}
	next, err := s.linkRuns()
	if err != nil {
		return nil, err
	}
	return &index{next: next, newFinder: func() finder { return (&merger{keys: s.keys, size: s.rows}).find }}, nil
}

// linkRuns chains each row to the one after it if their keys are equal.
func (s *buildKeys) linkRuns() ([]int32, error) {
	if s.keysOnly || s.rows < 2 {
		return nil, nil
	}
	next, err := allocate[int32](s.account, s.rows, 4)
	if err != nil {
		return nil, err
	}
	matchers := make([]keys.Matcher, s.x.Threads)
	err = s.x.EachBatch(s.rows-1, func(worker int, _ int64, start, end int) error {
		for i, differs := range matchers[worker].Changes(s.keys, start+1, end+1) {
			next[start+i] = int32((start + i + 2) * vector.Count(!differs))
		}
		return nil
	})
	if slices.Max(next) == 0 {
		return nil, err
	}
	return next, err
}

type merger struct {
	keys        []*vector.Vector
	size        int
	rows, heads []int32
	spare       []int32
	wide        vector.Buffer
}

// nearRows is how far a merge steps before it starts to leap.
const nearRows = 4

func (m *merger) find(columns []*vector.Vector, n int, _ bool) (rows, heads []int32) {
	m.rows, m.heads, m.spare = m.rows[:0], m.heads[:0], vector.Resize(m.spare, n)
	live := vector.Sequence(n)
	for _, v := range columns {
		live = vector.SelectNotNull(v, live, m.spare)
	}
	row, at := 0, 0
	order := func(buildRow int) int { return m.compare(buildRow, columns, row) }
	if first, v := m.keys[0], columns[0]; len(columns) == 1 && first.Encoding().IsInt() && v.Encoding().IsInt() &&
		first.Dictionary() == nil && first.Nulls() == nil {
		values := m.wide.Ints(v)
		order = func(buildRow int) int { return cmp.Compare(first.Int(buildRow), values[row]) }
	}
	for _, i := range live {
		row = int(i)
		o := -1
		for steps := 0; at < m.size; steps, at = steps+1, at+1 {
			if steps == nearRows {
				at = leap(at, m.size, order)
				if at == m.size {
					break
				}
			}
			o = order(at)
			if o >= 0 {
				break
			}
		}
		if o == 0 {
			m.rows, m.heads = append(m.rows, i), append(m.heads, int32(at))
		}
	}
	return m.rows, m.heads
}

// leap returns the first position from start on whose order is not negative, or end.
func leap(start, end int, order func(int) int) int {
	width := 1
	for start+width < end && order(start+width) < 0 {
		start, width = start+width, 2*width
	}
	return start + sort.Search(min(width, end-start), func(i int) bool { return order(start+i) >= 0 })
}

// compare orders a build row, whose NULLs are last, against a row that has none.
func (m *merger) compare(buildRow int, columns []*vector.Vector, row int) int {
	for k, v := range columns {
		if m.keys[k].IsNull(buildRow) {
			return 1
		}
		if o := vector.Compare(m.keys[k], buildRow, v, row); o != 0 {
			return o
		}
	}
	return 0
}
