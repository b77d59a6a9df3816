package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/rulecheck/internal/trial"
	"github.com/riffle/riffle/workbench/rulecheck/mutant"
)

// job asks a worker to check some rules, with one mutant live or none.
type job struct {
	Mutant     int
	Rules      []string
	Variations int
	Seed       uint64
}

// answer is a job's outcome.
type answer struct {
	// Failure is the first that the checker found, if any.
	Failure *trial.Failure
	// Differing counts, without a live mutant, how often each would have acted otherwise within the rules.
	Differing map[int]int
}

// longestJob ends a worker whose mutant has hung outside the instrumented code.
const longestJob = 10 * time.Minute

// serve answers jobs until its input ends. It runs in the instrumented program.
func serve(in io.Reader, out io.Writer) error {
	debug.SetGCPercent(800)
	var active string
	pack, err := watchedRules(&active)
	if err != nil {
		return err
	}
	lab, err := trial.NewLab(context.Background(), riffle.WithPack(riffle.Pack{Optimizer: pack}))
	if err != nil {
		return err
	}
	for jobs, answers := json.NewDecoder(in), json.NewEncoder(out); ; {
		var j job
		if err := jobs.Decode(&j); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		watchdog := time.AfterFunc(longestJob, func() { os.Exit(1) })
		a, err := j.run(lab, pack.Rules, &active)
		watchdog.Stop()
		if err != nil {
			return err
		}
		if err := answers.Encode(a); err != nil {
			return err
		}
	}
}

func (j job) run(lab *trial.Lab, watched []*memo.Rule, active *string) (answer, error) {
	a, differed := answer{Differing: map[int]int{}}, false
	mutant.Live, lab.Variations, lab.Seed, lab.Hasty, lab.Known = j.Mutant, j.Variations, j.Seed, true, nil
	// What runs outside all rules is the part of a pass or of an enforcer.
	isUnwatched := j.Mutant == mutant.None && !slices.ContainsFunc(watched, func(rule *memo.Rule) bool { return rule.Name == j.Rules[0] })
	mutant.Differs = func(id int) {
		if *active == j.Rules[0] || *active == "" && isUnwatched {
			a.Differing[id]++
		}
	}
	if j.Mutant != mutant.None {
		mutant.Differs = func(id int) { differed = differed || id == j.Mutant }
		// Plans in which the mutant had no part are those of the rules as written, which have passed.
		lab.Known = func() bool {
			defer func() { differed = false }()
			return !differed
		}
	}
	for _, rule := range j.Rules {
		outcome, err := lab.Check(context.Background(), rule)
		a.Failure = outcome.Failure
		if err != nil || a.Failure != nil {
			return a, err
		}
	}
	return a, nil
}

// watchedRules replaces each rule by one that notes when it is the innermost that runs. One that
// lists joins at its root is offered all of them, since its own test refuses the others.
func watchedRules(active *string) (optimizer.Pack, error) {
	builtin, err := optimizer.New()
	if err != nil {
		return optimizer.Pack{}, err
	}
	pack := optimizer.Pack{Replaces: map[string]string{}}
	for _, rule := range builtin.Rules() {
		enter := func() (leave func()) {
			outer := *active
			*active, mutant.Steps = rule.Name, 0
			return func() { *active = outer }
		}
		watched := *rule
		switch {
		case rule.Simplify != nil:
			watched.Simplify = func(c *memo.Context, s *operators.Scalar) *operators.Scalar {
				defer enter()()
				return rule.Simplify(c, s)
			}
		case rule.Normalize != nil:
			watched.Normalize = func(c *memo.Context, e *memo.Expr) *memo.Group { defer enter()(); return rule.Normalize(c, e) }
		case rule.Phase != nil:
			pack.Phases = append(pack.Phases, optimizer.Phase{Name: rule.Name, Run: func(c *memo.Context, plan *memo.Group, needed operators.ColSet) *memo.Group {
				defer enter()()
				return rule.Phase(c, plan, needed)
			}})
			pack.Replaces[rule.Name] = rule.Name
			continue
		case rule.Explore != nil:
			watched.Explore = func(c *memo.Context, e *memo.Expr) { defer enter()(); rule.Explore(c, e) }
		case rule.Implement != nil:
			watched.Implement = func(c *memo.Context, e *memo.Expr) { defer enter()(); rule.Implement(c, e) }
		default:
			continue
		}
		if len(rule.Roots) > 1 && slices.Contains(joinKinds, rule.Roots[0].Name) {
			watched.Class = "operators.JoinLike"
		}
		pack.Rules, pack.Replaces[rule.Name] = append(pack.Rules, &watched), rule.Name
	}
	return pack, nil
}
