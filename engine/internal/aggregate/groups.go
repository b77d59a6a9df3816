package aggregate

import (
	"cmp"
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
	// appending is set when each row is made a group of its own.
	appending bool
	// members, if set, lists the groups in each of sealedParts parts. Their keys may then repeat.
	members [][]int32
}

func (g *grouping) newGroups(forecast keys.Forecast) *groups {
	return &groups{grouping: g, table: keys.NewTable(g.keyTypes, forecast), totals: g.newTotals()}
}

func (g *groups) len() int { return g.table.Len() }

func (g *groups) insert(columns []*vector.Vector, n int) []int32 {
	if g.appending {
		return g.table.Append(columns, n)
	}
	return g.table.Insert(columns, n)
}

// next returns empty groups that take over the memory of g's index. G takes no more rows.
func (g *groups) next(forecast keys.Forecast) *groups {
	return &groups{grouping: g.grouping, table: g.table.HandOver(forecast), totals: g.newTotals()}
}

func (g *groups) charge() error { return g.account.Track(&g.charged, g.table.Size()+g.totals.size()) }

func (g *groups) release() {
	g.account.Release(g.charged)
	g.charged = 0
}

// absorber has the buffers for merging groups. It serves one goroutine.
type absorber struct {
	buffers []vector.Buffer
	columns []*vector.Vector
}

// absorb merges into g the listed groups of other, whose keys here are the listed columns.
// With tighten, the keys are first given the bounds that they really have.
func (a *absorber) absorb(g *groups, other *totals, keys []*vector.Vector, ids []int32, tighten bool) error {
	a.buffers, a.columns = vector.Resize(a.buffers, len(keys)), vector.Resize(a.columns, len(keys))
	for batch := range slices.Chunk(ids, vector.BatchRows) {
		for i, v := range keys {
			a.columns[i] = a.buffers[i].Gather(v, batch)
			if tighten {
				a.columns[i] = a.buffers[i].Tighten(a.columns[i])
			}
		}
		to := g.insert(a.columns, len(batch))
		if err := cmp.Or(g.totals.merge(other, batch, to, g.len()), g.x.Check()); err != nil {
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
