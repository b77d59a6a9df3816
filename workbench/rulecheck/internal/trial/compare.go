package trial

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// comparison compares a query's plans with the query as written, on whatever rows the tables hold.
type comparison struct {
	*checker
	*planned
	survey
	// written and rewritten are the plans as the oracle evaluates them.
	written   *operators.Node
	rewritten []*operators.Node
	// lenient holds forms of written that go on where it fails, once they are needed.
	lenient []*operators.Node
	// addsChoice is set when a plan chooses among ties in more places than the query.
	addsChoice bool
}

// difference is a plan that is wrong on the present rows.
type difference struct {
	// plan is the logical plan, unless the physical one is wrong.
	plan *operators.Node
	// want and got have several outcomes only when the query calls random().
	want, got []outcome
}

func (c *checker) compare(p *planned) *comparison {
	x := &comparison{checker: c, planned: p, written: p.q.Root, rewritten: slices.Clone(p.logical)}
	x.survey.plan(p.q, p.q.Root, false)
	x.failingKey = x.failingKey || p.metFailingKey
	p.db.Focus(x.tables, x.constants)
	for i, plan := range p.logical {
		var after survey
		after.plan(p.q, plan, false)
		x.addsChoice = x.addsChoice || after.choices > x.choices
		x.failingKey = x.failingKey || after.failingKey
		if x.survey.random {
			x.rewritten[i] = c.oracle.withCoin(p.q, plan)
		}
	}
	if x.survey.random && p.physical == nil {
		x.written = c.oracle.withCoin(p.q, x.written)
	}
	return x
}

// search tries some random databases, and leaves the tables with the rows of one that shows a difference.
func (x *comparison) search(databases int) *difference {
	if x.survey.random || x.picks {
		// Only small ones can be used, and few of those have the repeats that show a second toss.
		databases *= 2
	}
	for i := range databases {
		size := [...]int{3, 2, 4, 3, 2, 6}[i%6]
		if x.survey.random {
			size = 1 + size/3
		}
		x.db.Fill(x.rows, size, x.divides)
		if found := x.differs(); found != nil {
			return found
		}
	}
	return nil
}

func (x *comparison) differs() *difference {
	if x.unknown || x.picks && x.survey.random {
		return nil
	}
	x.oracle.evaluator.MaxSteps = mostSteps
	if x.db.Size() > mostSmallRows {
		x.oracle.evaluator.MaxSteps = largeSteps
	}
	if x.picks {
		return x.differsInTies()
	}
	want := x.oracle.outcomes(x.q, x.written)
	mayFail := slices.ContainsFunc(want, outcome.failed)
	switch {
	case want == nil && x.addsChoice && !x.survey.random:
		return x.differsInTies()
	case want == nil, mayFail && (x.survey.random || !hasState(want[0].err, types.CardinalityViolation, types.DivisionByZero)):
		return nil
	}
	x.compared++
	for _, plan := range x.physicalForms() {
		if got := []outcome{x.execute(plan)}; !x.allows(want, got) {
			return &difference{want: want, got: got}
		}
	}
	for i, plan := range x.rewritten {
		if got := x.outcomesOf(plan); got != nil && !x.allows(want, got) {
			return &difference{x.logical[i], want, got}
		}
	}
	return nil
}

// allows reports whether a plan may give what it does.
func (x *comparison) allows(want, got []outcome) bool {
	if at := slices.IndexFunc(got, outcome.failed); at >= 0 {
		return x.ctx.Err() != nil || (want[0].failed() || x.failingKey) && !hasState(got[at].err, types.InternalError, types.QueryCanceled)
	}
	if !want[0].failed() {
		return x.agree(want, got)
	}
	if x.lenient == nil {
		x.lenient = lenientForms(x.q, x.written)
	}
	return !slices.ContainsFunc(x.lenient, func(form *operators.Node) bool {
		allowed := x.oracle.outcomes(x.q, form)
		return allowed != nil && !allowed[0].failed() && !x.agree(allowed, got)
	})
}

// outcomesOf evaluates a rewritten plan. It may choose among ties where the query does not, so long
// as the choice does not show.
func (x *comparison) outcomesOf(plan *operators.Node) []outcome {
	if x.survey.random {
		return x.oracle.outcomes(x.q, plan)
	}
	if got := x.oracle.evaluate(x.q, plan); got.err == nil || got.usable() {
		return []outcome{got}
	}
	return nil
}

// agree reports whether a plan gives what the query does, and as often.
func (x *comparison) agree(want, got []outcome) bool {
	for _, one := range got {
		if !slices.ContainsFunc(want, func(o outcome) bool { return (o.ways == one.ways || x.randomPerRow) && x.equal(o, one) }) {
			return false
		}
	}
	return true
}

// equal leaves the order out where random() is called, since an outcome then stands for all with its rows.
func (x *comparison) equal(want, got outcome) bool {
	if x.survey.random {
		return want.same(got)
	}
	return want.Check(got.Rows) == nil
}
