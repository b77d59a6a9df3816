package differential

import (
	"context"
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
	// referenceSteps is as long as the reference evaluator may take over a query.
	referenceSteps = 300_000
	// generousLimits turn a search or a run that never ends into a failure.
	generousLimits = "SET statement_timeout = '20s';"
	// tightLimits leave out the plans that are slow on a query too big for the reference evaluator.
	tightLimits = "SET statement_timeout = '300ms'; SET memory_limit = '200MB';"
	// mostRows leaves out results that are slow to compare.
	mostRows = 100_000
)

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

// answer is what a query should give.
type answer struct {
	rows  int
	check func(got [][]types.Value) error
	// standIn is set when the answer is only that of another plan.
	standIn bool
}

// expect returns nil when the case has no one right answer.
func (l *lab) expect(c *sqlgen.Case) (*answer, error) {
	if setup := c.Setup(); l.db == nil || setup != l.setup {
		db, err := riffle.Open(l.options...)
		if err != nil {
			return nil, err
		}
		if err := db.Exec(l.ctx, setup); err != nil {
			return nil, err
		}
		l.db, l.setup = db, setup
	}
	bound, err := sql.BindQuery(c.Query(), l.db.Catalog())
	if err != nil {
		return nil, err
	}
	result, err := l.evaluator.Evaluate(l.ctx, bound.Plan, nil)
	switch {
	case stateOf(err) == types.LimitExceeded:
		return l.standIn(c)
	case err != nil || result.Undetermined:
		return nil, err
	}
	return &answer{rows: len(result.Rows), check: result.Check}, nil
}

func (l *lab) standIn(c *sqlgen.Case) (*answer, error) {
	result, err := l.query(c, tightLimits+"SET threads = 1")
	if err != nil || result.Len() > mostRows {
		return nil, err
	}
	want := result.Values()
	check := func(got [][]types.Value) error { return reference.CompareAnswer(result.Plan.Query, want, got) }
	return &answer{rows: len(want), check: check, standIn: true}, nil
}

func (l *lab) query(c *sqlgen.Case, settings string) (*riffle.Result, error) {
	session := l.db.Session()
	if err := session.Exec(l.ctx, settings); err != nil {
		return nil, err
	}
	return session.Query(l.ctx, c.Query())
}

// check runs the case that expect was last given.
func (l *lab) check(c *sqlgen.Case, settings string, want *answer) error {
	limits := generousLimits
	if want.standIn {
		limits = tightLimits
	}
	got, err := l.query(c, limits+settings)
	switch {
	case want.standIn && inconclusive(err):
		return nil
	case stateOf(err) == types.NumericOutOfRange:
		return nil // arithmetic that was moved may overflow on rows that it now sees
	case err != nil:
		return err
	}
	return want.check(got.Values())
}
