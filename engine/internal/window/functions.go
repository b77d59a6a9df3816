package window

import (
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// compute returns a call's value at each position.
func (t *task) compute(c *call) (*vector.Vector, error) {
	args, err := t.arguments(c.Call)
	if err != nil {
		return nil, err
	}
	o := &t.outside
	switch c.Func {
	case operators.RowNumber:
		return t.integers(c, func(p place) int { return o.rowsBefore + p.at - p.start + 1 })
	case operators.Rank:
		return t.integers(c, func(p place) int { return t.beforePeers(p) + 1 })
	case operators.DenseRank:
		return t.integers(c, func(p place) int { return o.groupsBefore + p.group - p.firstGroup + 1 })
	case operators.PercentRank:
		return t.fractions(func(p place) (int, int) { return t.beforePeers(p), t.partitionRows(p) - 1 })
	case operators.CumeDist:
		return t.fractions(func(p place) (int, int) {
			return o.rowsBefore + int(t.groups[p.group+1]) - p.start + o.peersAfter, t.partitionRows(p)
		})
	case operators.Ntile:
		return t.values(c, t.ntile(args.columns[0]))
	case operators.Lag:
		return t.neighbours(args.columns, -1)
	case operators.Lead:
		return t.neighbours(args.columns, 1)
	case operators.FirstValue, operators.LastValue, operators.NthValue:
		return t.picks(o.withFar(args.columns[0]), t.frameRow(c, args.columns))
	default:
		return t.aggregate(c, args)
	}
}

// beforePeers counts the rows of a partition that come before a row and its peers.
func (t *task) beforePeers(p place) int {
	return t.outside.rowsBefore + int(t.groups[p.group]) - p.start - t.outside.peersBefore
}

func (t *task) partitionRows(p place) int {
	return t.outside.rowsBefore + p.end - p.start + t.outside.rowsAfter
}

// The functions that these are given are called for the places in order.

func (t *task) values(c *call, value func(place) (types.Value, error)) (*vector.Vector, error) {
	results := vector.NewBuilder(c.result)
	results.Grow(len(t.rows), 0)
	charged := 0
	return results.View(), t.each(func(p place) error {
		v, err := value(p)
		results.Append(v)
		if size := len(results.View().Bytes()); err == nil && size > charged {
			err = t.account.Track(&charged, 2*size)
		}
		return err
	})
}

func (t *task) integers(c *call, value func(place) int) (*vector.Vector, error) {
	var buf vector.Buffer
	out := vector.Reserve[int64](&buf, c.result, vector.Int64, len(t.rows))
	err := t.each(func(p place) error {
		out[p.at] = int64(value(p))
		return nil
	})
	return buf.Finish(nil), err
}

func (t *task) fractions(value func(place) (part, whole int)) (*vector.Vector, error) {
	out := make([]float64, len(t.rows))
	return vector.FromFloats(types.Float64, out, nil), t.each(func(p place) error {
		part, whole := value(p)
		out[p.at] = float64(part) / float64(max(whole, 1))
		return nil
	})
}

// noRow stands for a result that is NULL.
const noRow = -1

// picks returns a chosen row of values for each place.
func (t *task) picks(values *vector.Vector, choose func(place) (int, error)) (*vector.Vector, error) {
	rows, nulls := make([]int32, len(t.rows)), make([]bool, len(t.rows))
	err := t.each(func(p place) error {
		row, err := choose(p)
		rows[p.at], nulls[p.at] = int32(max(row, 0)), row == noRow || values.IsNull(row)
		return err
	})
	if err != nil || values.Len() == 0 {
		return vector.Repeat(values.Type(), types.Null, len(rows)), err
	}
	if !slices.Contains(nulls, true) {
		nulls = nil
	}
	var buf vector.Buffer
	return buf.Relabel(buf.Gather(values, rows), values.Type(), nulls), nil
}

// ntile takes the number of tiles from the partition's first row, as PostgreSQL does.
func (t *task) ntile(counts *vector.Vector) func(place) (types.Value, error) {
	return func(p place) (types.Value, error) {
		if counts.IsNull(p.start) {
			return types.Null, nil
		}
		tiles, rows, row := counts.Int(p.start), int64(t.partitionRows(p)), int64(t.outside.rowsBefore+p.at-p.start)
		if tiles <= 0 {
			return types.Null, types.Errorf(types.InvalidParameter, "argument of ntile must be greater than zero")
		}
		// The first tiles each have one row more.
		size, larger := rows/tiles, rows%tiles
		if row < larger*(size+1) {
			return types.NewInt(row/(size+1) + 1), nil
		}
		return types.NewInt((row-larger)/size + 1), nil
	}
}

func (t *task) neighbours(args []*vector.Vector, direction int) (*vector.Vector, error) {
	values, offsets, defaults := args[0], args[1], args[2]
	hasDefaults := defaults.Nulls() == nil || slices.Contains(defaults.Nulls(), false)
	if hasDefaults {
		values = vector.Concat(values.Type(), values, defaults)
	}
	distances := new(vector.Buffer).Ints(offsets)
	return t.picks(values, func(p place) (int, error) {
		switch at := p.at + direction*int(max(min(distances[p.at], math.MaxInt32), -math.MaxInt32)); {
		case offsets.IsNull(p.at):
		case at >= p.start && at < p.end:
			return at, nil
		case hasDefaults:
			return len(t.rows) + p.at, nil
		}
		return noRow, nil
	})
}

func (t *task) frameRow(c *call, args []*vector.Vector) func(place) (int, error) {
	return func(p place) (int, error) {
		o := &t.outside
		parts, rows, nth := t.frame(c, p), o.framedBefore+o.framedAfter, int64(1)
		for _, part := range parts {
			rows += part.end - part.start
		}
		switch {
		case c.Func == operators.LastValue:
			nth = max(int64(rows), 1)
		case c.Func == operators.FirstValue:
		case args[1].IsNull(p.at):
			return noRow, nil
		default:
			nth = args[1].Int(p.at)
			if nth <= 0 {
				return noRow, types.Errorf(types.InvalidParameter, "argument of nth_value must be greater than zero")
			}
		}
		far := len(t.rows)
		nth -= int64(o.framedBefore)
		if nth <= 0 {
			return far, nil
		}
		for _, part := range parts {
			if nth <= int64(part.end-part.start) {
				return part.start + int(nth) - 1, nil
			}
			nth -= int64(part.end - part.start)
		}
		if nth <= int64(o.framedAfter) {
			return far, nil
		}
		return noRow, nil
	}
}
