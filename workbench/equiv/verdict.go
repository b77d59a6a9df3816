package equiv

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// mostSteps bounds one evaluation, to about a tenth of a second.
const mostSteps = 3_000_000

// difference is two answers that do not agree.
type difference struct {
	answers [2]*answer
	// what completes "the queries give".
	what string
}

// judge decides whether the queries differ on the present rows. It uses the reference evaluator as it comes.
type judge struct {
	ctx       context.Context
	db        *tiny.Database
	queries   [2]*query
	nudged    [2]*operators.Node
	evaluator *reference.Evaluator
}

func newJudge(ctx context.Context, db *tiny.Database, queries [2]*query) *judge {
	j := &judge{ctx: ctx, db: db, queries: queries, evaluator: reference.New()}
	j.evaluator.MaxSteps = mostSteps
	for i, q := range queries {
		j.nudged[i] = q.doubts.withNudges(q.q, q.joined)
	}
	return j
}

// compare returns nil unless both answers are known and do not agree.
func (j *judge) compare(a, b *answer) *difference {
	switch {
	case a == nil || b == nil:
		return nil
	case j.queries[0].width != j.queries[1].width:
		return &difference{[2]*answer{a, b}, "different numbers of columns"}
	case a.agrees(b):
		return nil
	case a.open || b.open:
		return &difference{[2]*answer{a, b}, "different numbers of rows, though SQL leaves open what some of those hold"}
	case a.sameRows(b):
		return &difference{[2]*answer{a, b}, "the same rows in different orders"}
	}
	return &difference{[2]*answer{a, b}, "different rows"}
}

// answerOn returns nil if a plan fails. That shows no difference, since another plan might skip the error.
func (j *judge) answerOn(q *query, plan *operators.Node) *answer {
	got, _ := q.evaluate(j.ctx, j.evaluator, plan)
	return got
}

// differs is the quick part of confirm.
func (j *judge) differs() *difference {
	return j.compare(j.answerOn(j.queries[0], j.queries[0].joined), j.answerOn(j.queries[1], j.queries[1].joined))
}

// confirm returns a difference only if the queries as written show it, whatever the rounding and the order of the tables' rows.
func (j *judge) confirm() *difference {
	found := j.differs()
	if found == nil {
		return nil
	}
	for i, want := range found.answers {
		if !j.survivesRounding(i, want) || !j.survivesReversal(i, want) || !j.holdsAsWritten(i, want) {
			return nil
		}
	}
	return found
}

func (j *judge) survivesRounding(i int, want *answer) bool {
	const mixtures = 6
	q := j.queries[i]
	defer func() { q.doubts.roundsUp = nil }()
	random := rand.New(rand.NewPCG(0, 0))
	for round := range 2 + mixtures {
		rounded := false
		q.doubts.roundsUp = func() bool {
			rounded = true
			return round == 0 || round > 1 && random.IntN(2) == 0
		}
		if got := j.answerOn(q, j.nudged[i]); !got.repeats(want) {
			return false
		}
		if !rounded {
			break
		}
	}
	return true
}

// survivesReversal catches a choice among values that are equal and yet print differently, such as 1.0 and 1.00.
func (j *judge) survivesReversal(i int, want *answer) bool {
	defer j.db.Keep()()
	for _, t := range j.db.Used {
		rows := slices.Clone(t.Rows())
		slices.Reverse(rows)
		t.SetRows(rows)
	}
	got := j.answerOn(j.queries[i], j.queries[i].joined)
	return got.repeats(want)
}

// holdsAsWritten passes a query whose cross products are too large to evaluate.
func (j *judge) holdsAsWritten(i int, want *answer) bool {
	q := j.queries[i]
	got, err := q.evaluate(j.ctx, j.evaluator, q.written)
	return tookTooLong(err) || got.repeats(want)
}

func tookTooLong(err error) bool {
	typed, ok := errors.AsType[*types.Error](err)
	return ok && typed.State == types.LimitExceeded
}

// shrink makes a confirmed counterexample smaller, within a number of tries.
func (j *judge) shrink(found *difference, tries int) *difference {
	// Other rows are plainer to see than another order.
	keeps := func(other *difference) bool { return other != nil && other.what == found.what }
	restore := j.db.Keep()
	j.db.ShrinkRows(tries, func() bool { return keeps(j.differs()) })
	if shrunk := j.confirm(); shrunk != nil {
		return shrunk
	}
	restore()
	j.db.ShrinkRows(tries/4, func() bool { return keeps(j.confirm()) })
	return j.confirm()
}
