package cardinality

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Counter gives the rows of subplans, and leaves all else to the default estimator. One Counter
// serves many queries at once.
type Counter interface {
	// Count answers any of a batch of one query's subplans. An error ends the planning.
	Count(ctx context.Context, q *operators.Query, batch []*Subplan) error
}

// Counted is the Estimator that asks a Counter. It asks about filters, joins and groupings, each
// once however its joins are ordered, and about every join that the enumerator considers.
type Counted struct{ Counter Counter }

// Begin implements Estimator.
func (c Counted) Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates {
	return &counting{
		estimation: estimation{ctx: ctx, query: q, registered: setup.Operators},
		// A pack's estimate of its operator reads the memo's estimates, which must wait for the answers.
		guesses: estimation{ctx: ctx, query: q, alone: map[subject]*relation{}},
		counter: c.Counter, asked: map[memo.Identity]*Subplan{},
	}
}

type counting struct {
	estimation
	guesses estimation
	counter Counter
	report  Report
	asked   map[memo.Identity]*Subplan
	// root is the query's, once it has been met.
	root *memo.Group
}

// Report implements Estimates.
func (c *counting) Report() Report { return c.report }

// Estimate implements Estimates.
func (c *counting) Estimate(e *memo.Expr) (operators.Estimate, error) {
	g := e.Group()
	if e.Op.Def() == operators.OutputDef {
		c.root = g
	}
	if c.isNew(g) {
		// The search will soon want the rest of what it has made.
		groups := g.Reachable()
		if c.root != nil {
			groups = append(groups, c.root.Reachable()...)
		}
		if _, err := c.Prepare(groups); err != nil {
			return operators.Estimate{}, err
		}
	}
	r := c.estimate(e)
	if s := c.asked[g.Identity()]; s != nil && s.answered {
		r.override(s.rows)
	}
	return operators.Estimate{Rows: r.rows, Detail: r}, nil
}

// isNew reports whether a group's rows are worth asking for, and have not been.
func (c *counting) isNew(g *memo.Group) bool {
	if _, asked := c.asked[g.Identity()]; asked || g.Props().MinRows == g.Props().MaxRows {
		return false
	}
	switch op := g.Normal().Op.(type) {
	case *operators.Scan:
		return op.Table.Table.Statistics() == nil
	case *operators.InnerJoin:
		return !op.On.Empty()
	case *operators.Filter, *operators.LeftJoin, *operators.FullJoin, *operators.SemiJoin, *operators.AntiJoin,
		*operators.NullAwareAntiJoin, *operators.Aggregate, *operators.PartialAggregate, *operators.GroupingSets:
		return true
	}
	def := g.Normal().Op.Def()
	return c.registered[def] != nil && builtinRows()[def] == nil
}

// Expect implements memo.Batcher. Without an answer, a join's guess is corrected as its inputs' are.
func (c *counting) Expect(g *memo.Group) float64 {
	if s := c.asked[g.Identity()]; s != nil && s.answered {
		return min(max(s.rows, fewestRows), mostRows)
	}
	rows := c.guesses.relationOf(g).rows
	join, isJoin := operators.JoinTypeOf(g.Normal().Op)
	for i, input := range g.Normal().Inputs {
		if i == 0 || isJoin && join.Kind == operators.Inner {
			rows *= c.Expect(input) / c.guesses.relationOf(input).rows
		}
	}
	return min(max(rows, fewestRows), mostRows)
}

// Prepare implements memo.Batcher.
func (c *counting) Prepare(groups []*memo.Group) (asked bool, err error) {
	var batch []*Subplan
	for _, g := range groups {
		if !c.isNew(g) {
			continue
		}
		s := SubplanOf(g)
		c.asked[g.Identity()] = s
		if s != nil {
			batch = append(batch, s)
			s.Guess = c.guesses.relationOf(g).rows
		}
	}
	if len(batch) == 0 {
		return false, nil
	}
	slices.SortStableFunc(batch, func(a, b *Subplan) int { return cmp.Compare(size(a.Root), size(b.Root)) })
	began := time.Now()
	err = c.counter.Count(c.ctx, c.query, batch)
	c.report.Time += time.Since(began)
	c.report.Asked += len(batch)
	c.report.Batches++
	for _, s := range batch {
		if !s.answered {
			c.report.Fallbacks++
		}
	}
	return true, err
}

func size(node *operators.Node) int {
	nodes := 1
	for _, input := range node.Inputs {
		nodes += size(input)
	}
	return nodes
}
