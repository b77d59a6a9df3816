package riffle

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Query runs one statement of any kind, and holds all its rows. Args are the values of $1, $2 and so
// on: nil, a bool, a number, a string, a []byte, a time.Time, a time.Duration, a types.Value,
// a driver.Valuer, or a pointer to one of those.
func (db *DB) Query(ctx context.Context, text string, args ...any) (*Result, error) {
	return db.run(ctx, time.Now(), parseOne(text), args, nil)
}

// Exec runs the statements of a script, up to the first that fails, and discards their rows.
func (db *DB) Exec(ctx context.Context, script string) error {
	for _, err := range db.Run(ctx, script) {
		if err != nil {
			return err
		}
	}
	return nil
}

// Run runs the statements of a script one by one, yielding the result or the error of each.
// It goes on after an error for as long as the caller does, unless ctx has ended.
func (db *DB) Run(ctx context.Context, script string) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		for statements := sql.NewScript(script); statements.More(); {
			result, err := db.run(ctx, time.Now(), statements.Next, nil, nil)
			if !yield(result, err) || err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// Statement is a parsed statement that can run many times, concurrently too. Each run plans it
// afresh, for the tables as they are then.
type Statement struct {
	db     *DB
	source source
}

// source gives the statement to run. Parsing is a part of the run, and so within its limits.
type source func(context.Context) (*sql.Statement, error)

func parseOne(text string) source {
	return func(ctx context.Context) (*sql.Statement, error) { return sql.NewScript(text).Only(ctx) }
}

// Prepare parses one statement.
func (db *DB) Prepare(text string) (*Statement, error) {
	parsed, err := sql.ParseOne(text)
	if err != nil {
		return nil, err
	}
	return &Statement{db: db, source: func(context.Context) (*sql.Statement, error) { return parsed, nil }}, nil
}

// Query runs the statement with arguments as DB.Query takes them.
func (s *Statement) Query(ctx context.Context, args ...any) (*Result, error) {
	return s.db.run(ctx, time.Now(), s.source, args, nil)
}

// execution is one run of a statement.
type execution struct {
	ctx      context.Context
	db       *DB
	parsed   *sql.Statement
	settings Settings
	args     []types.Value
	argTypes []types.Type
	// planned is when planning ended.
	planned  time.Time
	warnings []string
}

// run gives a result, unless it has a feed to pour the rows into.
func (db *DB) run(ctx context.Context, start time.Time, source source, args []any, into *feed) (result *Result, err error) {
	e := &execution{db: db, settings: db.Settings()}
	if timeout := e.settings.StatementTimeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, start.Add(timeout), fmt.Errorf("statement_timeout of %s passed", timeout))
		defer cancel()
	}
	ctx, stop := limitMemory(ctx, e.settings.MemoryLimit)
	defer func() { stop(err) }()
	defer guard(ctx, &err)
	if e.parsed, err = source(ctx); err != nil {
		return nil, err
	}
	if e.ctx = ctx; ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if e.args, e.argTypes, err = convertArguments(args); err != nil {
		return nil, err
	}
	if into != nil {
		return nil, e.pour(into)
	}
	store, snapshot, bound, err := e.bind()
	if err != nil {
		return nil, err
	}
	if result, err = e.runBound(store, snapshot, bound); err != nil {
		return nil, err
	}
	result.PlanTime, result.ExecTime = e.planned.Sub(start), time.Since(e.planned)
	result.Warnings = append(result.Warnings, e.warnings...)
	return result, nil
}

func (e *execution) bind() (store *storage.Store, snapshot *storage.Snapshot, bound sql.Bound, err error) {
	if store, err = e.db.openStore(); err != nil {
		return nil, nil, nil, err
	}
	snapshot = store.Snapshot()
	cat := snapshot.In(e.settings.TimeZone)
	e.settleDates(cat)
	bound, err = sql.BindContext(e.ctx, e.parsed, cat, e.argTypes...)
	e.planned = time.Now()
	return store, snapshot, bound, err
}

func (e *execution) runBound(store *storage.Store, snapshot *storage.Snapshot, bound sql.Bound) (*Result, error) {
	switch bound := bound.(type) {
	case *sql.Query:
		return e.query(bound)
	case *sql.Explain:
		return e.explain(bound)
	case *sql.CopyTo:
		return e.copyTo(bound)
	case *sql.Set:
		return &Result{Command: "SET"}, e.db.set(bound.Name, bound.Value, true)
	case *sql.Reset:
		return &Result{Command: "RESET"}, e.db.reset(bound.Name)
	case *sql.Show:
		return e.settings.show(bound.Name)
	}
	return e.change(store, snapshot, bound)
}
