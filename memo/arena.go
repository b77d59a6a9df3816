package memo

import (
	"slices"
	"sync"

	"github.com/riffle/riffle/operators"
)

// Arena hands out values that live as long as a memo does. Once the memo is released, their memory serves later
// queries, and is still in the processor's caches. Declare one at package level.
type Arena[T any] struct {
	pool sync.Pool
	used State[*blocks[T]]
}

// New returns a zero value that belongs to the memo which holds a group.
func (a *Arena[T]) New(g *Group) *T {
	own := a.used.Of(g)
	if *own == nil {
		*own = a.open(g.memo)
	}
	return (*own).new()
}

// open returns empty blocks, which go back to the arena when m is released.
func (a *Arena[T]) open(m *Memo) *blocks[T] {
	b, ok := a.pool.Get().(*blocks[T])
	if !ok {
		b = &blocks[T]{}
	}
	m.releases = append(m.releases, func() {
		b.reset()
		a.pool.Put(b)
	})
	return b
}

// blocks grow, so that small queries stay small.
type blocks[T any] struct {
	all [][]T
	// The values in use are all[:used], but for free.
	used int
	free []T
}

const (
	firstBlock, largestBlock = 4, 64
	// mostKept is the blocks that are kept for later queries.
	mostKept = 64
)

func (b *blocks[T]) new() *T {
	if len(b.free) == 0 {
		if b.used == len(b.all) {
			b.all = append(b.all, make([]T, min(firstBlock<<min(b.used, 8), largestBlock)))
		}
		b.free = b.all[b.used]
		b.used++
	}
	item := &b.free[0]
	b.free = b.free[1:]
	return item
}

func (b *blocks[T]) reset() {
	b.all = slices.Delete(b.all, min(len(b.all), mostKept), len(b.all))
	for _, block := range b.all[:min(b.used, mostKept)] {
		clear(block)
	}
	b.used, b.free = 0, nil
}

var (
	exprArena  Arena[Expr]
	groupArena Arena[Group]
)

// tables are a memo's maps, which keep their size from one query to the next.
type tables struct {
	// interned finds a logical expression by the hash of its operator and inputs.
	interned map[operators.Hash]*Expr
	// sizedJoins finds a join that has been estimated.
	sizedJoins map[identity]*Group
}

var tablesPool = sync.Pool{New: func() any {
	return &tables{interned: map[operators.Hash]*Expr{}, sizedJoins: map[identity]*Group{}}
}}

// Release gives the memo's memory to later queries. None of its groups and expressions may be used afterwards.
func (m *Memo) Release() {
	for _, release := range m.releases {
		release()
	}
	// Clearing a map takes time for all that it has ever held.
	if m.tables != nil && len(m.interned)+len(m.sizedJoins) <= mostKeptEntries {
		clear(m.interned)
		clear(m.sizedJoins)
		tablesPool.Put(m.tables)
	}
	m.releases, m.tables = nil, nil
}

const mostKeptEntries = 800
