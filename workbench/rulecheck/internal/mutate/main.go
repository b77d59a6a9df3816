// Mutate measures the rule checker. It drops and negates each condition of the rules' guards and
// helpers, widens each list of joins, and counts the mutants that the checker catches. All of them
// are compiled into one program, and switched on in turn. From the root of the repository:
//
//	go run ./workbench/rulecheck/internal/mutate
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/workbench/rulecheck/internal/trial"
	"github.com/riffle/riffle/workbench/rulecheck/mutant"
)

var (
	isWorker   = flag.Bool("worker", false, "answer jobs on standard input; the command starts these itself")
	folders    = flag.String("folders", "transforms,transforms/internal/eager,transforms/internal/plan,implementations", "the packages to mutate")
	only       = flag.String("only", "", "try only the mutants whose names match a regular `expression`")
	statePath  = flag.String("state", "", "keep results in a `file`, and skip what it has already")
	reportPath = flag.String("report", "", "write the figures and the survivors to a Markdown `file`, not to standard output")
	variations = flag.Int("variations", trial.DefaultVariations, "the checker's queries for each rule")
	seed       = flag.Uint64("seed", 0, "the checker's seed")
	workers    = flag.Int("workers", runtime.GOMAXPROCS(0), "the number of processes")
)

func main() {
	flag.Parse()
	run := measure
	if *isWorker {
		run = func() error { return serve(os.Stdin, os.Stdout) }
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

const stateVersion = 1

// state is what has been found so far.
type state struct {
	Version int
	// Differing says, for each rule that passes as written, how often each mutant would have acted otherwise in it.
	Differing map[string]map[string]int
	// Failures has an entry for each mutant that was tried, which is nil for a survivor.
	Failures map[string]*trial.Failure
}

func loadState() (*state, error) {
	s := &state{stateVersion, map[string]map[string]int{}, map[string]*trial.Failure{}}
	text, err := os.ReadFile(*statePath)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = json.Unmarshal(text, s)
	}
	if err != nil || s.Version != stateVersion {
		return nil, fmt.Errorf("%s is not a state file of version %d: %w", *statePath, stateVersion, cmp.Or(err, errors.ErrUnsupported))
	}
	return s, nil
}

func (s *state) save() error {
	if *statePath == "" {
		return nil
	}
	if err := writeJSON(*statePath+".new", s); err != nil {
		return err
	}
	return os.Rename(*statePath+".new", *statePath)
}

func measure() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	s, err := loadState()
	if err != nil {
		return err
	}
	mutants, changed, err := instrument(strings.Split(*folders, ","))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a folder left behind does no harm
	program := sync.OnceValues(func() (string, error) { return build(scratch, changed) })
	if err := s.checkOriginals(program, mutants); err != nil {
		return err
	}
	if err := s.checkMutants(program, mutants, wanted); err != nil {
		return err
	}
	tried := slices.DeleteFunc(slices.Clone(mutants), func(name string) bool { return !wanted.MatchString(name) })
	page := report(tried, len(mutants), s.Failures, parseReasons(survivorsText))
	if *reportPath != "" {
		return os.WriteFile(*reportPath, []byte(page), 0o644)
	}
	_, err = fmt.Print(page)
	return err
}

// checkOriginals checks the rules as written, and learns in which of them each mutant makes a difference.
func (s *state) checkOriginals(program func() (string, error), mutants []string) error {
	builtin, err := optimizer.New()
	if err != nil {
		return err
	}
	var jobs []job
	for _, rule := range builtin.Rules() {
		if s.Differing[rule.Name] == nil {
			jobs = append(jobs, job{mutant.None, []string{rule.Name}, *variations, *seed})
		}
	}
	fmt.Fprintf(os.Stderr, "%d mutants; checking %d rules as written\n", len(mutants), len(jobs))
	var failures []error
	err = runJobs(program, *workers, jobs, func(j job, a answer) error {
		if f := a.Failure; f != nil {
			failures = append(failures, fmt.Errorf("as written, %s %s\n%s", f.Rule, f.Kind, f.Script))
			return nil
		}
		s.Differing[j.Rules[0]] = map[string]int{}
		for id, times := range a.Differing {
			s.Differing[j.Rules[0]][mutants[id]] = times
		}
		return s.save()
	})
	return errors.Join(append(failures, err)...)
}

// rulesOf returns the rules in which a mutant makes a difference, the likeliest to catch it first.
func (s *state) rulesOf(name string) []string {
	rules := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Differing)), func(rule string) bool { return s.Differing[rule][name] == 0 })
	slices.SortStableFunc(rules, func(a, b string) int { return s.Differing[b][name] - s.Differing[a][name] })
	return rules
}

func (s *state) checkMutants(program func() (string, error), mutants []string, wanted *regexp.Regexp) error {
	var jobs []job
	for id, name := range mutants {
		if _, done := s.Failures[name]; !done && wanted.MatchString(name) {
			jobs = append(jobs, job{id, s.rulesOf(name), *variations, *seed})
		}
	}
	left := len(jobs)
	return runJobs(program, *workers, jobs, func(j job, a answer) error {
		const savedEvery = 25
		s.Failures[mutants[j.Mutant]], left = a.Failure, left-1
		if left%savedEvery != 0 {
			return nil
		}
		fmt.Fprintf(os.Stderr, "%d mutants left\n", left)
		return s.save()
	})
}
