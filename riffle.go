// Package riffle is an analytical database for tables in memory and in files: SQL in, rows out.
//
// It puts together the parser in package sql, the optimizer and the engine, each of which can also
// be used alone. Every error that it returns is an *Error, with an SQLSTATE.
package riffle

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

// DB is a database with one set of settings. It is safe for concurrent use: a query sees the
// tables as they were when it began, and statements that change one table take turns.
type DB struct {
	*database

	settingsMutex sync.Mutex
	settings      Settings
	// initial is what RESET goes back to.
	initial   Settings
	temporary storage.Temporary
	// pinned is what the session reads during a transaction, and is otherwise nil.
	pinned atomic.Pointer[storage.Snapshot]
}

// database is what the sessions of a DB share.
type database struct {
	// store is nil once the database is closed.
	store     atomic.Pointer[storage.Store]
	optimizer *optimizer.Optimizer
	functions *catalog.Functions
	packs     []Pack
	execution map[*operators.Def]engine.Operator
	files     fileAccess
	// invalid is the error of any option that could not be applied.
	invalid  error
	programs programs
	pool     engine.Pool
	inPlace  inPlace
}

// Option configures a database as it is opened.
type Option func(*database)

// WithOptimizer plans queries with an optimizer that the caller has set up, in place of one made from the packs.
func WithOptimizer(o *optimizer.Optimizer) Option { return func(d *database) { d.optimizer = o } }

// Open returns an empty database.
func Open(options ...Option) (db *DB, err error) {
	defer guard(context.Background(), &err)
	d := &database{functions: builtin.Functions()}
	for _, option := range options {
		option(d)
	}
	if d.invalid != nil {
		return nil, d.invalid
	}
	if d.optimizer == nil {
		d.optimizer, err = d.newOptimizer()
		if err != nil {
			return nil, err
		}
	}
	store := storage.NewStore(d.functions)
	store.FindPaths(d.tableAt)
	d.store.Store(store)
	return &DB{database: d}, nil
}

// Close lets go of the tables, for every session. Running statements finish, results stay valid,
// and later statements fail. Estimator processes are ended.
func (db *DB) Close() {
	db.store.Store(nil)
	db.programs.close()
	db.inPlace.close()
	db.pool.Empty()
}

// Session returns another handle on the same tables, with its own temporary ones and its own copy of the settings.
func (db *DB) Session() *DB {
	db.settingsMutex.Lock()
	defer db.settingsMutex.Unlock()
	return &DB{database: db.database, settings: db.settings, initial: db.initial}
}

// Optimizer returns the optimizer that plans the database's queries.
func (db *DB) Optimizer() *optimizer.Optimizer { return db.optimizer }

// Catalog returns the tables, views and functions as they are now, and the session's time zone. A closed database has none.
func (db *DB) Catalog() *storage.Snapshot {
	store, err := db.openStore()
	if err != nil {
		store = storage.NewStore(&catalog.Functions{})
	}
	return db.snapshot(store).In(db.Settings().TimeZone)
}

// Update changes tables from Go, without SQL. Queries see all of the change, or none if it fails.
// Statements go on changing the tables that it has not touched, but another Update waits for it.
func (db *DB) Update(ctx context.Context, change func(*storage.Tx) error) error {
	return db.update(ctx, (*storage.Store).Update, change)
}

// Write is an Update that runs beside others. If change needs a table that is busy while it holds
// another, it is undone and called again. So one that only adds rows to one table is called once.
func (db *DB) Write(ctx context.Context, change func(*storage.Tx) error) error {
	return db.update(ctx, (*storage.Store).Write, change)
}

// writeFunc is Store.Update or Store.Write.
type writeFunc func(store *storage.Store, ctx context.Context, threads int, change func(*storage.Tx) error) error

func (db *DB) update(ctx context.Context, write writeFunc, change func(*storage.Tx) error) (err error) {
	// Tables are not any statement's memory, so only the machine's limits them.
	ctx, claim := db.pool.Begin(ctx, max(db.Settings().MemoryLimit, db.memoryLimit(Settings{})), db.Settings().Threads)
	defer claim.End()
	defer guard(ctx, &err)
	store, err := db.openStore()
	if err != nil {
		return err
	}
	if err := db.checkWritable(); err != nil {
		return err
	}
	settings := db.Settings()
	return write(store, ctx, settings.Threads, func(tx *storage.Tx) error {
		tx.SetTimeZone(settings.TimeZone)
		return change(tx)
	})
}

func (db *DB) openStore() (*storage.Store, error) {
	if store := db.store.Load(); store != nil {
		return store.With(&db.temporary), nil
	}
	return nil, types.Errorf(types.ObjectNotReady, "the database is closed")
}
