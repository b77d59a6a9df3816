// Package differential checks that generated queries give the same rows under every plan and
// setting as they do on the reference evaluator.
package differential

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/sqlgen"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

const (
	// referenceSteps leaves out the queries that would keep the reference evaluator for long.
	referenceSteps = 1_000_000
	// statementTimeout turns a search or a run that never ends into a failure.
	statementTimeout = "20s"
)

// Report counts what happened to the queries.
type Report struct {
	Queries int
	// Compared counts those for which the reference evaluator gave one right answer, and WithRows
	// those among them whose answer was not empty.
	Compared, WithRows int
	Failures           []Failure
}

// Failure is a query that went wrong, shrunk.
type Failure struct {
	// Script reproduces it.
	Script string
	Cause  error
}

// String returns the script, with the cause as a comment.
func (f Failure) String() string {
	return "-- " + strings.ReplaceAll(f.Cause.Error(), "\n", "\n-- ") + "\n" + f.Script
}

// Run tries that many queries on the database of one seed, and adds them to the report.
// It stops at the first failure.
func (r *Report) Run(ctx context.Context, seed uint64, queries int, options ...riffle.Option) error {
	generator, random := sqlgen.New(seed), rand.New(rand.NewPCG(seed, 1))
	lab := &lab{ctx: ctx, evaluator: reference.New()}
	lab.evaluator.MaxSteps = referenceSteps
	var err error
	if lab.empty, err = riffle.Open(options...); err != nil {
		return err
	}
	lab.options = append(options[:len(options):len(options)], riffle.WithOptimizer(lab.empty.Optimizer()))
	for range queries {
		c := generator.Next()
		r.Queries++
		want, err := lab.expect(c)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && !inconclusive(err):
			r.Failures = append(r.Failures, Failure{Script: c.Query() + ";\n", Cause: fmt.Errorf("seed %d: %w", seed, err)})
			return nil
		case err != nil || want.Undetermined:
			continue
		}
		r.Compared, r.WithRows = r.Compared+1, r.WithRows+min(len(want.Rows), 1)
		for _, settings := range lab.configurations(random) {
			if cause := lab.check(c, settings, want); cause != nil {
				r.Failures = append(r.Failures, lab.shrink(c, settings, cause))
				return nil
			}
		}
	}
	return nil
}

// stateOf returns an error's SQLSTATE, or "" for a difference in rows.
func stateOf(err error) types.State {
	if typed, ok := errors.AsType[*types.Error](err); ok {
		return typed.State
	}
	return ""
}

// inconclusive reports whether the reference evaluator failed because of the data or its size,
// which a plan need not, or the binder refused the query by name. Then there is nothing to compare.
func inconclusive(err error) bool {
	switch stateOf(err) {
	case types.DivisionByZero, types.CardinalityViolation, types.NumericOutOfRange, types.LimitExceeded, types.FeatureNotSupported:
		return true
	}
	return false
}

// lab runs cases, keeping the latest one's database for the next.
type lab struct {
	ctx       context.Context
	options   []riffle.Option
	evaluator *reference.Evaluator
	empty, db *riffle.DB
	setup     string
}

// configurations draws the SET statements to run a query under.
func (l *lab) configurations(random *rand.Rand) []string {
	randomPlan := func() string { return fmt.Sprintf("SET random_plan = %d;\n", 1+random.IntN(1000)) }
	rulesOff := func(percent int) string {
		var names []string
		for _, rule := range l.empty.Optimizer().Rules() {
			if !rule.Mandatory && random.IntN(100) < percent {
				names = append(names, rule.Name)
			}
		}
		return "SET disabled_rules = '" + strings.Join(names, ",") + "';\n"
	}
	return []string{"", randomPlan(), randomPlan() + "SET threads = 3;\n", rulesOff(50) + "SET threads = 1;\n", rulesOff(10) + randomPlan()}
}

func (l *lab) expect(c *sqlgen.Case) (*reference.Result, error) {
	if setup := c.Setup(); l.db == nil || setup != l.setup {
		db, err := riffle.Open(l.options...)
		if err != nil {
			return nil, err
		}
		if err := db.Exec(l.ctx, setup+"SET statement_timeout = '"+statementTimeout+"'"); err != nil {
			return nil, err
		}
		l.db, l.setup = db, setup
	}
	bound, err := sql.BindQuery(c.Query(), l.db.Catalog())
	if err != nil {
		return nil, err
	}
	return l.evaluator.Evaluate(l.ctx, bound.Plan, nil)
}

// check runs the case that expect was last given.
func (l *lab) check(c *sqlgen.Case, settings string, want *reference.Result) error {
	session := l.db.Session()
	if err := session.Exec(l.ctx, settings); err != nil {
		return err
	}
	got, err := session.Query(l.ctx, c.Query())
	switch {
	case stateOf(err) == types.NumericOutOfRange:
		return nil // arithmetic that was moved may overflow on rows that it now sees
	case err != nil:
		return err
	}
	return want.Check(got.Values())
}
