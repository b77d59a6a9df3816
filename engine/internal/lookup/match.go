package lookup

import (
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

// matcher pairs rows of the stream with those that their keys found, for one worker.
type matcher struct {
	*join
	residual    *eval.Filter
	testProgram *eval.Program

	in, fetched *vector.Batch
	give        func(*vector.Batch) error
	outcomes    []outcome
	// The pairs at hand are left[i] of the stream with right[i] of the fetched rows.
	left, right []int32
	batch       vector.Batch
}

func (j *join) newMatcher() *matcher {
	m := &matcher{join: j, residual: eval.NewFilter(j.x.Input(j.pairCols), j.op.Residual)}
	if j.test != nil {
		m.testProgram = eval.NewProgram(j.x.Input(j.pairCols), j.test)
	}
	return m
}

func (m *matcher) run(c chunk, f *found, give func(*vector.Batch) error) error {
	m.in, m.fetched, m.give = c.rows, f.rows, give
	m.outcomes = append(m.outcomes[:0], make([]outcome, len(c.numbers))...)
	givesPairs := m.op.Join.Kind.GivesRight()
	keyDecides := !givesPairs && m.test == nil && m.op.Residual.Empty()
	asked := 0
	for row, number := range c.numbers {
		if number < 0 {
			continue
		}
		rows := f.matches[number]
		asked += vector.Count(rows.asked)
		if keyDecides && rows.end > rows.start {
			m.outcomes[row] = matched
		}
		for at := rows.start; at < rows.end && (givesPairs || m.outcomes[row] != matched); at++ {
			m.left, m.right = append(m.left, int32(row)), append(m.right, at)
			if len(m.left) < vector.BatchRows {
				continue
			}
			if err := m.examine(); err != nil {
				return err
			}
		}
	}
	m.hits.Add(int64(asked))
	if err := m.examine(); err != nil {
		return err
	}
	return m.conclude(f.padding)
}

// view returns the batch of the pairs at hand.
func (m *matcher) view(slots sides) *vector.Batch {
	m.batch.Reset(len(m.left), len(slots.stream))
	m.batch.Take(m.fetched, slots.fetched, m.right)
	m.batch.Take(m.in, slots.stream, m.left)
	return &m.batch
}

func (m *matcher) clear() { m.left, m.right = m.left[:0], m.right[:0] }

// examine uses up the pairs at hand: those that pass the residual decide outcomes, and may be given.
func (m *matcher) examine() error {
	defer m.clear()
	if err := m.x.Check(); err != nil || len(m.left) == 0 {
		return err
	}
	passed, err := m.residual.Select(m.view(m.pair))
	if err != nil || len(passed) == 0 {
		return err
	}
	for i, at := range passed {
		m.left[i], m.right[i] = m.left[at], m.right[at]
	}
	m.left, m.right = m.left[:len(passed)], m.right[:len(passed)]
	if m.test != nil {
		return m.applyTest()
	}
	for _, row := range m.left {
		if m.outcomes[row] == matched && m.op.Join.Kind == operators.Single {
			return types.Errorf(types.CardinalityViolation, "more than one row returned by a subquery used as an expression")
		}
		m.outcomes[row] = matched
	}
	if !m.op.Join.Kind.GivesRight() {
		return nil
	}
	return m.give(m.view(m.given))
}

func (m *matcher) applyTest() error {
	results, err := m.testProgram.Eval(m.view(m.pair))
	if err != nil {
		return err
	}
	for i, row := range m.left {
		if result := results[0].Value(i); result.Bool() {
			m.outcomes[row] = matched
		} else if result.IsNull() && m.outcomes[row] == unmatched {
			m.outcomes[row] = unknown
		}
	}
	return nil
}

// conclude gives the rows of the stream that the join gives apart from any pair.
func (m *matcher) conclude(padding int32) error {
	defer m.clear()
	kind, wanted := m.op.Join.Kind, unmatched
	if kind == operators.Inner {
		return nil
	}
	if kind == operators.Semi {
		wanted = matched
	}
	for row, o := range m.outcomes {
		if o == wanted || kind == operators.Mark {
			m.left, m.right = append(m.left, int32(row)), append(m.right, padding)
		}
	}
	if len(m.left) == 0 {
		return nil
	}
	batch := m.view(m.given)
	if m.markSlot >= 0 {
		marks, nulls := make([]int8, len(m.left)), make([]bool, len(m.left))
		for row, o := range m.outcomes {
			marks[row], nulls[row] = int8(vector.Count(o == matched)), o == unknown
		}
		batch.Set(m.markSlot, vector.FromInts(types.Bool, marks, nulls))
	}
	return m.give(batch)
}
