package window

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func (t *task) aggregate(c *call, args arguments) (*vector.Vector, error) {
	switch fn := c.Call.Func; {
	case directionOf(fn) != 0:
		args.columns[0] = t.outside.withFar(args.columns[0])
		return t.picks(args.columns[0], t.extreme(c, args, directionOf(fn)))
	case c.Call.Distinct:
	case fn == builtin.Count:
		counts, err := t.runningCounts(args)
		if err != nil {
			return nil, err
		}
		return t.integers(c, func(p place) int {
			count := t.outside.total.count
			for _, part := range t.frame(c, p) {
				count += int(counts[part.end] - counts[part.start])
			}
			return count
		})
	case fn == builtin.Sum || fn == builtin.Avg:
		if decimals := new(vector.Buffer).AsDecimal(args.columns[0]); decimals.Encoding().IsInt() && t.outside.total.addsTo(decimals) {
			return t.sums(c, args, decimals)
		}
	}
	if v, err := t.overFrames(c, args); v != nil || err != nil {
		return v, err
	}
	return t.slide(c, args)
}

// directionOf returns 1 for max, -1 for min, and otherwise 0.
func directionOf(fn *catalog.Aggregate) int {
	return vector.Count(fn == builtin.Max) - vector.Count(fn == builtin.Min)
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
func (t *task) sums(c *call, args arguments, v *vector.Vector) (*vector.Vector, error) {
	n := len(t.rows)
	counts, err := t.runningCounts(args)
	totals := make([]types.Int128, n+1)
	for at := 0; at < n && err == nil; at++ {
		if at%vector.BatchRows == 0 {
			err = t.x.Check()
		}
		totals[at+1] = totals[at]
		if counts[at+1] > counts[at] {
			totals[at+1] = totals[at].Add(v.Digits(args.row(at)))
		}
	}
	if err != nil {
		return nil, err
	}
	sums, rows, nulls := make([]types.Int128, n), make([]int64, n), make([]bool, n)
	err = t.each(func(p place) error {
		sums[p.at], rows[p.at] = t.outside.total.sum, int64(t.outside.total.count)
		for _, part := range t.frame(c, p) {
			sums[p.at] = sums[p.at].Add(totals[part.end]).Sub(totals[part.start])
			rows[p.at] += int64(counts[part.end] - counts[part.start])
		}
		nulls[p.at] = rows[p.at] == 0
		return nil
	})
	if err != nil {
		return nil, err
	}
	// Under 2^31 values cannot overflow the type of their sum.
	if c.result != types.Numeric {
		return vector.FromDecimals(c.result, sums, nulls), nil
	}
	decimals := vector.FromDecimals(types.Decimal(types.MaxPrecision, int(v.Type().Scale)), sums, nulls)
	if finish := c.Call.Func.Split(c.Call.Signature(t.x.Query)).Finish; finish != nil {
		return finish(new(vector.Buffer), []*vector.Vector{decimals, vector.FromInts(types.Int64, rows, nil)})
	}
	return new(vector.Buffer).AsNumeric(decimals), nil
}

// extreme finds the row of each frame's greatest value when direction is 1, and of its least when -1.
func (t *task) extreme(c *call, args arguments, direction int) func(place) (int, error) {
	v := args.columns[0]
	var bestOf [frameParts]func(start, end int) (int, error)
	for i := range bestOf {
		bestOf[i] = t.movingExtreme(args, direction)
	}
	return func(p place) (int, error) {
		best := noRow
		if t.outside.far != nil {
			best = v.Len() - 1
		}
		for i, part := range t.frame(c, p) {
			row, err := bestOf[i](part.start, part.end)
			if err != nil {
				return noRow, err
			}
			if best == noRow || row != noRow && vector.Compare(v, row, v, best)*direction >= 0 {
				best = row
			}
		}
		return best, nil
	}
}

// movingExtreme is extreme for a run that moves forward. It queues the positions that no later one
// has beaten, so the first of them is the best.
func (t *task) movingExtreme(args arguments, direction int) func(start, end int) (int, error) {
	type candidate struct{ at, row int32 }
	var queue []candidate
	v, head, first, next := args.columns[0], 0, 0, 0
	compare := vector.Comparer(v, v)
	return func(start, end int) (int, error) {
		if start < first || start >= next || end < next {
			queue, head, next = queue[:0], 0, start
		}
		for first = start; next < end; next++ {
			if next%vector.BatchRows == 0 && t.x.Check() != nil {
				return noRow, t.x.Check()
			}
			if row := args.row(next); row >= 0 {
				for len(queue) > head && compare(row, int(queue[len(queue)-1].row))*direction >= 0 {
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
	fn, signature := c.Call.Func, c.Call.Signature(t.x.Query)
	defer blame.Failure(&err, "aggregate", fn.Name)
	var sliders [frameParts]slider
	for i := range sliders {
		sliders[i] = slider{function: fn, signature: signature, args: args, check: t.x.Check, account: t.account}
		sliders[i].restart(0)
		defer func() { t.account.Release(sliders[i].charged) }()
	}
	if c.Call.Distinct && !fn.IgnoresDuplicates {
		if c.Frame.Exclude != operators.ExcludeNoOthers {
			return nil, types.Errorf(types.FeatureNotSupported, "DISTINCT is not supported over a frame with EXCLUDE")
		}
		if err := sliders[0].numberValues(); err != nil {
			return nil, err
		}
	}
	rest, err := t.outside.restState()
	if err != nil {
		return nil, err
	}
	var lastParts []run
	last := types.Null
	return t.values(c, func(p place) (_ types.Value, err error) {
		if parts := t.frame(c, p); !slices.Equal(parts, lastParts) {
			lastParts = append(lastParts[:0], parts...)
			last, err = slideOver(sliders[:], parts, rest)
			if err == nil {
				last, err = blame.Result(last, signature.Result, "aggregate", fn.Name)
			}
		}
		return last, cmp.Or(err, t.x.Check())
	})
}
