package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// comoments holds the moments of pairs (y, x), and the sum of the products of their deviations.
type comoments struct {
	y, x           axis
	rows, products float64
}

// axis is moments, for doubles that are counted elsewhere.
type axis struct{ origin, mean, squares, unbounded float64 }

func axisOf(x float64) axis {
	if !isFinite(x) {
		return axis{origin: x, squares: math.NaN(), unbounded: x}
	}
	return axis{origin: x}
}

func (a *axis) center() float64 { return cmp.Or(a.unbounded, a.origin+a.mean) }

// absorb takes the other's share of all rows, and a's own rows. It returns how far the other's mean was above.
func (a *axis) absorb(other *axis, share, rows float64) (gap float64) {
	gap = other.origin - a.origin + other.mean - a.mean
	a.mean += gap * share
	a.squares += other.squares + gap*(gap*share)*rows
	a.unbounded += other.unbounded
	return gap
}

func comomentsOf(y, x float64) comoments {
	c := comoments{y: axisOf(y), x: axisOf(x), rows: 1}
	c.products = c.y.squares + c.x.squares
	return c
}

func (c *comoments) absorb(other *comoments) {
	if c.rows == 0 {
		*c = *other
	} else if other.rows > 0 {
		share := other.rows / (c.rows + other.rows)
		c.products += other.products + c.x.absorb(&other.x, share, c.rows)*(c.y.absorb(&other.y, share, c.rows)*share)*c.rows
		c.rows += other.rows
	}
}

// regressionAggregates returns the statistics of pairs. Each is NULL when its divisor is zero.
func regressionAggregates() []*catalog.Aggregate {
	return []*catalog.Aggregate{
		newPairwise("covar_pop", func(c *comoments) (float64, float64) { return c.products, c.rows }),
		newPairwise("covar_samp", func(c *comoments) (float64, float64) { return c.products, c.rows - 1 }),
		newPairwise("corr", func(c *comoments) (float64, float64) {
			if c.x.squares == 0 || c.y.squares == 0 {
				return 0, 0
			}
			return c.products, math.Sqrt(c.x.squares * c.y.squares)
		}),
		newPairwise("regr_avgx", func(c *comoments) (float64, float64) { return c.x.center(), 1 }),
		newPairwise("regr_avgy", func(c *comoments) (float64, float64) { return c.y.center(), 1 }),
		newPairwise("regr_sxx", func(c *comoments) (float64, float64) { return c.x.squares, 1 }),
		newPairwise("regr_syy", func(c *comoments) (float64, float64) { return c.y.squares, 1 }),
		newPairwise("regr_sxy", func(c *comoments) (float64, float64) { return c.products, 1 }),
		newPairwise("regr_slope", func(c *comoments) (float64, float64) { return c.products, c.x.squares }),
		newPairwise("regr_intercept", func(c *comoments) (float64, float64) {
			return c.y.center()*c.x.squares - c.x.center()*c.products, c.x.squares
		}),
		newPairwise("regr_r2", func(c *comoments) (float64, float64) {
			switch {
			case c.x.squares == 0:
				return 0, 0
			case c.y.squares == 0:
				return 1, 1 // a level line fits exactly
			}
			return c.products * c.products, c.x.squares * c.y.squares
		}),
		{
			Name:       "regr_count",
			Resolve:    Overloads(returns(types.Int64, types.Float64, types.Float64)),
			New:        Count.New,
			Kernel:     Count.Kernel,
			OverFrames: frameSizes,
			Empty:      Count.Empty,
			Spellings:  everywhere("regr_count"),
		},
	}
}

