// Package cardinality estimates how many rows a relation has.
//
// The default estimator judges filters on each table's sample, and falls back on common values
// and histograms when few sampled rows pass. A join's estimate is its tables' rows times one factor
// for each predicate, and those factors look at the tables alone, so every order of the same joins
// gets the same estimate.
package cardinality

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Estimator estimates a group from one of its expressions, whose inputs already have estimates
// or get them when asked. One Estimator serves many queries at once.
//
// An estimator that only knows numbers of rows can wrap Default and replace Estimate.Rows.
type Estimator interface {
	Estimate(e *memo.Expr) operators.Estimate
}

// RowsFunc estimates the rows of an operator that the default estimator does not know.
type RowsFunc func(e *memo.Expr) float64

// Default is the default estimator.
type Default struct {
	// Operators has an entry for each added operator. One without is taken to give as many rows as its first input.
	Operators map[*operators.Def]RowsFunc
}

// Estimates are kept within these, so that products over hundreds of joins stay finite and above zero.
const fewestRows, mostRows = 1e-30, 1e100

// Estimate implements Estimator.
func (d Default) Estimate(e *memo.Expr) operators.Estimate {
	r := &relation{query: e.Group().Memo().Query, props: e.Group().Props()}
	for _, input := range e.Inputs {
		r.inputs = append(r.inputs, relationOf(input))
	}
	if rows, ok := d.Operators[e.Op.Def()]; ok {
		r.rows = rows(e)
	} else {
		r.estimate(e)
	}
	if r.props.MaxRows != operators.Unbounded && !r.joined {
		r.rows = min(r.rows, float64(r.props.MaxRows))
	}
	// Infinite values in a column can leave a share undefined.
	if math.IsNaN(r.rows) {
		r.rows = unknownRows
	}
	r.rows = min(max(r.rows, fewestRows, float64(r.props.MinRows)), mostRows)
	return operators.Estimate{Rows: r.rows, Detail: r}
}

func relationOf(g *memo.Group) *relation {
	estimate := g.Estimate()
	r, ok := estimate.Detail.(*relation)
	if !ok {
		r = &relation{query: g.Memo().Query, props: g.Props()}
	}
	// An estimator that wraps this one may have known better.
	r.rows = estimate.Rows
	return r
}
