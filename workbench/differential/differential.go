// Package differential checks that generated queries give the same rows under every plan and
// setting as they do on the reference evaluator. Where that is too slow, the default plan on one
// thread stands in for it.
package differential

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/sqlgen"
)

// Config says what to test.
type Config struct {
	// Options open each database.
	Options []riffle.Option
	Size    sqlgen.Size
	// Peer, if set, runs the queries in place of the engine.
	Peer Peer
	// DefaultOnly leaves out every plan but the default one.
	DefaultOnly bool
	// Unshrunk reports failures as they were generated, for a peer too slow to shrink them on.
	Unshrunk bool
}

// Fuzzer runs queries, and counts what happens to them.
type Fuzzer struct {
	Queries int
	// Compared counts those for which there was one right answer, and WithRows those among them
	// whose answer was not empty. StoodIn counts those that were too slow for the reference evaluator.
	Compared, WithRows, StoodIn int
	// Runs counts the results that were found right, and Excused the errors that a plan or a peer is allowed.
	Runs, Excused int
	// Reoptimizations counts the changes of plan during runs.
	Reoptimizations int
	// Changes counts the UPDATEs and DELETEs that were found right, Refused those of them that failed, and Written their rows.
	Changes, Refused, Written int
	// Fired counts, for each rule, the plans in whose search it fired.
	Fired map[string]int

	config              Config
	optimizer, restless *optimizer.Optimizer
	// optional names the rules that can be turned off.
	optional  []string
	functions []sqlgen.Function
	// db holds the tables that setup makes.
	db    *riffle.DB
	setup string
	// hosted names the table that each attached one has its rows from.
	hosted map[string]string
}

// New returns a fuzzer that has run nothing.
func New(config Config) (*Fuzzer, error) {
	db, err := riffle.Open(config.Options...)
	if err != nil {
		return nil, err
	}
	f := &Fuzzer{config: config, optimizer: db.Optimizer(), Fired: map[string]int{}, functions: addedFunctions(db.Catalog().Functions())}
	for _, rule := range f.optimizer.Rules() {
		if !rule.Mandatory {
			f.optional = append(f.optional, rule.Name)
		}
	}
	f.restless, err = restless(f.optimizer)
	return f, err
}

// Failure is a query that went wrong, shrunk.
type Failure struct {
	Seed uint64
	// Script reproduces it.
	Script string
	Cause  error
}

// String returns the script, with the cause as a comment.
func (f *Failure) String() string {
	return fmt.Sprintf("-- seed %d: %s\n%s", f.Seed, strings.ReplaceAll(f.Cause.Error(), "\n", "\n-- "), f.Script)
}

// Run tries that many queries on the database of one seed, the last few each after a change, up to the first that fails. Its only error is that of ctx.
func (f *Fuzzer) Run(ctx context.Context, seed uint64, queries int) (*Failure, error) {
	generator, random := sqlgen.New(seed, f.config.Size, f.functions...), rand.New(rand.NewPCG(seed, 1))
	for i := range queries {
		configurations := f.configurations(random)
		var failure *Failure
		if queries-i <= queries/oneChangeIn && f.config.Peer == nil {
			failure = f.tryChange(ctx, generator, configurations[i%len(configurations)])
		}
		if failure == nil {
			failure = f.try(ctx, generator.Next(), configurations)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		f.Queries++
		if failure != nil {
			failure.Seed = seed
			return failure, nil
		}
	}
	return nil, nil
}

func (f *Fuzzer) try(ctx context.Context, c *sqlgen.Case, configurations []configuration) *Failure {
	t, err := f.prepare(ctx, c)
	if err != nil {
		return &Failure{Script: script(c, configuration{}), Cause: err}
	}
	if t.check == nil {
		configurations = configurations[:1]
	}
	if t.check != nil {
		f.Compared, f.WithRows = f.Compared+1, f.WithRows+min(t.rows, 1)
	}
	if t.stoodIn {
		f.StoodIn++
	}
	for _, config := range configurations {
		outcome := f.run(ctx, t, config)
		for rule := range outcome.fired {
			f.Fired[rule]++
		}
		switch {
		case outcome.fault != nil:
			return f.shrink(c, config, outcome.fault, func(c *sqlgen.Case, config configuration) error {
				if t, err := f.prepare(ctx, c); err == nil {
					return f.run(ctx, t, config).fault
				}
				return nil
			})
		case t.check == nil:
		case outcome.excused:
			f.Excused++
		default:
			f.Runs++
		}
	}
	return nil
}

// NeverFired lists the rules that have not fired.
func (f *Fuzzer) NeverFired() []string {
	var names []string
	for _, rule := range f.optimizer.Rules() {
		if f.Fired[rule.Name] == 0 {
			names = append(names, rule.Name)
		}
	}
	return names
}
