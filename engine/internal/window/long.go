package window

import (
	"slices"
	"sort"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// long is one sorted partition that is computed in slabs, in parallel and without being all in memory.
//
// For a slab, a call is computed on the slab's rows and on those nearby that its frames reach. What lies
// further off, as in a frame from UNBOUNDED PRECEDING, comes from a summary of each slab.
type long struct {
	*window
	account  *exec.Account
	rows     int
	read     func(from, to int, account *exec.Account) (sorted, error)
	newPeers func(from, to int) []bool
	slabs    []slab
	// summaries has one for each slab, for each call that needs them.
	summaries map[*call][]summary
}

// slab is whole groups of peers, or else a part of one, which is then peers.
type slab struct {
	run
	peers run
	// groupsBefore counts the groups that end before it.
	groupsBefore int
}

func (w *window) longInMemory(all sorted, account *exec.Account) *long {
	all.newPartition = nil
	return &long{
		window: w, account: account, rows: len(all.rows),
		read:     func(from, to int, _ *exec.Account) (sorted, error) { return all.slice(from, to), nil },
		newPeers: func(from, to int) []bool { return all.newPeers[from:to] },
	}
}

// prefersSlabs reports whether a partition, among that many rows in memory, is better computed in slabs.
func (w *window) prefersSlabs(rows, among int) bool {
	return 2*rows*w.x.Threads > among && w.x.Threads > 1 && !slices.ContainsFunc(w.calls, func(c *call) bool {
		_, ok := c.reach(w.x)
		return !ok || c.reachesByValue() || c.needsStates(w.x)
	})
}

// run cuts the rows into slabs of about a size, and gives them.
func (l *long) run(size int) error {
	splitsPeers := true
	for _, c := range l.calls {
		near, ok := c.reach(l.x)
		if !ok {
			size = l.rows
		}
		size = max(size, near.before, near.after)
		splitsPeers = splitsPeers && !c.needsAllPeers()
	}
	l.cut(size, splitsPeers)
	if err := l.summarize(); err != nil {
		return err
	}
	out, batches := l.phases.Next(), exec.NewLocal[vector.Batch](l.x, nil)
	return l.x.Parallel(len(l.slabs), func(worker, i int) error {
		return l.with(l.slabs[i].run, len(l.calls), func(t *task) (err error) {
			for k, c := range l.calls {
				t.results[k], err = l.compute(c, i, t)
				if err != nil {
					return err
				}
			}
			return t.give(batches.Get(worker), worker, i, out)
		})
	})
}

// with gives use the task of some rows, for that many calls.
func (l *long) with(rows run, calls int, use func(*task) error) error {
	account := l.account.Another()
	defer account.Close()
	read, err := l.read(rows.start, rows.end, account)
	if err != nil {
		return err
	}
	t, err := l.newTask(read, calls, account)
	if err != nil {
		return err
	}
	return use(t)
}

func (l *long) cut(size int, splitsPeers bool) {
	for start, groups := 0, 0; start < l.rows; {
		end := l.groupsEnd(start, size)
		whole, pieces := run{start, end}, end-start
		if splitsPeers {
			pieces = size
		}
		for ; start < end; start = min(start+pieces, end) {
			l.slabs = append(l.slabs, slab{run: run{start, min(start+pieces, end)}, peers: whole, groupsBefore: groups})
		}
		groups++
		if end-whole.start <= size {
			for _, starts := range l.newPeers(whole.start+1, end) {
				groups += vector.Count(starts)
			}
		}
	}
}

// groupsEnd returns the end of the whole groups from a position that fit in a size, or else that of the first group.
func (l *long) groupsEnd(start, size int) int {
	if l.rows-start <= size {
		return l.rows
	}
	for at, starts := range slices.Backward(l.newPeers(start+1, start+size+1)) {
		if starts {
			return start + 1 + at
		}
	}
	for from := start + size + 1; from < l.rows; from += size {
		if at := slices.Index(l.newPeers(from, min(from+size, l.rows)), true); at >= 0 {
			return from + at
		}
	}
	return l.rows
}

// slabAt returns the index of the slab that has a position, or their number for the end.
func (l *long) slabAt(position int) int {
	return sort.Search(len(l.slabs), func(i int) bool { return l.slabs[i].end > position })
}

// compute returns a call's values for a slab, whose own task is given.
func (l *long) compute(c *call, index int, own *task) (v *vector.Vector, err error) {
	s := l.slabs[index]
	for rows := l.nearby(c, s); v == nil && err == nil; {
		computeOn := func(t *task) error {
			if wider := l.widened(c, t, s, rows); wider != rows {
				rows = wider
				return nil
			}
			t.outside, err = l.outside(c, s, rows)
			if err == nil {
				v, err = t.compute(c)
			}
			if err == nil {
				v = v.Slice(s.start-rows.start, s.end-rows.start)
			}
			return err
		}
		if rows == s.run {
			err = computeOn(own)
		} else {
			err = l.with(rows, 1, computeOn)
		}
	}
	return v, err
}

// nearby returns the rows that a call needs at hand for a slab, as far as counting rows can tell.
// Beyond them there must be only whole slabs for a frame to take in.
func (l *long) nearby(c *call, s slab) run {
	near, _ := c.reach(l.x)
	rows := run{max(s.start-near.before, 0), min(s.end+near.after, l.rows)}
	framed := l.framed(c, s, rows)
	if framed.start < rows.start {
		rows.start = l.slabs[l.slabAt(rows.start)].start
	}
	if framed.end > rows.end {
		rows.end = l.slabs[l.slabAt(rows.end-1)].end
	}
	return rows
}

// widened adds a slab to each side of some rows at which a bound in values or groups may have been cut short.
func (l *long) widened(c *call, t *task, s slab, rows run) run {
	wider := rows
	if !c.reachesByValue() {
		return wider
	}
	_ = t.each(func(p place) error { // a cancellation is noticed again
		for _, b := range []*bound{&c.start, &c.end} {
			if b.Offset == nil || rows.start+p.at < s.start || rows.start+p.at >= s.end {
				continue
			}
			if at := t.locate(c, b, p); at == 0 && rows.start > 0 {
				wider.start = l.slabs[l.slabAt(rows.start-1)].start
			} else if at == len(t.rows) && rows.end < l.rows {
				wider.end = l.slabs[l.slabAt(rows.end)].end
			}
		}
		return nil
	})
	return wider
}

// framed returns some rows that are at hand for a slab, with those beyond them that are in all its frames.
func (l *long) framed(c *call, s slab, rows run) run {
	if !c.hasFrame() {
		return rows
	}
	toPeers := c.Frame.Unit != operators.FrameRows
	if c.start.Kind == operators.UnboundedPreceding {
		rows.start = 0
	} else if c.start.Kind == operators.CurrentRow && toPeers {
		rows.start = min(rows.start, s.peers.start)
	}
	if c.end.Kind == operators.UnboundedFollowing {
		rows.end = l.rows
	} else if c.end.Kind == operators.CurrentRow && toPeers {
		rows.end = max(rows.end, s.peers.end)
	}
	return rows
}
