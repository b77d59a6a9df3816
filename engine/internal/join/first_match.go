package join

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// decideProbe probes for a semi, anti or mark join built on the right.
func (p *prober) decideProbe(columns []*vector.Vector) error {
	n := p.in.Len()
	rows, heads := p.find(columns, n, p.walksChains())
	if p.kind == operators.Semi && !p.walksChains() {
		return p.giveProbe(rows)
	}
	p.results = vector.Resize(p.results, n)
	clear(p.results)
	if err := p.firstMatches(p.index, pairs{rows, heads}, matched); err != nil {
		return err
	}
	if p.nullAware {
		if err := p.findUnknown(columns); err != nil {
			return err
		}
	}
	p.kept = vector.Resize(p.kept, n)
	return p.giveProbe(p.keptRows(p.results, 0, p.kept))
}

// keptRows returns the rows that the join gives, of some with these outcomes that start at first.
func (j *join) keptRows(outcomes []int32, first int, out []int32) []int32 {
	n, want, all := 0, unmatched, vector.Count(j.kind == operators.Mark)
	if j.kind == operators.Semi {
		want = matched
	}
	for i, outcome := range outcomes {
		out[n] = int32(first + i)
		n += vector.Count(outcome == want) | all
	}
	return out[:n]
}

func (p *prober) giveProbe(rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	if p.output.Reset(len(rows), len(p.givenCols)); len(rows) == p.in.Len() {
		rows = nil
	}
	p.output.Take(p.in, p.given.probe, rows)
	if p.markSlot >= 0 {
		p.output.Set(p.markSlot, markVector(&p.marks, p.results))
	}
	return p.out(p.worker, p.seq, &p.output)
}

func markVector(buf *vector.Buffer, outcomes []int32) *vector.Vector {
	marks := vector.Reserve[int8](buf, types.Bool, vector.Int8, len(outcomes))
	for i, outcome := range outcomes {
		marks[i] = int8(vector.Count(outcome == matched))
	}
	if !slices.Contains(outcomes, unknown) {
		return buf.FinishInts(0, 1, nil)
	}
	nulls := buf.Flags(len(outcomes))
	for i, outcome := range outcomes {
		nulls[i] = outcome == unknown
	}
	return buf.FinishInts(0, 1, nulls)
}

// settled reports whether no further match could change what the join does with a row.
func (j *join) settled(outcome int32) bool {
	return outcome == matched || outcome == unknown && j.kind != operators.Mark
}

// judge calls record for each candidate that matches and whose test is not false.
func (p *prober) judge(candidates pairs, record func(probe, build, outcome int32)) error {
	matches, err := p.passing(candidates)
	if err != nil || matches.len() == 0 {
		return err
	}
	if p.test == nil {
		for i, row := range matches.probe {
			record(row, matches.build[i], matched)
		}
		return nil
	}
	tests, err := p.testProgram.Eval(p.view(&p.pairBatch, p.pair, matches))
	if err != nil {
		return err
	}
	for i, row := range matches.probe {
		if tests[0].IsNull(i) {
			record(row, matches.build[i], unknown)
		} else if tests[0].Int(i) != 0 {
			record(row, matches.build[i], matched)
		}
	}
	return nil
}

// firstMatches gives an outcome to each of the found rows that has a match. It tries one candidate
// of every row, then twice as many of each row that is left, so an early match ends the walk early.
func (p *prober) firstMatches(from *index, found pairs, onMatch int32) error {
	results := p.results
	if !p.walksChains() {
		for _, row := range found.probe {
			results[row] = onMatch
		}
		return nil
	}
	record := func(row, _, outcome int32) {
		if results[row] != matched {
			results[row] = max(outcome, onMatch)
		}
	}
	if err := p.judge(found, record); err != nil || from.next == nil {
		return err
	}
	p.walking = pairs{append(p.walking.probe[:0], found.probe...), append(p.walking.build[:0], found.build...)}
	for open, stride := p.walking, 1; ; stride = min(2*stride, vector.BatchRows) {
		// Each open row stands at the last candidate that it tried.
		n := 0
		for i, row := range open.probe {
			open.probe[n], open.build[n] = row, open.build[i]
			n += vector.Count(results[row] != onMatch && !p.settled(results[row]) && from.next[open.build[i]] != 0)
		}
		if open = (pairs{open.probe[:n], open.build[:n]}); n == 0 {
			return nil
		}
		p.advance(open, from.next, min(stride, vector.BatchRows/n))
		if err := p.x.Check(); err != nil {
			return err
		}
		if err := p.judge(p.candidates, record); err != nil {
			return err
		}
	}
}

// advance moves each open row along its chain by up to some steps, which become the candidates.
func (p *prober) advance(open pairs, next []int32, steps int) {
	probe, build := vector.Resize(p.candidates.probe, steps*open.len()), vector.Resize(p.candidates.build, steps*open.len())
	n := 0
	for i, row := range open.probe {
		held := open.build[i]
		for step := 0; step < steps && next[held] != 0; step++ {
			held = next[held] - 1
			probe[n], build[n] = row, held
			n++
		}
		open.build[i] = held
	}
	p.candidates = pairs{probe[:n], build[:n]}
}

// nullState is what a null-aware join needs to tell a false test from a NULL one.
type nullState struct {
	// For a join built on the right, these index the held rows on the other keys: those whose last key
	// is NULL, and all of them. Each is built when a probe first needs it.
	indexes [2]struct {
		once  sync.Once
		index *index
		err   error
	}
	// For one built on the left, these say what the right side has given.
	sawRow, sawNull atomic.Bool
}

const (
	nullRows = iota
	allRows
)

// findUnknown finds the unmatched rows whose test is NULL on some pair, through a NULL on either side.
func (p *prober) findUnknown(columns []*vector.Vector) error {
	last := len(columns) - 1
	for which, v := range [...]*vector.Vector{nullRows: p.keys[last], allRows: columns[last]} {
		if v.Nulls() == nil {
			continue
		}
		from, err := p.nullIndex(which)
		if err != nil {
			return err
		}
		if p.nullFinders[which] == nil {
			p.nullFinders[which] = from.newFinder()
		}
		rows, heads := p.nullFinders[which](columns[:last], p.in.Len(), p.walksChains())
		p.padded.clear()
		for i, row := range rows {
			if p.results[row] == unmatched && (which == nullRows || v.IsNull(int(row))) {
				if p.padded.probe = append(p.padded.probe, row); p.walksChains() {
					p.padded.build = append(p.padded.build, heads[i])
				}
			}
		}
		if err := p.firstMatches(from, p.padded, unknown); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) nullIndex(which int) (*index, error) {
	lazy := &j.nulls.indexes[which]
	lazy.once.Do(func() {
		s := j.source(len(j.keys) - 1)
		if s.serial = true; which == nullRows {
			s.onlyNull = j.keys[len(j.keys)-1]
		}
		lazy.index, lazy.err = s.index()
	})
	return lazy.index, lazy.err
}
