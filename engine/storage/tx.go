package storage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage/internal/persistent"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// Tx makes the changes of one Update or Write, and is a catalog that sees them. A table that it
// returns or changes stays locked to its end. Its Snapshot locks nothing, and moves on with each lock
// to what others have published. A method that fails changes nothing. A Tx is for one goroutine, and must not be kept.
type Tx struct {
	*Snapshot
	store   *Store
	ctx     context.Context
	threads int

	// base is what had been published when Snapshot last moved on, and written is what the Tx has changed.
	base    [layerCount]*objects
	written [layerCount]persistent.Map[object]

	held          map[lock]bool
	holdsAndWaits bool
	// failure says why a lock could not be had. Nothing is published after one.
	failure error
}

// Context returns the context of the Update.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Threads returns how many threads the Update may use.
func (tx *Tx) Threads() int { return tx.threads }

// SetTimeZone says in which zone loads convert between instants and other times. By default it is UTC.
func (tx *Tx) SetTimeZone(zone *types.Zone) { tx.zone = zone }

// Reserve makes the table or view that is created next under a name a temporary one.
func (tx *Tx) Reserve(name string) { tx.reserved = append(tx.reserved, name) }

// Lock keeps other writers from a name, whether or not it is in use.
func (tx *Tx) Lock(name string) error {
	for {
		in := tx.layerOf(name)
		if err := tx.lockIn(in, name); err != nil || tx.layerOf(name) == in {
			return err
		}
	}
}

// LockViews keeps other writers from creating or dropping any view.
func (tx *Tx) LockViews() error { return tx.acquire(lock{kind: viewsLock}) }

// Table is Snapshot.Table under the name's lock.
func (tx *Tx) Table(name string) (catalog.Table, bool) {
	_ = tx.Lock(name) // a failure is reported when the Tx ends
	return tx.Snapshot.Table(name)
}

// Stored is Snapshot.Stored under the name's lock.
func (tx *Tx) Stored(name string) (*Table, error) {
	if err := tx.Lock(name); err != nil {
		return nil, err
	}
	return tx.Snapshot.Stored(name)
}

// Tables is Snapshot.Tables under the lock of each.
func (tx *Tx) Tables() (tables []*Table) {
	for _, listed := range tx.Snapshot.Tables() {
		if table, err := tx.Stored(listed.schema.Name); err == nil {
			tables = append(tables, table)
		}
	}
	return tables
}

func (tx *Tx) lockIn(in layer, name string) error {
	return tx.acquire(lock{kind: nameLock, space: tx.store.spaces[in], name: name})
}

// busyError ends an attempt at a Write. The next begins with the locks that it needed.
type busyError struct{ needed []lock }

func (*busyError) Error() string { return "another writer holds a table that this one needs" }

// acquire takes locks all at once, and brings the Snapshot up to date.
func (tx *Tx) acquire(locks ...lock) error {
	locks = slices.DeleteFunc(locks, func(l lock) bool { return tx.held[l] })
	switch {
	case tx.failure != nil || len(locks) == 0:
		return tx.failure
	case len(tx.held) == 0 || tx.holdsAndWaits:
		// An Update that holds a table goes first, since those ahead of it may be waiting for that table.
		const turn = 1
		tx.failure = tx.store.locks.wait(tx.ctx, locks, len(tx.held) > turn)
	case !tx.store.locks.try(locks):
		tx.failure = &busyError{slices.AppendSeq(locks, maps.Keys(tx.held))}
	}
	if tx.failure != nil {
		return tx.failure
	}
	for _, l := range locks {
		tx.held[l] = true
	}
	tx.refresh()
	return nil
}

// refresh makes the Snapshot what is published now, with the changes of the Tx.
func (tx *Tx) refresh() {
	for i, space := range tx.store.spaces {
		latest := space.current.Load()
		if latest == tx.base[i] {
			continue
		}
		tx.base[i], tx.layers[i] = latest, *latest
		for name, written := range tx.written[i].All() {
			written.table = written.table.withLinksOf(latest.byName.Get(name).table)
			tx.layers[i] = tx.layers[i].with(name, written)
		}
	}
}

// put makes a name, which must be locked, stand for an object or for none.
func (tx *Tx) put(in layer, name string, next object) {
	tx.layers[in] = tx.layers[in].with(name, next)
	tx.written[in] = tx.written[in].With(name, next)
}

func (tx *Tx) putTable(t *Table) { tx.put(t.layer, t.schema.Name, object{table: t}) }

// whole undoes a change of several objects that fails.
func (tx *Tx) whole(change func() error) error {
	layers, base, written := tx.layers, tx.base, tx.written
	err := change()
	if err != nil {
		tx.layers, tx.base, tx.written = layers, base, written
		tx.refresh()
	}
	return err
}

// run makes a change, beginning with some locks, and publishes it.
func (tx *Tx) run(first []lock, change func(*Tx) error) error {
	var outdated []*linkGroup
	err := parallel.Guard(tx.ctx, func() error {
		defer func() { tx.store.locks.release(slices.Collect(maps.Keys(tx.held))) }()
		if err := tx.acquire(first...); err != nil {
			return err
		}
		err := change(tx)
		if err != nil || tx.failure != nil {
			return cmp.Or(tx.failure, err)
		}
		if tx.ctx.Err() != nil {
			return parallel.Canceled(tx.ctx)
		}
		outdated = tx.publish()
		return nil
	})
	for _, group := range outdated {
		tx.store.link(tx.ctx, group, tx.threads)
	}
	return err
}

// publish returns the groups whose tables are to be linked again.
func (tx *Tx) publish() (outdated []*linkGroup) {
	tx.store.publishing.Lock()
	defer tx.store.publishing.Unlock()
	tx.refresh()
	for i, space := range tx.store.spaces {
		if tx.written[i].Empty() {
			continue
		}
		before, after := space.objects(), tx.layers[i]
		space.current.Store(&after)
		for name := range tx.written[i].All() {
			group := space.follow(name, before.byName.Get(name).table, after.byName.Get(name).table)
			if group != nil && group.outdated && !slices.Contains(outdated, group) {
				outdated = append(outdated, group)
			}
		}
	}
	return outdated
}
