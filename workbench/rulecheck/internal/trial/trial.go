// Package trial checks one rule. It varies the rule's examples, keeps the queries on which the rule
// fires in a new way, and compares each with what the rule makes of it on tiny random databases.
package trial

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

// DefaultVariations is how many variations of its examples a rule gets by default.
const DefaultVariations = 1000

// Lab is what the checks of all rules share. It serves many goroutines.
type Lab struct {
	// Variations is how many variations each rule gets, and Seed decides which.
	Variations int
	Seed       uint64
	// Hasty ends a check at the first failure of any rule, and does not shrink it.
	Hasty bool
	// Known, if set, is asked after each planning whether its plans are known to be right.
	Known func() bool

	options []riffle.Option
	fixture *riffle.DB
	rules   []*memo.Rule
}

// NewLab returns a Lab for the rules of a database that is opened with the options.
func NewLab(ctx context.Context, options ...riffle.Option) (*Lab, error) {
	db, err := fixture.Open(ctx, options...)
	if err != nil {
		return nil, err
	}
	return &Lab{Variations: DefaultVariations, options: slices.Clip(options), fixture: db, rules: db.Optimizer().Rules()}, nil
}

// Optimizer returns the optimizer whose rules are checked.
func (l *Lab) Optimizer() *optimizer.Optimizer { return l.fixture.Optimizer() }

// Outcome is the result of one rule's check.
type Outcome struct {
	// Fired counts the queries on which the rule fired, and Compared the databases that they ran on.
	Fired, Compared int
	// Failure is nil for a rule that passed.
	Failure *Failure
	// Others holds the failures of other rules that turned up, at most one for each.
	Others []*Failure
}

// checker checks one rule, the target.
type checker struct {
	*Lab
	ctx    context.Context
	target int
	// random draws queries, and rows draws databases.
	random, rows *rand.Rand
	source       *rand.PCG
	// optimizer runs every rule through probe.
	optimizer *optimizer.Optimizer
	probe     *probe
	oracle    *oracle
	execution engine.Options

	// corpus holds queries to vary, and matches plans.
	corpus, matches []entry
	shapes          map[shape]int
	fired           int
	compared        int
	others          []*Failure
}

func (c *checker) rule() *memo.Rule { return c.rules[c.target] }

// Check checks the rule of that name, which must be one of the optimizer's.
func (l *Lab) Check(ctx context.Context, rule string) (outcome Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = types.Errorf(types.InternalError, "checking %s failed: %v", rule, cause)
		}
	}()
	c, err := l.newChecker(ctx, slices.IndexFunc(l.rules, func(r *memo.Rule) bool { return r.Name == rule }))
	if err != nil {
		return Outcome{}, err
	}
	failure := c.run()
	return Outcome{Fired: c.fired, Compared: c.compared, Failure: failure, Others: c.others}, ctx.Err()
}

func (l *Lab) newChecker(ctx context.Context, rule int) (*checker, error) {
	// Each rule has its own stream, so its check is the same whichever others are checked.
	name := fnv.New64a()
	fmt.Fprint(name, l.rules[rule].Name)
	source := rand.NewPCG(l.Seed, name.Sum64())
	c := &checker{
		Lab: l, ctx: ctx, target: rule, source: source, random: rand.New(source), probe: &probe{rules: l.rules},
		oracle: newOracle(ctx, l.fixture.Reference()), execution: l.fixture.EngineOptions(), shapes: map[shape]int{},
	}
	db, err := riffle.Open(append(l.options, riffle.WithPack(riffle.Pack{Optimizer: c.probe.pack()}))...)
	if err != nil {
		return nil, err
	}
	c.optimizer, c.execution.Threads = db.Optimizer(), 1
	if c.optimizer == l.Optimizer() {
		return nil, types.Errorf(types.InvalidParameter, "the rules to check must be given with WithPack, not WithOptimizer")
	}
	return c, nil
}
