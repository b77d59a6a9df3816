// Package cardinality estimates how many rows a relation has.
//
// The default estimator judges filters on each table's sample, and falls back on common values
// and histograms when few sampled rows pass. It sizes a join cell by cell, from the counts of its
// keys and the sampled rows that pass in each cell. A join's estimate is its tables' rows times one
// factor for each predicate, and those factors look at the tables alone, so the order of the joins
// does not matter.
package cardinality

import (
	"context"
	"math"
	"time"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Estimator is a way to estimate rows. One Estimator serves many queries at once.
//
// One that only knows numbers of rows is easier to write as a Counter.
type Estimator interface {
	// Begin returns the estimates for one query, which has not been normalized yet.
	Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates
}

// Estimates are an Estimator's state for one query. They serve one goroutine.
type Estimates interface {
	// Estimate estimates a group from one of its expressions, whose inputs already have estimates
	// or get them when asked. An error ends the planning.
	Estimate(e *memo.Expr) (operators.Estimate, error)
	// Report describes the work so far.
	Report() Report
}

// Report describes what a Counter did for one query. It is zero for other estimators.
type Report struct {
	// Asked counts the subplans that it was given, in that many Batches.
	Asked, Batches int
	// Fallbacks counts those that it left to the default estimator.
	Fallbacks int
	// Time is the part of the planning time that it took.
	Time time.Duration
}

// Setup is what the optimizer's packs tell an Estimator. One that wraps Default passes it on.
type Setup struct {
	// Operators has an entry for each added operator. One without is taken to give as many rows as its first input.
	Operators map[*operators.Def]RowsFunc
}

// RowsFunc estimates the rows of an added operator.
type RowsFunc func(e *memo.Expr) float64

// Default is the default estimator.
type Default struct{}

// Begin implements Estimator.
func (Default) Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates {
	return &estimation{ctx: ctx, query: q, added: setup.Operators}
}

// Textbook estimates from histograms, common values and distinct counts alone. It takes
// predicates to be independent, and join keys to be evenly spread.
type Textbook struct{}

// Begin implements Estimator.
func (Textbook) Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates {
	return &estimation{ctx: ctx, query: q, added: setup.Operators, textbook: true}
}

// estimation is the state of Default or Textbook for one query.
type estimation struct {
	ctx      context.Context
	query    *operators.Query
	added    map[*operators.Def]RowsFunc
	textbook bool
	samples  []*sample
	classes  map[operators.ColSet]askedClass
	// alone, if set, holds this estimation's own view of each group, which it uses and not the memo's.
	alone map[*memo.Group]*relation
}

// Report implements Estimates.
func (*estimation) Report() Report { return Report{} }

// Estimates are kept within these, so that products over hundreds of joins stay finite and above zero.
const fewestRows, mostRows = 1e-30, 1e100

// Estimate implements Estimates.
func (x *estimation) Estimate(e *memo.Expr) (operators.Estimate, error) {
	r := x.estimate(e)
	return operators.Estimate{Rows: r.rows, Detail: r}, nil
}

func (x *estimation) newRelation(props *operators.Props) *relation {
	return &relation{estimation: x, props: props, visible: props.Cols, equal: props.Equal, fold: 1, lift: 1}
}

func (x *estimation) estimate(e *memo.Expr) *relation {
	r := x.newRelation(e.Group().Props())
	for i, input := range e.Inputs {
		r.inputs = append(r.inputs, x.relationOf(input))
		r.largest = max(r.largest, r.inputs[i].largest)
	}
	if rows, ok := x.added[e.Op.Def()]; ok {
		r.rows = rows(e)
	} else {
		r.operator(e)
	}
	if r.props.MaxRows != operators.Unbounded && !r.joined {
		r.rows = min(r.rows, float64(r.props.MaxRows))
	}
	// Infinite values in a column can leave a share undefined.
	if math.IsNaN(r.rows) {
		r.rows = unknownRows
	}
	r.rows = min(max(r.rows, fewestRows, float64(r.props.MinRows)), mostRows)
	return r
}

func (x *estimation) relationOf(g *memo.Group) *relation {
	if x.alone != nil {
		if x.alone[g] == nil {
			x.alone[g] = x.estimate(g.Normal())
		}
		return x.alone[g]
	}
	estimate := g.Estimate()
	r, ok := estimate.Detail.(*relation)
	if !ok {
		r = x.newRelation(g.Props())
	}
	// An estimator that wraps this one may have known better.
	r.rows = estimate.Rows
	return r
}
