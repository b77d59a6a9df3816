// Package storage keeps tables and views in memory.
//
// Readers take a Snapshot, which never changes. Writers take turns, and what one does in a call of
// Update is published all at once or not at all.
package storage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// Store is a set of tables and views. It is safe for concurrent use.
type Store struct {
	*shared
	temporary *Temporary
}

// shared is what all sessions see.
type shared struct {
	current atomic.Pointer[Snapshot]
	// writer is a lock that a canceled context stops waiting for.
	writer chan struct{}
	linker statistics.Linker
}

// NewStore returns an empty store, whose snapshots offer those functions to queries.
func NewStore(functions *catalog.Functions) *Store {
	s := &Store{&shared{writer: make(chan struct{}, 1)}, &Temporary{}}
	s.current.Store(&Snapshot{
		tables: map[string]*Table{}, attached: map[string]catalog.Table{}, views: map[string]*catalog.View{}, functions: functions,
	})
	return s
}

// Snapshot returns the store as it is now.
func (s *Store) Snapshot() *Snapshot {
	if own := s.temporary.current.Load(); own != nil && len(own.tables)+len(own.views) > 0 {
		return s.current.Load().overlay(own)
	}
	return s.current.Load()
}

// Update calls change, and publishes what it did unless it returns an error. Loads use that many
// threads, or one for each processor if it is 0.
func (s *Store) Update(ctx context.Context, threads int, change func(*Tx) error) error {
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-ctx.Done():
		return parallel.Canceled(ctx)
	}
	old, oldOwn := s.current.Load(), s.temporary.snapshot()
	tx := &Tx{Snapshot: old.overlay(oldOwn), ctx: ctx, threads: parallel.Threads(threads)}
	if err := parallel.Guard(ctx, func() error { return change(tx) }); err != nil {
		return err
	}
	own, err := tx.separate(old)
	if err != nil {
		return err
	}
	err = parallel.Guard(ctx, func() error {
		ownTx := &Tx{Snapshot: own, ctx: ctx, threads: tx.threads}
		return cmp.Or(tx.link(&s.linker, old), ownTx.link(&s.temporary.linker, oldOwn))
	})
	if err != nil {
		return err
	}
	s.current.Store(tx.In(nil))
	s.temporary.current.Store(own)
	return nil
}

// Tx makes the changes of one Update, and is a catalog that sees them. A method that fails changes
// nothing. A Tx is for one goroutine, and must not be kept.
type Tx struct {
	*Snapshot
	ctx     context.Context
	threads int
}

// Context returns the context of the Update.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Threads returns how many threads the Update may use.
func (tx *Tx) Threads() int { return tx.threads }

// SetTimeZone says in which zone loads convert between instants and other times. By default it is UTC.
func (tx *Tx) SetTimeZone(zone *types.Zone) { tx.zone = zone }

// Snapshot is a store at one moment. It implements catalog.Catalog.
type Snapshot struct {
	tables    map[string]*Table
	attached  map[string]catalog.Table
	views     map[string]*catalog.View
	functions *catalog.Functions
	zone      *types.Zone
	// temporary holds the names of the session's own tables and views.
	temporary map[string]bool
}

// In returns the same snapshot for a session in a time zone.
func (s *Snapshot) In(zone *types.Zone) *Snapshot {
	if zone == s.zone {
		return s
	}
	zoned := *s
	zoned.zone = zone
	return &zoned
}

// TimeZone implements catalog.Zoned.
func (s *Snapshot) TimeZone() *types.Zone { return s.zone }

// Table implements catalog.Catalog. The result is a *Table, unless it was attached.
func (s *Snapshot) Table(name string) (catalog.Table, bool) {
	if table, ok := s.tables[name]; ok {
		return table, true
	}
	table, ok := s.attached[name]
	return table, ok
}

// Tables lists the tables by name, without those that were attached.
func (s *Snapshot) Tables() []*Table {
	tables := make([]*Table, 0, len(s.tables))
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		tables = append(tables, s.tables[name])
	}
	return tables
}

// View implements catalog.Catalog.
func (s *Snapshot) View(name string) (*catalog.View, bool) {
	view, ok := s.views[name]
	return view, ok
}

// Names implements catalog.Catalog.
func (s *Snapshot) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.tables)), maps.Keys(s.views))
	names = slices.AppendSeq(names, maps.Keys(s.attached))
	slices.Sort(names)
	return names
}

// Functions implements catalog.Catalog.
func (s *Snapshot) Functions() *catalog.Functions { return s.functions }
