package window

import (
	"math"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// function gives a call's value at one place. It is called for the places in order.
type function func(p place) (types.Value, error)

// compute returns a call's value at each position.
func (t *task) compute(c *call) (*vector.Vector, error) {
	args, err := t.arguments(c.Call)
	if err != nil {
		return nil, err
	}
	value, results := t.function(c, args), vector.NewBuilder(c.result)
	return results.View(), t.each(func(p place) error {
		v, err := value(p)
		results.Append(v)
		return err
	})
}

func (t *task) function(c *call, args arguments) function {
	integer := func(f func(place) int) function {
		return func(p place) (types.Value, error) { return types.NewInt(int64(f(p))), nil }
	}
	fraction := func(f func(place) (int, int)) function {
		return func(p place) (types.Value, error) {
			part, whole := f(p)
			return types.NewFloat64(float64(part) / float64(max(whole, 1))), nil
		}
	}
	switch c.Func {
	case operators.RowNumber:
		return integer(func(p place) int { return p.at - p.start + 1 })
	case operators.Rank:
		return integer(func(p place) int { return int(t.groups[p.group]) - p.start + 1 })
	case operators.DenseRank:
		return integer(func(p place) int { return p.group - p.firstGroup + 1 })
	case operators.PercentRank:
		return fraction(func(p place) (int, int) { return int(t.groups[p.group]) - p.start, p.end - p.start - 1 })
	case operators.CumeDist:
		return fraction(func(p place) (int, int) { return int(t.groups[p.group+1]) - p.start, p.end - p.start })
	case operators.Ntile:
		return ntile(args.columns[0])
	case operators.Lag:
		return neighbour(args.columns, -1)
	case operators.Lead:
		return neighbour(args.columns, 1)
	case operators.FirstValue, operators.LastValue, operators.NthValue:
		return t.frameValue(c, args.columns)
	default:
		return t.aggregate(c, args)
	}
}

// ntile takes the number of tiles from the partition's first row, as PostgreSQL does.
func ntile(counts *vector.Vector) function {
	return func(p place) (types.Value, error) {
		if counts.IsNull(p.start) {
			return types.Null, nil
		}
		tiles, rows, row := counts.Int(p.start), int64(p.end-p.start), int64(p.at-p.start)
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

func neighbour(args []*vector.Vector, direction int) function {
	values, offsets, defaults := args[0], args[1], args[2]
	return func(p place) (types.Value, error) {
		if offsets.IsNull(p.at) {
			return types.Null, nil
		}
		if at := p.at + direction*int(max(min(offsets.Int(p.at), math.MaxInt32), -math.MaxInt32)); at >= p.start && at < p.end {
			return values.Value(at), nil
		}
		return defaults.Value(p.at), nil
	}
}

func (t *task) frameValue(c *call, args []*vector.Vector) function {
	return func(p place) (types.Value, error) {
		start, end := t.frame(c, p)
		nth := int64(1)
		switch {
		case c.Func == operators.LastValue:
			nth = max(int64(end-start), 1)
		case c.Func == operators.FirstValue:
		case args[1].IsNull(p.at):
			return types.Null, nil
		default:
			if nth = args[1].Int(p.at); nth <= 0 {
				return types.Null, types.Errorf(types.InvalidParameter, "argument of nth_value must be greater than zero")
			}
		}
		if nth > int64(end-start) {
			return types.Null, nil
		}
		return args[0].Value(start + int(nth) - 1), nil
	}
}
