// Package differential checks that generated queries give the same rows under every plan and
// setting as they do on the reference evaluator. Where that is too slow, the default plan on one
// thread stands in for it.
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
	"github.com/riffle/riffle/types"
)

// Report counts what happened to the queries.
type Report struct {
	Queries int
	// Compared counts those for which there was one right answer, and WithRows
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
func (r *Report) Run(ctx context.Context, seed uint64, size sqlgen.Size, queries int, options ...riffle.Option) error {
	generator, random := sqlgen.New(seed, size), rand.New(rand.NewPCG(seed, 1))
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
		case want == nil:
			continue
		}
		r.Compared, r.WithRows = r.Compared+1, r.WithRows+min(want.rows, 1)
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

// inconclusive reports whether a query failed because of the data or its size, which another plan
// need not, or the binder refused it by name.
func inconclusive(err error) bool {
	switch stateOf(err) {
	case types.DivisionByZero, types.CardinalityViolation, types.NumericOutOfRange, types.FeatureNotSupported,
		types.OutOfMemory, types.QueryCanceled:
		return true
	}
	return false
}
