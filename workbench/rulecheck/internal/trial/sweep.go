package trial

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// sweep tries each hazard at each place of the examples.
func (c *checker) sweep(seeds []entry) *Failure {
	// A sweep is the same whatever came before it.
	c.source.Seed(c.Seed, 0)
	for _, e := range seeds {
		if failure := c.tryEach(e, e.varier.Sweep(e.query), 100, 0); failure != nil {
			return failure
		}
	}
	return nil
}

// sweepMatches does the same for just the plan that the pattern matched in each example, where
// nothing above hides a mistake. It also gives each join there every other kind.
func (c *checker) sweepMatches(seeds []entry) *Failure {
	c.source.Seed(c.Seed, 1)
	for _, e := range seeds {
		if e.first == nil || e.first.match == nil || e.first.match.Op.Def() == operators.OutputDef {
			continue
		}
		var queries []string
		for _, plan := range withOtherJoins(e.first.q, e.first.match) {
			queries = append(queries, asSQL(e.first.q, plan))
		}
		// It takes some rules to get from SQL to such a join, and others must not go on from there.
		failure := c.tryEach(e, queries, 100, 0, 50, 50, 50, 25, 25, 25, 75, 75)
		if query := asSQL(e.first.q, e.first.match); failure == nil && query != "" {
			failure = c.tryEach(e, e.varier.Sweep(query), 100, 0)
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

// tryEach plans each query with one share of the other rules off after another, until the target fires.
func (c *checker) tryEach(e entry, queries []string, percents ...int) *Failure {
	for _, e.query = range queries {
		if c.ctx.Err() != nil || c.skips() {
			continue
		}
		var p *planned
		for _, percent := range percents {
			if p = c.plan(c.trialOf(e, percent), e.stage, noLimit); p == nil || len(p.shapes) > 0 || p.crash != nil || p.loop != nil {
				break
			}
		}
		if failure := c.try(e, p, sweepDatabases); failure != nil {
			return failure
		}
	}
	return nil
}

// withOtherJoins returns a plan with each kind of join in the place of each of its own.
func withOtherJoins(q *operators.Query, node *operators.Node) (plans []*operators.Node) {
	if old, ok := operators.JoinTypeOf(node.Op); ok {
		on, test := node.Op.(operators.JoinLike).JoinLikeFields(), old.Test
		if left, right := someInteger(q, node.Inputs[0]), someInteger(q, node.Inputs[1]); left != nil && right != nil {
			test = q.Compare(types.Equal, left, right)
		}
		for kind := operators.Inner; kind <= operators.Single; kind++ {
			for _, test := range []*operators.Scalar{q.Bool(true), test} {
				if test != nil && (test.IsTrue() || kind == operators.Mark || kind == operators.NullAwareAnti) {
					join := operators.JoinType{Kind: kind, Test: test, Mark: q.NewColumn("mark", types.Bool)}
					plans = append(plans, operators.NewNode(join.On(on), node.Inputs...))
				}
			}
		}
	}
	for i, input := range node.Inputs {
		for _, other := range withOtherJoins(q, input) {
			plan := operators.NewNode(node.Op, slices.Clone(node.Inputs)...)
			plan.Inputs[i], plans = other, append(plans, plan)
		}
	}
	return plans
}

// someInteger returns an integer column that a plan defines, from its first input if it has to look below.
func someInteger(q *operators.Query, node *operators.Node) *operators.Scalar {
	for _, col := range slices.Backward(operators.UsageOf(node.Op).Defines.List()) {
		if q.Column(col).Type.IsInteger() {
			return q.Col(col)
		}
	}
	if len(node.Inputs) == 0 {
		return nil
	}
	return someInteger(q, node.Inputs[0])
}

// asSQL returns a plan as a query on one line. It is empty for one that cannot be printed, or that
// reads a column which it lacks.
func asSQL(q *operators.Query, plan *operators.Node) (text string) {
	defer func() {
		if recover() != nil {
			text = ""
		}
	}()
	text, _ = sql.PostgreSQL.Format(q, plan)
	return strings.Join(strings.Fields(text), " ")
}
