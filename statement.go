package riffle

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// Query runs one statement of any kind. Args are the values of $1, $2 and so on: nil, a bool, an
// integer, a float, a string, a []byte, a time.Time, a time.Duration or a types.Value.
func (db *DB) Query(ctx context.Context, text string, args ...any) (*Result, error) {
	start := time.Now()
	statement, err := db.Prepare(text)
	if err != nil {
		return nil, err
	}
	return statement.run(ctx, start, args)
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
		start := time.Now()
		for parsed, err := range sql.Statements(script) {
			var result *Result
			if err == nil {
				result, err = (&Statement{db: db, parsed: parsed}).run(ctx, start, nil)
			}
			if !yield(result, err) || err != nil && ctx.Err() != nil {
				return
			}
			start = time.Now()
		}
	}
}

// Statement is a parsed statement that can run many times, concurrently too. Each run plans it
// afresh, for the tables as they are then.
type Statement struct {
	db     *DB
	parsed *sql.Statement
}

// Prepare parses one statement.
func (db *DB) Prepare(text string) (statement *Statement, err error) {
	defer guard(context.Background(), &err)
	parsed, err := sql.ParseOne(text)
	if err != nil {
		return nil, err
	}
	return &Statement{db: db, parsed: parsed}, nil
}

// Query runs the statement with arguments as DB.Query takes them.
func (s *Statement) Query(ctx context.Context, args ...any) (*Result, error) {
	return s.run(ctx, time.Now(), args)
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

func (s *Statement) run(ctx context.Context, start time.Time, args []any) (result *Result, err error) {
	e := &execution{ctx: ctx, db: s.db, parsed: s.parsed, settings: s.db.Settings()}
	if timeout := e.settings.StatementTimeout; timeout > 0 {
		var cancel context.CancelFunc
		e.ctx, cancel = context.WithDeadlineCause(ctx, start.Add(timeout), fmt.Errorf("statement_timeout of %s passed", timeout))
		defer cancel()
	}
	defer guard(e.ctx, &err)
	if err := e.ctx.Err(); err != nil {
		return nil, err
	}
	if e.args, e.argTypes, err = convertArguments(args); err != nil {
		return nil, err
	}
	if result, err = e.run(); err != nil {
		return nil, err
	}
	result.PlanTime, result.ExecTime = e.planned.Sub(start), time.Since(e.planned)
	result.Warnings = append(result.Warnings, e.warnings...)
	return result, nil
}

func (e *execution) run() (*Result, error) {
	store, err := e.db.openStore()
	if err != nil {
		return nil, err
	}
	snapshot := store.Snapshot()
	bound, err := sql.Bind(e.parsed, snapshot, e.argTypes...)
	if err != nil {
		return nil, err
	}
	e.planned = time.Now()
	switch bound := bound.(type) {
	case *sql.Query:
		return e.query(bound)
	case *sql.Explain:
		return e.explain(bound)
	case *sql.CopyTo:
		return e.copyTo(bound)
	case *sql.Set:
		return &Result{Command: "SET"}, e.db.Set(bound.Name, bound.Value)
	case *sql.Reset:
		return &Result{Command: "RESET"}, e.db.reset(bound.Name)
	case *sql.Show:
		return e.settings.show(bound.Name)
	}
	return e.change(store, snapshot, bound)
}