func newPairwise(name string, ratio func(*comoments) (dividend, divisor float64)) *catalog.Aggregate {
	spelled := everywhere(name)
	if slices.Contains([]string{"corr", "regr_slope", "regr_intercept", "regr_r2"}, name) {
		spelled = spellings(name, "", "") // the others give NaN or fail where there is no variance
	}
	return &catalog.Aggregate{
		Name:      name,
		Spellings: spelled,
		Resolve:   Overloads(returns(types.Float64, types.Float64, types.Float64)),
		New:       func(catalog.Signature) catalog.Accumulator { return &pairwise{ratio: ratio} },
		Cost:      4,
		Kernel: func(catalog.Signature) catalog.Groups {
			return &inline[pairwise, *pairwise]{result: types.Float64, blank: pairwise{ratio: ratio}, add: addPairs}
		},
		OverFrames: func(f catalog.Frames) (*vector.Vector, error) {
			ys, xs := vector.Data[float64](f.Args[0]), vector.Data[float64](f.Args[1])
			return movingFloats(f, func(row int32) comoments { return comomentsOf(ys[row], xs[row]) }, (*comoments).absorb,
				func(c *comoments) (types.Value, error) { return c.result(ratio) })
		},
	}
}

type pairwise struct {
	comoments
	ratio func(*comoments) (dividend, divisor float64)
}

func (p *pairwise) Add(args []types.Value) error {
	one := comomentsOf(args[0].Float(), args[1].Float())
	p.absorb(&one)
	return nil
}

func addPairs(states []pairwise, ids []int32, args []*vector.Vector) (int, error) {
	ys, xs := vector.Data[float64](args[0])[:len(ids)], vector.Data[float64](args[1])[:len(ids)]
	if len(states) == 1 {
		if all, ok := comomentsOfAll(ys, xs); ok {
			states[0].absorb(&all)
			return 0, nil
		}
	}
	for i, id := range ids {
		c, y, x := &states[id].comoments, ys[i], xs[i]
		if c.rows == 0 || !isFinite(y+x) {
			one := comomentsOf(y, x)
			c.absorb(&one)
			continue
		}
		// This is absorb, without the terms that are zero for one row.
		share, yGap, xGap := 1/(c.rows+1), y-c.y.origin-c.y.mean, x-c.x.origin-c.x.mean
		c.y.mean, c.y.squares = c.y.mean+yGap*share, c.y.squares+yGap*(yGap*share)*c.rows
		c.x.mean, c.x.squares = c.x.mean+xGap*share, c.x.squares+xGap*(xGap*share)*c.rows
		c.products, c.rows = c.products+xGap*(yGap*share)*c.rows, c.rows+1
	}
	return 0, nil
}

// comomentsOfAll takes two passes and no division for each row. It reports false if a sum is not finite.
func comomentsOfAll(ys, xs []float64) (c comoments, ok bool) {
	y, x, rows := axis{origin: ys[0]}, axis{origin: xs[0]}, float64(len(xs))
	for i := range xs {
		y.mean, x.mean = y.mean+(ys[i]-y.origin), x.mean+(xs[i]-x.origin)
	}
	y.mean, x.mean = y.mean/rows, x.mean/rows
	products := 0.0
	for i := range xs {
		yGap, xGap := ys[i]-y.origin-y.mean, xs[i]-x.origin-x.mean
		y.squares, x.squares, products = y.squares+yGap*yGap, x.squares+xGap*xGap, products+xGap*yGap
	}
	return comoments{y, x, rows, products}, isFinite(y.squares + x.squares)
}

func (p *pairwise) Merge(other catalog.Accumulator) error {
	p.absorb(&other.(*pairwise).comoments)
	return nil
}

func (p *pairwise) Result() (types.Value, error) { return p.result(p.ratio) }

func (c *comoments) result(ratio func(*comoments) (dividend, divisor float64)) (types.Value, error) {
	// Only finite values give an infinite sum: one that is not finite gives NaN.
	if math.IsInf(c.x.squares, 0) || math.IsInf(c.y.squares, 0) {
		return types.Null, types.OutOfRange(types.Float64)
	}
	dividend, divisor := ratio(c)
	if c.rows == 0 || divisor == 0 {
		return types.Null, nil
	}
	return types.NewFloat64(dividend / divisor), nil
}
