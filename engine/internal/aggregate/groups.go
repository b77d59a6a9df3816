package aggregate

import (
	"math/bits"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// grouping is a plan with the keys that it groups by.
type grouping struct {
	*plan
	keyTypes []types.Type
	account  *exec.Account
}

// groups is distinct keys with their totals. It serves one goroutine.
type groups struct {
	*grouping
	table   *keys.Table
	totals  *totals
	charged int
}

func (g *grouping) newGroups(forecast keys.Forecast) *groups {
	return &groups{grouping: g, table: keys.NewTable(g.keyTypes, forecast), totals: g.newTotals()}
}

func (g *groups) len() int { return g.table.Len() }

func (g *groups) charge() error { return g.account.Track(&g.charged, g.table.Size()+g.totals.size()) }

func (g *groups) release() {
	g.account.Release(g.charged)
	g.charged = 0
}

// absorb merges in the listed groups of other, whose keys here are the rows of columns.
func (g *groups) absorb(other *totals, ids []int32, columns []*vector.Vector) error {
	buffers, window := make([]vector.Buffer, len(columns)), make([]*vector.Vector, len(columns))
	for start := 0; start < len(ids); start += vector.BatchRows {
		end := min(start+vector.BatchRows, len(ids))
		for i, v := range columns {
			window[i] = buffers[i].Slice(v, start, end)
		}
		to := g.table.Insert(window, end-start)
		if err := g.totals.merge(other, ids[start:end], to, g.len()); err != nil {
			return err
		}
	}
	return g.charge()
}

func span(start, end int) []int32 {
	if end <= vector.BatchRows {
		return vector.Sequence(end)[start:]
	}
	ids := make([]int32, end-start)
	for i := range ids {
		ids[i] = int32(start + i)
	}
	return ids
}

const (
	// partitionGroups is about how many groups are merged in one task, so that its table stays in cache.
	partitionGroups = 1 << 14
	maxPartitions   = 1 << 10
)

// combine merges the groups of several workers, which it uses up, into parts that share no key.
func (g *grouping) combine(locals []*groups) ([]*groups, error) {
	locals = slices.DeleteFunc(locals, func(l *groups) bool { return l.len() == 0 })
	if len(locals) <= 1 {
		return locals, nil
	}
	slices.SortFunc(locals, func(a, b *groups) int { return b.len() - a.len() })
	others := 0
	for _, l := range locals[1:] {
		others += l.len()
	}
	if others > partitionGroups {
		return g.combineInParts(locals, locals[0].len()+others)
	}
	for _, l := range locals[1:] {
		if err := locals[0].absorb(l.totals, span(0, l.len()), l.table.Keys()); err != nil {
			return nil, err
		}
		l.release()
	}
	return locals[:1], nil
}

func (g *grouping) combineInParts(locals []*groups, total int) ([]*groups, error) {
	p := newPartitioner(locals, min(1<<bits.Len(uint(max(total/partitionGroups, g.x.Threads))), maxPartitions))
	members := make([][][]int32, len(locals))
	err := g.x.Parallel(len(locals), func(_, i int) error {
		members[i] = p.split(locals[i].table.Keys(), locals[i].len())
		return nil
	})
	if err != nil {
		return nil, err
	}
	parts := make([]*groups, p.parts)
	scratch := exec.NewLocal[[]vector.Buffer](g.x, nil)
	err = g.x.Parallel(p.parts, func(worker, part int) error {
		var forecast keys.Forecast
		for i := range locals {
			size := float64(len(members[i][part]))
			forecast = keys.Forecast{Rows: forecast.Rows + size, Groups: max(forecast.Groups, size)}
		}
		parts[part] = g.newGroups(forecast)
		buffers, columns := scratch.Get(worker), make([]*vector.Vector, len(g.keyTypes))
		*buffers = vector.Resize(*buffers, len(columns))
		for i, l := range locals {
			for k, v := range l.table.Keys() {
				buf := &(*buffers)[k]
				columns[k] = buf.Tighten(buf.Gather(v, members[i][part]))
			}
			if err := parts[part].absorb(l.totals, members[i][part], columns); err != nil {
				return err
			}
		}
		return nil
	})
	for _, l := range locals {
		l.release()
	}
	return parts, err
}

// partitioner assigns keys to parts: by ranges of the first column if that keeps them dense, and otherwise by hash.
type partitioner struct {
	parts   int
	byRange bool
	lo      int64
	shift   int
}

func newPartitioner(locals []*groups, parts int) *partitioner {
	p := &partitioner{parts: parts}
	lo, hi := locals[0].table.Keys()[0].Bounds()
	for _, l := range locals {
		first := l.table.Keys()[0]
		if !l.table.Direct() || first.Dictionary() != nil {
			return p
		}
		least, greatest := first.Bounds()
		lo, hi = min(lo, least), max(hi, greatest)
	}
	p.lo, p.shift = lo, bits.Len64(uint64(hi-lo))-bits.Len(uint(parts-1))
	p.byRange = p.shift >= 0
	return p
}

// split returns the rows of each part.
func (p *partitioner) split(columns []*vector.Vector, n int) [][]int32 {
	assigned, sizes := make([]uint16, n), make([]int, p.parts)
	buffers, window := make([]vector.Buffer, len(columns)), make([]*vector.Vector, len(columns))
	var hasher keys.Hasher
	for start := 0; start < n; start += vector.BatchRows {
		out := assigned[start:min(start+vector.BatchRows, n)]
		for i, v := range columns {
			window[i] = buffers[i].Slice(v, start, start+len(out))
		}
		if p.byRange {
			for i, x := range vector.Data[int64](window[0]) {
				out[i] = uint16(uint64(x-p.lo)>>p.shift) * uint16(vector.Count(!window[0].IsNull(i)))
			}
		} else {
			for i, hash := range hasher.Hash(window, len(out)) {
				out[i] = uint16(hash) & uint16(p.parts-1)
			}
		}
		for _, part := range out {
			sizes[part]++
		}
	}
	members, room := make([][]int32, p.parts), make([]int32, n)
	for part, size := range sizes {
		members[part], room = room[:0:size], room[size:]
	}
	for row, part := range assigned {
		members[part] = append(members[part], int32(row))
	}
	return members
}

// piece is at most a morsel of some groups.
type piece struct {
	*groups
	start, end int
}

// eachBatch visits all the groups of some parts, in parallel, at most a batch at a time.
func eachBatch(x *exec.Context, parts []*groups, visit func(worker int, seq int64, p piece) error) error {
	var morsels []piece
	for _, part := range parts {
		size := x.MorselRows(part.len())
		for start := 0; start < part.len(); start += size {
			morsels = append(morsels, piece{part, start, min(start+size, part.len())})
		}
	}
	return x.Parallel(len(morsels), func(worker, task int) error {
		m := morsels[task]
		for start := m.start; start < m.end; start += vector.BatchRows {
			if err := visit(worker, int64(task), piece{m.groups, start, min(start+vector.BatchRows, m.end)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// give pushes the keys and results of some parts.
func give(x *exec.Context, parts []*groups, out exec.Sink) error {
	finishers := exec.NewLocal[finisher](x, nil)
	return eachBatch(x, parts, func(worker int, seq int64, p piece) error {
		batch, err := finishers.Get(worker).finish(p.table.Keys(), p.totals, p.start, p.end)
		if err != nil {
			return err
		}
		return out(worker, seq, batch)
	})
}
