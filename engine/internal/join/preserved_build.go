package join

import (
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/vector"
)

// decideBuild probes for a semi, anti or mark join built on the left. It gives nothing, and records
// the outcomes of build rows.
func (p *prober) decideBuild(columns []*vector.Vector) error {
	if p.nullAware {
		p.nulls.sawRow.Store(true)
		if slices.Contains(columns[0].Nulls(), true) {
			p.nulls.sawNull.Store(true)
		}
	}
	rows, heads := p.find(columns, p.in.Len(), true)
	if !p.walksChains() {
		return p.noteMatches(heads[:len(rows)])
	}
	found, decided, err := p.screen(pairs{rows, heads})
	if err != nil || decided {
		return err
	}
	rows, heads = found.probe, found.build
	record := func(_, row, outcome int32) {
		if slot := &p.outcomes[row]; outcome != matched {
			atomic.CompareAndSwapInt32(slot, unmatched, outcome)
		} else if atomic.LoadInt32(slot) != matched {
			atomic.StoreInt32(slot, matched)
		}
	}
	p.candidates.clear()
	for i, row := range rows {
		for buildRow := p.firstOpen(heads[i]); buildRow >= 0; buildRow = p.nextOpen(buildRow) {
			p.candidates.add(row, buildRow)
			if p.candidates.len() < vector.BatchRows {
				continue
			}
			if err := p.x.Check(); err != nil {
				return err
			}
			if err := p.judge(p.candidates, record); err != nil {
				return err
			}
			p.unlinkSettled(p.candidates)
			p.candidates.clear()
		}
	}
	return p.judge(p.candidates, record)
}

// unlinkSettled shortens the chains that were just walked, while their rows are still in cache.
func (j *join) unlinkSettled(walked pairs) {
	next := j.index.next
	for from := 0; from < walked.len()-1 && next != nil; {
		to := from + 1
		for to+1 < walked.len() && walked.probe[to+1] == walked.probe[from] && j.settled(atomic.LoadInt32(&j.outcomes[walked.build[to]])) {
			to++
		}
		if to > from+1 {
			atomic.StoreInt32(&next[walked.build[from]], walked.build[to]+1)
		}
		from = to
	}
}

// spreadOutcomes gives some build rows the outcomes of their chains' heads, which were all that probing marked.
func (j *join) spreadOutcomes(find finder, start int, outcomes []int32) {
	rows, heads := j.findBuildRows(find, start, start+len(outcomes))
	for i, row := range rows {
		outcomes[row] = j.outcomes[heads[i]]
	}
}

// findBuildRows returns those of some build rows that are in a chain, counting from start, and their chains' heads.
func (j *join) findBuildRows(find finder, start, end int) (rows, heads []int32) {
	columns := make([]*vector.Vector, len(j.keys))
	for i, v := range j.keys {
		columns[i] = v.Slice(start, end)
	}
	return find(columns, end-start, true)
}

func (j *join) firstOpen(head int32) int32 {
	if j.settled(atomic.LoadInt32(&j.outcomes[head])) {
		return j.nextOpen(head)
	}
	return head
}

// nextOpen returns the next row of a chain that is not settled, or -1. It unlinks those that it
// passes, so that they are not examined again. Workers may race to do so, since a row stays settled.
func (j *join) nextOpen(row int32) int32 {
	next := j.index.next
	if next == nil {
		return -1
	}
	first := atomic.LoadInt32(&next[row])
	open := first
	for open != 0 && j.settled(atomic.LoadInt32(&j.outcomes[open-1])) {
		open = atomic.LoadInt32(&next[open-1])
	}
	if open != first {
		atomic.StoreInt32(&next[row], open)
	}
	return open - 1
}

// giveBuild gives the build rows that their outcomes call for, once the probe side has ended.
func (j *join) giveBuild(probers []*prober) error {
	type giver struct {
		rows, outcomes []int32
		find           finder
		measurer       *buildMeasurer
		batch, nulls   vector.Batch
		marks          vector.Buffer
	}
	firstSeq := int64(0)
	for _, p := range probers {
		firstSeq = max(firstSeq, p.lastSeq+1)
	}
	padding := exec.Nulls(j.x.Types(j.probeCols), min(j.size, vector.BatchRows))
	givers := exec.NewLocal(j.x, func() *giver { return &giver{find: j.index.newFinder()} })
	return j.x.EachBatch(j.size, func(worker int, seq int64, start, end int) error {
		g := givers.Get(worker)
		g.outcomes = append(g.outcomes[:0], j.outcomes[start:end]...)
		outcomes := g.outcomes
		if !j.kind.GivesRight() && !j.walksChains() && j.index.next != nil {
			j.spreadOutcomes(g.find, start, outcomes)
		}
		if q := j.inequality; q != nil && q.ofProbes {
			if g.measurer == nil {
				g.measurer = j.newBuildMeasurer(q)
			}
			if err := j.compareWithProbes(g.measurer, start, outcomes); err != nil {
				return err
			}
		}
		if j.nullAware && j.nulls.sawRow.Load() {
			for i, outcome := range outcomes {
				if outcome == unmatched && (j.nulls.sawNull.Load() || j.keys[0].IsNull(start+i)) {
					outcomes[i] = unknown
				}
			}
		}
		g.rows = vector.Resize(g.rows, end-start)
		rows := j.keptRows(outcomes, start, g.rows)
		if len(rows) == 0 {
			return nil
		}
		g.nulls.Cut(padding, 0, len(rows))
		g.batch.Reset(len(rows), len(j.given.build))
		g.batch.Take(j.buildRows, j.given.build, rows)
		g.batch.Take(&g.nulls, j.given.probe, nil)
		j.number(&g.batch, &g.marks, rows)
		if j.markSlot >= 0 {
			g.batch.Set(j.markSlot, markVector(&g.marks, outcomes))
		}
		return j.out(worker, firstSeq+seq, &g.batch)
	})
}
