package riffle

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Query runs one statement of any kind, and holds all its rows. Args are the values of $1, $2 and so
// on: nil, a bool, a number, a string, a []byte, a time.Time, a time.Duration, a types.Value,
// a driver.Valuer, or a pointer to one of those. A slice of them is the list of an ANY or ALL.
func (db *DB) Query(ctx context.Context, text string, args ...any) (*Result, error) {
	return db.run(ctx, preparing(parseOne(text)), args)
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
			result, err := db.run(ctx, preparing(statements.Next), nil)
			if !yield(result, err) || err != nil && ctx.Err() != nil {
				return
			}
		}
	}
}

// parseFunc gives the statement to run. Parsing is a part of the run, and so within its limits.
type parseFunc func(context.Context) (*sql.Statement, error)

func parsed(statement *sql.Statement) parseFunc {
	return func(context.Context) (*sql.Statement, error) { return statement, nil }
}

func parseOne(text string) parseFunc {
	return func(ctx context.Context) (*sql.Statement, error) { return sql.NewScript(text).Only(ctx) }
}

// prepareFunc gives a query's plan, or else a bound statement.
type prepareFunc func(e *execution) (sql.Bound, *Plan, error)

func preparing(parse parseFunc) prepareFunc {
	return func(e *execution) (sql.Bound, *Plan, error) { return e.prepare(parse) }
}

func (e *execution) prepare(parse parseFunc) (sql.Bound, *Plan, error) {
	bound, err := e.bind(parse)
	query, isQuery := bound.(*sql.Query)
	if !isQuery {
		return bound, nil, err
	}
	plan, err := e.planToRun(query)
	return nil, plan, err
}

// execution is one run of a statement.
type execution struct {
	ctx      context.Context
	db       *DB
	parsed   *sql.Statement
	settings Settings
	args     []sql.Argument
	argTypes []types.Type
	// store and snapshot are set by bind. Tables, if set, is where it finds names in place of snapshot.
	store    *storage.Store
	snapshot *storage.Snapshot
	tables   catalog.Catalog
	// planned is when planning ended.
	planned  time.Time
	warnings []string
	// loadWarnings are from loading a table in order to change it.
	loadWarnings []string
}

// execute calls work within a statement's limits on time and memory, and turns a panic into an error.
func (db *DB) execute(ctx context.Context, settings Settings, args []any, work func(*execution) error) (err error) {
	if timeout := settings.StatementTimeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("statement_timeout of %s passed", timeout))
		defer cancel()
	}
	ctx, claim := db.pool.Begin(ctx, db.memoryLimit(settings), settings.Threads)
	defer claim.End()
	defer guard(ctx, &err)

	e := &execution{ctx: ctx, db: db, settings: settings}
	e.store, err = db.openStore()
	if err != nil {
		return err
	}
	e.args, err = convertArguments(args)
	if err != nil {
		return err
	}
	e.argTypes = sql.TypesOf(e.args)
	return work(e)
}

func (db *DB) run(ctx context.Context, prepare prepareFunc, args []any) (result *Result, err error) {
	began := time.Now()
	err = db.execute(ctx, db.Settings(), args, func(e *execution) error {
		bound, plan, err := prepare(e)
		if err != nil {
			return err
		}
		if plan != nil {
			result, err = e.run(plan)
		} else {
			result, err = e.runBound(bound)
		}
		if err != nil {
			return err
		}
		e.finish(result, began)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// finish gives a statement's result its times and its warnings.
func (e *execution) finish(result *Result, began time.Time) {
	result.PlanTime = e.planned.Sub(began)
	result.ExecTime = time.Since(e.planned)
	result.Warnings = slices.Concat(result.Warnings, e.loadWarnings, e.warnings)
}

func (e *execution) bind(parse parseFunc) (bound sql.Bound, err error) {
	e.parsed, err = parse(e.ctx)
	if err != nil {
		return nil, err
	}
	if err := e.ctx.Err(); err != nil {
		return nil, err
	}
	for given, again := e.tables, true; again; {
		e.begin()
		bound, err = sql.BindValues(e.ctx, e.parsed, e.tables, e.args...)
		again, err = e.loadToChange(err)
		if again {
			e.snapshot, e.tables = nil, given
		}
	}
	e.planned = time.Now()
	return bound, err
}

// begin settles which tables the parsed statement sees.
func (e *execution) begin() {
	if e.snapshot != nil {
		return
	}
	e.snapshot = e.db.snapshot(e.store)
	if e.tables == nil {
		e.tables = e.snapshot.In(e.settings.TimeZone)
	}
	e.settleDates(e.tables)
}

func (e *execution) runBound(bound sql.Bound) (*Result, error) {
	switch bound := bound.(type) {
	case *sql.Transaction:
		return e.db.transaction(bound, e.snapshot), nil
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
	return e.change(e.store, e.snapshot, bound)
}
