package cardinality

import (
	"context"
	"math"
	"time"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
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
	// or get them when asked. The default estimator supplies a Detail that is left nil. An error ends the planning.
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
	// Operators holds the packs' estimates. An operator that has none here or built in is taken to give
	// as many rows as its first input.
	Operators map[*operators.Def]RowsFunc
}

// RowsFunc estimates the rows of one logical operator.
type RowsFunc func(e *memo.Expr) float64

// Default is the default estimator.
type Default struct{}

// Begin implements Estimator.
func (Default) Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates {
	return &estimation{ctx: ctx, query: q, registered: setup.Operators}
}

// Textbook estimates from histograms, common values and distinct counts alone. It takes
// predicates to be independent, and join keys to be evenly spread.
type Textbook struct{}

// Begin implements Estimator.
func (Textbook) Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates {
	return &estimation{ctx: ctx, query: q, registered: setup.Operators, textbook: true}
}

// estimation is the state of Default or Textbook for one query.
type estimation struct {
	ctx        context.Context
	query      *operators.Query
	registered map[*operators.Def]RowsFunc
	textbook   bool
	samples    []*sample
	classes    map[operators.ColSet]askedClass
	// overlaps, results and contained remember what was measured on samples.
	results   map[computed]float64
	overlaps  map[[2]inequality]float64
	contained map[[2]tableColumns]float64
	// alone, if set, holds this estimation's own view of each group, which it uses and not the memo's.
	alone map[subject]*relation
}

// subject is what an estimate is of. Groups that join the same relations in other orders have the same one.
type subject struct {
	identity memo.Identity
	cols     operators.ColSet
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

var relationArena memo.Arena[relation]

func (x *estimation) newRelation(g *memo.Group) *relation {
	r, props := relationArena.New(g), g.Props()
	r.estimation, r.props, r.visible, r.equal = x, props, props.Cols, props.Equal
	r.fold, r.lift, r.height = 1, 1, 1
	return r
}

// begin returns the relation of an operator about which nothing is known but its inputs.
func (x *estimation) begin(e *memo.Expr) *relation {
	r := x.newRelation(e.Group())
	r.expr = e
	r.rows = unknownRows
	r.inputs = r.inputStorage[:0]
	for i, input := range e.Inputs {
		r.inputs = append(r.inputs, x.relationOf(input))
		r.largest = max(r.largest, r.inputs[i].largest)
		r.height = max(r.height, r.inputs[i].height+1)
	}
	if len(r.inputs) > 0 {
		r.rows = r.inputs[0].rows
	}
	return r
}

func (x *estimation) estimate(e *memo.Expr) *relation {
	r := x.begin(e)
	rowsOf := x.registered[e.Op.Def()]
	if rowsOf == nil {
		rowsOf = builtinRows()[e.Op.Def()]
	}
	if rowsOf != nil {
		running := current.Of(e.Group())
		outer := *running
		*running = r
		r.rows = rowsOf(e)
		*running = outer
	}

	if r.props.MaxRows != operators.Unbounded && !r.joined {
		r.rows = min(r.rows, float64(r.props.MaxRows))
	}
	// Infinite values in a column can leave a share undefined.
	if math.IsNaN(r.rows) {
		r.rows, r.fold = unknownRows, 1
	}
	r.rows = min(max(r.rows, fewestRows, float64(r.props.MinRows)), mostRows)
	return r
}

func (x *estimation) relationOf(g *memo.Group) *relation {
	if x.alone != nil {
		of := subject{g.Identity(), g.Cols()}
		if x.alone[of] == nil {
			x.alone[of] = x.estimate(g.Normal())
		}
		return x.alone[of]
	}
	estimate := g.Estimate()
	r, ok := estimate.Detail.(*relation)
	if !ok {
		r = x.newRelation(g)
	}
	// An estimator that wraps this one may have known better.
	r.rows = max(estimate.Rows, fewestRows)
	return r
}

// Complete returns the function by which a memo estimates a group. Where an estimate has no Detail, it
// adds the default estimator's. It panics with an estimator's error, as the memo does with its own.
func Complete(ctx context.Context, q *operators.Query, setup Setup, own Estimates) func(*memo.Expr) operators.Estimate {
	details := &estimation{ctx: ctx, query: q, registered: setup.Operators}
	return func(e *memo.Expr) operators.Estimate {
		estimate, err := own.Estimate(e)
		if err != nil {
			panic(err)
		}
		if !(estimate.Rows >= 0) {
			panic(types.Errorf(types.InternalError, "the estimator gives %v rows for a %s", estimate.Rows, e.Op.Def().Name))
		}
		estimate.Rows = min(estimate.Rows, mostRows)
		if estimate.Detail == nil {
			r := details.estimate(e)
			r.override(estimate.Rows)
			estimate.Detail = r
		}
		return estimate
	}
}
