package join

import (
	"sync/atomic"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// pairs lists rows of the probe batch, in ascending order, each with a build row.
type pairs struct {
	probe, build []int32
}

func (p *pairs) len() int { return len(p.probe) }

func (p *pairs) clear() { p.probe, p.build = p.probe[:0], p.build[:0] }

func (p *pairs) add(probe, build int32) {
	p.probe, p.build = append(p.probe, probe), append(p.build, build)
}

// prober is one worker's part of a join.
type prober struct {
	*join
	keyProgram  *eval.Program
	find        finder
	residual    *eval.Filter
	testProgram *eval.Program

	worker  int
	seq     int64
	lastSeq int64
	in      *vector.Batch

	candidates, passed, padded, walking pairs
	// undecided is the first probe row that has been given neither with a match nor padded.
	undecided int32
	// results holds the outcome of each probe row.
	results           []int32
	kept              []int32
	pairBatch, output vector.Batch
	marks             vector.Buffer

	subsets           map[subset]subsetFinder
	alike, renumbered []int32
	keyBuffers        []vector.Buffer

	searcher *searcher
	measurer *measurer
	sweeper  *sweeper
}

func (j *join) newProber() *prober {
	p := &prober{join: j, find: j.index.newFinder()}
	scalars := make([]*operators.Scalar, len(j.op.Keys))
	for i, key := range j.op.Keys {
		scalars[i] = key.Of(1 - j.op.Build)
	}
	p.keyProgram = eval.NewProgram(j.x.Input(j.probeCols), scalars...)
	residual := j.op.Residual
	if j.ranges != nil {
		p.searcher, residual = j.newSearcher(), j.ranges.residual
	}
	if len(residual) > 0 {
		p.residual = eval.NewFilter(j.x.Input(j.pairCols), residual)
	}
	if j.test != nil {
		p.testProgram = eval.NewProgram(j.x.Input(j.pairCols), j.test)
	}
	if j.nullAware {
		p.subsets = map[subset]subsetFinder{}
	}
	if j.inequality != nil {
		p.measurer = j.newMeasurer(j.probeCols, j.inequality.probe)
	}
	if j.sweep != nil {
		p.sweeper = j.newSweeper()
	}
	return p
}

func (p *prober) run(worker int, seq int64, in *vector.Batch) error {
	p.worker, p.seq, p.lastSeq, p.in = worker, seq, max(p.lastSeq, seq), in
	if p.filtered {
		return p.giveProbe(vector.Sequence(in.Len()))
	}
	return p.keyProgram.Each(in, p.lookUp)
}

// lookUp takes a batch, or a piece of it, with its keys.
func (p *prober) lookUp(in *vector.Batch, _ int, columns []*vector.Vector) error {
	p.in = in
	switch {
	case p.kind.GivesRight():
		return p.givePairs(columns)
	case p.keepsBuild:
		return p.decideBuild(columns)
	}
	return p.decideProbe(columns)
}

// view makes batch stand for some pairs.
func (p *prober) view(batch *vector.Batch, slots sides, of pairs) *vector.Batch {
	batch.Reset(of.len(), len(slots.probe))
	batch.Take(p.buildRows, slots.build, of.build)
	if p.index.next == nil && !p.nullAware && of.len() == p.in.Len() {
		// No probe row repeats, so these are all of them.
		of.probe = nil
	}
	batch.Take(p.in, slots.probe, of.probe)
	return batch
}

// passing returns the candidates that pass the residual.
func (p *prober) passing(candidates pairs) (pairs, error) {
	if p.residual == nil || candidates.len() == 0 {
		return candidates, nil
	}
	positions, err := p.residual.Select(p.view(&p.pairBatch, p.pair, candidates))
	if err != nil || len(positions) == candidates.len() {
		return candidates, err
	}
	probe := vector.Resize(p.passed.probe, len(positions))
	build := vector.Resize(p.passed.build, len(positions))
	for i, at := range positions {
		probe[i], build[i] = candidates.probe[at], candidates.build[at]
	}
	p.passed = pairs{probe, build}
	return p.passed, nil
}

// expand visits every row of every chain, at most a batch at a time.
func (p *prober) expand(found pairs, visit func(pairs) error) error {
	next := p.index.next
	if next == nil || found.len() == 0 {
		return visit(found)
	}
	room := min(vector.BatchRows, found.len()*p.size)
	p.candidates = pairs{vector.Resize(p.candidates.probe, room), vector.Resize(p.candidates.build, room)}
	probe, build, n := p.candidates.probe, p.candidates.build[:room], 0
	for i, row := range found.probe {
		if i%warmedChains == 0 && len(next) > cachedLinks {
			warmChains(next, found.build[i:min(i+warmedChains, found.len())])
		}
		for buildRow := found.build[i]; buildRow >= 0; buildRow = next[buildRow] - 1 {
			probe[n], build[n] = row, buildRow
			n++
			if n < room {
				continue
			}
			if err := p.x.Check(); err != nil {
				return err
			}
			if err := visit(p.candidates); err != nil {
				return err
			}
			n = 0
		}
	}
	return visit(pairs{probe[:n], build[:n]})
}

const (
	// cachedLinks is the most links that are taken to stay in the caches.
	cachedLinks = 1 << 18
	// The links that are warmed at once must stay in the caches until they are walked.
	warmedChains, warmedLinks = 32, 128
)

// warmChains loads the first links of several chains. One chain waits for each cache miss in turn,
// while the misses of different chains overlap.
func warmChains(next, heads []int32) {
	var rows [warmedChains]int32
	open := copy(rows[:], heads)
	for step := 0; step < warmedLinks && open > 1; step++ {
		kept := 0
		for _, row := range rows[:open] {
			after := next[row] - 1
			rows[kept] = after
			// A chain of adjacent rows needs no help.
			kept += vector.Count(after >= 0) & vector.Count(after != row+1)
		}
		open = kept
	}
}

// eachMatch visits the pairs that match, in the order of the probe rows and at most a batch at a time.
func (p *prober) eachMatch(columns []*vector.Vector, visit func(pairs) error) error {
	if p.sweeper != nil {
		return p.sweepForAll(visit)
	}
	rows, heads := p.find(columns, p.in.Len(), true)
	expand := p.expand
	if p.searcher != nil {
		expand = p.searchAll
	}
	return expand(pairs{rows, heads}, func(candidates pairs) error {
		matches, err := p.passing(candidates)
		if err != nil {
			return err
		}
		return visit(matches)
	})
}

// givePairs probes for the kinds whose rows have the columns of both sides.
func (p *prober) givePairs(columns []*vector.Vector) error {
	p.undecided = 0
	err := p.eachMatch(columns, func(matches pairs) error {
		if p.keepsBuild {
			if err := p.noteMatches(matches.build); err != nil {
				return err
			}
		}
		if p.keepsProbe {
			return p.interleave(matches)
		}
		return p.give(matches)
	})
	if err != nil || !p.keepsProbe {
		return err
	}
	if err := p.padUpTo(int32(p.in.Len())); err != nil {
		return err
	}
	return p.flush()
}

func errSecondRow() error {
	return types.Errorf(types.CardinalityViolation, "more than one row returned by a subquery used as an expression")
}

func (p *prober) noteMatches(rows []int32) error {
	for _, row := range rows {
		outcome := &p.outcomes[row]
		if p.kind == operators.Single {
			if atomic.SwapInt32(outcome, matched) == matched {
				return errSecondRow()
			}
		} else if atomic.LoadInt32(outcome) != matched {
			atomic.StoreInt32(outcome, matched)
		}
	}
	return nil
}

// interleave gives matches with the unmatched probe rows padded in between, which keeps the probe side's order.
func (p *prober) interleave(matches pairs) error {
	if p.index.next == nil && matches.len() == p.in.Len() {
		p.undecided = int32(p.in.Len())
		return p.give(matches)
	}
	for i, row := range matches.probe {
		if row > p.undecided {
			if err := p.padUpTo(row); err != nil {
				return err
			}
		} else if row < p.undecided && p.kind == operators.Single {
			return errSecondRow()
		}
		if p.padded.len() == vector.BatchRows {
			if err := p.flush(); err != nil {
				return err
			}
		}
		p.padded.add(row, matches.build[i])
		p.undecided = row + 1
	}
	return nil
}

func (p *prober) padUpTo(end int32) error {
	for ; p.undecided < end; p.undecided++ {
		if p.padded.len() == vector.BatchRows {
			if err := p.flush(); err != nil {
				return err
			}
		}
		p.padded.add(p.undecided, int32(p.size))
	}
	return nil
}

func (p *prober) flush() error {
	defer p.padded.clear()
	return p.give(p.padded)
}

func (p *prober) give(rows pairs) error {
	if rows.len() == 0 {
		return nil
	}
	p.number(p.view(&p.output, p.given, rows), &p.marks, rows.build)
	return p.out(p.worker, p.seq, &p.output)
}
