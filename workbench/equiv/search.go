package equiv

import (
	"context"
	"math/rand/v2"

	"github.com/riffle/riffle/workbench/internal/tiny"
)

const (
	// workPerEffort is the rows and pairs of rows that count as one small database.
	workPerEffort                  = 400
	keyChecksPerWork, stepsPerWork = 16, 20
	// A database with more than mostSmallRows is large. Those get at most half of the effort.
	mostSmallRows = 60
	// childrenOfEach is how many changed copies are made of a database once it is picked.
	childrenOfEach = 6
	// restartAfter is the effort after which a search that has stalled begins afresh.
	restartAfter = 2500
	// shrinkWork bounds the work of shrinking, and confirmCost is what confirming takes, in evaluations.
	shrinkWork, confirmCost = 10_000_000, 8
)

// search looks for a counterexample.
type search struct {
	*judge
	mutator *mutator
	watcher *watcher
	result  Result
	// spent is the effort so far, and spentOnLarge the part of it that went to large databases.
	spent, spentOnLarge int
}

func newSearch(ctx context.Context, db *tiny.Database, queries [2]*query, seed uint64) *search {
	random := rand.New(rand.NewPCG(seed, 0))
	tables := newLayout(db, queries)
	watcher := newWatcher(tables, queries, random)
	s := &search{judge: newJudge(ctx, db, queries), watcher: watcher}
	s.mutator = &mutator{layout: tables, seen: watcher, random: random, observe: func(c contents) { s.observe(c, false) }}
	return s
}

// run leaves the tables with the rows of the counterexample that it returns, if any.
func (s *search) run(effort int) *difference {
	found := s.try(make(contents, len(s.mutator.tables)), &archive{})
	for round := 0; found == nil && s.spent < effort && s.ctx.Err() == nil; round++ {
		found = s.evolve(s.mutator.start(round%3 == 1), effort)
	}
	return found
}

// evolve changes a database, and the best that come of it, for as long as the plans do new things.
func (s *search) evolve(first contents, effort int) *difference {
	kept := &archive{}
	if found := s.try(first, kept); found != nil {
		return found
	}
	small := first
	for progressAt := s.spent; s.spent < min(effort, progressAt+restartAfter) && s.ctx.Err() == nil; {
		known := kept.features()
		parent := kept.pick(s.mutator.random)
		if s.mutator.staysSmall && parent.size() > mostSmallRows {
			parent = small
		} else if parent.size() <= mostSmallRows {
			small = parent
		}
		s.observe(parent, true)
		s.mutator.blocking = s.watcher.blocking()
		for child := 0; child < childrenOfEach && s.spent < effort; child++ {
			if found := s.try(s.mutator.mutated(parent), kept); found != nil {
				return found
			}
		}
		if kept.features() > known {
			progressAt = s.spent
		}
	}
	return nil
}

// observe runs both queries on a database. With sampling, it notes the values that their comparisons met.
func (s *search) observe(c contents, sampling bool) (answers [2]*answer) {
	s.mutator.load(c)
	s.watcher.reset(sampling)
	steps := stepsFor(c.size())
	s.watcher.evaluator.MaxSteps = steps
	for i, q := range s.queries {
		var err error
		answers[i], err = q.evaluate(s.ctx, s.watcher.evaluator, s.watcher.plans[i])
		if tookTooLong(err) {
			s.watcher.work = max(s.watcher.work, steps/stepsPerWork)
		}
	}
	// Checking keys compares rows in pairs.
	s.watcher.work += c.size() + c.size()*c.size()/keyChecksPerWork
	effort := 1 + s.watcher.work/workPerEffort
	s.spent += effort
	if c.size() > mostSmallRows {
		s.spentOnLarge += effort
	}
	s.mutator.staysSmall = 2*s.spentOnLarge > s.spent
	return answers
}

// stepsFor bounds an evaluation by the size of the database, so that a recursion without end costs little.
func stepsFor(rows int) int {
	const least, perPair = 20_000, 200
	return min(least+perPair*rows*rows, mostSteps)
}

// try compares the queries on a database, and offers it to the archive.
func (s *search) try(c contents, kept *archive) *difference {
	answers := s.observe(c, false)
	known := answers[0] != nil && answers[1] != nil
	comparable := known && !answers[0].open && !answers[1].open
	kept.offer(c, s.watcher.features(), fitness(s.watcher.reach(), c.size(), comparable))
	s.result.Tried++
	if s.compare(answers[0], answers[1]) == nil {
		if comparable {
			s.count(answers)
		}
		return nil
	}
	s.spent += confirmCost * (1 + s.watcher.work/workPerEffort)
	found := s.confirm()
	if found == nil {
		return nil
	}
	s.count(answers)
	return s.shrink(found, shrinkWork/(workPerEffort+s.watcher.work))
}

func (s *search) count(answers [2]*answer) {
	s.result.Compared++
	if len(answers[0].runs)+len(answers[1].runs) > 0 {
		s.result.WithRows++
	}
}

// fitness prefers the database whose rows get further, then one that can be compared, then the smaller.
func fitness(reach float64, rows int, comparable bool) float64 {
	const perRow, forComparable = 0.0005, 0.3
	if comparable {
		reach += forComparable
	}
	return reach - perRow*float64(rows)
}
