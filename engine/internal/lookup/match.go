package lookup

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// outcome is the three-valued OR over a row's matches.
type outcome uint8

const (
	unmatched outcome = iota
	matched
	unknown
)

// pairing says how a join that finds the matches of each row of its stream makes its own rows of those.
type pairing struct {
	x        *exec.Context
	kind     operators.JoinKind
	residual operators.Conds
	// test is the Test to evaluate on each matching pair, or nil if matching is all that it asks.
	test *operators.Scalar
	// fetched are the table's columns that are tested or given.
	fetched              operators.ColSet
	streamCols, pairCols operators.ColList
	given, pair          sides
	markSlot             int
}

// sides gives, for each column of a batch of pairs, its slot on one side and -1 on the other.
type sides struct{ stream, fetched []int }

func newPairing(x *exec.Context, node *operators.PlanNode, join operators.JoinType, table operators.ColSet, residual operators.Conds) *pairing {
	p := &pairing{x: x, kind: join.Kind, residual: residual, streamCols: node.Inputs[0].Cols.List(), markSlot: slices.Index(node.Cols.List(), join.Mark)}
	paired := residual.Cols()
	if join.Test != nil && !join.Test.IsTrue() {
		p.test, paired = join.Test, paired.Union(join.Test.Cols())
	}
	p.fetched = table.Intersect(node.Cols.Union(paired))
	locate := func(cols operators.ColList) sides {
		return sides{exec.Find(p.streamCols, cols), exec.Find(p.fetched.List(), cols)}
	}
	p.pairCols = paired.List()
	p.given = locate(node.Cols.List())
	p.pair = locate(p.pairCols)
	return p
}

// keyDecides reports whether it matters only that a row's key finds some row.
func (p *pairing) keyDecides() bool {
	return !p.kind.GivesRight() && p.test == nil && p.residual.Empty()
}

// matcher pairs rows of the stream with those that their keys found, for one worker. It keeps the stream's order.
type matcher struct {
	*pairing
	filter      *eval.Filter
	testProgram *eval.Program

	in       *vector.Batch
	found    *found
	give     func(*vector.Batch) error
	outcomes []outcome
	// candidates wait for the residual, and results to be given. The stream's rows before concluded have all their results.
	candidates, results pairs
	concluded           int32
	batch               vector.Batch
}

// pairs joins row left[i] of the stream with row right[i] of the fetched ones.
type pairs struct{ left, right []int32 }

// add reports whether the pairs now fill a batch.
func (p *pairs) add(left, right int32) bool {
	p.left, p.right = append(p.left, left), append(p.right, right)
	return len(p.left) == vector.BatchRows
}

func (p *pairs) clear() { p.left, p.right = p.left[:0], p.right[:0] }

func (p *pairing) newMatcher() *matcher {
	m := &matcher{pairing: p, filter: eval.NewFilter(p.x.Input(p.pairCols), p.residual)}
	if p.test != nil {
		m.testProgram = eval.NewProgram(p.x.Input(p.pairCols), p.test)
	}
	return m
}

func (m *matcher) run(c chunk, f *found, give func(*vector.Batch) error) error {
	m.in, m.found, m.give = c.rows, f, give
	m.outcomes = append(m.outcomes[:0], make([]outcome, len(c.numbers))...)
	m.concluded = 0
	givesPairs, keyDecides := m.kind.GivesRight(), m.keyDecides()
	for row, number := range c.numbers {
		if number < 0 {
			continue
		}
		rows := f.matches[number]
		if keyDecides && rows.end > rows.start {
			m.outcomes[row] = matched
		}
		for at := rows.start; at < rows.end && (givesPairs || m.outcomes[row] != matched); at++ {
			if !m.candidates.add(int32(row), at) {
				continue
			}
			if err := m.examine(); err != nil {
				return err
			}
		}
	}
	if err := m.examine(); err != nil {
		return err
	}
	if err := m.conclude(int32(len(c.numbers))); err != nil {
		return err
	}
	return m.flush()
}

func (m *matcher) view(p pairs, slots sides) *vector.Batch {
	m.batch.Reset(len(p.left), len(slots.stream))
	m.batch.Take(m.found.rows, slots.fetched, p.right)
	m.batch.Take(m.in, slots.stream, p.left)
	return &m.batch
}

// examine uses up the candidates: those that pass the residual decide outcomes, and may be results.
func (m *matcher) examine() error {
	c := m.candidates
	m.candidates.clear()
	if err := m.x.Check(); err != nil || len(c.left) == 0 {
		return err
	}
	passed, err := m.filter.Select(m.view(c, m.pair))
	if err != nil || len(passed) == 0 {
		return err
	}
	for i, at := range passed {
		c.left[i], c.right[i] = c.left[at], c.right[at]
	}
	c.left, c.right = c.left[:len(passed)], c.right[:len(passed)]
	if m.test != nil {
		return m.applyTest(c)
	}
	for i, row := range c.left {
		if m.outcomes[row] == matched && m.kind == operators.Single {
			return types.Errorf(types.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		m.outcomes[row] = matched
		if !m.kind.GivesRight() {
			continue
		}
		if err := m.conclude(row); err != nil {
			return err
		}
		if err := m.put(row, c.right[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) applyTest(c pairs) error {
	results, err := m.testProgram.Eval(m.view(c, m.pair))
	if err != nil {
		return err
	}
	for i, row := range c.left {
		if result := results[0].Value(i); result.Bool() {
			m.outcomes[row] = matched
		} else if result.IsNull() && m.outcomes[row] == unmatched {
			m.outcomes[row] = unknown
		}
	}
	return nil
}

// conclude adds the results that the rows of the stream before end give apart from any pair.
func (m *matcher) conclude(end int32) error {
	if m.kind == operators.Inner {
		return nil
	}
	wanted := unmatched
	if m.kind == operators.Semi {
		wanted = matched
	}
	for ; m.concluded < end; m.concluded++ {
		if m.outcomes[m.concluded] != wanted && m.kind != operators.Mark {
			continue
		}
		if err := m.put(m.concluded, m.found.padding); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) put(left, right int32) error {
	if m.results.add(left, right) {
		return m.flush()
	}
	return nil
}

// flush gives the results.
func (m *matcher) flush() error {
	defer m.results.clear()
	rows := m.results.left
	if len(rows) == 0 {
		return nil
	}
	batch := m.view(m.results, m.given)
	if m.markSlot >= 0 {
		marks, nulls := make([]int8, len(rows)), make([]bool, len(rows))
		for i, row := range rows {
			marks[i], nulls[i] = int8(vector.Count(m.outcomes[row] == matched)), m.outcomes[row] == unknown
		}
		batch.Set(m.markSlot, vector.FromInts(types.Bool, marks, nulls))
	}
	return m.give(batch)
}
