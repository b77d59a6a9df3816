package window

import (
	"cmp"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func (t *task) aggregate(c *call, args arguments) (*vector.Vector, error) {
	switch fn := c.Call.Func; {
	case fn == builtin.Min:
		return t.picks(args.columns[0], t.extreme(c, args, -1))
	case fn == builtin.Max:
		return t.picks(args.columns[0], t.extreme(c, args, 1))
	case c.Call.Distinct:
	case fn == builtin.Count:
		counts, err := t.runningCounts(args)
		if err != nil {
			return nil, err
		}
		return t.integers(c, func(p place) int {
			start, end := t.frame(c, p)
			return int(counts[end] - counts[start])
		})
	case (fn == builtin.Sum || fn == builtin.Avg) && args.columns[0].Encoding().IsInt():
		return t.sums(c, args)
	}
	return t.slide(c, args)
}

// runningCounts returns how many rows count before each position, and then in all.
func (t *task) runningCounts(args arguments) ([]int32, error) {
	counts := make([]int32, len(t.rows)+1)
	return counts, t.each(func(p place) error {
		counts[p.at+1] = counts[p.at] + int32(vector.Count(args.row(p.at) >= 0))
		return nil
	})
}

// sums computes an exact sum or a mean over any frame from the difference of two running totals.
func (t *task) sums(c *call, args arguments) (*vector.Vector, error) {
	n, v := len(t.rows), args.columns[0]
	counts, err := t.runningCounts(args)
	totals := make([]types.Int128, n+1)
	for at := 0; at < n && err == nil; at++ {
		if at%vector.BatchRows == 0 {
			err = t.x.Check()
		}
		if totals[at+1] = totals[at]; counts[at+1] > counts[at] {
			totals[at+1] = totals[at].Add(v.Digits(args.row(at)))
		}
	}
	if err != nil {
		return nil, err
	}
	isMean := c.Call.Func == builtin.Avg
	sums, means, nulls := make([]types.Int128, n*vector.Count(!isMean)), make([]float64, n*vector.Count(isMean)), make([]bool, n)
	err = t.each(func(p place) error {
		start, end := t.frame(c, p)
		sum, count := totals[end].Sub(totals[start]), counts[end]-counts[start]
		if nulls[p.at] = count == 0; isMean {
			means[p.at] = types.DecimalFloat(sum, int(v.Type().Scale)) / float64(max(count, 1))
		} else {
			sums[p.at] = sum
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if isMean {
		return vector.FromFloats(c.result, means, nulls), nil
	}
	// Under 2^31 values cannot overflow the type of their sum.
	return vector.FromDecimals(c.result, sums, nulls), nil
}

// extreme finds the row of each frame's greatest value when direction is 1, and of its least when -1.
// It queues the positions that no later one has beaten, so the first of them is the best.
func (t *task) extreme(c *call, args arguments, direction int) func(place) (int, error) {
	type candidate struct{ at, row int32 }
	var queue []candidate
	v, head, first, next := args.columns[0], 0, 0, 0
	return func(p place) (int, error) {
		start, end := t.frame(c, p)
		if start < first || start >= next || end < next {
			queue, head, next = queue[:0], 0, start
		}
		for first = start; next < end; next++ {
			if next%vector.BatchRows == 0 && t.x.Check() != nil {
				return noRow, t.x.Check()
			}
			if row := args.row(next); row >= 0 {
				for len(queue) > head && keys.Compare(v, row, v, int(queue[len(queue)-1].row))*direction >= 0 {
					queue = queue[:len(queue)-1]
				}
				queue = append(queue, candidate{int32(next), int32(row)})
			}
		}
		for ; head < len(queue); head++ {
			if int(queue[head].at) >= start {
				return int(queue[head].row), nil
			}
		}
		return noRow, nil
	}
}

// slide computes any aggregate through its accumulator.
func (t *task) slide(c *call, args arguments) (_ *vector.Vector, err error) {
	s := &slider{function: c.Call.Func, signature: c.Call.Signature(t.x.Query), args: args, check: t.x.Check, account: t.account}
	defer func() { t.account.Release(s.charged) }()
	defer blame.Failure(&err, "aggregate", s.function.Name)
	if c.Call.Distinct && !c.Call.Func.IgnoresDuplicates {
		if err := s.numberValues(); err != nil {
			return nil, err
		}
	}
	s.restart(0)
	lastStart, lastEnd, last := -1, -1, types.Null
	return t.values(c, func(p place) (_ types.Value, err error) {
		if start, end := t.frame(c, p); start != lastStart || end != lastEnd {
			lastStart, lastEnd = start, end
			if last, err = s.over(start, end); err == nil {
				last, err = blame.Result(last, s.signature.Result, "aggregate", s.function.Name)
			}
		}
		return last, cmp.Or(err, s.check())
	})
}
