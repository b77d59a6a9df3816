// Package storage keeps tables and views in memory.
//
// Readers take a Snapshot, which never changes. A writer locks each table that it changes, and what it
// does is published all at once or not at all.
//
// Foreign keys need no shared locks. Rows are added to a child under the child's lock alone, and whoever
// removes or changes a parent's keys locks its children too. So a parent may grow while its child is loaded.
package storage

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// Store is a set of tables and views. It is safe for concurrent use.
type Store struct {
	*shared
	spaces [layerCount]*space
}

// shared is what all sessions have in common.
type shared struct {
	functions *catalog.Functions
	paths     func(path string, zone *types.Zone) catalog.Table
	locks     lockTable
	// publishing is held only for as long as it takes to put finished versions in a space.
	publishing sync.Mutex
}

// space is a namespace as it changes.
type space struct {
	current atomic.Pointer[objects]
	groups  linkGroups
}

func (s *space) objects() objects {
	if current := s.current.Load(); current != nil {
		return *current
	}
	return objects{}
}

// Temporary holds the tables and views that one session alone sees. The zero value has none.
type Temporary struct{ space space }

// NewStore returns an empty store, whose snapshots offer those functions to queries.
func NewStore(functions *catalog.Functions) *Store {
	return &Store{&shared{functions: functions}, [layerCount]*space{{}, {}}}
}

// FindPaths gives the store the function that returns the table for FROM 'path'. It must come before any Snapshot.
func (s *Store) FindPaths(table func(path string, zone *types.Zone) catalog.Table) { s.paths = table }

// With returns the store as a session sees it: its temporary objects hide shared ones of the same names.
func (s *Store) With(temporary *Temporary) *Store {
	return &Store{s.shared, [layerCount]*space{s.spaces[sharedLayer], &temporary.space}}
}

// Snapshot returns the store as it is now.
func (s *Store) Snapshot() *Snapshot {
	snapshot := &Snapshot{functions: s.functions, paths: s.paths}
	for i, space := range s.spaces {
		snapshot.layers[i] = space.objects()
	}
	return snapshot
}

// Update calls change once, and publishes what it did unless it returns an error. Loads use that many
// threads, or one for each processor if it is 0.
//
// Updates take turns, since each may wait for a table while it holds others. No Write does so, and thus there is no deadlock.
func (s *Store) Update(ctx context.Context, threads int, change func(*Tx) error) error {
	tx := s.begin(ctx, threads)
	tx.holdsAndWaits = true
	return tx.run([]lock{{kind: updateLock}}, change)
}

// Write is an Update that runs beside others. If change needs a table that is busy while it holds
// another, it is undone and called again once both are free.
func (s *Store) Write(ctx context.Context, threads int, change func(*Tx) error) error {
	var needed []lock
	for {
		tx := s.begin(ctx, threads)
		err := tx.run(needed, change)
		busy, ok := errors.AsType[*busyError](tx.failure)
		if !ok {
			return err
		}
		needed = busy.needed
	}
}

func (s *Store) begin(ctx context.Context, threads int) *Tx {
	return &Tx{Snapshot: s.Snapshot(), store: s, ctx: ctx, threads: parallel.Threads(threads), held: map[lock]bool{}}
}
