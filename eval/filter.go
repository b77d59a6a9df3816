package eval

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Filter finds the rows that pass a set of conjuncts. It runs the safe ones in the order that it
// observes to be cheapest. It serves one goroutine.
type Filter struct {
	scope scope
	steps *conjunction
	// piece and passed serve a batch that is tested in pieces.
	piece  vector.Batch
	passed []int32
}

// NewFilter compiles conds.
func NewFilter(in Input, conds operators.Conds) *Filter {
	f := &Filter{scope: newScope(in)}
	f.steps = f.scope.conjunction(conds, true)
	return f
}

// Sieve drops rows of a column that are known not to matter. It returns the others, either as rows
// itself or in out, which has room for them.
type Sieve func(v *vector.Vector, rows, out []int32) []int32

// AddSieve adds a test, whose cost is relative to a comparison of integers. Unless it is required, it
// is skipped while it drops few rows.
func (f *Filter) AddSieve(slot int, cost float64, required bool, sieve Sieve) {
	var out []int32
	selectRows := func(rows []int32) ([]int32, error) {
		out = vector.Resize(out, len(rows))
		return sieve(f.scope.batch.Column(slot), rows, out), nil
	}
	c := f.steps
	c.steps = slices.Insert(c.steps, c.movable, &step{selectRows: selectRows, cost: cost, optional: !required})
	c.movable++
}

// Select returns the rows that pass, in order. They are valid until the next call, and must not be changed.
func (f *Filter) Select(batch *vector.Batch) (rows []int32, err error) {
	err = f.scope.meter.inPieces(batch, &f.piece, func(piece *vector.Batch, start int) error {
		f.scope.start(piece)
		passed, err := f.steps.selectRows(f.scope.all())
		if piece == batch || err != nil {
			rows = passed
			return err
		}
		f.passed = f.passed[:len(f.passed)*min(start, 1)]
		for _, row := range passed {
			f.passed = append(f.passed, row+int32(start))
		}
		rows = f.passed
		return nil
	})
	return rows, err
}

const (
	// reorderInterval is the number of batches between reviews of a conjunction's order.
	reorderInterval = 16
	// A sieve that passes more than tuning.WeakFilterShare of its rows is skipped for skippedReviews reviews.
	skippedReviews = 8
	// stringCost is the cost of an operator on strings, where one on numbers costs 1.
	stringCost = 8
)

type step struct {
	selectRows selector
	cost       float64
	// seen and passed count rows, with older ones fading.
	seen, passed float64
	optional     bool
	skipFor      int
}

// rank is the cost of dropping a row.
func (s *step) rank() float64 { return s.cost * (s.seen + 2) / (s.seen - s.passed + 1) }

type conjunction struct {
	steps []*step
	// movable counts the first steps, which may run in any order.
	movable int
	calls   int
}

// conjunction selects the rows for which every argument is want.
func (sc *scope) conjunction(args []*operators.Scalar, want bool) *conjunction {
	sc.share(args)
	c := &conjunction{}
	safe := slices.IndexFunc(args, func(s *operators.Scalar) bool { return !s.Safe() })
	if safe < 0 {
		safe = len(args)
	}
	ranges, others := sc.mergeRanges(args[:safe], want)
	for _, t := range ranges {
		c.steps = append(c.steps, &step{selectRows: sc.selectBy(t, false), cost: sc.cost(t.args[0])})
	}
	for _, arg := range others {
		c.steps = append(c.steps, &step{selectRows: sc.selector(arg, want, false), cost: sc.cost(arg)})
	}
	c.movable = len(c.steps)
	c.review()
	for _, arg := range args[safe:] {
		c.steps = append(c.steps, &step{selectRows: sc.selector(arg, want, false)})
	}
	return c
}

// cost guesses the work for each row. It looks only at the top of a large scalar.
func (sc *scope) cost(s *operators.Scalar) float64 {
	const operandsOfOneComparison = 3
	cost := max(1, float64(s.Size())/operandsOfOneComparison)
	switch op := s.Op.(type) {
	case *operators.Not:
		return sc.cost(s.Args[0])
	case *operators.In:
		return 1 + sc.cost(s.Args[0])
	case *operators.Like:
		return cost * stringCost
	case *operators.Call:
		return cost * stringCost * cmp.Or(op.Fn.Cost, 1)
	case *operators.Compare:
		if s.Args[0].Type.Kind == types.KindText && s.Cols().Len() > 1 {
			return cost * stringCost
		}
	}
	return cost
}

func (c *conjunction) selectRows(rows []int32) ([]int32, error) {
	// The early reviews come sooner, while the order is still a guess.
	c.calls++
	if c.calls%reorderInterval == 0 || c.calls == 2 || c.calls == 4 {
		c.review()
	}
	for _, s := range c.steps {
		if s.skipFor > 0 {
			continue
		}
		passed, err := s.selectRows(rows)
		if err != nil {
			return nil, err
		}
		s.seen, s.passed = s.seen+float64(len(rows)), s.passed+float64(len(passed))
		rows = passed
		if len(rows) == 0 {
			break
		}
	}
	return rows, nil
}

func (c *conjunction) review() {
	movable := c.steps[:c.movable]
	slices.SortStableFunc(movable, func(a, b *step) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, s := range movable {
		switch {
		case s.skipFor > 0:
			s.skipFor--
		case s.optional && s.seen >= vector.BatchRows && s.passed > tuning.WeakFilterShare*s.seen:
			s.skipFor = skippedReviews
		}
		s.seen, s.passed = s.seen/2, s.passed/2
	}
}
