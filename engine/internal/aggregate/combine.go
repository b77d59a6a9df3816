package aggregate

import (
	"math/bits"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/vector"
)

const (
	// partitionGroups is about how many groups are merged in one task, so that its table stays in cache.
	partitionGroups = 1 << 14
	maxPartitions   = 1 << 10
)

// combine merges the groups of several workers, which it uses up, into parts that share no key.
func (g *grouping) combine(locals []*groups) ([]*groups, error) {
	locals = slices.DeleteFunc(locals, func(l *groups) bool { return l.len() == 0 })
	total := 0
	for _, l := range locals {
		total += l.len()
	}
	if slices.ContainsFunc(locals, func(l *groups) bool { return l.members != nil }) {
		return g.combineInParts(locals, &partitioner{parts: sealedParts})
	}
	if len(locals) <= 1 {
		return locals, nil
	}
	slices.SortFunc(locals, func(a, b *groups) int { return b.len() - a.len() })
	if total-locals[0].len() > partitionGroups {
		return g.combineInParts(locals, newPartitioner(locals, min(1<<bits.Len(uint(max(total/partitionGroups, g.x.Threads))), maxPartitions)))
	}
	return locals[:1], g.combineInPairs(locals, total)
}

// combineInPairs merges a few groups into the first of locals, halving the number of those in each round.
func (g *grouping) combineInPairs(locals []*groups, total int) error {
	// Fewer are merged sooner than a worker wakes.
	const worthSharing = 1 << 10
	parallel := g.x.Parallel
	if total < worthSharing {
		parallel = exec.Serially
	}
	for len(locals) > 1 {
		rest := (len(locals) + 1) / 2
		err := parallel(len(locals)-rest, func(_, i int) error {
			from := locals[rest+i]
			defer from.release()
			if err := g.account.Afford(from.totals.size()); err != nil {
				return err
			}
			return new(absorber).absorb(locals[i], from.totals, from.table.Keys(), span(0, from.len()), false)
		})
		if err != nil {
			return err
		}
		locals = locals[:rest]
	}
	return nil
}

func (g *grouping) combineInParts(locals []*groups, p *partitioner) ([]*groups, error) {
	err := g.x.Parallel(len(locals), func(_, i int) (err error) {
		if l := locals[i]; l.members == nil {
			l.members, err = p.split(l, nil)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	type merger struct {
		absorber
		spare *groups
	}
	parts := make([]*groups, p.parts)
	mergers := exec.NewLocal[merger](g.x, nil)
	err = g.x.Parallel(p.parts, func(worker, part int) error {
		var forecast keys.Forecast
		for _, l := range locals {
			size := float64(len(l.members[part]))
			forecast = keys.Forecast{Rows: forecast.Rows + size, Groups: max(forecast.Groups, size)}
		}
		m := mergers.Get(worker)
		parts[part] = m.spare
		if m.spare == nil || p.byRange {
			parts[part] = g.newGroups(forecast)
		}
		for _, l := range locals {
			if err := m.absorb(parts[part], l.totals, l.table.Keys(), l.members[part], p.byRange); err != nil {
				return err
			}
		}
		m.spare = parts[part].next(forecast)
		if !p.byRange {
			m.spare.table.Reserve(parts[part].table)
			m.spare.totals.reserve(parts[part].len())
		}
		return parts[part].charge()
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
	// spilledAt, if set, is the account whose spilled rows the parts must agree with.
	spilledAt *exec.Account
}

func newPartitioner(locals []*groups, parts int) *partitioner {
	p := &partitioner{parts: parts}
	lo, hi := locals[0].table.Keys()[0].Bounds()
	for _, l := range locals {
		first := l.table.Keys()[0]
		if !l.table.Direct() || first.Dictionary() != nil || !first.Encoding().IsInt() {
			return p
		}
		least, greatest := first.Bounds()
		lo, hi = min(lo, least), max(hi, greatest)
	}
	p.lo, p.shift = lo, bits.Len64(uint64(hi-lo))-bits.Len(uint(parts-1))
	p.byRange = p.shift >= 0
	return p
}

// split returns the groups of each part. It shows their hashes to a sample, if there is one.
func (p *partitioner) split(g *groups, seen sample) ([][]int32, error) {
	const bytesPerGroup = 2 + 4
	columns, n := g.table.Keys(), g.len()
	if err := g.account.Track(&g.charged, g.charged+n*bytesPerGroup); err != nil {
		return nil, err
	}
	assigned, sizes := make([]uint16, n), make([]int, p.parts)
	buffers := make([]vector.Buffer, len(columns))
	window := make([]*vector.Vector, len(columns))
	var hasher keys.Hasher
	for start := 0; start < n; start += vector.BatchRows {
		if err := g.x.Check(); err != nil {
			return nil, err
		}
		out := assigned[start:min(start+vector.BatchRows, n)]
		for i, v := range columns {
			window[i] = buffers[i].Slice(v, start, start+len(out))
		}
		if p.byRange {
			for i, x := range vector.Data[int64](window[0]) {
				out[i] = uint16(uint64(x-p.lo)>>p.shift) * uint16(vector.Count(!window[0].IsNull(i)))
			}
		} else if p.spilledAt != nil {
			for i, hash := range hasher.Hash(window, len(out)) {
				out[i] = uint16(exec.PartOf(hash, p.spilledAt.Depth()))
			}
		} else {
			hashes := hasher.Hash(window, len(out))
			for i, hash := range hashes {
				out[i] = uint16(hash) & uint16(p.parts-1)
			}
			seen.add(hashes)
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
	return members, nil
}
