// Package qerror compares an estimator's rows with the true ones.
package qerror

import (
	"context"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/estimators"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Subplan is a filter, a join or a grouping with its rows. It encodes as a line of training data.
type Subplan struct {
	Version int    `json:"version"`
	Query   string `json:"query"`
	// JoinCount counts the joins in it, without those of the shared subplans that it reads.
	JoinCount int `json:"join_count"`
	// Grouping is set when it ends in a grouping, and Largest for the query's subplan with the most joins.
	Grouping  bool    `json:"grouping"`
	Largest   bool    `json:"largest"`
	Estimated float64 `json:"estimated_rows"`
	True      float64 `json:"true_rows"`
	estimators.Question
}

const trainingVersion = 1

// QError returns the factor between the estimated and the true rows, each taken as at least one.
func (s *Subplan) QError() float64 {
	estimated, actual := max(s.Estimated, 1), max(s.True, 1)
	return max(estimated/actual, actual/estimated)
}

// Options say how to measure.
type Options struct {
	// All takes every subplan in the memo, and not only the chosen plan's.
	All bool
	// Limit is the most time for counting one subplan.
	Limit time.Duration
}

// Measurement is what was found for some queries.
type Measurement struct {
	Subplans []*Subplan
	// Uncounted is the number of subplans that are left out because they failed or took too long to count.
	Uncounted int
	Estimator cardinality.Report
}

// Add measures each query of a script under db's settings, and runs its other statements. Each
// subplan is counted by a query of its own, so no runtime filter or LIMIT above it cuts it short.
func (m *Measurement) Add(ctx context.Context, db *riffle.DB, name, script string, options Options) error {
	for statement, err := range sql.Statements(script) {
		if err == nil && statement.IsQuery() {
			err = m.addQuery(ctx, db, name, statement, options)
		} else if err == nil {
			err = db.Exec(ctx, statement.Text())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Measurement) addQuery(ctx context.Context, db *riffle.DB, name string, statement *sql.Statement, options Options) error {
	// Without partial aggregates, the plan's joins are those of the query.
	plan, err := db.PlanParsed(ctx, statement, nil, func(s *optimizer.Settings) { s.DisabledRules = append(s.DisabledRules, "runtimefilter", "eageragg") })
	if err != nil {
		return err
	}
	if len(plan.Params) > 0 {
		return types.Errorf(types.InvalidParameter, "a query with parameters has no true rows")
	}
	planned, q := plan.Search, plan.Search.Plan.Query
	groups := planned.Root.Reachable()
	if !options.All {
		groups = groupsOf(planned.Winner, nil)
	}
	counter := estimators.True{Optimizer: db.Optimizer(), Engine: db.EngineOptions(), Limit: options.Limit}
	var largest *Subplan
	seen := map[memo.Identity]bool{}
	for _, g := range groups {
		grouping, measured := classify(g.Normal().Op)
		if !measured || seen[g.Identity()] {
			continue
		}
		seen[g.Identity()] = true
		subplan := cardinality.SubplanOf(g)
		if subplan == nil {
			continue
		}
		if err := counter.Count(ctx, q, []*cardinality.Subplan{subplan}); err != nil {
			return err
		}
		s := &Subplan{Version: trainingVersion, Query: name, JoinCount: joinsIn(g), Grouping: grouping, Estimated: g.Rows()}
		if !grouping && s.JoinCount > 0 && (largest == nil || s.JoinCount > largest.JoinCount) {
			largest = s
		}
		s.True, measured = subplan.Rows()
		if !measured {
			m.Uncounted++
			continue
		}
		s.Question, m.Subplans = estimators.Describe(q, subplan), append(m.Subplans, s)
	}
	if largest != nil {
		largest.Largest = true
	}
	sum, own := &m.Estimator, planned.Estimator
	sum.Asked, sum.Batches, sum.Fallbacks, sum.Time = sum.Asked+own.Asked, sum.Batches+own.Batches, sum.Fallbacks+own.Fallbacks, sum.Time+own.Time
	return nil
}

// groupsOf appends the groups of a plan, from the root down.
func groupsOf(w *search.Winner, groups []*memo.Group) []*memo.Group {
	g := w.Expr.Group()
	groups = append(groups, g)
	// One operator may both join and group.
	if grouping, _ := classify(g.Normal().Op); grouping && len(w.Inputs) > 1 {
		groups = append(groups, g.Normal().Inputs[0])
	}
	for _, input := range w.Inputs {
		groups = groupsOf(input, groups)
	}
	return groups
}

// classify picks the operators whose rows do not simply follow from their inputs'.
func classify(op operators.Operator) (grouping, measured bool) {
	switch op := op.(type) {
	case *operators.Aggregate:
		return true, !op.Keys.Empty()
	case *operators.GroupingSets:
		return true, true
	case *operators.Filter:
		return false, true
	}
	join, ok := operators.JoinTypeOf(op)
	return false, ok && !slices.Contains([]operators.JoinKind{operators.Mark, operators.Single}, join.Kind)
}

func joinsIn(g *memo.Group) (joins int) {
	if _, ok := operators.JoinTypeOf(g.Normal().Op); ok {
		joins++
	}
	for _, input := range g.Normal().Inputs {
		joins += joinsIn(input)
	}
	return joins
}
