package trial

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/workbench/internal/tiny"
	"github.com/riffle/riffle/workbench/rulecheck/internal/reshape"
	"github.com/riffle/riffle/workbench/rulecheck/internal/vary"
)

const (
	// An example gets a search budget in which the rules run out, and a variation one that is quick.
	exampleBudget, variationBudget = 2000, 80
	// examplePlans is how many physical plans an implementation rule has to turn up in one.
	examplePlans               = 40
	longestQuery, largestMatch = 600, 14
	// A query gets more databases while the rule has seldom fired on its shape.
	rareShape, rareDatabases, usualDatabases = 3, 24, 8
	sweepDatabases                           = 24
	// A pass works on a whole plan, where fewer databases have rows that reach the place of a mistake.
	passFactor = 2
)

// entry is a query to vary.
type entry struct {
	query string
	// reshaped, if set, takes the place of query.
	reshaped *reshape.Plan
	*origin
	// constraints seeds the tables' keys. At 0 they are as declared.
	constraints uint64
}

// origin is what the variations of one example share.
type origin struct {
	catalog catalog.Catalog
	varier  *vary.Varier
	shaper  *reshape.Shaper
	// needed holds the optional rules that lead up to the target, and budget the work that they take.
	needed []bool
	budget int
	stage  stage
	// first is a planning of the example in which the target fired.
	first *planned
}

func (c *checker) run() *Failure {
	var seeds []entry
	var badExample *Failure
	for _, example := range c.rule().Examples {
		seed, failure := c.load(example)
		if failure != nil {
			return failure
		}
		fired, failure := c.tryExample(seed)
		if failure != nil {
			return failure
		}
		seeds = append(seeds, seed)
		if !fired && badExample == nil {
			badExample = c.exampleFailure(BadExample, seed.query, "The rule does not fire on this example.")
		}
	}
	if len(seeds) == 0 {
		return &Failure{Rule: c.rule().Name, Kind: NeverFired, Script: "-- The rule has no example.\n"}
	}
	if failure := c.borrowExamples(); failure != nil {
		return failure
	}
	if failure := c.varyQueries(seeds); failure != nil {
		return failure
	}
	if failure := c.sweep(seeds); failure != nil {
		return failure
	}
	if failure := c.sweepMatches(seeds); failure != nil {
		return failure
	}
	if failure := c.varyMatches(); failure != nil {
		return failure
	}
	// With no plan to vary, the other half of the variations are queries too.
	if c.matches == nil {
		if failure := c.varyQueries(seeds); failure != nil {
			return failure
		}
	}
	if failure := c.sweepTypes(seeds); failure != nil {
		return failure
	}
	if failure := c.sweepLarge(seeds); failure != nil {
		return failure
	}
	switch {
	case badExample != nil && c.fired == 0:
		badExample.Kind = NeverFired
		badExample.Script += fmt.Sprintf("-- Nor does it on %d variations. EXPLAIN (WHY %s) says what stops it.\n", c.Variations, c.rule().Name)
	case badExample == nil && c.compared == 0:
		return c.exampleFailure(BadExample, seeds[0].query, "No query on which the rule fired had one right result to compare with.")
	}
	return badExample
}

// varyQueries makes half of the variations, from the examples and the corpus.
func (c *checker) varyQueries(seeds []entry) *Failure {
	for i := 0; i < c.Variations/2 && c.ctx.Err() == nil; i++ {
		from := seeds
		if len(c.corpus) > 0 && c.random.IntN(3) > 0 {
			from = c.corpus
		}
		e := c.varied(from)
		if failure := c.try(e, c.plan(c.drawTrial(e), e.stage, noLimit), usualDatabases); failure != nil {
			return failure
		}
	}
	return nil
}

// skips thins out the queries that are not variations, when there are fewer of those than usual.
func (c *checker) skips() bool {
	return c.Variations < DefaultVariations && c.random.IntN(DefaultVariations) >= c.Variations
}

func (c *checker) varied(from []entry) entry {
	// The shorter of two, since a long query is slow and hides what a rule does to a part of it.
	e := from[c.random.IntN(len(from))]
	if other := from[c.random.IntN(len(from))]; len(other.query) < len(e.query) {
		e = other
	}
	for range c.steps() {
		e.query = e.varier.Vary(e.query)
	}
	if c.random.IntN(3) == 0 {
		e.constraints = c.random.Uint64()
	}
	return e
}

// steps draws how many changes make one variation.
func (c *checker) steps() int { return [...]int{1, 1, 1, 2, 2, 3}[c.random.IntN(6)] }

func (c *checker) database(e entry) *tiny.Database {
	options := tiny.Options{Sorted: stageOf(c.rule()) == implementing}
	if e.constraints != 0 {
		options.Constraints = rand.New(rand.NewPCG(e.constraints, 0))
	}
	return tiny.New(e.catalog, options)
}

// drawTrial turns off none, some or all of the rules that are not needed. Any may be off in use,
// and they would otherwise take some plans away from the target.
func (c *checker) drawTrial(e entry) trial { return c.trialOf(e, anyPercent) }

const anyPercent = -1

func (c *checker) trialOf(e entry, percent int) trial {
	t := trial{query: e.query, reshaped: e.reshaped, db: c.database(e), off: make([]bool, len(c.rules)), budget: e.budget, prices: c.random.Uint64()}
	if percent == anyPercent {
		percent = [...]int{0, 50, 85, 100}[c.random.IntN(4)]
	}
	for i, rule := range c.rules {
		t.off[i] = i != c.target && !rule.Mandatory && !e.needed[i] && c.random.IntN(100) < percent
		// A pass has to meet every physical operator, and costs choose among them anyway.
		t.off[i] = t.off[i] && (rule.Implement == nil || !isPass(c.rule()))
	}
	return t
}

// keep adds a query to the corpus, and what the target matched in it to the matches.
func (c *checker) keep(e entry, p *planned) {
	if e.reshaped == nil && len(e.query) < longestQuery {
		c.corpus = append(c.corpus, e)
	}
	if e.reshaped == nil && p.match != nil {
		e.reshaped = reshape.Of(p.q, p.match)
	}
	if e.reshaped != nil && e.reshaped.Size() <= largestMatch {
		c.matches = append(c.matches, e)
	}
}

// try compares a planning of an entry's query, and keeps the entry if the target fired in a new way.
func (c *checker) try(e entry, p *planned, databases int) *Failure {
	if p == nil {
		return nil
	}
	isNew := false
	for _, s := range p.shapes {
		c.shapes[s]++
		if c.shapes[s] <= rareShape {
			databases, isNew = max(databases, rareDatabases), true
		}
	}
	if len(p.shapes) > 0 {
		c.fired++
	}
	if isNew {
		c.keep(e, p)
	}
	c.rows = rand.New(rand.NewPCG(c.random.Uint64(), 0))
	if c.Known != nil && c.Known() {
		c.compared++
		return nil
	}
	if isPass(c.rule()) {
		databases *= passFactor
	}
	return c.report(e, c.examine(p, false, databases))
}

// report shrinks a fault, if there is one. It returns the target's failure, and keeps another rule's.
func (c *checker) report(e entry, f *fault) *Failure {
	if f == nil || slices.ContainsFunc(c.others, func(other *Failure) bool { return other.Rule == c.rules[f.rule].Name }) {
		return nil
	}
	if c.Hasty {
		return c.describe(f)
	}
	f = c.shrink(f, e.origin)
	if f.rule != c.target {
		c.others = append(c.others, c.describe(f))
		return nil
	}
	return c.describe(f)
}
