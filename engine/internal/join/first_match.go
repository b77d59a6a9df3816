package join

import (
	"slices"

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
	if err := p.findMatches(pairs{rows, heads}); err != nil {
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

// findMatches sets the results of the found rows that have a match.
func (p *prober) findMatches(found pairs) error {
	found, decided, err := p.screen(found)
	switch {
	case err != nil || found.len() == 0:
		return err
	case decided:
		for _, row := range found.probe {
			p.results[row] = matched
		}
		return nil
	case p.searcher != nil:
		return p.searchFirsts(found)
	case p.sweeper != nil:
		return p.sweepForFirsts(found.probe)
	}
	return p.firstMatches(p.index, found, matched)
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
	p.output.Reset(len(rows), len(p.givenCols))
	if len(rows) == p.in.Len() {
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
	if err := p.judge(p.asBuildRows(from, found), record); err != nil || from.next == nil {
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
		open = (pairs{open.probe[:n], open.build[:n]})
		if n == 0 {
			return nil
		}
		p.advance(open, from.next, min(stride, vector.BatchRows/n))
		if err := p.x.Check(); err != nil {
			return err
		}
		if err := p.judge(p.asBuildRows(from, p.candidates), record); err != nil {
			return err
		}
	}
}

// asBuildRows renumbers candidates from an index of only some of the build rows.
func (p *prober) asBuildRows(from *index, candidates pairs) pairs {
	if from.rows == nil {
		return candidates
	}
	p.renumbered = vector.Resize(p.renumbered, candidates.len())
	for i := range p.renumbered {
		p.renumbered[i] = from.rows[candidates.build[i]]
	}
	return pairs{candidates.probe, p.renumbered}
}

// advance moves each open row along its chain by up to some steps, which become the candidates.
func (p *prober) advance(open pairs, next []int32, steps int) {
	probe := vector.Resize(p.candidates.probe, steps*open.len())
	build := vector.Resize(p.candidates.build, steps*open.len())
	n := 0
	for i, row := range open.probe {
		buildRow := open.build[i]
		for step := 0; step < steps && next[buildRow] != 0; step++ {
			buildRow = next[buildRow] - 1
			probe[n], build[n] = row, buildRow
			n++
		}
		open.build[i] = buildRow
	}
	p.candidates = pairs{probe[:n], build[:n]}
}
