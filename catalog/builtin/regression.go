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
	y, x     moments
	products float64
}

func (c *comoments) absorb(other comoments) {
	c.products += other.products
	if c.x.rows > 0 && other.x.rows > 0 {
		c.products += c.x.gapTo(&other.x) * c.y.gapTo(&other.y) * c.x.rows * other.x.rows / (c.x.rows + other.x.rows)
	}
	c.y.absorb(other.y)
	c.x.absorb(other.x)
}

// regressionAggregates returns the statistics of pairs. Each is NULL when its divisor is zero.
func regressionAggregates() []*catalog.Aggregate {
	return []*catalog.Aggregate{
		newPairwise("covar_pop", func(c comoments) (float64, float64) { return c.products, c.x.rows }),
		newPairwise("covar_samp", func(c comoments) (float64, float64) { return c.products, c.x.rows - 1 }),
		newPairwise("corr", func(c comoments) (float64, float64) {
			if c.x.squares == 0 || c.y.squares == 0 {
				return 0, 0
			}
			return c.products, math.Sqrt(c.x.squares * c.y.squares)
		}),
		newPairwise("regr_avgx", func(c comoments) (float64, float64) { return c.x.center().Float(), 1 }),
		newPairwise("regr_avgy", func(c comoments) (float64, float64) { return c.y.center().Float(), 1 }),
		newPairwise("regr_sxx", func(c comoments) (float64, float64) { return c.x.squares, 1 }),
		newPairwise("regr_syy", func(c comoments) (float64, float64) { return c.y.squares, 1 }),
		newPairwise("regr_sxy", func(c comoments) (float64, float64) { return c.products, 1 }),
		newPairwise("regr_slope", func(c comoments) (float64, float64) { return c.products, c.x.squares }),
		newPairwise("regr_intercept", func(c comoments) (float64, float64) {
			return c.y.center().Float()*c.x.squares - c.x.center().Float()*c.products, c.x.squares
		}),
		newPairwise("regr_r2", func(c comoments) (float64, float64) {
			switch {
			case c.x.squares == 0:
				return 0, 0
			case c.y.squares == 0:
				return 1, 1 // a level line fits exactly
			}
			return c.products * c.products, c.x.squares * c.y.squares
		}),
		{
			Name:      "regr_count",
			Resolve:   Overloads(returns(types.Int64, types.Float64, types.Float64)),
			New:       Count.New,
			Empty:     Count.Empty,
			Spellings: everywhere("regr_count"),
		},
	}
}

func newPairwise(name string, ratio func(comoments) (dividend, divisor float64)) *catalog.Aggregate {
	spelled := everywhere(name)
	if slices.Contains([]string{"corr", "regr_slope", "regr_intercept", "regr_r2"}, name) {
		spelled = spellings(name, "", "") // the others give NaN or fail where there is no variance
	}
	return &catalog.Aggregate{
		Name:      name,
		Spellings: spelled,
		Resolve:   Overloads(returns(types.Float64, types.Float64, types.Float64)),
		New:       func(catalog.Signature) catalog.Accumulator { return &pairwise{ratio: ratio} },
	}
}

type pairwise struct {
	comoments
	ratio func(comoments) (dividend, divisor float64)
}

func (p *pairwise) Add(args []types.Value) error {
	y, x := momentsOfOne(args[0]), momentsOfOne(args[1])
	p.absorb(comoments{y: y, x: x, products: y.squares + x.squares})
	return nil
}

// AddVectors is Add for many rows.
func (p *pairwise) AddVectors(args []*vector.Vector) error {
	var offsets [2][vector.BatchRows]float64
	ys, xs := offsets[0][:args[0].Len()], offsets[1][:args[0].Len()]
	y, yFinite := momentsOf(args[0], ys)
	x, xFinite := momentsOf(args[1], xs)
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
	if err := cmp.Or(p.x.overflow(), p.y.overflow()); err != nil {
		return types.Null, err
	}
	if p.x.rows == 0 || divisor == 0 {
		return types.Null, nil
	}
	return types.NewFloat64(dividend / divisor), nil
}
