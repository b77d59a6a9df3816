// Package rulecheck finds wrong rules. It makes small queries from a rule's examples, and compares
// each with what the rule makes of it on small databases. docs/checking-rules.md has the details.
package rulecheck

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/rulecheck/internal/trial"
)

// Options say what to check. The zero value checks every built-in rule.
type Options struct {
	// Database adds the packs whose rules can be checked, as it would to riffle.Open.
	Database []riffle.Option
	// Rules holds the names and tags of the rules to check, in any case. With none, all are checked.
	Rules []string
	// Variations is how many queries and plans to make for each rule. 0 means 1,000.
	Variations int
	// Seed picks the queries and the databases. The same seed gives the same results.
	Seed uint64
	// Threads is how many rules are checked at once. 0 means GOMAXPROCS.
	Threads int
	// Progress, if set, is called after each rule, one call at a time.
	Progress func(done, total int)
}

// Result is the outcome for one rule.
type Result struct {
	Rule string
	// Fired counts the queries on which the rule fired, and Compared the databases that they ran on.
	Fired, Compared int
	// Problem completes a sentence that starts with the rule's name. It is empty if the rule passed.
	Problem string
	// Script is SQL that shows the problem, with both results in comments.
	Script string
}

// Passed reports whether the rule fired, and nothing was wrong.
func (r Result) Passed() bool { return r.Problem == "" }

// String returns a line for a rule that passed, and a line and the script for one that failed.
func (r Result) String() string {
	if r.Passed() {
		return fmt.Sprintf("ok    %s fired on %d queries, compared on %d databases", r.Rule, r.Fired, r.Compared)
	}
	return fmt.Sprintf("FAIL  %s %s\n\n%s", r.Rule, r.Problem, r.Script)
}

// Check checks rules, and returns their results in the order in which the optimizer tries them.
// A rule that fails is a Result, not an error.
func Check(ctx context.Context, options Options) ([]Result, error) {
	if options.Variations < 0 || options.Threads < 0 {
		return nil, types.Errorf(types.InvalidParameter, "the numbers of variations and of threads cannot be negative")
	}
	lab, err := trial.NewLab(ctx, options.Database...)
	if err != nil {
		return nil, err
	}
	lab.Seed = options.Seed
	if options.Variations > 0 {
		lab.Variations = options.Variations
	}
	chosen, err := lab.Optimizer().Find(options.Rules...)
	if err != nil {
		return nil, err
	}
	// The check keeps little and allocates much, so with a small heap the collector would run all the time.
	const ballast = 96 << 20
	defer runtime.KeepAlive(make([]byte, ballast))
	outcomes := make([]trial.Outcome, len(chosen))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if options.Threads > 0 {
		group.SetLimit(options.Threads)
	}
	var progress sync.Mutex
	done := 0
	// Passes come last and take longest, so they start first.
	for i, rule := range slices.Backward(chosen) {
		group.Go(func() (err error) {
			outcomes[i], err = lab.Check(groupCtx, rule.Name)
			if err == nil && options.Progress != nil {
				progress.Lock()
				defer progress.Unlock()
				done++
				options.Progress(done, len(chosen))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	results := make([]Result, len(chosen))
	for i, rule := range chosen {
		results[i] = Result{Rule: rule.Name, Fired: outcomes[i].Fired, Compared: outcomes[i].Compared}
		if failure := failureOf(rule.Name, outcomes[i], outcomes); failure != nil {
			results[i].Problem, results[i].Script = string(failure.Kind), failure.Script
		}
	}
	return results, nil
}

// failureOf returns what a rule's own check found, or else what another's found of it.
func failureOf(rule string, own trial.Outcome, all []trial.Outcome) *trial.Failure {
	if own.Failure != nil {
		return own.Failure
	}
	for _, other := range all {
		if at := slices.IndexFunc(other.Others, func(f *trial.Failure) bool { return f.Rule == rule }); at >= 0 {
			return other.Others[at]
		}
	}
	return nil
}

// TB is the part of testing.TB that Test uses.
type TB interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
	Logf(format string, args ...any)
}

// Test checks each rule and pass of a pack, and fails the test with the script of any that is
// wrong. The options add what the pack builds on.
func Test(t TB, pack riffle.Pack, options ...riffle.Option) {
	t.Helper()
	var names []string
	for _, rule := range pack.Optimizer.Rules {
		names = append(names, rule.Name)
	}
	for _, pass := range pack.Optimizer.Passes {
		names = append(names, pass.Name)
	}
	if len(names) == 0 {
		t.Errorf("the pack has no rule or pass to check")
		return
	}
	results, err := Check(t.Context(), Options{Database: append(slices.Clip(options), riffle.WithPack(pack)), Rules: names})
	if err != nil {
		t.Errorf("checking %s: %v", strings.Join(names, ", "), err)
	}
	for _, result := range results {
		if result.Passed() {
			t.Logf("%s", result)
		} else {
			t.Errorf("%s", result)
		}
	}
}
