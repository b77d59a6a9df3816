package builtin

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// comoments holds the moments of pairs (y, x), and the sum of the products of their deviations.
type comoments struct {
	y, x     moments
	products float64
}

func (c *comoments) absorb(other comoments) {
	if rows := c.x.rows + other.x.rows; rows > 0 {
		c.products += other.products + (other.x.mean-c.x.mean)*(other.y.mean-c.y.mean)*c.x.rows*other.x.rows/rows
	}
	c.y.absorb(other.y)
	c.x.absorb(other.x)
}

// regressionAggregates returns the statistics of pairs. Each is NULL when its divisor is zero.
func regressionAggregates() []*catalog.Aggregate {
	return []*catalog.Aggregate{
		newPairwise("covar_pop", func(c comoments) (float64, float64) { return c.products, c.x.rows }),
		newPairwise("covar_samp", func(c comoments) (float64, float64) { return c.products, c.x.rows - 1 }),
		newPairwise("corr", func(c comoments) (float64, float64) { return c.products, math.Sqrt(c.x.squares * c.y.squares) }),
		newPairwise("regr_avgx", func(c comoments) (float64, float64) { return c.x.mean, 1 }),
		newPairwise("regr_avgy", func(c comoments) (float64, float64) { return c.y.mean, 1 }),
		newPairwise("regr_sxx", func(c comoments) (float64, float64) { return c.x.squares, 1 }),
		newPairwise("regr_syy", func(c comoments) (float64, float64) { return c.y.squares, 1 }),
		newPairwise("regr_sxy", func(c comoments) (float64, float64) { return c.products, 1 }),
		newPairwise("regr_slope", func(c comoments) (float64, float64) { return c.products, c.x.squares }),
		newPairwise("regr_intercept", func(c comoments) (float64, float64) {
			return c.y.mean*c.x.squares - c.x.mean*c.products, c.x.squares
		}),
		newPairwise("regr_r2", func(c comoments) (float64, float64) {
			if c.y.squares == 0 {
				return c.x.squares, c.x.squares // a level line fits exactly
			}
			return c.products * c.products, c.x.squares * c.y.squares
		}),
		{
			Name:    "regr_count",
			Resolve: overloads(returns(types.Int64, types.Float64, types.Float64)),
			New:     Count.New,
			Empty:   Count.Empty,
		},
	}
}

func newPairwise(name string, ratio func(comoments) (dividend, divisor float64)) *catalog.Aggregate {
	return &catalog.Aggregate{
		Name:    name,
		Resolve: overloads(returns(types.Float64, types.Float64, types.Float64)),
		New:     func(catalog.Signature) catalog.Accumulator { return &pairwise{ratio: ratio} },
	}
}

type pairwise struct {
	comoments
	ratio func(comoments) (dividend, divisor float64)
}

func (p *pairwise) Add(args []types.Value) error {
	p.absorb(comoments{y: moments{rows: 1, mean: args[0].Float()}, x: moments{rows: 1, mean: args[1].Float()}})
	return nil
}

// AddVectors is Add for many rows.
func (p *pairwise) AddVectors(args []*vector.Vector) error {
	ys, xs := vector.Data[float64](args[0]), vector.Data[float64](args[1])
	y, yFinite := momentsOf(ys)
	x, xFinite := momentsOf(xs)
	if !yFinite || !xFinite {
		return addEach(p, args)
	}
	all := comoments{y: y, x: x}
	for i := range xs {
		all.products += (xs[i] - x.mean) * (ys[i] - y.mean)
	}
	p.absorb(all)
	return nil
}

func (p *pairwise) Merge(other catalog.Accumulator) error {
	p.absorb(other.(*pairwise).comoments)
	return nil
}

func (p *pairwise) Result() (types.Value, error) {
	dividend, divisor := p.ratio(p.comoments)
	if p.x.rows == 0 || divisor == 0 {
		return types.Null, nil
	}
	return types.NewFloat64(dividend / divisor), nil
}
